"""The questions of chapter 5."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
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
    slips_of,
    softmax,
    whole,
)

Window = tuple[list[int], list[int]]


def draw_inputs(rng: Random) -> Inputs:
    yield [1, 1], [[0, 0], [5, 7]], [[1, 0], [0, 1], [9, 9]]
    yield [1, 0], [[10], [20]], [[1], [2], [3]]
    yield [2, 0, 2, 2], draw_rows(rng, 3, 2), draw_rows(rng, 4, 2)
    yield [4, 1], draw_rows(rng, 5, 2), draw_rows(rng, 2, 2)
    for length in [1, 2, 3, 4] * 3:
        dim, ids = rng.randint(2, 3), rng.choices(range(length + 1), k=length)
        tables = [draw_rows(rng, length + 1, dim), draw_rows(rng, length + 2, dim)]
        yield ids, *tables
        yield ids, *whole(tables)


def summed_rows(ids: list[int], tokens: Rows, positions: Rows, slip: str = "") -> Any:
    if slip == "joins-lists":
        return [tokens[i] + positions[t] for t, i in enumerate(ids)]
    E, P, t = np.array(tokens), np.array(positions), np.arange(len(ids))
    if slip == "changes-the-table":
        np.add.at(E, ids, P[t])
        return E[ids]
    if slip == "adds-into-the-table":
        return [
            E[i] + P[t][np.equal(ids, i) & (t <= n)].sum(0) for n, i in enumerate(ids)
        ]
    if slip == "swaps-tables":
        E, P = P, E
    places: dict[str, Any] = {
        "position-by-id": ids,
        "positions-from-one": t + 1,
        "first-place": [ids.index(i) for i in ids],
        "one-position": 0,
        "all-positions": slice(None),
        "last-positions": t - len(ids),
    }
    token, position = E[t if slip == "token-by-place" else ids], P[places.get(slip, t)]
    others = {"no-positions": token, "multiplies": token * position}
    return others.get(slip, token + position)


INPUT = Question(
    id="model_input",
    title="A transformer's input",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "The token table is indexed by id, and the position table by place.",
        "Make both tables arrays. Pick out the tokens' rows by id, and add as many "
        "rows from the top of the position table as there are ids.",
    ),
    returns=Rows,
    errors={
        "IndexError": Mistake(
            "wrong-index",
            "An index is out of range. `tokens` is indexed by id, and `positions` by "
            "place, counting from 0. They need not have equally many rows.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_inputs,
        summed_rows,
        {
            "no-positions": "These are the tokens' rows alone. Add the positions'.",
            "joins-lists": "The two rows are joined end to end, as `+` does to lists. "
            "Make them arrays, and add them number by number.",
            "first-place": "A repeated id gets the position of its first use, as "
            "`ids.index` gives. Count the places with `enumerate`.",
            "changes-the-table": "Adding into a row of `tokens` changes the table, so "
            "a repeated id collects several positions. Make a new row.",
            "adds-into-the-table": "A repeated id still carries its earlier position: "
            "the sum was stored in the row of `tokens`. Make a new row.",
            "position-by-id": "A position's row depends on the place, not on the id.",
            "token-by-place": "A token's row depends on its id, not on its place.",
            "swaps-tables": "The ids index `tokens`, and the places index `positions`.",
            "positions-from-one": "The first position is row 0.",
            "one-position": "Every token gets row 0 of `positions`. Each place has its "
            "own row.",
            "all-positions": "`positions` can be longer than the text. Use only its "
            "first rows.",
            "last-positions": "A text uses the first rows of `positions`, not the "
            "last.",
            "multiplies": "The two rows are added, not multiplied.",
        },
    ),
)

PAD = 0


def draw_padded(rng: Random) -> Iterator[Case]:
    texts = [([5, 6, 7, 8], 2), ([], 2), ([4, 4, 4, 4, 4], 3)]
    for length in [1, 2, 3, 4]:
        texts += [
            (rng.sample(range(1, 20), n), length) for n in range(1, 2 * length + 4)
        ]
    return (Case(inputs, windows(*inputs)) for inputs in texts)


def windows(ids: list[int], length: int, slip: str = "") -> list[Window]:
    def filled(piece: list[int], fill: int) -> list[int]:
        gap = length - len(piece)
        gap = {"not-padded": 0, "pads-once": min(gap, 1)}.get(slip, gap)
        return piece + [fill] * gap

    inputs = ids if slip == "last-id-as-input" else ids[:-1]
    targets = ids[:-1] if slip == "not-shifted" else ids[1:]
    fills = {
        "padding-as-target": (PAD, PAD),
        "ignore-as-input": (IGNORE, IGNORE),
        "swaps-fillers": (IGNORE, PAD),
    }.get(slip, (PAD, IGNORE))
    step = {"overlaps": 1, "skips-a-target": length + 1}.get(slip, length)
    stop = len(ids) - {"drops-the-tail": length, "stops-one-early": 2}.get(slip, 1)
    return [
        (
            filled(inputs[start : start + length], fills[0]),
            filled(targets[start : start + length], fills[1]),
        )
        for start in range(0, stop, step)
    ]


def diagnose_padded(got: list[Window], case: Case) -> Iterator[Mistake]:
    ids, length = case.inputs
    if any(set(targets) <= {IGNORE} for _, targets in got):
        yield Mistake(
            "empty-window",
            "A window with no real target teaches nothing. The last id is not an "
            "input, so no window starts there or after it.",
        )
    if any(len(part) != length for window in got for part in window):
        yield Mistake("wrong-length", "Inputs and targets must each have `length` ids.")
    if sum(i != PAD for inputs, _ in got for i in inputs) == len(ids) > 0:
        yield Mistake(
            "every-id-an-input",
            "There are as many inputs as ids, but the last id has no target. Leave it "
            "out of the inputs, and start no window at it.",
        )
    if any(i < PAD and i != IGNORE for _, targets in got for i in targets):
        yield Mistake("wrong-filler", "Only -100 means that a target is not scored.")


WINDOW_SLIPS = {
    "padding-as-target": "Pad the targets with -100, or the model is taught to predict "
    "padding.",
    "ignore-as-input": "-100 is no row of the table. Pad the inputs with 0.",
    "swaps-fillers": "The inputs are padded with 0 and the targets with -100, not the "
    "other way round.",
    "not-padded": "The last window is short. Fill it out to `length` ids.",
    "pads-once": "The last window can lack more than one id. Fill the whole gap.",
    "last-id-as-input": "The last id has no target, so it is not an input. Its place "
    "is padding.",
    "stops-one-early": "A last window with just one target is lost. The starts stop "
    "one too soon.",
    "drops-the-tail": "The last few targets need a window too, though they do not fill "
    "it.",
    "not-shifted": "Each target is the id *after* its input.",
    "overlaps": "The windows overlap. Each starts `length` after the one before.",
    "skips-a-target": "Starts that are `length + 1` apart lose a target each time. A "
    "window's last target is the next one's first input.",
}

PADDED = Question(
    id="padded_windows",
    title="Waste no token",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "All the inputs are `ids[:-1]`, and all the targets are `ids[1:]`.",
        "Cut both lists at 0, length, 2 * length and so on. Then pad each short piece.",
    ),
    draw=draw_padded,
    returns=list[Window],
    judge=compare(diagnose_padded),
    slips=slips_of(windows, WINDOW_SLIPS),
    forbids=REFERENCE,
)


def draw_gradients(rng: Random) -> Inputs:
    yield [1, 0, 1], [[1], [2], [4]], 3
    yield [0, 0], [[1], [2]], 2
    yield [2, 0, 2, 1, 2], draw_rows(rng, 5, 2), 4
    yield [1, 1], draw_rows(rng, 1, 2) * 2, 2
    for length in [1, 2, 3, 4, 6] * 3:
        size, gradients = rng.randint(2, 4), draw_rows(rng, length, rng.randint(1, 3))
        yield rng.choices(range(size), k=length), gradients, size
        yield rng.choices(range(size), k=length), whole(gradients), size


def gathered_gradient(
    ids: list[int], gradients: Rows, size: int, slip: str = ""
) -> Any:
    uses = np.eye(max(ids) + 1 if slip == "too-few-rows" else size)[ids].T
    times, so_far = uses.sum(1, keepdims=True), uses.cumsum(1)
    if slip == "gradient-by-id":
        return uses @ np.array(gradients)[ids]
    if slip == "row-by-place":
        return np.eye(size)[range(len(ids))].T @ gradients
    weights = {
        "averages": uses / np.maximum(times, 1),
        "averages-the-batch": uses / len(ids),
        "keeps-first": uses * (so_far == 1),
        "keeps-last": uses * (so_far == times),
        "last-times-count": uses * (so_far == times) * times,
        "first-times-count": uses * (so_far == 1) * times,
        "shared-row": np.ones_like(uses),
    }
    return weights.get(slip, uses) @ np.array(gradients)


GRADIENT = Question(
    id="table_gradient",
    title="The common words that learnt too slowly",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Try it with the same id twice. What does the chapter say should happen?",
        "`a[ids] += b` reads all the rows, adds, and writes them back: a row that is "
        "named twice is written twice. Add one place's gradient at a time.",
    ),
    returns=Rows,
    forbids=REFERENCE,
    planted=partial(gathered_gradient, slip="keeps-last"),
    **by_formula(
        draw_gradients,
        gathered_gradient,
        {
            "keeps-last": "Every use of a row counts, not only the last.",
            "keeps-first": "Every use of a row counts, not only the first.",
            "averages": "A row's gradients add up; they are not averaged.",
            "averages-the-batch": "The gradients add up. Do not divide by the number "
            "of ids.",
            "last-times-count": "Each use has a gradient of its own. The last one "
            "times the number of uses is not their sum.",
            "first-times-count": "Each use has a gradient of its own, but the first is "
            "added every time. `ids.index` finds only the first place.",
            "gradient-by-id": "`gradients` is indexed by place. Only the table is "
            "indexed by id.",
            "row-by-place": "The gradient at place `t` belongs to row `ids[t]`, not to "
            "row `t`.",
            "shared-row": "Every row gets every gradient. Are they all one list, as "
            "`[row] * size` makes them?",
            "too-few-rows": "The table has `size` rows, even if the last were not "
            "looked up.",
        },
    ),
)


def draw_texts(rng: Random) -> Inputs:
    yield [0, 1, 0], [0, 1, 1], 3
    yield [0, 1, 1], [0, 1], 2
    yield [0], [0, 1, 2], 3
    yield [0, 1, 0, 1, 2, 2], [0, 1, 0, 1, 3, 2, 2], 5
    for length in [3, 4, 6, 12, 30] * 5:
        size = rng.randint(3, 5)
        training = rng.choices(range(size - length % 2), k=length)
        yield training, rng.choices(range(size), k=rng.randint(3, 1 + length)), size


def neighbours(ids: list[int], slip: str) -> list[tuple[int, int]]:
    pairs = list(pairwise(ids))
    others = {
        "every-other-pair": pairs[::2],
        "misses-last-pair": pairs[:-1],
        "wraps-round": [(ids[-1], ids[0]), *pairs],
        "distinct": list(set(pairs)),
    }
    return others.get(slip, pairs)


def chances(training: list[int], held_out: list[int], size: int, slip: str) -> Any:
    how = {"counts-once": "distinct", "training-short": "misses-last-pair"}
    counts = np.zeros((size, size))
    for pair, times in Counter(neighbours(training, how.get(slip, slip))).items():
        counts[pair] = times
    counts = counts.T if slip == "backwards" else counts
    totals = {
        "counts-last-token": np.bincount(training, minlength=size)[:, None],
        "joint-chance": (counts + 1).sum() - size,
        "all-pairs": counts.sum(),
        "wrong-axis": counts.sum(0),
        "no-keepdims": counts.sum(1),
    }.get(slip, counts.sum(1, keepdims=True))
    added = {
        "adds-one-below": 1,
        "adds-none-below": 0,
        "adds-size-twice": 2 * size,
        "size-from-text": len(set(training)),
    }
    table = (counts + (slip != "adds-none-above")) / (totals + added.get(slip, size))
    table = table.T if slip == "looks-up-backwards" else table
    scored = training if slip == "scores-training" else held_out
    how = {"scores-once": "distinct", "held-out-short": "misses-last-pair"}
    return np.array([table[pair] for pair in neighbours(scored, how.get(slip, slip))])


def bigram_loss(
    training: list[int], held_out: list[int], size: int, slip: str = ""
) -> Any:
    p = chances(training, held_out, size, slip)
    total = -np.log(p).sum()
    loss = total / len(p)
    others = {
        "sums": total,
        "bits": loss / np.log(2),
        "counts-tokens": total / len(held_out),
        "sign": -loss,
        "perplexity": np.exp(loss),
        "log-of-mean": -np.log(p.sum() / len(p)),
    }
    return others.get(slip, loss)


LOSS_SLIPS = {
    "sums": "Return the mean charge, not the total.",
    "bits": "Use the natural logarithm, so that the loss is in nats.",
    "sign": "A loss is minus the logarithm, so it is positive.",
    "perplexity": "That is the perplexity. The cross-entropy needs no `exp`.",
    "log-of-mean": "Take the logarithm of each chance first, and then the mean.",
    "counts-tokens": "Divide by the number of pairs, one less than the tokens.",
    "counts-last-token": "count(a, any) counts pairs, and the last training "
    "token starts none.",
    "adds-one-below": "Each of the `size` counts got a 1, so the total gets `size`.",
    "adds-none-below": "The counts each got a 1, so add `size` to their total.",
    "adds-none-above": "Add 1 to the pair's count, so that no chance is zero.",
    "adds-size-twice": "A total of counts that each got a 1 holds `size` already.",
    "size-from-text": "Add `size`, not the number of ids that the training text uses.",
    "joint-chance": "Divide by the pairs that start with this token, not by "
    "the whole table.",
    "all-pairs": "Divide by the pairs that start with this token, not by all "
    "the pairs.",
    "wrong-axis": "This divides by the pairs that end with b. Use those that "
    "start with a: the sum of a row.",
    "no-keepdims": "This divides by b's total, not a's. Row sums without "
    "`keepdims=True` do that.",
    "backwards": "The pairs are counted one way round and looked up the other.",
    "looks-up-backwards": "This charges P(a | b). The earlier token is the one given.",
    "counts-once": "A training pair that comes twice is counted once, as by "
    "`counts[a, b] += 1` on arrays of ids, or by `= 1`.",
    "scores-once": "A held-out pair that comes twice is charged twice.",
    "every-other-pair": "Pairs overlap: each token but the last starts one.",
    "misses-last-pair": "The last pair of each text is missed. n tokens make n "
    "- 1 pairs.",
    "training-short": "The last pair of the training text is not counted.",
    "held-out-short": "The last held-out pair is not charged.",
    "wraps-round": "The last token and the first are no pair. Is an index -1?",
    "scores-training": "Count on the training ids, but score the held-out.",
}

BIGRAM = Question(
    id="counting_loss",
    title="Could counting have done it?",
    level="core",
    kind="measure",
    points=3,
    minutes=20,
    hints=(
        "`zip(training, training[1:])` gives the pairs, and a `Counter` can count "
        "them.",
        "Count also how many pairs start with each id: the last token starts none. "
        "Charge each held-out pair minus the logarithm of its chance, and take the "
        "mean.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(draw_texts, bigram_loss, LOSS_SLIPS),
)


def draw_tied(rng: Random) -> Inputs:
    yield [[1.0], [-1.0]], 0, 1
    yield [[1.0], [0.0]], 0, 0
    for size, dim in [(2, 1), (2, 2), (3, 2), (3, 3), (2, 3), (5, 2)] * 2:
        token, target = rng.sample(range(size), 2)
        yield draw_rows(rng, size, dim), token, target
        yield draw_rows(rng, size, dim), token, token


def tied_slopes(table: Rows, token: int, target: int, slip: str = "") -> Any:
    E, hot = np.array(table), np.eye(len(table))
    h = E[token]
    guess = {
        "no-softmax": E @ h,
        "not-normalised": np.exp(E @ h),
    }.get(slip, softmax(E @ h))
    truth = {"no-target": 0, "one-at-token": hot[token], "adds-the-one": -hot[target]}
    error = guess - truth.get(slip, hot[target])
    as_output = {
        "own-row": error[:, None] * E,
    }.get(slip, np.outer(error, h))
    for_h = {
        "own-score-only": error[token] * h,
        "target-score-only": error[target] * E[target],
        "input-without-target": guess @ E,
    }.get(slip, error @ E)
    rows = {"input-to-target": hot[target], "input-to-all": hot.sum(0)}
    as_input = np.outer(rows.get(slip, hot[token]), for_h)
    if slip == "overwrites":
        as_output[token] = 0
    others = {
        "output-only": as_output,
        "input-only": as_input,
        "sign": -as_output - as_input,
        "one-row": (as_output + as_input)[token],
    }
    return others.get(slip, as_output + as_input)


TIED = Question(
    id="tied_gradient",
    title="The gradient of a tied table",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Call h = E[token]. Treat h and the E in `E @ h` as separate things first.",
        "Score j is the dot product of row j with h. Which scores does row j have a "
        "part in as an output, and which does h?",
        "As an output, each row gets its own error times h. And h gets the sum of all "
        "the rows, each times its error. Add that to the row that h came from.",
    ),
    returns=Rows,
    forbids=(*REFERENCE, "torch.autograd", "torch.func"),
    **by_formula(
        draw_tied,
        tied_slopes,
        {
            "output-only": "Row `token` also gets a gradient as the input.",
            "input-only": "Every row is also an output, and gets a gradient for that.",
            "overwrites": "Row `token` has both jobs, so its two gradients add up. It "
            "lacks its own error times h once: has one gradient replaced the other?",
            "input-to-target": "h is row `token`, so its gradient goes there, not to "
            "row `target`.",
            "input-to-all": "Only row `token` was the input, so only it gets h's "
            "gradient.",
            "one-row": "That is row `token` alone. Return a gradient for every row.",
            "own-score-only": "h is in every score, so its gradient sums over all the "
            "rows, not only its own.",
            "target-score-only": "h is in every score, so its gradient sums over all "
            "the rows, not only the target's.",
            "input-without-target": "h's gradient needs the error too, not the bare "
            "probabilities.",
            "own-row": "As an output, a row gets its error times h, not times itself.",
            "no-target": "Subtract 1 from the target's probability to get the error.",
            "one-at-token": "The 1 is subtracted at `target`, not at `token`.",
            "adds-the-one": "The 1 is subtracted at `target`, not added.",
            "no-softmax": "The error starts from the softmax of the scores, not from "
            "the scores.",
            "not-normalised": "The softmax divides the exponentials by their sum.",
            "sign": "That is the way downhill. The gradient points uphill.",
        },
    ),
)

EXERCISE = Exercise(
    "05_the_embedding_table", 1, (INPUT, PADDED, GRADIENT, BIGRAM, TIED)
)
