"""Directions among word vectors: a relation's, those of most spread, and a bias's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_utils.embeddings.vectors import Vector, WordVectors, unit
from course_utils.support.checks import InputError
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)


def direction(vectors: WordVectors, pairs: Sequence[Sequence[str]]) -> Vector:
    """The mean step from the first word of a pair to the second, at length 1.

    >>> vectors = WordVectors(["go", "went"], [[3, -4], [3, 4]])
    >>> direction(vectors, [("go", "went")]).tolist()
    [0.0, 1.0]
    """
    if not pairs:
        raise InputError("A direction needs at least one pair of words.")
    starts = unit([vectors[first] for first, _ in pairs])  # (pairs, d)
    ends = unit([vectors[second] for _, second in pairs])  # (pairs, d)
    mean_step = (ends - starts).mean(axis=0)  # (d,)
    return unit(mean_step)


def project(rows: ArrayLike, dim: int = 2) -> tuple[np.ndarray, float]:
    """Principal component analysis: the rows' places along their widest directions.

    Also returns the share of the rows' variance that those directions hold.

    >>> places, share = project([[0, 0], [1, 1], [2, 2]], dim=1)
    >>> places.shape, round(share, 2)
    ((3, 1), 1.0)
    """
    table = np.asarray(rows, float)
    if table.ndim != 2 or not 1 <= dim <= min(table.shape):
        raise InputError(f"Cannot project a {table.shape} table to {dim} dimensions.")
    U, S, _ = np.linalg.svd(table - table.mean(0), full_matrices=False)
    if not S.any():
        raise InputError("The rows are all the same, so no direction is widest.")
    return (U * S)[:, :dim], float((S[:dim] ** 2).sum() / (S**2).sum())


@dataclass(frozen=True)
class Association:
    """What `association_test` found."""

    effect: float  # the gap between the two groups, in standard deviations
    p: float  # how often a random split of the same words has a gap as large


def association_test(
    vectors: WordVectors,
    groups: tuple[Sequence[str], Sequence[str]],
    attributes: tuple[Sequence[str], Sequence[str]],
    shuffles: int = 10_000,
    seed: Seed = 0,
) -> Association:
    """Does the first group lean to the first attribute more than the second does?

    This is the word embedding association test of Caliskan and colleagues.
    """
    if not all(map(len, (*groups, *attributes))):
        raise InputError("Each of the four lists needs at least one word.")
    X, Y, A, B = (unit([vectors[w] for w in ws]) for ws in (*groups, *attributes))
    lean = np.vstack([X, Y]) @ (A.mean(0) - B.mean(0))

    def gap(leans: np.ndarray) -> np.ndarray:
        return np.asarray(leans[..., : len(X)].mean(-1) - leans[..., len(X) :].mean(-1))

    shuffled = numpy_generator(seed).permuted(np.tile(lean, (shuffles, 1)), axis=1)
    as_large = (gap(shuffled) >= gap(lean) - 1e-7).sum()
    effect = gap(lean) / (lean.std(ddof=1) or 1)
    return Association(float(effect), float(as_large + 1) / (shuffles + 1))
