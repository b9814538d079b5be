"""Letting one command at a time write a thing."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def sole_use(lock_file: Path, what: Path) -> Iterator[None]:
    """Wait for any other command that is writing `what`."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        warnings.warn(
            f"Waiting for another command to finish with {what}.", stacklevel=3
        )
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
