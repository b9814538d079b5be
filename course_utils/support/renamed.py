"""Keeping the names that a release offered, after the code has moved on from them."""

import sys
from types import ModuleType


def keep_path(old: str, module: ModuleType) -> None:
    """Let `module` be imported as `old`, as learners' copies of the chapters do."""
    package, _, name = old.rpartition(".")
    sys.modules[old] = vars(sys.modules[package])[name] = module
