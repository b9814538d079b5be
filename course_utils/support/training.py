"""What the torch trainers share: their randomness, and their learning rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch.optim.lr_scheduler import LambdaLR

from course_utils.support.randomness import Seed, as_number


def torch_generator(seed: Seed) -> torch.Generator:
    if isinstance(seed, torch.Generator) or seed is None:  # None is torch's global one
        return seed
    return torch.Generator().manual_seed(as_number(seed))


@contextmanager
def seeded(seed: Seed, device: torch.device) -> Iterator[None]:
    """Seed what takes no generator, such as dropout.

    That draws from torch's global generator, which is put back as it was afterwards.
    """
    number, gpus = as_number(seed), [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(number)
        if gpus:
            torch.cuda.manual_seed(number)
        yield


@dataclass(frozen=True)
class Ramps:
    """A learning rate that rises over `warm_up` steps, holds, and falls to zero.

    The fall takes the last `decay` steps, or by default all of them.

    >>> [Ramps(8, warm_up=2, decay=4).share(step) for step in range(8)]
    [0.5, 1.0, 1.0, 1.0, 1.0, 0.75, 0.5, 0.25]
    """

    steps: int
    warm_up: float = 1
    decay: float = 0

    def share(self, step: int) -> float:
        """Of the full rate, at a step counted from 0."""
        rising = (step + 1) / self.warm_up
        falling = (self.steps - step) / (self.decay or self.steps)
        return min(rising, 1.0, falling)

    def scheduler(self, optimiser: torch.optim.Optimizer) -> LambdaLR:
        return LambdaLR(optimiser, self.share)
