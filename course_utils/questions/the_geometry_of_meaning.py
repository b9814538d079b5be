"""The questions of chapter 7."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.plain import close, to_plain
from course_utils.grading.question import Exercise, Mistake, Question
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


def telling(drawn: Inputs, formula: Callable[..., Any], slips: Iterable[str]) -> Inputs:
    """For each slip, the next two of the endless `drawn` on which it shows."""

    def shows(slip: str, inputs: tuple[Any, ...]) -> bool:
        return not close(to_plain(formula(*inputs, slip)), to_plain(formula(*inputs)))

    for slip in slips:
        yield from islice(filter(partial(shows, slip), drawn), 2)


def draw_two(rng: Random) -> Inputs:
    yield [3, 0], [1, 1]
    yield from [([3, 4], [0, 2]), ([1, -1], [-2, 2]), ([2, 0], [0, 3])]
    yield [0.03, 0.04], [4.0, 3.0]  # short, but not zero
    for dim in [1, 2, 3, 5] * 3:
        yield draw_row(rng, dim), draw_row(rng, dim)
        yield whole(draw_row(rng, dim)), whole(draw_row(rng, dim))
    for a in ([3.0, 0.0], [1.0, -1.0], [0.0, 0.0]):
        yield a, [0.6, 0.8]
        yield [-0.8, 1.5], a
    yield from [([0, 0], [1, 2]), ([1, 2], [0, 0]), ([0, 0], [0, 0])]


def angle(a: Row, b: Row, slip: str = "") -> Any:
    dot, A, B = np.dot(a, b), np.linalg.norm(a), np.linalg.norm(b)
    is_zero = {
        "sum-is-zero": not (sum(a) and sum(b)),
        "holds-a-zero": not (all(a) and all(b)),
    }
    if is_zero.get(slip) or not A * B:
        return np.nan if slip == "zero-vector" else 0.0
    below = {
        "dot-product": 1,
        "no-square-root": (A * B) ** 2,
        "first-length-only": A,
        "second-length-only": B,
        "first-length-twice": A * A,
        "adds-lengths": A + B,
        "no-brackets": A / B,
        "counts-numbers": len(a) * len(b),
    }
    cosine = dot / below.get(slip, A * B)
    others = {"no-sign": abs(cosine), "not-summed": np.multiply(a, b) / (A * B)}
    return others.get(slip, cosine)


ZERO = "A vector of zeros has no length to divide by. Return 0 if either is one."
COSINE = Question(
    id="cosine",
    title="The cosine",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "It is the dot product, divided by both lengths.",
        "`np.linalg.norm` gives a length. Test for zero before you divide.",
    ),
    returns=float,
    errors={"ZeroDivisionError": Mistake("zero-vector", ZERO)},
    forbids=REFERENCE,
    **by_formula(
        draw_two,
        angle,
        {
            "zero-vector": ZERO,
            "sum-is-zero": "[1, -1] sums to 0, but is not all zeros. Test the length.",
            "holds-a-zero": "One zero in a vector does not make it all zeros. Test the "
            "length.",
            "no-sign": "A cosine is negative when the vectors point apart. Keep its "
            "sign.",
            "dot-product": "That is the dot product. Divide it by both lengths.",
            "no-square-root": "A length is the square root of the sum of squares.",
            "first-length-only": "Divide by the length of `b` too.",
            "second-length-only": "Divide by the length of `a` too.",
            "first-length-twice": "This divides by the length of `a` twice, and never "
            "by that of `b`.",
            "adds-lengths": "Divide by the product of the lengths, not their sum.",
            "no-brackets": "`x / p * q` multiplies by q. Put the two lengths in "
            "brackets.",
            "counts-numbers": "`len` counts a vector's numbers. Its length is the root "
            "of their sum of squares.",
            "not-summed": "`*` multiplies number by number. A dot product adds those "
            "up.",
        },
    ),
)


def cosines(table: Rows, slip: str = "") -> Any:
    T = np.array(table)
    lengths = {"dot-products": 1, "scales-columns": np.linalg.norm(T, axis=0)}
    rows = T / lengths.get(slip, np.linalg.norm(T, axis=1, keepdims=True))
    others = {"one-length": rows @ T.T, "other-length": T @ rows.T}
    return others.get(slip, rows @ rows.T)


def clear_tables(rng: Random, size: int, *dims: int) -> list[Rows]:
    """All of integers or all of floats, with no tie for rounding to settle."""

    def is_clear(T: Any) -> bool:
        measures = cosines(T), T @ T.T, np.linalg.norm(T[:, None] - T, axis=2)
        return bool(np.diff(np.sort(measures)).min() > 1e-3)

    while True:
        tables = [draw_rows(rng, size, dim) for dim in dims]
        tables = rng.choice([tables, whole(tables)])
        if all(is_clear(np.array(table)) for table in tables):
            return tables


def products(table: Rows, a: int, b: int, c: int, slip: str = "") -> Any:
    cos = cosines(table, slip)
    near = {"not-shifted": cos, "not-halved": cos + 1, "halves-the-one": cos + 0.5}
    na, nb, nc = near.get(slip, (cos + 1) / 2)[[a, b, c]]
    with np.errstate(all="ignore"):
        scores = {
            "adds": nb + nc - na,
            "adds-above": (nb + nc) / (na + 0.001),
            "swaps-a-and-b": na * nc / (nb + 0.001),
            "no-constant": nb * nc / na,
            "large-constant": nb * nc / (na + 0.01),
            "lowest": -nb * nc / (na + 0.001),
        }.get(slip, nb * nc / (na + 0.001))
    barred = {
        "keeps-inputs": [],
        "keeps-a": [b, c],
        "keeps-b": [a, c],
        "keeps-c": [a, b],
        "bars-copies": [row in (table[a], table[b], table[c]) for row in table],
    }
    scores[barred.get(slip, [a, b, c])] = -np.inf
    return scores


def best_product(table: Rows, a: int, b: int, c: int, slip: str = "") -> Any:
    scores = products(table, a, b, c, slip)
    others = {
        "argmin": scores.argmin(),
        "renumbers": np.delete(scores, [a, b, c]).argmax(),
        "returns-the-score": scores.max(),
    }
    return others.get(slip, scores.argmax())


def draw_analogies(rng: Random) -> Inputs:
    def clear_winners() -> Inputs:
        while True:
            size = rng.choice([5, 6, 8])
            a, b, c = rng.sample(range(size), 3)
            inputs = clear_tables(rng, size, 3)[0], a, b, c
            second, best = np.sort(products(*inputs))[-2:]
            if best > 1.01 * second:
                yield inputs

    yield [[1, 0], [1, 1], [-1, 0], [-1, 1], [1, -1]], 0, 1, 2
    yield [[1, 0], [0, 1], [1, 1], [0, -1], [0, 1]], 0, 1, 2
    # Where a row is opposite to a, the 0.001 decides.
    yield [[1, 0], [8, 1], [8, 2], [-1, 0], [-3, 1]], 0, 1, 2
    yield [[1, 0], [1, 1], [7, 2], [-1, 0], [-29, 1]], 0, 1, 2
    yield [[1, 0], [1, 1], [3, 2], [-1, 0], [-28, 1]], 0, 1, 2
    yield from telling(clear_winners(), best_product, ANALOGY_SLIPS)


ANALOGY_SLIPS = {
    "keeps-inputs": "The answer may not be a, b or c.",
    "keeps-a": "The answer may not be row a, any more than b or c.",
    "keeps-b": "The answer may not be row b, any more than a or c.",
    "keeps-c": "The answer may not be row c, any more than a or b.",
    "renumbers": "Leaving out rows changes the numbers of those after them.",
    "adds": "That is the chapter's sum. Multiply and divide instead.",
    "adds-above": "Multiply n(x, b) by n(x, c). This adds them.",
    "swaps-a-and-b": "It is a that goes below the line, with b and c above.",
    "not-shifted": "Move each cosine into 0 to 1 first, or two negative ones multiply "
    "to a high score.",
    "halves-the-one": "Halve the whole of cos + 1. It needs brackets.",
    "dot-products": "Scale the rows to length 1, to get cosines.",
    "one-length": "A cosine divides by both rows' lengths. Each x still has its own.",
    "other-length": "A cosine divides by both lengths. Rows a, b and c still have "
    "theirs.",
    "scales-columns": "This scales the columns to length 1. Scale the rows.",
    "lowest": "That is the row with the lowest score. Take the highest.",
    "argmin": "This takes the lowest score, which is that of a, b or c. Take the "
    "highest.",
    "returns-the-score": "That is the best score. Return the number of its row.",
}

MULTIPLY = Question(
    id="analogy_by_product",
    title="Multiply, and divide",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "Scale every row to length 1. Then `rows @ rows[a]` is every cosine with a.",
        "Score all the rows at once. Give a, b and c a score that cannot win, and find "
        "the place of the highest.",
    ),
    returns=int,
    errors={
        "ZeroDivisionError": Mistake(
            "no-constant", "n(x, a) can be 0. Add the 0.001 to it before you divide."
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_analogies,
        best_product,
        {
            "bars-copies": "Leave out a, b and c by their numbers. Another row may "
            "hold the same values.",
            "not-halved": "The 0.001 counts for too little, as it does if cos + 1 is "
            "not halved.",
            "no-constant": "Add 0.001 to n(x, a), below the line. It decides when a "
            "row is opposite to a.",
            "large-constant": "Too much is added below the line. It should be 0.001.",
            **ANALOGY_SLIPS,
        },
    ),
)


def draw_ratings(rng: Random) -> Inputs:
    yield [0.3, 0.1, 0.2], [1, 3, 2]
    yield [0.2, 0.9, -0.4, 0.1], [5, 1, 2, 9]
    yield [0.1, 0.2], [7, 4]
    for count in [3, 4, 5, 8, 12] * 3:
        ours = [n / 100 for n in rng.sample(range(-90, 100), count)]
        yield ours, [n / 10 for n in rng.sample(range(100), count)]
        yield ours, rng.sample(range(20), count)


def correlation(ours: Row, theirs: Row, slip: str = "") -> Any:
    def places(values: Row, how: str) -> Any:
        order = np.argsort(values)
        others = {"order": order, "values": values, "sorted": np.sort(values)}
        return others.get(how, np.argsort(order))

    first, second = {
        "order-not-ranks": ("order", "order"),
        "first-still-order": ("order", "ranks"),
        "second-still-order": ("ranks", "order"),
        "no-ranks": ("values", "values"),
        "ranks-one-side": ("ranks", "values"),
        "ranks-other-side": ("values", "ranks"),
        "sorts-values": ("sorted", "sorted"),
    }.get(slip, ("ranks", "ranks"))
    x, y = places(ours, first), places(theirs, second)
    r = np.corrcoef(x, y)
    others = {"always-one": 1.0, "whole-matrix": r, "not-centred": angle(x, y)}
    return others.get(slip, r[0, 1])


SPEARMAN = Question(
    id="spearman",
    title="The vectors that seemed to know nothing",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Work out by hand the ranks of [30, 10, 20]. Then print `np.argsort` of it.",
        "`argsort` says which item is in each place. You need the place of each item, "
        "which is how many others are smaller than it.",
    ),
    returns=float,
    forbids=(*REFERENCE, "scipy.stats"),
    planted=partial(correlation, slip="order-not-ranks"),
    **by_formula(
        draw_ratings,
        correlation,
        {
            "order-not-ranks": "`argsort` gives the items' order, not their ranks.",
            "first-still-order": "The ratings are ranks now, but the cosines are still "
            "only their `argsort`.",
            "second-still-order": "The cosines are ranks now, but the ratings are "
            "still only their `argsort`.",
            "no-ranks": "That is the correlation of the values. Use their ranks.",
            "ranks-one-side": "The ratings must be turned into ranks too.",
            "ranks-other-side": "The cosines must be turned into ranks too.",
            "sorts-values": "Sorting each list parts a cosine from its rating. Leave "
            "each item where it is, and put its rank in its stead.",
            "always-one": "This gives 1 whatever the lists. Are both sorted before "
            "they are ranked, or is one compared with itself?",
            "whole-matrix": "`np.corrcoef` gives a table. Return the entry off its "
            "diagonal.",
            "not-centred": "A correlation subtracts each list's mean first.",
        },
    ),
)


def draw_runs(rng: Random) -> Inputs:
    def runs() -> Inputs:
        while True:
            size = rng.choice([4, 5, 7])
            tables = clear_tables(rng, size, *rng.choices([2, 3], k=2))
            yield *tables, rng.randint(1, size - 2)

    table = [[1, 0], [1, 1], [-1, 3]]
    yield table, [[1, 0], [2, 3], [0, 1]], 1
    yield table, [[1, 0], [-2, 1], [0, 1]], 2
    yield from telling(runs(), overlap, OVERLAP_SLIPS)


def overlap(first: Rows, second: Rows, k: int, slip: str = "") -> Any:
    def nearest(table: Rows) -> Any:
        near, T = cosines(table, slip), np.array(table)
        near = {
            "farthest": -near,
            "by-distance": -np.linalg.norm(T[:, None] - T, axis=2),
        }.get(slip, near)
        own = {"own-neighbour": np.inf, "itself-as-well": np.inf, "zero-diagonal": 0}
        np.fill_diagonal(near, own.get(slip, -np.inf))
        order = np.argsort(near if slip == "smallest-first" else -near)
        places = {
            "skips-the-nearest": slice(1, k + 1),
            "itself-as-well": slice(k + 1),
            "one-too-few": slice(k - 1),
        }
        return order[:, places.get(slip, slice(k))]

    A, B = nearest(first), nearest(first if slip == "one-table" else second)
    common = (A[:, :, None] == B[:, None]).sum((1, 2))
    shares = {
        "same-order": (A == B).sum(1) / k,
        "counts": common,
        "over-the-union": common / np.maximum(2 * k - common, 1),
        "all-or-nothing": common == k,
        "union": 2 - common / k,
        "over-all-words": common / len(A),
        "sums": common / k * len(A),
        "first-word-only": common[:1] / k,
    }
    return shares.get(slip, common / k).mean()


OVERLAP_SLIPS = {
    "one-table": "This gives 1 whatever the tables. Do both lists come from the same "
    "one?",
    "own-neighbour": "A word is not its own neighbour.",
    "itself-as-well": "The word itself is still in its list, beside its k neighbours.",
    "zero-diagonal": "A word's 0 for itself still beats a negative cosine. Use minus "
    "infinity.",
    "skips-the-nearest": "The word itself is already out, so skipping the first place "
    "drops its nearest neighbour.",
    "one-too-few": "Each list has only k - 1 other words. Does a slice from 1 stop at "
    "k?",
    "dot-products": "Nearness is by cosine. Scale the rows to length 1.",
    "scales-columns": "This scales the columns to length 1. Scale the rows.",
    "by-distance": "Nearness is by cosine, not by distance.",
    "farthest": "These are the farthest words. A sort puts the smallest first, and you "
    "want the largest.",
    "smallest-first": "A sort puts the smallest first, even minus infinity. You want "
    "the largest.",
    "same-order": "A shared neighbour counts wherever it is among the k.",
    "counts": "Divide by k, to get a share.",
    "over-the-union": "Divide by k, not by the size of the two lists' union.",
    "union": "This counts the words in either list. Count those in both.",
    "over-all-words": "Divide what the lists share by k, not by the number of words.",
    "all-or-nothing": "Two lists that share only some words still count for that "
    "share.",
    "sums": "Return the mean over the words, not the sum.",
    "first-word-only": "That is the first word's share alone. Is the `return` inside "
    "the loop?",
}

OVERLAP = Question(
    id="neighbour_overlap",
    title="Which neighbours can you trust?",
    level="core",
    kind="measure",
    points=3,
    minutes=20,
    hints=(
        "With rows of length 1, `rows @ rows.T` holds every cosine at once.",
        "Make each word's cosine with itself too low to be chosen. Sort the places in "
        "each row from the largest cosine down, keep k, and compare the two tables' as "
        "sets.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(draw_runs, overlap, OVERLAP_SLIPS),
)


def draw_tables(rng: Random) -> Inputs:
    def pairs() -> Inputs:
        while True:
            size, dim = rng.choice([(3, 2), (3, 3), (4, 3), (5, 3)])
            A, B = clear_tables(rng, size, dim, dim)
            if np.linalg.cond(np.transpose(A) @ B) < 20:  # so that one turn is best
                yield A, B

    yield [[1, 0], [0, 2]], [[0, 3], [-1, 0]]
    yield [[1, 0], [0, 2]], [[1, 0], [0, -2]]  # a mirror
    yield [[5, 0], [0, 5]], [[3, 4], [-4, 3]]
    yield [[1, 0], [0, 1], [1, 1]], [[0, 2], [-2, 0], [-2, 2]]
    shown = ["backwards", "transposes-vt", "no-mirror", "centres", "scales-rows"]
    yield from telling(pairs(), turned, shown * 2)


def turned(first: Rows, second: Rows, slip: str = "") -> Any:
    A, B = np.array(first, float), np.array(second, float)
    X, Y = A, B
    if slip == "centres":
        X, Y = A - A.mean(0), B - B.mean(0)
    if slip == "scales-rows":
        X, Y = (T / np.linalg.norm(T, axis=1, keepdims=True) for T in (A, B))
    U, _, Vt = np.linalg.svd(X @ Y.T if slip == "word-by-word" else X.T @ Y)
    if slip == "no-mirror":
        U[:, -1] *= np.sign(np.linalg.det(U @ Vt))
    R = {
        "backwards": (U @ Vt).T,
        "transposes-vt": U @ Vt.T,
        "swaps-u-and-vt": Vt @ U,
        "entry-by-entry": U * Vt,
        "stretches": np.linalg.pinv(A) @ B,
        "keeps-s": A.T @ B,
    }.get(slip, U @ Vt)
    if slip == "turns-from-the-left":
        return R @ A
    others = {"returns-r": R, "turns-b": B @ R}
    return others.get(slip, A @ R)


ALIGN = Question(
    id="align",
    title="Turn one run to fit another",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "The sum of dot products is the sum of R * M, entry by entry, for one small "
        "square matrix M made from A and B. Which?",
        "M has a row for each column of A, and a column for each column of B. Each "
        "entry is the dot product of those two columns.",
        "The SVD writes M as a turn, a stretch and another turn. The turn that is most "
        "like M is what you get by leaving out the stretch.",
    ),
    returns=Rows,
    forbids=(*REFERENCE, "scipy.linalg._procrustes", "scipy.spatial"),
    **by_formula(
        draw_tables,
        turned,
        {
            "no-mirror": "R may mirror as well as turn. Do not force its determinant "
            "to be 1.",
            "backwards": "This R turns B towards A. You need its transpose.",
            "stretches": "Least squares may stretch the table, which changes its "
            "cosines. R must only turn it.",
            "transposes-vt": "The SVD's third result is transposed once too often, or "
            "too seldom. NumPy's is already Vt, but `torch.svd` gives V.",
            "swaps-u-and-vt": "The two turns are in the wrong order. Keep the SVD's.",
            "entry-by-entry": "`*` multiplies entry by entry. One turn after another "
            "is `@`.",
            "keeps-s": "Leave out S, which is the part that stretches.",
            "returns-r": "That is R. Return the turned table, `A @ R`.",
            "turns-b": "R is right, but it is A that it should turn, not B.",
            "turns-from-the-left": "The words are rows, so R goes on the right of A.",
            "word-by-word": "This takes the SVD of a table of words by words. R mixes "
            "columns, so compare A's columns with B's.",
            "centres": "R turns about the origin. Do not subtract the means.",
            "scales-rows": "Use the rows at their own lengths: a longer one counts for "
            "more.",
        },
    ),
)

EXERCISE = Exercise(
    "07_the_geometry_of_meaning", 1, (COSINE, MULTIPLY, SPEARMAN, OVERLAP, ALIGN)
)
