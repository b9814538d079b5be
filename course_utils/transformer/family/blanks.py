"""Measuring how hard a blank is, by what else is hidden or shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch

from course_utils.support.batches import batches_by_length
from course_utils.support.checks import InputError
from course_utils.support.randomness import (
    Seed,
    python_generator,
)
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert, frame
from course_utils.transformer.model.inputs import check_length, pad


@dataclass(frozen=True)
class Blank:
    """A framed text, the place to be guessed, and all the places that are hidden."""

    ids: list[int]
    segments: list[int]
    place: int
    hidden: Sequence[int]


def split_word_blanks(
    tokenizer: WordPiece, texts: Iterable[str], seed: Seed = 0
) -> tuple[list[Blank], list[Blank]]:
    """One piece of a split word in each text: hidden alone, and with its whole word."""
    generator, alone, together = python_generator(seed), [], []
    for text in texts:
        read = tokenizer.align(text)
        numbered = groupby(enumerate(read.word_ids, start=1), key=lambda pair: pair[1])
        words = [[place for place, _ in pairs] for _, pairs in numbered]
        if split := [word for word in words if len(word) > 1]:
            word = generator.choice(split)
            framed, place = frame(tokenizer, read.ids), generator.choice(word)
            alone.append(Blank(*framed, place, [place]))
            together.append(Blank(*framed, place, word))
    return alone, together


@torch.no_grad()
def blanks_right(model: Bert, tokenizer: WordPiece, blanks: Sequence[Blank]) -> float:
    """The share of the blanks at which the model's first guess is the true token."""
    if not blanks:
        raise InputError("There are no blanks to score.")
    right, lengths = 0, [len(blank.ids) for blank in blanks]
    check_length(model.body.config, max(lengths))
    for rows in batches_by_length(lengths, rows=16):
        batch = [blanks[n] for n in rows]
        ids, mask = pad([blank.ids for blank in batch])
        seen, chosen = ids.clone(), torch.zeros_like(mask)
        for row, blank in enumerate(batch):
            seen[row, list(blank.hidden)] = tokenizer.id_of["[MASK]"]
            chosen[row, blank.place] = True
        logits, _ = model(seen, mask, pad([b.segments for b in batch])[0], chosen)
        right += int((logits.argmax(-1).cpu() == ids[chosen]).sum())
    return right / len(blanks)
