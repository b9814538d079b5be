"""Limits on what a user may bring. docs/data.md gives them, with what is usual."""

import sys
from contextlib import suppress
from pathlib import Path

MOST_TEXT_BYTES = 2 * 10**9  # held in memory at once; a stream has no limit
MOST_UNBROKEN = 10**7  # characters of a stream with no white space among them
MOST_NESTING = 100  # lists and tables inside each other, in a JSON file
MOST_LAYERS = 1_000
MOST_WEIGHTS = 10**10


def usable_memory() -> int:
    """The bytes that this process may take, by its machine, container and `ulimit`."""
    import psutil

    caps = [psutil.virtual_memory().total + psutil.swap_memory().total]
    with suppress(OSError, ValueError):  # no container, or one that says "max"
        caps.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    if sys.platform != "win32":
        from resource import RLIMIT_AS, RLIMIT_DATA, getrlimit

        caps += [getrlimit(kind)[0] for kind in (RLIMIT_AS, RLIMIT_DATA)]
    return int(min(cap for cap in caps if cap > 0))  # -1 stands for no cap


def ran_out_of_memory(error: Exception) -> bool:
    """Python and NumPy raise MemoryError. For torch, only the message tells."""
    signs = ("allocate memory", "not enough memory", "out of memory", "bad_alloc")
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    )
