"""Pairs of spans for next sentence prediction, drawn from real documents."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import regex
import torch
from torch import Tensor

from course_utils.support.checks import each_text
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import frame
from course_utils.transformer.model.inputs import pad
from course_utils.transformer.pretraining.masking import mask_tokens

SENTENCE_GAP = regex.compile(r"(?<=[.!?][\"'”)]?)\s+(?!\p{Ll})|(?<=[。！？])|\n\s*\n")
FOLLOWS, UNRELATED = 0, 1  # as BERT's own head numbers them
SHORTEST = 8  # tokens: three markers, and a little of each span


@dataclass(frozen=True)
class Documents:
    """Documents as one row of ids, and the places in them where a sentence begins."""

    ids: np.ndarray  # (tokens,)
    edges: np.ndarray  # (documents + 1,) where each starts, and the end
    joints: np.ndarray  # in rising order; no document's start is among them


def encode_documents(texts: Iterable[str], tokenizer: WordPiece) -> Documents:
    ids, edges, joints = array("i"), [0], []
    for text in each_text(texts):
        parts = [
            part for s in SENTENCE_GAP.split(text) if (part := tokenizer.encode(s))
        ]
        if len(parts) == 1:  # no sentence ends, so cut it now and then
            whole, step = parts[0], min(20, (len(parts[0]) + 1) // 2)
            parts = [whole[n : n + step] for n in range(0, len(whole), step)]
        if len(parts) > 1:
            for n, part in enumerate(parts):
                joints += [len(ids)] if n else []
                ids.fromlist(part)
            edges.append(len(ids))
    if len(edges) < 3:
        raise ValueError("Pairs need at least two documents, of two tokens or more.")
    return Documents(np.frombuffer(ids, np.int32), np.array(edges), np.array(joints))


def draw_pair(
    documents: Documents, length: int, rng: np.random.Generator
) -> tuple[list[int], list[int], int]:
    """A span up to a sentence's end, and one from the next sentence or elsewhere."""
    ids, edges, joints = documents.ids, documents.edges, documents.joints
    end = start = joints[rng.integers(len(joints))]
    home = away = edges.searchsorted(end)
    label = FOLLOWS if rng.random() < 0.5 else UNRELATED
    while label == UNRELATED and away == home:
        start = joints[rng.integers(len(joints))]
        away = edges.searchsorted(start)
    room = length - 3  # for [CLS] and two [SEP]
    first = ids[
        max(edges[home - 1], end - rng.integers(room // 4, room - room // 4)) : end
    ]
    second = ids[start : min(edges[away], start + room - len(first))]
    return first.tolist(), second.tolist(), label


@dataclass(frozen=True)
class Examples:
    """A batch for both tasks. All but the last have the shape (batch, length)."""

    ids: Tensor  # with tokens hidden
    mask: Tensor
    segments: Tensor
    labels: Tensor
    order: Tensor  # (batch,) FOLLOWS or UNRELATED

    def take(self, rows: slice, device: torch.device) -> "Examples":
        return Examples(*(part[rows].to(device) for part in vars(self).values()))


def draw_examples(
    documents: Documents,
    tokenizer: WordPiece,
    count: int,
    length: int,
    seed: int | list[int],
    rate: float = 0.15,
) -> Examples:
    """The same seed always gives the same examples."""
    if length < SHORTEST:
        raise ValueError(f"length must be at least {SHORTEST}, not {length}.")
    rng = np.random.default_rng(seed)
    pairs = [draw_pair(documents, length, rng) for _ in range(count)]
    rows, segments = zip(*(frame(tokenizer, a, b) for a, b, _ in pairs), strict=True)
    ids, mask = pad(rows, tokenizer.id_of["[PAD]"])
    dice = torch.Generator().manual_seed(int(rng.integers(2**62)))
    seen, labels = mask_tokens(ids, tokenizer, dice, rate)
    order = torch.tensor([label for _, _, label in pairs])
    return Examples(seen, mask, pad(segments)[0], labels, order)
