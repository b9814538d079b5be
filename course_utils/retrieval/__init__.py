"""Search: BM25, sentence vectors, indexes, and the scores that compare them.

The names are those of `public.py`, which is loaded when the first is asked for. It
imports torch, and `course search` is done sooner than that would be.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from course_utils.retrieval.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        public = import_module(f"{__name__}.public")
        names = {own: getattr(public, own) for own in public.__all__}
        globals().update(names, __all__=public.__all__)
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
