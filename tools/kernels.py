"""Jupyter kernels that can start side by side. Also a plugin for pytest.

Jupyter chooses a kernel's five TCP ports about a second before the kernel binds them.
If another process gets one meanwhile, the kernel dies, or lives and never answers.
Socket files in a private folder leave nothing to compete for.
"""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pytest
from jupyter_client.manager import KernelManager


@contextmanager
def without_ports() -> Iterator[None]:
    """For all kernels that this process starts, since nbval has no option for it."""
    if os.name != "posix":  # Jupyter offers only TCP on Windows
        yield
        return
    initialize, numbers = KernelManager.__init__, count()

    def on_files(manager: KernelManager, *arguments: Any, **options: Any) -> None:
        own = {"transport": "ipc", "ip": f"{folder}/{next(numbers)}"}
        initialize(manager, *arguments, **own | options)

    with (
        TemporaryDirectory() as folder,
        patch.object(KernelManager, "__init__", on_files),
    ):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop() -> Generator[None, object, object]:
    with without_ports():
        return (yield)
