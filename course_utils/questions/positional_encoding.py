"""The questions of chapter 8."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Question
from course_utils.questions.arrays import (
    REFERENCE,
    Inputs,
    Row,
    Rows,
    by_formula,
    draw_row,
    draw_rows,
    whole,
)


def speeds(dim: int, base: float, slip: str = "") -> Any:
    i = np.arange(
        {"too-many-pairs": dim, "extra-pair": dim // 2 + 1}.get(slip, dim // 2)
    )
    exponents = {
        "exponent": -i / dim,
        "doubles-twice": -4 * i / dim,
        "exponent-sign": 2 * i / dim,
        "pairs-from-one": -2 * (i + 1) / dim,
        "whole-exponent": -2 * i // dim,
        "exponent-zero": 0 * i,
    }
    base = 10_000 if slip == "fixed-base" else base
    if slip == "no-brackets":
        return base**-2 * i / dim
    return float(base) ** exponents.get(slip, -2 * i / dim)


SPEED_SLIPS = {
    "exponent": "Pair i has the exponent -2i / dim, not -i / dim.",
    "doubles-twice": "The exponent is twice too large. An index that steps by 2 is 2i "
    "already, and `dim` is the whole width.",
    "exponent-zero": "Every pair has a speed of 1. Does `//` round the exponent to 0, "
    "or is the speed left out?",
    "exponent-sign": "Later pairs are slower. Multiply by a negative power of `base`, "
    "or divide by a positive one.",
    "pairs-from-one": "The pairs count from 0, so the first has a speed of 1.",
    "whole-exponent": "The exponent is a fraction: divide with `/`, not `//`.",
    "no-brackets": "`**` is done before `*` and `/`. Put the whole exponent in "
    "brackets.",
    "fixed-base": "Use the `base` that is given. It is not always 10,000.",
    "extra-pair": "There is one pair too many. The last is pair `dim // 2 - 1`.",
    "too-many-pairs": "There are `dim // 2` pairs, not `dim`.",
}


def draw_places(rng: Random) -> Inputs:
    yield from [(1, 4, 100), (0, 4, 100), (2, 2, 100), (1, 4, 25)]
    for dim in [2, 4, 6, 8, 16] * 2:
        yield rng.randint(2, 20), dim, 100
        yield rng.randint(2, 50), dim, rng.choice([500, 10_000])


def waves(position: int, dim: int, base: float, slip: str = "") -> Any:
    speed, n = speeds(dim, base, slip), np.arange(dim)
    angles = {
        "positions-from-one": (position + 1) * speed,
        "no-position": speed,
        "degrees": np.radians(position * speed),
    }.get(slip, position * speed)
    if slip in ("speed-per-number", "number-as-pair"):
        angles = position * base ** (-n * (2 if slip == "number-as-pair" else 1) / dim)
        return np.where(n % 2, np.cos(angles), np.sin(angles))
    pairs = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    others = {
        "two-halves": pairs.T.ravel(),
        "cosine-first": pairs[:, ::-1].ravel(),
        "only-sines": pairs[:, [0, 0]].ravel(),
        "nested": pairs,
    }
    return others.get(slip, pairs.ravel())


SINUSOID = Question(
    id="sinusoid",
    title="One position's waves",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=10,
    hints=(
        "There are half as many pairs as numbers. Loop over the pairs, and add two "
        "numbers each time.",
        "Work out the pair's speed, with the whole exponent in brackets. Its angle is "
        "the position times that, and its sine and cosine share the angle.",
    ),
    returns=Row,
    forbids=REFERENCE,
    **by_formula(
        draw_places,
        waves,
        {
            **SPEED_SLIPS,
            "speed-per-number": "A sine and its cosine share one speed. Here each "
            "number has its own.",
            "number-as-pair": "i counts pairs, not numbers: number n belongs to pair n "
            "// 2.",
            "two-halves": "Each sine is followed at once by its cosine.",
            "cosine-first": "The sine comes first in each pair.",
            "only-sines": "The second number of each pair is a cosine.",
            "nested": "Return one flat list of numbers, not a list of pairs.",
            "positions-from-one": "Use the position as it is given, with nothing "
            "added.",
            "no-position": "The angle is the speed times the position.",
            "degrees": "The angles are in radians already.",
        },
    ),
)


def draw_scores(rng: Random) -> Inputs:
    yield [[0, 9], [0, 0]], 1.0
    yield [[0, 0], [1, 0]], 0.5
    yield [[1, 2], [3, 3]], 0.0
    yield [[1.0, 2.0], [0.5, 0.0]], 0.5  # a score of 0, before the penalty and after
    for length in [1, 2, 3, 4, 6] * 2:
        yield draw_rows(rng, length, length), rng.choice([0.25, 0.5])
        yield draw_rows(rng, length, length), 2.0
        yield whole(draw_rows(rng, length, length)), 0.25


def leftward(scores: Rows, slope: float, slip: str = "") -> Any:
    S = np.transpose(scores) if slip == "transposes" else np.array(scores)
    i, j = np.indices(S.shape)
    penalty = slope * abs(i - j)
    biased = {
        "rewards-distance": S + penalty,
        "no-penalty": S,
        "no-slope": S - abs(i - j),
        "flat-penalty": S - slope * (i != j),
        "rewards-the-future": S - slope * (i - j),
        "hides-the-left": S - slope * (i - j),
        "scales-again": S / np.sqrt(len(S)) - penalty,
        "truncated-scores": np.trunc(S - penalty),
    }.get(slip, S - penalty)
    allowed = {
        "sees-the-future": j >= 0,
        "rewards-the-future": j >= 0,
        "hides-the-past": j >= i,
        "hides-the-left": j >= i,
        "hides-itself": j < i,
        "hides-own-key": (j < i) | (i == 0),
        "sees-one-ahead": j <= i + 1,
        "hides-zeros": (j <= i) & (biased != 0),
        "hides-zero-scores": (j <= i) & (S != 0),
    }.get(slip, j <= i)
    raised = {
        "hides-own-key": np.exp(biased * (i > 0)) * allowed,
        "zero-score": np.exp(biased * allowed),
        "no-exponential": biased * allowed,
    }.get(slip, np.exp(biased) * allowed)
    weights = raised / {
        "masks-afterwards": np.exp(biased).sum(1, keepdims=True),
        "masks-signed-afterwards": np.exp(S - slope * (i - j)).sum(1, keepdims=True),
        "wrong-axis": raised.sum(0),
        "no-keepdims": raised.sum(1),
        "whole-table": raised.sum(),
        "not-normalised": 1,
    }.get(slip, raised.sum(1, keepdims=True))
    others = {
        "truncated": np.trunc(weights),
        "no-softmax": np.where(allowed, biased, -np.inf),
        "short-rows": [row[: n + 1] for n, row in enumerate(weights)],
    }
    return others.get(slip, weights)


ALIBI = Question(
    id="causal_alibi",
    title="ALiBi, from left to right",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "`i, j = np.indices(np.shape(scores))` gives each entry's row and column.",
        "Subtract the slope times the distance. Give each key on the query's right a "
        "score of minus infinity, and only then take the softmax of each row.",
    ),
    returns=Rows,
    forbids=REFERENCE,
    **by_formula(
        draw_scores,
        leftward,
        {
            "truncated": "The weights' fractions are cut off. An array made like "
            "whole-number scores holds only whole numbers: use `dtype=float`.",
            "truncated-scores": "The penalised scores lose their fractions, as they do "
            "in an array of whole numbers. Make it with `dtype=float`.",
            "hides-zeros": "A real score can come to 0. Hide keys by their place, not "
            "by their value.",
            "hides-zero-scores": "A real score can be 0. Hide keys by their place, not "
            "by their value.",
            "rewards-distance": "Here the farther keys gain. Query i is i - j steps "
            "from key j: subtract `slope` for each.",
            "no-penalty": "Distance changes nothing here. Each key must lose `slope` "
            "for each step to the query.",
            "no-slope": "Multiply the distance by `slope`.",
            "flat-penalty": "A key loses `slope` for each step, not just once.",
            "scales-again": "The scores are scaled already. Do not divide them again.",
            "transposes": "A row of `scores` is a query, and a column a key.",
            "sees-the-future": "A query must give no weight to keys on its right.",
            "rewards-the-future": "The keys on a query's right are not hidden, and so "
            "even gain by their distance.",
            "hides-the-past": "The wrong side is hidden. Query i sees the keys j ≤ i.",
            "hides-the-left": "The keys on the left are hidden. Hide those on the "
            "right: j > i.",
            "hides-itself": "A query sees its own place. Hide only the keys on its "
            "right.",
            "hides-own-key": "A query's own key is hidden too. Hide only j > i.",
            "sees-one-ahead": "The key just to the query's right must be hidden too.",
            "zero-score": "A score of 0 still gets weight. Use minus infinity.",
            "masks-afterwards": "Hide the future before the softmax, so that each row "
            "still sums to 1.",
            "masks-signed-afterwards": "The hidden keys still count in each row's sum. "
            "Hide them before the softmax.",
            "wrong-axis": "Each row must sum to 1, not each column.",
            "no-keepdims": "Each weight is divided by the sum of the wrong row. Row "
            "sums need `keepdims=True`.",
            "whole-table": "Each row must sum to 1, not the whole table.",
            "not-normalised": "Divide each row by its sum.",
            "no-exponential": "A softmax takes `exp` of the scores before it divides "
            "by their sum.",
            "no-softmax": "These are the scores. A softmax of each row turns them into "
            "weights.",
            "short-rows": "A hidden key still has a place in the row, with a weight of "
            "0.",
        },
    ),
)


def draw_vectors(rng: Random) -> Inputs:
    yield from [([1, 0], 1, 100), ([0, 1], 1, 100), ([1, 0, 0, 1], 1, 4)]
    yield from [(draw_row(rng, 4), 0, 100), ([0.0, 0.0, 0.5, 0.0], 3, 100)]
    for dim in [2, 4, 6, 8] * 3:
        yield draw_row(rng, dim), rng.randint(1, 9), rng.choice([100, 10_000])
        yield whole(draw_row(rng, dim)), rng.randint(1, 9), 100


def rotated(x: Row, position: int, base: float, slip: str = "") -> Any:
    angles = position * speeds(len(x), base, slip) * (-1 if slip == "clockwise" else 1)
    cos, sin = np.cos(angles), np.sin(angles)
    halves = slip in ("half-split", "reads-halves")
    a, b = np.reshape(x, (2, -1)) if halves else np.reshape(x, (-1, 2)).T
    new_a, new_b = a * cos - b * sin, a * sin + b * cos
    pair = {
        "reads-new-a": (new_a, new_a * sin + b * cos),
        "rescales": (new_a, new_a * sin + b * cos),
        "reads-new-b": (a * cos - new_b * sin, new_b),
        "no-minus": (a * cos + b * sin, new_b),
        "two-minuses": (new_a, b * cos - a * sin),
        "minus-on-cosine": (new_a, a * sin - b * cos),
        "swaps-the-pair": (new_b, new_a),
        "first-only": (new_a, b),
    }.get(slip, (new_a, new_b))
    result = np.stack(
        pair, axis=0 if slip in ("half-split", "joins-halves") else 1
    ).ravel()
    if slip == "rescales":
        result *= np.linalg.norm(x) / np.linalg.norm(result)
    return np.trunc(result) if slip == "truncated" else result


ROTATE = Question(
    id="rotate",
    title="The rotation that changed lengths",
    level="core",
    kind="find the bug",
    points=2,
    minutes=15,
    hints=(
        "The formula is right. Print `a` before and after the first assignment to x.",
        "A slice is a view, so writing to `x[0::2]` changes `a`. Copy the slices, or "
        "work out both new halves before you store either.",
    ),
    returns=Row,
    forbids=REFERENCE,
    planted=partial(rotated, slip="reads-new-a"),
    **by_formula(
        draw_vectors,
        rotated,
        {
            "reads-new-a": "The second line reads an `a` that the first has changed.",
            "reads-new-b": "Now `b` changes before it is read. Swapping the lines only "
            "swaps the bug.",
            "rescales": "Scaling mends the length but not the direction. `a` still "
            "changes before it is read.",
            "truncated": "The fractions are cut off. An array made from whole numbers "
            "needs `dtype=float`.",
            "clockwise": "This turns the other way. The signs were right as given.",
            "no-minus": "The signs were right as given: the new `a` subtracts b × "
            "sine.",
            "two-minuses": "The signs were right as given: the new `b` adds a × sine.",
            "minus-on-cosine": "The signs were right as given: the new `b` adds b × "
            "cosine.",
            "swaps-the-pair": "The two new numbers of each pair are in each other's "
            "places.",
            "first-only": "The second number of each pair must turn too.",
            "half-split": "These are half-split pairs. Interleaved ones are "
            "neighbours.",
            "reads-halves": "The pairs are read from the two halves of x. They should "
            "be neighbours.",
            "joins-halves": "The new numbers are right, but in two halves. Interleave "
            "them again.",
            **SPEED_SLIPS,
        },
    ),
)


def draw_models(rng: Random) -> Inputs:
    yield from [(4, 100, 32), (4, 100, 1), (4, 100, 7), (4, 100, 8), (4, 100, 512)]
    yield from [(128, 10_000, 4_096), (64, 1_000, 512)]
    for dim in [4, 8, 16, 64, 128] * 4:
        yield dim, rng.choice([100, 10_000, 500_000]), 2 ** rng.randint(3, 13)
    for dim, base in [(4, 100), (8, 100), (6, 1_000), (8, 10_000)]:
        longest = int(2 * np.pi / rng.choice(speeds(dim, base)[:3])) + 1
        yield dim, base, longest  # for which that pair falls short of a turn
        yield dim, base, longest + 1


def unfinished(dim: int, base: float, length: int, slip: str = "") -> Any:
    circle = {"half-turn": np.pi, "one-radian": 1, "degrees": 360}.get(slip, 2 * np.pi)
    steps = {"whole-length": length, "one-step-short": length - 2, "one-step": 1}
    slow = steps.get(slip, length - 1) * speeds(dim, base, slip) < circle
    others = {
        "counts-numbers": 2 * slow.sum(),
        "the-others": (~slow).sum(),
        "misses-first-pair": slow[1:].sum(),
        "misses-last-pair": slow[:-1].sum(),
        "share": slow.mean(),
    }
    return others.get(slip, slow.sum())


SLOW = Question(
    id="slow_pairs",
    title="The angles that training never saw",
    level="core",
    kind="measure",
    points=2,
    minutes=10,
    hints=(
        "The largest offset in a text of `length` tokens is `length - 1`.",
        "Count the pairs for which that offset times the speed is under 2π.",
    ),
    returns=int,
    forbids=REFERENCE,
    **by_formula(
        draw_models,
        unfinished,
        {
            "whole-length": "The largest offset is `length - 1`, not `length`.",
            "one-step-short": "The largest offset is `length - 1`. This takes one "
            "less.",
            "misses-first-pair": "Pair 0 is never counted. In a very short text it is "
            "slow too.",
            "misses-last-pair": "The last pair is never counted. There are `dim // 2` "
            "of them.",
            "counts-numbers": "Count pairs. There are `dim // 2` of them.",
            "the-others": "Those are the pairs that do complete a turn.",
            "share": "Return the number of slow pairs, not their share.",
            "one-step": "This counts every pair, so the angles are far too small. Is "
            "each speed multiplied by the largest offset, and its whole exponent in "
            "brackets?",
            "half-turn": "A whole turn is 2π radians, not π.",
            "one-radian": "The speeds are in radians, and a whole turn is 2π.",
            "degrees": "The angles are in radians, so a whole turn is 2π, not 360.",
            **SPEED_SLIPS,
        },
    ),
)


def draw_weights(rng: Random) -> Inputs:
    for heads, rows in [(1, 4), (1, 6), (2, 4), (2, 8)]:
        yield [[n + 1] for n in range(rows)], heads
    for heads, dim in [(1, 4), (1, 6), (2, 4), (2, 6), (3, 2), (3, 8), (4, 4)]:
        rows = heads * dim
        yield draw_rows(rng, rows, 3), heads
        yield [[n, -n] for n in rng.sample(range(1, 99), rows)], heads
    yield draw_rows(rng, 8, 8), 2


def reordered(weight: Rows, heads: int, slip: str = "") -> Any:
    W = np.transpose(weight) if slip == "columns" else np.array(weight)
    heads = {"one-big-head": 1, "heads-as-width": len(W) // heads}.get(slip, heads)
    rows = np.arange(len(W))
    blocks = (
        rows.reshape(-1, heads).T if slip == "dealt-out" else rows.reshape(heads, -1)
    )
    evens, odds = blocks[:, 0::2], blocks[:, 1::2]
    order = np.hstack([evens, odds])
    if slip == "wrong-way":
        order = np.argsort(order.ravel())
    order = {
        "unchanged": rows,
        "odds-first": np.hstack([odds, evens]),
        "swaps-halves": np.roll(blocks, evens.shape[1], axis=1),
        "first-block-again": np.tile(order[0], heads),
        "first-head-only": np.append(order[0], blocks[1:]),
        "one-head-returned": order[0],
        "last-head-returned": order[-1],
    }.get(slip, order)
    result = W[order if slip == "nested" else order.ravel()]
    return result.T if slip == "columns" else result


CONVERT = Question(
    id="to_half_split",
    title="Convert a checkpoint",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Row r of the matrix makes number r of the query. So to reorder the query's "
        "numbers, reorder the rows.",
        "Each head has its own block of rows and its own pairs. Within a block, the "
        "even rows must come first, and then the odd ones.",
    ),
    returns=Rows,
    forbids=REFERENCE,
    **by_formula(
        draw_weights,
        reordered,
        {
            "one-big-head": "RoPE pairs numbers within a head, so no row may leave its "
            "head's block.",
            "wrong-way": "This goes from half-split to interleaved. With four rows the "
            "two look alike, but with six they do not.",
            "first-head-only": "Only the first head is converted. Every head's block "
            "needs it.",
            "first-block-again": "Every head gets the first head's rows. Add the start "
            "of its own block.",
            "unchanged": "The rows are still in their old order.",
            "columns": "This reorders the columns. A query's numbers come from the "
            "rows.",
            "odds-first": "The first number of each pair, from an even row, goes in "
            "the first half.",
            "swaps-halves": "Swapping a block's halves does not part its pairs. The "
            "even rows go first, then the odd.",
            "heads-as-width": "`heads` is the number of blocks, not the rows in each.",
            "dealt-out": "A head's rows lie together in one block. They are not dealt "
            "out in turn.",
            "one-head-returned": "That is the first head alone. Is the `return` inside "
            "the loop?",
            "last-head-returned": "That is the last head alone. Collect the rows of "
            "every head.",
            "nested": "Return one table of rows, not a table for each head.",
        },
    ),
)

EXERCISE = Exercise(
    "08_positional_encoding", 1, (SINUSOID, ALIBI, ROTATE, SLOW, CONVERT)
)
