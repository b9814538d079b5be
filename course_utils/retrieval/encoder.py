"""A sentence encoder: tokenize, run the transformer, pool, and scale to length 1."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from course_utils.retrieval.pooling import Pooling, pool
from course_utils.retrieval.settings import read_settings
from course_utils.support.batches import batches_by_length
from course_utils.support.checks import each_text
from course_utils.support.progress import Progress, no_progress
from course_utils.transformer import Transformer, frame, load_model, pad
from course_utils.transformer.checkpoints.finding import Name
from course_utils.transformer.model.inputs import check_length

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_TOKENS = 1_024  # a small batch stays in the processor's cache


class SentenceEncoder:
    """A BERT-like model, by its name on huggingface.co or from a folder.

    It pools as the model's own settings say, and reads only the first `max_length`
    tokens of a text, as the model was trained to. `chunk` cuts longer texts up.
    """

    def __init__(self, name: Name = DEFAULT_MODEL) -> None:
        self.name, self.body = os.fspath(name), load_model(name)
        settings = read_settings(name, self.body.config.max_length)
        self.tokenizer, self.pooling = settings.tokenizer, settings.pooling
        self.max_length, self._lower = settings.max_length, settings.lower
        self.width = self.body.config.width

    def frame(self, text: str) -> list[int]:
        """The ids that the model reads: [CLS], as much of the text as fits, [SEP]."""
        ids = self.tokenizer.encode(
            text.lower() if self._lower else text,
            allowed_special=self.tokenizer.special_tokens,
        )
        return frame(self.tokenizer, ids[: self.max_length - 2])[0]

    def encode(
        self, texts: str | Iterable[str], *, progress: Progress = no_progress
    ) -> NDArray[np.float32]:
        """(texts, width), each row of length 1. A single string counts as one text."""
        rows = [self.frame(text) for text in each_text(texts)]
        return embed(self.body, rows, self.pooling, progress=progress)[0]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides a vector. A name may pass to another model."""
        tokenizer = [self.tokenizer.lowercase, *self.tokenizer.id_of]
        settings = [self.pooling, self.max_length, self._lower, self.body.config.heads]
        digest = hashlib.sha256(repr([tokenizer, settings]).encode())
        for weights in self.body.state_dict().values():
            digest.update(weights.cpu().contiguous().numpy().data)
        return digest.hexdigest()


@torch.inference_mode()
def embed(
    body: Transformer,
    rows: Sequence[Sequence[int]],
    pooling: Pooling = "mean",
    layers: Sequence[int] = (-1,),
    *,
    progress: Progress = no_progress,
) -> NDArray[np.float32]:
    """(layers, texts, width): a unit vector for each row of ids, at each layer."""
    vectors = torch.empty(len(layers), len(rows), body.config.width)
    device, done, lengths = body.tokens.weight.device, 0, [len(row) for row in rows]
    check_length(body.config, max(lengths, default=0))
    total = sum(lengths)
    # The longest go first, so that the memory which they took serves for the rest.
    for batch in reversed(batches_by_length(lengths, tokens=BATCH_TOKENS)):
        ids, mask = (part.to(device) for part in pad([rows[n] for n in batch]))
        states = body.hidden_states(ids, mask)
        for place, layer in enumerate(layers):
            vectors[place, batch] = normalize(pool(states[layer], mask, pooling)).cpu()
        progress(done := done + int(mask.sum()), total)
    return vectors.numpy()
