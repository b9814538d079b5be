"""Compiling a function with Numba, once for each installation where possible."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(*signature: str, **options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, with the machine code kept on disk if there is a place for it."""
    njit: Any = numba.njit

    def decorate(function: Function) -> Function:
        try:
            compiled = njit(*signature, cache=True, nogil=True, **options)(function)
        except (RuntimeError, OSError):  # no folder is writable, or the disk is full
            compiled = njit(*signature, nogil=True, **options)(function)
        return cast(Function, compiled)

    return decorate


# For a small helper. Counting references to its arrays would take longer than its work.
inlined = jit(_nrt=False, forceinline=True)
