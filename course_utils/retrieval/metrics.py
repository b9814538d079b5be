"""Scoring a ranking against what people judged relevant.

A ranking lists passages, best first. `relevant` gives each useful passage a grade
from 1 up; a passage that it leaves out has the grade 0. A ranking may also list
files' names, or what `search_index` found, with a grade for each useful file.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_utils.support.checks import InputError, check_counts
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)

Ranking = Sequence[Any] | np.ndarray
Grades = Mapping[Any, int]


def recall_at(ranking: Ranking, relevant: Grades, k: int = 10) -> float:
    """The share of the relevant passages that are among the first k.

    >>> recall_at([7, 8, 9], {8: 1, 5: 1})
    0.5
    """
    wanted = sum(grade > 0 for grade in relevant.values())
    return sum(g > 0 for g in _grades(ranking, relevant, k)) / max(wanted, 1)


def reciprocal_rank(ranking: Ranking, relevant: Grades, k: int = 10) -> float:
    """1 / the rank of the first relevant passage, or 0 if none is in the first k.

    >>> reciprocal_rank([7, 8, 9], {8: 1})
    0.5
    """
    ranked = enumerate(_grades(ranking, relevant, k), start=1)
    return next((1 / rank for rank, grade in ranked if grade > 0), 0.0)


def ndcg(ranking: Ranking, relevant: Grades, k: int = 10) -> float:
    """The gain of the first k, as a share of what the best order would gain.

    >>> ndcg([7, 8, 9], {9: 1})
    0.5
    """
    best = dcg(sorted(relevant.values(), reverse=True)[:k])
    return dcg(_grades(ranking, relevant, k)) / best if best else 0.0


def dcg(grades: Iterable[int]) -> float:
    """Each grade counts for less the further down the list it comes.

    >>> dcg([1, 0, 1])
    1.5
    """
    return sum(g / math.log2(rank + 1) for rank, g in enumerate(grades, start=1))


def interval(scores: ArrayLike, seed: Seed = 0) -> tuple[float, float, float]:
    """The mean of the queries' scores, and the ends of its 95% bootstrap interval.

    >>> interval([0, 1, 1, 0])
    (0.5, 0.0, 1.0)
    """
    values = np.ravel(scores)
    if not len(values):
        raise InputError("There are no scores to take the mean of.")
    generator = numpy_generator(seed)
    means = [generator.choice(values, len(values)).mean() for _ in range(2_000)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(values.mean()), float(low), float(high)


def overlap(found: ArrayLike, exact: ArrayLike) -> float:
    """The recall of an approximate search: its share of each row of exact answers.

    >>> overlap([[1, 2]], [[2, 3]])
    0.5
    """
    found, exact = np.asarray(found), np.asarray(exact)
    return float((exact[:, :, None] == found[:, None, :]).any(-1).mean())


def _grades(ranking: Ranking, relevant: Grades, k: int) -> list[int]:
    check_counts(k=k)
    if any(grade < 0 for grade in relevant.values()):
        raise InputError("A grade of relevance cannot be negative.")
    if any(isinstance(hit, str) or hasattr(hit, "file") for hit in ranking[:1]):
        return _grades_of_files(ranking[:k], relevant)
    first = [int(n) for n in ranking[:k] if n >= 0]  # -1 pads a short list
    if len(set(first)) < len(first):
        raise InputError(f"The ranking {first} lists a passage more than once.")
    return [relevant.get(n, 0) for n in first]


def _grades_of_files(hits: Ranking, relevant: Grades) -> list[int]:
    """A file earns its grade once, by its best passage."""
    if any(isinstance(name, Integral) for name in relevant):
        raise InputError("To score files, grade them by name, as in {'bike.md': 1}.")
    left = dict(relevant)
    return [left.pop(h if h in relevant else getattr(h, "file", h), 0) for h in hits]
