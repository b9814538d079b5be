"""Standing in for `google.colab`: any part of it imports, and any call is skipped."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

COLAB = "google.colab"


class Part(ModuleType):
    """A module, a function or a class of Colab's. Nothing tells which."""

    def __init__(self, name: str, skip: Callable[[str], None]) -> None:
        super().__init__(name)
        self.__path__, self._skip = [], skip

    def __getattr__(self, name: str) -> "Part":
        if name.startswith("__"):
            raise AttributeError(name)
        return Part(f"{self.__name__}.{name}", self._skip)

    def __call__(self, *args: Any, **kwargs: Any) -> "nullcontext[None]":
        self._skip(f"Colab's {self.__name__.removeprefix(f'{COLAB}.')}()")
        return nullcontext()  # some are for a `with`


class Finder:
    def __init__(self, skip: Callable[[str], None]) -> None:
        self._skip = skip

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        is_ours = f"{name}.".startswith(f"{COLAB}.")
        return ModuleSpec(name, self, is_package=True) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> Part:
        return Part(spec.name, self._skip)

    def exec_module(self, module: ModuleType) -> None:
        pass


def stand_in_for_colab(skip: Callable[[str], None]) -> None:
    sys.meta_path.insert(0, Finder(skip))
    try:
        __import__("google")
    except ImportError:
        sys.modules["google"] = google = ModuleType("google")
        google.__path__ = []
    __import__(COLAB)
