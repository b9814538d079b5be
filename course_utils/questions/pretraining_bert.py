"""The questions of chapter 10."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Case, Exercise, Mistake, Question, compare
from course_utils.questions.arrays import (
    IGNORE,
    REFERENCE,
    Inputs,
    Rows,
    by_formula,
    draw_rows,
    softmax,
)

CLS, SEP, MASK, FIRST_ORDINARY = 2, 3, 4, 5
Two = tuple[list[int], list[int]]


def draw_ids(rng: Random, count: int) -> list[int]:
    return rng.choices(range(FIRST_ORDINARY, 20), k=count)


def draw_frames(rng: Random) -> Iterator[Case]:
    for most in [1, 2, 3, 5] * 8:
        a, b = (draw_ids(rng, rng.randint(1, most)) for _ in "ab")
        parts = [CLS, *a, SEP], [*b, SEP]
        segments = [n for n, part in enumerate(parts) for _ in part]
        yield Case((a, b), (parts[0] + parts[1], segments))


def diagnose_frames(got: Two, case: Case) -> Mistake | None:
    ids, segments = case.expected
    if got[0] == ids[:-1]:
        return Mistake("no-last-sep", "The second text ends with [SEP] too.")
    if got[0] != ids:
        return Mistake("wrong-ids", "The order is [CLS], first, [SEP], second, [SEP].")
    if len(got[1]) != len(segments):
        return Mistake("markers-left-out", "The three markers have segments too.")
    advice = "[CLS] and the first [SEP] are in segment 0, and the last [SEP] in 1."
    return Mistake("marker-segment", advice)


FRAME = Question(
    id="bert_input",
    title="Two texts in one input",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Build the two segments as separate lists, markers included.",
        "The segments are `[0] * len(a) + [1] * len(b)` for those two lists.",
    ),
    draw=draw_frames,
    returns=Two,
    judge=compare(diagnose_frames),
    forbids=REFERENCE,
)


def draw_rolls(rng: Random) -> Inputs:
    for length in [1, 2, 3, 5, 9] * 12:
        ids = [rng.choice([i, i, i, rng.randrange(5)]) for i in draw_ids(rng, length)]
        rate = rng.choice([0.2, 0.5, 1.0])
        # Never on a boundary, so that rounding cannot decide.
        parts = rng.choices([0.15, 0.45, 0.75, 0.85, 0.95, 1.5], k=length)
        rolls = [round(min(part * rate, 0.99), 3) for part in parts]
        yield ids, rolls, [i + 20 for i in draw_ids(rng, length)], rate


def corrupted(
    ids: list[int], rolls: list[float], swaps: list[int], rate: float, slip: str = ""
) -> Any:
    true, roll = np.array(ids), np.array(rolls)
    chosen = (roll < rate) & ((true >= FIRST_ORDINARY) | (slip == "chooses-special"))
    fate = roll if slip == "not-rescaled" else roll / rate
    seen = np.select([~chosen, fate < 0.8, fate < 0.9], [true, MASK, swaps], true)
    scored = chosen & (seen != true) if slip == "kept-not-scored" else chosen
    return [
        seen,
        np.where(scored, seen if slip == "labels-from-seen" else true, IGNORE),
    ]


CORRUPT = Question(
    id="corrupt",
    title="One roll for each token",
    level="core",
    kind="vary",
    points=3,
    minutes=15,
    hints=(
        "Decide first whether a token is chosen. That alone settles its label.",
        "For a chosen token, `roll / rate` is spread evenly from 0 to 1. Compare that "
        "with 0.8 and 0.9.",
    ),
    returns=Two,
    forbids=REFERENCE,
    **by_formula(
        draw_rolls,
        corrupted,
        {
            "chooses-special": "An id under 5 is never chosen, whatever its roll.",
            "not-rescaled": "The 80% is a share of the chosen range, from 0 to `rate`.",
            "kept-not-scored": "A chosen token that is left alone still has a label.",
            "labels-from-seen": "A label is the original id, not what replaced it.",
        },
    ),
)


def draw_scored(rng: Random) -> Inputs:
    for length in [2, 2, 3, 5] * 8:
        size = rng.randint(2, 3)
        labels = [rng.choice([IGNORE, rng.randrange(size)]) for _ in range(length - 1)]
        labels.insert(rng.randrange(length), rng.randrange(size))
        yield draw_rows(rng, length, size), labels


def blank_loss(scores: Rows, labels: list[int], slip: str = "") -> Any:
    wanted = np.array(labels)
    charges = -np.log(softmax(scores))[np.arange(len(labels)), wanted.clip(0)]
    counted = wanted > 0 if slip == "skips-id-zero" else wanted != IGNORE
    others = {
        "over-all-places": (charges * counted).mean(),
        "sums": charges[counted].sum(),
        "scores-ignored": charges.mean(),
    }
    return others.get(slip, (charges * counted).sum() / counted.sum())


LOSS = Question(
    id="masked_loss",
    title="The loss that was too good",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "1.25 is 15% of 8.3. Where could a factor of 15% come from?",
        "The ignored places add nothing to the sum, but they are still in the count.",
    ),
    returns=float,
    forbids=REFERENCE,
    planted=partial(blank_loss, slip="over-all-places"),
    **by_formula(
        draw_scored,
        blank_loss,
        {
            "over-all-places": "Divide by the number of chosen places, not of all.",
            "sums": "Return the mean over the chosen places, not the sum.",
            "scores-ignored": "A place labelled -100 must not be charged.",
            "skips-id-zero": "0 is a real label here. Only -100 is ignored.",
        },
    ),
)


def draw_blanks(rng: Random) -> Inputs:
    for length in [2, 3, 5, 20] * 8:
        size = rng.randint(3, 5)
        labels = [
            rng.randrange(size),
            *rng.choices([IGNORE, *range(size)], k=length // 2),
        ]
        yield rng.choices(range(size - 1), k=length), labels, size


def baseline(training: list[int], labels: list[int], size: int, slip: str = "") -> Any:
    blanks = [label for label in labels if label != IGNORE]
    counts = np.bincount(
        blanks if slip == "counts-the-test" else training, minlength=size
    )
    total = counts.sum() + (0 if slip == "total-not-raised" else size)
    charges = -np.log((counts + 1) / total)[blanks]
    below = {"over-all-places": len(labels), "bits": len(blanks) * np.log(2)}
    return charges.sum() / below.get(slip, len(blanks))


BASELINE = Question(
    id="unigram_loss",
    title="The line to beat",
    level="core",
    kind="measure",
    points=2,
    minutes=10,
    hints=(
        "`np.bincount(training, minlength=size)` counts every id.",
        "Add 1, divide by the new total, and take the mean of minus the logarithm at "
        "the labels that are not -100.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_blanks,
        baseline,
        {
            "counts-the-test": "Count the training ids. The labels are for scoring.",
            "total-not-raised": "The total must include the 1 added to each count.",
            "over-all-places": "Divide by the number of real labels.",
            "bits": "Use the natural logarithm, so that the loss is in nats.",
        },
    ),
)


def draw_sizes(rng: Random) -> Inputs:
    for scale in [1, 1, 10, 100] * 8:
        width = 2 * scale * rng.randint(1, 6)
        yield (
            scale * rng.randint(20, 99),
            width,
            rng.randint(1, 12),
            rng.choice([2, 3, 4]) * width,
            scale * rng.randint(7, 19),
        )


def weights(
    vocab_size: int, d: int, layers: int, inner: int, length: int, slip: str = ""
) -> Any:
    parts = {  # each under the name of the mistake of forgetting it
        "": vocab_size * d + layers * (3 * d * d + 2 * d * inner),
        "no-positions": length * d,
        "no-segments": 2 * d,
        "no-output-matrix": layers * (d * d + d),
        "no-offsets": layers * (4 * d + inner),
        "no-block-norms": layers * 4 * d,
    }
    missing = parts[slip] if slip else 0
    if slip == "no-offsets":
        missing += layers * d  # the output matrix's
    return sum(parts.values()) + 2 * d - missing  # with the embeddings' normalisation


COUNT = Question(
    id="count_weights",
    title="Count BERT's weights",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Go through the listings of `SelfAttention` and `Block` in chapter 9. "
        "`nn.Linear(a, b)` has a × b weights and b offsets.",
        "A layer normalisation has a scale and an offset for each column. A block has "
        "two of them, and the embeddings one.",
        "A block has four matrices of width × width, and two of width × inner.",
    ),
    returns=int,
    forbids=(*REFERENCE, "torch.nn"),
    **by_formula(
        draw_sizes,
        weights,
        {
            "no-positions": "The table of positions is missing.",
            "no-segments": "You are short by 2 × width: the table of two segments, or "
            "the normalisation of the embeddings.",
            "no-output-matrix": "Attention has a fourth matrix, which mixes the heads.",
            "no-offsets": "Each matrix in a block also has a row of offsets.",
            "no-block-norms": "Each block has two layer normalisations.",
        },
    ),
)

EXERCISE = Exercise("10_pretraining_bert", 1, (FRAME, CORRUPT, LOSS, BASELINE, COUNT))
