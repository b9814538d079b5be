"""Measuring work by counting it, which gives the same answer on every machine."""

from collections.abc import Callable


def count_multiplications(work: Callable[[], object]) -> int:
    """How many multiplications torch does in matrix products while `work()` runs.

    >>> import torch
    >>> count_multiplications(lambda: torch.ones(2, 3) @ torch.ones(3, 5))
    30
    """
    from torch.utils.flop_counter import FlopCounterMode  # slow to import

    with FlopCounterMode(display=False) as counter:
        work()
    return int(counter.get_total_flops()) // 2  # it counts an addition with each
