"""Exact search: score every vector against the query, and keep the best."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from course_utils.support.checks import InputError, check_counts

BLOCK = 2_048  # rows scored at once: few enough for the scores to stay in the cache
QUERIES = 1_024


class Hits(NamedTuple):
    """A row for each query, best first. The id -1 fills a row that came up short."""

    scores: NDArray[np.float32]  # (queries, k)
    ids: NDArray[np.int64]  # (queries, k)


class FlatIndex:
    """The vectors as they are. With unit vectors, a score is a cosine."""

    def __init__(self, vectors: ArrayLike) -> None:
        self.vectors = as_table(vectors)
        self.nbytes = self.vectors.nbytes

    def search(self, queries: ArrayLike, k: int = 10) -> Hits:
        """The k vectors with the highest dot product, for each query.

        >>> FlatIndex([[1, 0], [0, 1]]).search([[0.6, 0.8]], k=2).ids.tolist()
        [[1, 0]]
        """
        table = as_table(queries, self.vectors.shape[1])
        return join(
            best_of((part @ block.T for block in self.vectors.split(BLOCK)), k)
            for part in table.split(QUERIES)
        )


def best_of(blocks: Iterable[Tensor], k: int) -> Hits:
    """The top k of a (queries, n) table of scores that comes some columns at a time."""
    check_counts(k=k)
    scores, ids, start = [], [], 0
    for block in blocks:
        best, places = block.topk(min(k, block.shape[1]), sorted=False)
        scores.append(best)
        ids.append(places + start)
        start += block.shape[1]
    return keep_best(torch.cat(scores, 1), torch.cat(ids, 1), min(k, start))


def keep_best(scores: Tensor, ids: Tensor, k: int) -> Hits:
    best, places = scores.topk(k)
    return Hits(best.numpy(), ids.gather(1, places).numpy())


def join(parts: Iterable[Hits]) -> Hits:
    return Hits(*map(np.concatenate, zip(*parts, strict=True)))


def as_table(vectors: ArrayLike, width: int | None = None) -> Tensor:
    rows = np.require(np.asarray(vectors, np.float32), requirements=["C", "W"])
    if rows.ndim != 2 or not rows.size:
        raise InputError(
            f"Expected a row for each vector, not the shape {rows.shape}. For one "
            "vector, put it in a list."
        )
    if width not in (None, rows.shape[1]):
        raise InputError(
            f"The queries have {rows.shape[1]} dimensions and the index has {width}. "
            "Both must come from the same model."
        )
    if not np.isfinite(rows).all():
        raise InputError("A vector holds nan or infinity.")
    return torch.from_numpy(rows)


def near_duplicates(vectors: ArrayLike, least: float) -> list[tuple[float, int, int]]:
    """Each (cosine, i, j) of unit vectors, i < j, that reaches `least`, best first.

    >>> near_duplicates([[1, 0], [0, 1], [1, 0]], least=0.9)
    [(1.0, 0, 2)]
    """
    table, pairs = as_table(vectors), []
    for start in range(0, len(table), QUERIES):
        scores = table[start : start + QUERIES] @ table.T
        for i, j in (scores >= least).triu(start + 1).nonzero().tolist():
            pairs.append((float(scores[i, j]), start + i, j))
    return sorted(pairs, reverse=True)
