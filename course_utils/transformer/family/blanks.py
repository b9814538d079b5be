"""Measuring how hard a blank is, by what else is hidden or shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

import torch

from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert, frame
from course_utils.transformer.model.inputs import pad


@dataclass(frozen=True)
class Blank:
    """A framed text, the place to be guessed, and all the places that are hidden."""

    ids: list[int]
    segments: list[int]
    place: int
    hidden: Sequence[int]


def split_word_blanks(
    tokenizer: WordPiece, texts: Iterable[str]
) -> tuple[list[Blank], list[Blank]]:
    """One piece of a split word in each text: hidden alone, and with its whole word."""
    rng, alone, together = Random(0), [], []
    for text in texts:
        read = tokenizer.align(text)
        numbered = groupby(enumerate(read.word_ids, start=1), key=lambda pair: pair[1])
        words = [[place for place, _ in pairs] for _, pairs in numbered]
        if split := [word for word in words if len(word) > 1]:
            word = rng.choice(split)
            framed, place = frame(tokenizer, read.ids), rng.choice(word)
            alone.append(Blank(*framed, place, [place]))
            together.append(Blank(*framed, place, word))
    return alone, together


@torch.no_grad()
def blanks_right(model: Bert, tokenizer: WordPiece, blanks: Sequence[Blank]) -> float:
    """The share of the blanks at which the model's first guess is the true token."""
    if not blanks:
        raise ValueError("There are no blanks to score.")
    right, by_length = 0, sorted(blanks, key=lambda blank: len(blank.ids))
    for start in range(0, len(blanks), 16):
        batch = by_length[start : start + 16]
        ids, mask = pad([blank.ids for blank in batch])
        seen, chosen = ids.clone(), torch.zeros_like(mask)
        for row, blank in enumerate(batch):
            seen[row, list(blank.hidden)] = tokenizer.id_of["[MASK]"]
            chosen[row, blank.place] = True
        scores, _ = model(seen, mask, pad([b.segments for b in batch])[0], chosen)
        right += int((scores.argmax(-1).cpu() == ids[chosen]).sum())
    return right / len(blanks)
