"""Pairs of spans for next sentence prediction, drawn from real documents."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from course_utils.support.checks import (
    InputError,
    check_counts,
    each_text,
)
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)
from course_utils.support.renamed import formerly
from course_utils.support.sentence_ends import cut_sentences
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import frame
from course_utils.transformer.model.inputs import pad
from course_utils.transformer.pretraining.masking import mask_tokens

FOLLOWS, UNRELATED = 0, 1  # as BERT's own head numbers them
SHORTEST = 8  # tokens: three markers, and a little of each span


@dataclass(frozen=True)
class Documents:
    """Documents as one row of ids, and the places in them where a sentence begins."""

    ids: np.ndarray  # (tokens,)
    edges: np.ndarray  # (documents + 1,) where each starts, and the end
    sentence_starts: np.ndarray  # in rising order; no document's start is among them

    @property
    def joints(self) -> np.ndarray:
        """The old name of `sentence_starts`."""
        return self.sentence_starts


def encode_documents(texts: Iterable[str], tokenizer: WordPiece) -> Documents:
    """Tokenize the texts once, and note where each sentence starts."""
    ids, edges, sentence_starts = array("i"), [0], []
    for text in each_text(texts):
        parts = [
            part
            for s in cut_sentences(text, cased=True)
            if (part := tokenizer.encode(s))
        ]
        if len(parts) == 1:  # no sentence ends, so cut it now and then
            whole, step = parts[0], min(20, (len(parts[0]) + 1) // 2)
            parts = [whole[n : n + step] for n in range(0, len(whole), step)]
        if len(parts) > 1:
            for n, part in enumerate(parts):
                sentence_starts += [len(ids)] if n else []
                ids.fromlist(part)
            edges.append(len(ids))
    if len(edges) < 3:
        raise InputError("Pairs need at least two documents, of two tokens or more.")
    return Documents(
        np.frombuffer(ids, np.int32), np.array(edges), np.array(sentence_starts)
    )


@formerly(seed="rng")
def draw_pair(
    documents: Documents, length: int, seed: Seed
) -> tuple[list[int], list[int], int]:
    """A span up to a sentence's end, and one from the next sentence or elsewhere.

    The third value says which: FOLLOWS or UNRELATED.
    """
    generator = numpy_generator(seed)
    ids, edges, starts = documents.ids, documents.edges, documents.sentence_starts
    end = start = starts[generator.integers(len(starts))]
    home = away = edges.searchsorted(end)  # which document
    label = FOLLOWS if generator.random() < 0.5 else UNRELATED
    while label == UNRELATED and away == home:
        start = starts[generator.integers(len(starts))]
        away = edges.searchsorted(start)
    room = length - 3  # for [CLS] and two [SEP]
    wanted = generator.integers(room // 4, room - room // 4)
    first = ids[max(edges[home - 1], end - wanted) : end]
    second = ids[start : min(edges[away], start + room - len(first))]
    return first.tolist(), second.tolist(), label


@dataclass(frozen=True)
class MaskedBatch:
    """A batch for both tasks. All but the last have the shape (batch, length)."""

    ids: Tensor  # with tokens hidden
    mask: Tensor
    segments: Tensor
    labels: Tensor
    order: Tensor  # (batch,) FOLLOWS or UNRELATED

    def take(self, rows: slice, device: torch.device) -> "MaskedBatch":
        """Some of the examples, on a device."""
        return MaskedBatch(*(part[rows].to(device) for part in vars(self).values()))


def draw_examples(
    documents: Documents,
    tokenizer: WordPiece,
    count: int,
    length: int,
    seed: Seed,
    rate: float = 0.15,
) -> MaskedBatch:
    """`count` pairs of at most `length` tokens, of which `rate` are to be guessed."""
    check_counts(SHORTEST, length=length)
    generator = numpy_generator(seed)
    pairs = [draw_pair(documents, length, generator) for _ in range(count)]
    rows, segments = zip(*(frame(tokenizer, a, b) for a, b, _ in pairs), strict=True)
    ids, mask = pad(rows, tokenizer.id_of["[PAD]"])
    seen, labels = mask_tokens(ids, tokenizer, int(generator.integers(2**62)), rate)
    order = torch.tensor([label for _, _, label in pairs])
    return MaskedBatch(seen, mask, pad(segments)[0], labels, order)
