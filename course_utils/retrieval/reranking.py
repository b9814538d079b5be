"""Improving a ranking by reading its best few more closely."""

from collections.abc import Sequence

import numpy as np
import torch

from course_utils.data.model_files import Name
from course_utils.retrieval.encoder import BATCH_TOKENS
from course_utils.retrieval.settings import read_settings
from course_utils.support.batches import batches_by_length
from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization import WordPiece
from course_utils.transformer import (
    Classifier,
    Example,
    ModelError,
    frame,
    load_head,
    run_head,
)


class CrossEncoder:
    """A model that reads a query and a passage together, and gives one score."""

    def __init__(self, name: Name = "cross-encoder/ms-marco-MiniLM-L6-v2") -> None:
        settings = read_settings(name, for_pairs=True)
        if not isinstance(settings.tokenizer, WordPiece) or settings.cut_left:
            raise ModelError(
                f"{str(name)!r} is not supported as a cross-encoder, which must have "
                "BERT's own tokenizer, with truncation_side='right'."
            )
        self.model = load_head(name)
        if not isinstance(self.model, Classifier) or len(self.model.labels) != 1:
            raise ModelError(f"{str(name)!r} does not give a pair of texts one score.")
        self.tokenizer, self.max_length = settings.tokenizer, settings.max_length

    @torch.inference_mode()
    def score(
        self, pairs: Sequence[tuple[str, str]], *, progress: Progress = no_progress
    ) -> np.ndarray:
        """Higher for a better answer. If a pair is too long, the longer text is cut."""
        examples = [self._frame(*pair) for pair in pairs]
        scores, done = np.empty(len(pairs), np.float32), 0
        lengths = [len(example.ids) for example in examples]
        for batch in reversed(batches_by_length(lengths, tokens=BATCH_TOKENS)):
            scores[batch] = run_head(self.model, [examples[n] for n in batch])[:, 0]
            progress(done := done + len(batch), len(pairs))
        return scores

    def _frame(self, query: str, passage: str) -> Example:
        special, room = self.tokenizer.special_tokens, self.max_length - 3
        a, b = (
            self.tokenizer.encode(text, allowed_special=special)
            for text in (query, passage)
        )
        # Each text may have half of the room, and whatever the other leaves unused.
        half = (room + 1) // 2 if len(a) > len(b) else room // 2
        a = a[: max(half, room - len(b))]
        b = b[: room - len(a)]
        return Example(*frame(self.tokenizer, a, b))
