"""Where to train."""

import torch

from course_utils.support.cores import usable_cores


def best_device() -> torch.device:
    """An NVIDIA GPU if there is one, or else the processor."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def training_threads() -> int:
    """A thread for each usable core, up to eight: more only get in the way."""
    return min(8, usable_cores())
