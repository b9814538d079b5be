"""The questions of chapter 9."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.diagnoses import as_array
from course_utils.grading.plain import close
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

KEEP_THE_AXIS = (
    "Without `keepdims=True`, one number for each row is matched with the columns."
)
ROWS_SUM_TO_ONE = "Each query's row of weights must sum to 1."
COLUMN_SLIPS = dict.fromkeys(
    ["softmax-of-columns", "shifted-columns"],
    f"The softmax sums down the columns. {ROWS_SUM_TO_ONE}",
)
SOFTMAX_SLIPS = dict.fromkeys(
    ["softmax-of-all", "shifted-all"],
    f"The softmax sums the whole table. {ROWS_SUM_TO_ONE}",
) | dict.fromkeys(
    ["no-keepdims", "shifted-no-keepdims", "flat-maxima", "flat-maxima-and-sums"],
    f"Look at the softmax. {KEEP_THE_AXIS}",
)


def weights_of(scores: Any, slip: str) -> Any:
    """A softmax. How a slip in it comes out depends on whether maxima are taken off."""
    if slip.startswith(("shifted", "flat")):
        scores = scores - scores.max(1, keepdims=slip.startswith("shifted"))
    raised = np.exp(scores)
    axis = 0 if slip in COLUMN_SLIPS else None if slip.endswith("-all") else 1
    return raised / raised.sum(axis, keepdims=not slip.endswith(("keepdims", "sums")))


def close_where_defined(got: Any, expected: Any) -> bool:
    """Where a slip comes to 0 / 0, code with that slip may give nan or any number."""
    table, undefined = as_array(got), np.isnan(expected)
    if table is None or table.shape != undefined.shape:
        return False
    return close(*(np.where(undefined, 0.0, x).tolist() for x in (table, expected)))


def draw_integers(rng: Random, count: int, dim: int) -> list[list[int]]:
    """With zeros, and so small that no exponential overflows."""
    return [rng.choices(range(-2, 4), k=dim) for _ in range(count)]


def draw_normalised(rng: Random) -> Inputs:
    yield [[1, 3], [0, 10]], [1, 2], [0, 5]
    yield [[0, 4]], [2, 3], [1, 0]
    for tokens, width in [(1, 3), (2, 3), (3, 3), (3, 2), (3, 4)] * 3:
        # So far apart that the usual epsilon of 1e-5 changes nothing.
        x = [rng.sample(range(-9, 13, 3), width) for _ in range(tokens)]
        scale, offset = draw_row(rng, width), draw_row(rng, width)
        yield x, whole(scale), whole(offset)
        yield [[n + 0.5 for n in row] for row in x], scale, offset


def normalised(x: Rows, scale: Row, offset: Row, slip: str = "") -> Any:
    table, times, plus = np.array(x), np.array(scale), np.array(offset)
    axis = {"wrong-axis": 0, "whole-table": None}.get(slip, 1)
    mean = table.mean(axis, keepdims=slip not in ("no-keepdims", "flat-mean"))
    keep = slip not in ("no-keepdims", "flat-spread")
    spread = table.std(axis, keepdims=keep, ddof=slip == "n-minus-one")
    spread = {
        "no-square-root": spread**2,
        "sum-of-squares": spread * np.sqrt(len(scale)),
        "absolute-distance": abs(table - mean).mean(1, keepdims=True),
        "not-divided": 1,
    }.get(slip, spread)
    tops = {"not-centred": table, "no-brackets": table * spread - mean}
    standard = tops.get(slip, table - mean) / spread
    if slip == "scales-rows":
        times, plus = times[range(len(x)), None], plus[range(len(x)), None]
    return {
        "standard-only": standard,
        "no-scale": standard + plus,
        "no-offset": standard * times,
        "offset-first": (standard + plus) * times,
        "swapped": standard * plus + times,
    }.get(slip, standard * times + plus)


NORM = Question(
    id="layer_norm",
    title="Layer normalisation",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=10,
    hints=(
        "Each row is treated alone: it has its own mean and standard deviation.",
        "Take both along axis 1, and keep that axis, so that each row meets its own "
        "two numbers. The scale and the offset come last.",
    ),
    returns=Rows,
    forbids=(*REFERENCE, "torch.nn.modules.normalization"),
    **by_formula(
        draw_normalised,
        normalised,
        {
            "whole-table": "Each row has its own mean and standard deviation. These "
            "are the whole table's.",
            "no-keepdims": KEEP_THE_AXIS,
            "flat-mean": f"Look at the means. {KEEP_THE_AXIS}",
            "flat-spread": f"Look at the standard deviations. {KEEP_THE_AXIS}",
            "wrong-axis": "Normalise each token's row, not each column.",
            "n-minus-one": "The variance divides by the width, not by one less. In "
            "torch, pass `correction=0`; in `statistics`, use `pstdev`.",
            "no-square-root": "Divide by the standard deviation, not the variance.",
            "sum-of-squares": "Take the mean of the squared distances, not their sum.",
            "absolute-distance": "Square the distances, take their mean, and only then "
            "take the root.",
            "not-divided": "Divide each row by its standard deviation.",
            "not-centred": "Subtract each row's mean before you divide.",
            "no-brackets": "Only the mean is divided. Put the subtraction in brackets.",
            "standard-only": "Afterwards, multiply by `scale` and add `offset`.",
            "no-scale": "The columns are not multiplied by `scale`.",
            "no-offset": "`offset` is never added.",
            "offset-first": "Multiply by `scale` first, and then add `offset`.",
            "swapped": "`scale` multiplies and `offset` is added, not the reverse.",
            "scales-rows": "`scale` and `offset` go by column, not by row.",
        },
        alike=close_where_defined,
    ),
)


def draw_padded(rng: Random) -> Inputs:
    yield [[0], [0]], [[1], [1]], [[4], [8]], [1, 0]
    yield [[1], [1]], [[1], [1]], [[4], [8]], [0, 1]
    yield [[1], [2]], [[0], [1]], [[0], [1]], [1, 1]  # a real score of 0
    yield [[5], [6]], [[-9], [1]], [[4], [8]], [1, 0]  # and a very low one
    yield [[1], [2], [1]], [[0], [1], [1]], [[0], [1], [5]], [1, 1, 0]
    for mask in [[1, 1], [1, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0, 1, 0]] * 2:
        for draw in (draw_rows, draw_integers):
            widths = rng.choice([(2, 2, 1), (3, 3, 2)])
            yield *(draw(rng, len(mask), width) for width in widths), mask


def attended(q: Rows, k: Rows, v: Rows, mask: list[int], slip: str = "") -> Any:
    size = {"not-scaled": 1, "no-square-root": len(q[0]) ** 2}.get(slip, len(q[0]))
    scores, real = np.inner(q, k) / np.sqrt(size), np.array(mask) == 1
    places = np.arange(len(mask))
    seen = {
        "no-mask": True,
        "inverted": ~real,
        "masks-queries": real[:, None],
        "blanks-queries": real & real[:, None],
        "zero-as-padding": real & (scores != 0),
        "padding-at-the-end": places < real.sum(),
        "mask-as-indices": ~np.isin(places, ~np.array(mask) % len(mask)),
    }.get(slip, real)
    weights = {
        "zero-score": weights_of(scores * real, ""),
        "masks-afterwards": weights_of(scores, "") * real,
        "zero-then-masked": weights_of(scores * real, "") * real,
        "padding-wins": weights_of(np.where(real, scores, 500), ""),
        "times-a-large-number": weights_of(np.where(real, scores, -1e9 * scores), ""),
    }.get(slip, weights_of(np.where(seen, scores, -np.inf), slip))
    return (weights[real] if slip == "drops-queries" else weights) @ np.array(v)


PADDED = Question(
    id="padded_attention",
    title="The text that depended on its batch",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Print the weights for a mask of [1, 0]. What does the padding get?",
        "A score of 0 is an ordinary score, since e to the 0 is 1. Which score gives a "
        "weight of 0?",
    ),
    returns=Rows,
    forbids=REFERENCE,
    planted=partial(attended, slip="zero-score"),
    **by_formula(
        draw_padded,
        attended,
        {
            "zero-score": "A score of 0, or near it, still gets weight. The padding "
            "needs minus infinity.",
            "masks-afterwards": "The padding still takes its share of the softmax, so "
            "the real tokens' weights do not sum to 1. Mask the scores, before it.",
            "zero-then-masked": "The padding is still in the softmax's sum, so the "
            "real tokens' weights do not sum to 1. Mask the scores, before it.",
            "no-mask": "The padding is being attended to like any other token.",
            "zero-as-padding": "A real token can have a score of 0 too. Find the "
            "padding from `mask`, not from the scores.",
            "padding-at-the-end": "Padding may be anywhere, not only at the end. Go by "
            "each entry of `mask`, not by its sum.",
            "blanks-queries": "Only the keys are masked. A padded place's own query "
            "attends to the real tokens like any other.",
            "drops-queries": "Only the keys are masked. The result still has a row for "
            "every place.",
            "masks-queries": "This masks rows, which are queries. The padding must be "
            "hidden as keys, which are columns.",
            "padding-wins": "The padding outweighs the real tokens. Its score must be "
            "far below theirs: minus infinity.",
            "inverted": "This hides the real tokens. The padding is where `mask` is 0.",
            "mask-as-indices": "`mask` holds integers, so `~mask` is -1 and -2, which "
            "index the last places. Compare it with 0.",
            "times-a-large-number": "Multiplying by a large negative number raises a "
            "negative score, and leaves 0 alone. Replace the padding's scores.",
            "not-scaled": "The scores are no longer divided by the root of the width.",
            "no-square-root": "Divide the scores by the square root of the width.",
            **SOFTMAX_SLIPS,
        },
        alike=close_where_defined,
    ),
)


def draw_states(rng: Random) -> Inputs:
    tables: list[Any] = [
        [[1, 0], [1, 1]],
        [[1, 0], [0, 2], [3, 0]],  # cosines of 0 and 1
        [[3, 4], [4, 3], [-5, 0]],
    ]
    for count, dim in [(2, 3), (3, 3), (4, 2), (6, 3)] * 2:
        columns = [rng.sample(range(-3, 10), count) for _ in range(dim)]
        rows = np.transpose(columns)
        if rows.any(1).all() and (rows - rows.mean(0)).any(1).all():
            tables += [rows.tolist(), (rows / 4).tolist()]
    for table in tables:
        yield table, False
        yield table, True


def unit(table: Any, slip: str = "") -> Any:
    axis = {"scales-columns": 0, "scales-the-table": None}.get(slip, 1)
    lengths = np.linalg.norm(table, axis=axis, keepdims=slip != "no-keepdims")
    return table / lengths ** {"dot-products": 0, "no-square-root": 2}.get(slip, 1)


def crowding(states: Rows, centre: bool, slip: str = "") -> Any:
    table, n = np.array(states), len(states)
    if slip in ("scales-first", "scales-twice"):
        table = unit(table)
    if {"not-centred": False, "always-centred": True}.get(slip, centre):
        axis = {"centres-rows": 1, "centres-on-a-number": None}.get(slip, 0)
        table = table - table.mean(axis, keepdims=True)
    if slip == "old-lengths":
        table = table / np.linalg.norm(states, axis=1, keepdims=True)
    elif slip != "scales-first":
        table = unit(table, slip)
    cosines = table @ table.T
    pairs = cosines[np.triu_indices(n, 1)]
    return {
        "own-pairs": cosines.mean(),
        "own-pairs-once": (pairs.sum() + n) / (len(pairs) + n),
        "own-pairs-summed": cosines.sum() / (n * (n - 1)),
        "divides-by-all": 2 * pairs.sum() / n**2,
        "triangle-over-all": pairs.sum() / n**2,
        "divides-by-rows": pairs.sum() / n,
        "half": pairs.mean() / 2,
        "double": pairs.mean() * 2,
        "sums": pairs.sum(),
        "neighbours-only": cosines.diagonal(1).mean(),
        "drops-zeros": pairs.sum() / np.count_nonzero(pairs),
        "drops-ones": pairs[pairs < 0.99999].sum() / (pairs < 0.99999).sum(),
    }.get(slip, pairs.mean())


CROWDING = Question(
    id="mean_cosine",
    title="How narrow is the cone?",
    level="core",
    kind="measure",
    points=2,
    minutes=15,
    hints=(
        "Centre first, if asked. Then scale the rows to length 1.",
        "That table times its transpose holds every cosine. Its diagonal is n ones, "
        "which you must leave out of both the sum and the count.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_states,
        crowding,
        {
            "drops-zeros": "A cosine of 0 counts too. Pick the pairs by their places, "
            "not by their values.",
            "drops-ones": "Different rows can have a cosine of 1. Pick the pairs by "
            "their places, not by their values.",
            "own-pairs": "Leave out each row's cosine with itself, which is always 1.",
            "own-pairs-once": "Each row is paired with itself too. Start one past the "
            "diagonal.",
            "own-pairs-summed": "The diagonal is out of the count, but still in the "
            "sum.",
            "divides-by-all": "Without the diagonal there are n × (n − 1) entries.",
            "triangle-over-all": "Above the diagonal there are n × (n − 1) / 2 "
            "entries. The others must not count in the mean.",
            "divides-by-rows": "Divide by the number of pairs, not of rows.",
            "half": "Each pair is once in the sum, but twice in the count.",
            "double": "Each pair is twice in the sum, but once in the count.",
            "sums": "Return the mean over the pairs, not the sum.",
            "neighbours-only": "Pair each row with every other, not only the next.",
            "not-centred": "If `centre` is true, subtract the mean row first, and use "
            "the result.",
            "always-centred": "Subtract the mean row only if `centre` is true.",
            "centres-rows": "This subtracts each row's own mean. The mean *row* is "
            "taken along axis 0.",
            "centres-on-a-number": "This subtracts one number, the mean of the whole "
            "table. The mean *row* is taken along axis 0.",
            "scales-first": "Centre first, and then scale the rows to length 1.",
            "scales-twice": "Centre the rows as they are given, before any scaling.",
            "old-lengths": "Centring changes the rows' lengths. Measure them after it.",
            "dot-products": "These are dot products. A cosine divides by both lengths.",
            "no-square-root": "A length is the square root of the sum of squares.",
            "scales-columns": "Scale each row to length 1, not each column.",
            "scales-the-table": "Each row has its own length. Take it along axis 1.",
            "no-keepdims": f"Look at the lengths. {KEEP_THE_AXIS}",
        },
    ),
)


def draw_heads(rng: Random) -> Inputs:
    yield [[1, 2]], [[3, 4]], [[5, 6]], 2
    yield [[9, 0], [9, 0]], [[9, 0], [0, 9]], [[1, 2], [3, 4]], 2
    for heads in (2, 1):  # just one score is not 0
        yield [[1, 0], [0, 0]], [[1, 0], [0, 0]], [[1, 2], [0, 4]], heads
    yield [[9, 0, 0, 0]] * 2, [[9, 0, 0, 0], [0] * 4], [[1, 2, 3, 4], [5, 6, 7, 8]], 2
    for length, heads, size in [(3, 2, 1), (3, 1, 2), (3, 2, 3), (4, 3, 2)] * 2:
        for draw in (draw_rows, draw_integers):
            yield *(draw(rng, length, heads * size) for _ in "qkv"), heads


def by_heads(q: Rows, k: Rows, v: Rows, heads: int, slip: str = "") -> Any:
    length, width = np.shape(q)
    heads = 1 if slip == "one-head" else heads
    size, results = width // heads, []
    divisor = {
        "whole-width": width**0.5,
        "not-scaled": 1,
        "no-square-root": size,
        "root-of-heads": heads**0.5,
        "scales-afterwards": 1,
    }.get(slip, size**0.5)
    for head in range(heads):
        columns = {
            "interleaved": slice(head, None, heads),
            "interleaved-back": slice(head, None, heads),
            "slices-overlap": slice(head, head + size),
        }.get(slip, slice(head * size, (head + 1) * size))
        Q, K, V = (
            np.reshape(x, (heads, length, size))[head]
            if slip in ("reshape-alone", "split-by-reshape")
            else np.array(x)[:, columns]
            for x in (q, k, v)
        )
        scores = (K @ Q.T if slip == "keys-as-queries" else Q @ K.T) / divisor
        weights = scores if slip == "no-softmax" else weights_of(scores, slip)
        results.append(weights @ V)
    return {
        "reshape-alone": np.reshape(results, (length, width)),
        "joined-by-reshape": np.reshape(results, (length, width)),
        "interleaved-back": np.stack(results, 2).reshape(length, width),
        "stacked": np.vstack(results),
        "adds-heads": np.sum(results, 0),
        "averages-heads": np.mean(results, 0),
        "scales-afterwards": np.hstack(results) / size**0.5,
    }.get(slip, np.hstack(results))


HEADS = Question(
    id="multi_head",
    title="Several heads",
    level="core",
    kind="implement",
    points=3,
    minutes=20,
    hints=(
        "Write attention for one head first. A plain loop over the heads is fine.",
        "Give each head the same columns of all three tables. `np.hsplit` cuts columns "
        "into slices, and `np.hstack` joins them.",
    ),
    returns=Rows,
    forbids=REFERENCE,
    **by_formula(
        draw_heads,
        by_heads,
        {
            "one-head": "Each head needs its own scores and softmax, from its slice.",
            "whole-width": "Divide by the square root of one head's width, not of the "
            "whole table's.",
            "not-scaled": "Divide the scores by the square root of a head's width.",
            "no-square-root": "Divide by the square root of a head's width, not by the "
            "width itself.",
            "root-of-heads": "The root is of a head's width, not of how many there "
            "are.",
            "scales-afterwards": "Divide the scores before the softmax, not after it.",
            "interleaved": "A head takes neighbouring columns, not every n-th one.",
            "interleaved-back": "Reshape to (length, heads, size), in that order, so "
            "that a head has neighbouring columns.",
            "slices-overlap": "Head h starts at h times a head's width, not at column "
            "h.",
            "reshape-alone": "Reshaping straight to (heads, length, size) mixes up the "
            "tokens. Reshape to (length, heads, size), and then swap two axes.",
            "split-by-reshape": "Cutting into (heads, length, size) by one reshape "
            "mixes up the tokens. Reshape to (length, heads, size), and then swap two "
            "axes.",
            "joined-by-reshape": "The heads are right, but joining them mixes up the "
            "tokens. Swap the axes back to (length, heads, size) before you reshape.",
            "stacked": "Join the heads side by side, not one below another.",
            "adds-heads": "Join the heads side by side. Do not add them up.",
            "averages-heads": "Join the heads side by side. Do not average them.",
            "keys-as-queries": "The scores are transposed. Row i holds query i against "
            "every key.",
            "no-softmax": "A softmax must turn the scores into weights.",
            **COLUMN_SLIPS,
            **SOFTMAX_SLIPS,
        },
    ),
)


def draw_layers(rng: Random) -> Inputs:
    yield ([[[0, 1], [1, 0]]],)
    yield ([[[0, 1], [0, 1]], [[1, 0], [1, 0]]],)
    for layers, length in [(1, 2), (1, 3), (2, 2), (2, 3), (3, 2), (4, 4)] * 3:
        yield (
            [[draw_weights(rng, length) for _ in range(length)] for _ in range(layers)],
        )


def draw_weights(rng: Random, length: int) -> Row:
    tenths = rng.choices(range(length), rng.choices([1, 4], k=length), k=10)
    return [tenths.count(n) / 10 for n in range(length)]


def rolled_out(layers: list[Rows], slip: str = "") -> Any:
    shares = same = np.eye(len(layers[0]))
    used = {
        "wrong-order": layers[::-1],
        "last-only": layers[-1:],
        "skips-first": layers[1:],
        "skips-last": layers[:-1],
        "first-only": layers[:1],
        "averages-layers": [np.mean(layers, 0)],
    }.get(slip, layers)
    if slip == "entry-by-entry":
        return np.prod((layers + same) / 2, 0)
    if slip == "starts-from-weights":
        shares, used = np.array(layers[0]), layers[1:]
    for weights in map(np.array, used):
        taken = (weights.T if slip == "columns-take" else weights) @ shares
        shares = {
            "no-residual": taken,
            "not-halved": shares + taken,
            "residual-whole": shares + taken / 2,
            "mixture-whole": shares / 2 + taken,
            "residual-of-embedding": (same + taken) / 2,
            "mixes-embeddings": (shares + weights) / 2,
            "star-for-product": (same + weights) / 2 * shares,
            "ones-for-identity": (1 + weights) / 2 @ shares,
        }.get(slip, shares.copy() if slip == "in-place" else (shares + taken) / 2)
        for n in range(len(same)) if slip == "in-place" else ():
            shares[n] = (shares[n] + weights[n] @ shares) / 2
    return shares


MATRIX_PRODUCT = "Layers combine by the matrix product `@`, not by `*`."
ROLLOUT = Question(
    id="sources",
    title="Where did a vector come from?",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Write one layer as a single matrix M, such that the new x is `M @ x`.",
        "M is half the identity plus half the weights. The second layer acts on what "
        "the first one gave. Which product does that make?",
    ),
    returns=Rows,
    forbids=REFERENCE,
    **by_formula(
        draw_layers,
        rolled_out,
        {
            "no-residual": "Each token also keeps half of what it had.",
            "not-halved": "Each row must still sum to 1: take half of each part.",
            "residual-whole": "A token keeps only half of its old vector.",
            "mixture-whole": "A token takes only half of the weighted mean.",
            "wrong-order": "A later layer acts on the result, so it goes on the left.",
            "entry-by-entry": MATRIX_PRODUCT,
            "star-for-product": MATRIX_PRODUCT,
            "last-only": "Only the last layer counts here. Each must act on the result "
            "of the one before.",
            "first-only": "Only the first layer counts. Is the `return` in the loop?",
            "skips-first": "The first layer is left out.",
            "skips-last": "The last layer is left out.",
            "starts-from-weights": "The first layer has a residual too. Start from the "
            "identity.",
            "averages-layers": "Layers act one after another. They are not averaged.",
            "columns-take": "Row i is what token i takes, so the weights need no "
            "transpose.",
            "residual-of-embedding": "The residual keeps half of the vector from the "
            "layer before, not half of the embedding.",
            "mixes-embeddings": "A layer mixes the vectors as they now are, so "
            "multiply its weights by the shares so far.",
            "ones-for-identity": "A token keeps half of its own vector only, so add "
            "the identity, not a number to every entry.",
            "in-place": "Later tokens read rows that this layer has already changed. "
            "Build a new table from the old one.",
        },
    ),
)

EXERCISE = Exercise(
    "09_contextual_embeddings", 1, (NORM, PADDED, CROWDING, HEADS, ROLLOUT)
)
