"""The one way to batch texts: like lengths together, so that little is padding."""

import math
from collections.abc import Sequence


def batches_by_length(
    lengths: Sequence[float], *, rows: float = math.inf, tokens: float = math.inf
) -> list[list[int]]:
    """The texts' numbers, shortest first, in batches of at most `rows` texts.

    With its padding a batch holds at most `tokens`, unless it is one text.

    >>> batches_by_length([9, 2, 7, 3], rows=2)
    [[1, 3], [2, 0]]
    >>> batches_by_length([9, 2, 7, 3], tokens=10)
    [[1, 3], [2], [0]]
    """
    batches: list[list[int]] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batches and len(batches[-1]) + 1 <= min(rows, tokens / max(lengths[n], 1)):
            batches[-1].append(n)
        else:
            batches.append([n])
    return batches
