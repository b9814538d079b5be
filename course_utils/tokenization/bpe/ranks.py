"""Encoding with a table of ranks, as tiktoken does.

A token's rank is its id: the earlier it was learnt, the lower. Instead of replaying
every merge, join whichever two neighbours make the lowest-ranked token, and repeat.
"""

from collections.abc import Mapping
from itertools import pairwise
from random import Random


def merge_by_rank(piece: bytes, ranks: Mapping[bytes, int]) -> list[bytes]:
    """The tokens of one piece. Of equal pairs, the leftmost is joined first."""
    parts = [bytes([value]) for value in piece]
    while options := [
        (ranks[left + right], i)
        for i, (left, right) in enumerate(pairwise(parts))
        if left + right in ranks
    ]:
        _, i = min(options)
        parts[i : i + 2] = [parts[i] + parts[i + 1]]
    return parts


def merge_with_dropout(
    piece: bytes, ranks: Mapping[bytes, int], dropout: float, rng: Random
) -> list[bytes]:
    """BPE-dropout: at every step, each possible merge may be overlooked."""
    if not 0 <= dropout <= 1:
        raise ValueError(f"dropout is a probability, so it cannot be {dropout}.")
    parts = [bytes([value]) for value in piece]
    while options := [
        (ranks[left + right], i)
        for i, (left, right) in enumerate(pairwise(parts))
        if left + right in ranks and rng.random() >= dropout
    ]:
        _, i = min(options)
        parts[i : i + 2] = [parts[i] + parts[i + 1]]
    return parts
