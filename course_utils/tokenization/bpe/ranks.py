"""Encoding with a table of ranks, as tiktoken does.

A token's rank is its id: the earlier it was learnt, the lower. Instead of replaying
every merge, join whichever two neighbours make the lowest-ranked token, and repeat.
"""

from collections.abc import Mapping
from itertools import pairwise

from course_utils.support.checks import check_chances
from course_utils.support.randomness import (
    Seed,
    python_generator,
)
from course_utils.support.renamed import formerly


def merge_by_rank(piece: bytes, ranks: Mapping[bytes, int]) -> list[bytes]:
    """The tokens of one piece.

    >>> merge_by_rank(b"cats", {b"at": 0, b"ca": 1, b"ats": 2})
    [b'c', b'ats']
    """
    parts = [bytes([value]) for value in piece]
    while True:
        joined = [left + right for left, right in pairwise(parts)]
        known = [token for token in joined if token in ranks]
        if not known:
            return parts
        best = min(known, key=lambda token: ranks[token])  # the earliest learnt
        i = joined.index(best)  # its leftmost place
        parts[i : i + 2] = [best]


@formerly(seed="rng")
def merge_with_dropout(
    piece: bytes, ranks: Mapping[bytes, int], dropout: float, seed: Seed
) -> list[bytes]:
    """BPE-dropout: at every step, each possible merge may be overlooked.

    >>> merge_with_dropout(b"at", {b"at": 0}, dropout=1, seed=0)
    [b'a', b't']
    """
    check_chances(dropout=dropout)
    generator = python_generator(seed)
    parts = [bytes([value]) for value in piece]
    while options := [
        (ranks[left + right], i)
        for i, (left, right) in enumerate(pairwise(parts))
        if left + right in ranks and generator.random() >= dropout
    ]:
        _, i = min(options)
        parts[i : i + 2] = [parts[i] + parts[i + 1]]
    return parts
