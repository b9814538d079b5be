"""Blending rankings whose scores cannot be compared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

Ranking = Sequence[int] | np.ndarray


def fuse(rankings: Iterable[Ranking], c: float = 60) -> list[int]:
    """Reciprocal rank fusion: each list gives a passage 1 / (c + its rank there).

    >>> fuse([[7, 8, 9], [9, 7]])
    [7, 9, 8]
    """
    return list(fused_votes(rankings, c))


def fused_votes(rankings: Iterable[Ranking], c: float = 60) -> dict[int, float]:
    """Passage -> what it was given, best first."""
    votes: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage in enumerate(ranking, start=1):
            if passage >= 0:
                votes[int(passage)] += 1 / (c + rank)
    return dict(sorted(votes.items(), key=lambda item: -item[1]))
