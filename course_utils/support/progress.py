"""How long work reports its progress without printing anything."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). In the last call the two are equal."""


def no_progress(done: int, total: int) -> None:
    """The default listener, which ignores what it is told."""
