"""The one way to pass randomness: whatever draws at random takes a `seed`.

A seed is a whole number. To go on drawing from one stream over several calls, it may
instead be a generator: Python's, NumPy's or torch's.
"""

from numbers import Integral
from random import Random
from typing import Protocol, cast

import numpy as np


class TorchGenerator(Protocol):
    """A `torch.Generator`, described so that a tokenizer need not import torch."""

    def initial_seed(self) -> int: ...


Seed = int | Random | np.random.Generator | TorchGenerator


def as_number(seed: Seed) -> int:
    """The number itself, or one drawn from a generator."""
    if seed is None:  # as in Python and NumPy: another result each time
        seed = Random()
    if hasattr(seed, "random"):  # Python's or NumPy's
        return int(seed.random() * 2**31)
    if hasattr(seed, "initial_seed"):
        import torch

        return int(torch.randint(2**31, (), generator=cast(torch.Generator, seed)))
    return int(seed) if isinstance(seed, Integral) else seed


def python_generator(seed: Seed) -> Random:
    return cast(Random, seed) if hasattr(seed, "choices") else Random(as_number(seed))


def numpy_generator(seed: Seed) -> np.random.Generator:
    if hasattr(seed, "geometric"):
        return cast(np.random.Generator, seed)
    return np.random.default_rng(as_number(seed))
