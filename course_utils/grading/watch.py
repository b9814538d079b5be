"""Watching an answer as it runs: for a loop without end, and for forbidden calls."""

import dis
import sys
import threading
import traceback
import weakref
from collections.abc import Collection, Sequence
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

# Counting lines, unlike timing them, gives the same verdict on every machine. A sound
# answer needs a small part of this.
MOST_LINES = 2_000_000


class EndlessLoop(BaseException):
    """Not an Exception, so that an answer's own `except Exception` lets it through."""


class ForbiddenCall(BaseException):
    """The answer called the very code that it was meant to write."""


class Watch:
    """Counts the lines run in the modules `homes`, and stops at a forbidden call."""

    def __init__(
        self, homes: Collection[str], forbidden: Sequence[str], most_lines: int
    ) -> None:
        self._homes, self._forbidden, self._most = homes, forbidden, most_lines
        self._prefixes = tuple(f"{name}." for name in forbidden)
        self._lines_run, self._refused, self._is_on = 0, "", False

    def __enter__(self) -> None:
        self._before = sys.gettrace(), sys.getprofile(), threading.gettrace()
        self._is_on = True
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        if any(map(_is_loaded, self._forbidden)):  # it slows every call
            sys.setprofile(self._on_compiled_call)

    def __exit__(self, kind: object, *error: object) -> None:
        self._is_on = False
        debugger, profiler, others = self._before
        sys.setprofile(profiler)
        sys.settrace(debugger)
        threading.settrace(others)
        if kind is None and self._refused:  # and the answer caught the exception
            raise ForbiddenCall(self._refused)
        if kind is None and self._lines_run > self._most:
            raise self._endless()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        module = frame.f_globals.get("__name__")
        if f"{module}.{frame.f_code.co_name}.".startswith(self._prefixes):
            self._refuse(f"{module}.{frame.f_code.co_name}", frame)
        if module in self._homes:
            frame.f_trace_opcodes = _jumps_on_the_spot(frame.f_code)
            return self._on_line
        return None

    def _on_compiled_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            module = function.__module__ or type(function.__self__).__module__
            if f"{module}.{function.__name__}.".startswith(self._prefixes):
                self._refuse(f"{module}.{function.__name__}", frame)

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._lines_run += 1
        if self._lines_run > self._most and event in ("line", "opcode"):
            raise self._endless()
        return self._on_line

    def _endless(self) -> EndlessLoop:
        """Python stops tracing when a tracer raises, and a bare `except:` goes on.

        So tracing starts again at the moment when the exception is thrown away.
        """
        reason = f"stopped, as it was still running after {self._most:,} steps"
        error = EndlessLoop(reason)
        weakref.finalize(error, self._resume)
        return error

    def _resume(self) -> None:
        if self._is_on:
            for frame, _ in traceback.walk_stack(sys._getframe()):
                if frame.f_globals.get("__name__") in self._homes:
                    frame.f_trace = self._on_line
            sys.settrace(self._on_call)

    def _refuse(self, name: str, frame: FrameType) -> None:
        # A library may run its own forbidden parts while it is being imported.
        for caller, _ in traceback.walk_stack(frame):
            module = caller.f_globals.get("__name__")
            if module == "importlib._bootstrap":
                return
            if module == f"{__package__}.caller":
                break
        self._refused = self._refused or name
        raise ForbiddenCall(name)


def _is_loaded(name: str) -> bool:
    """Whether a module, or a function of one, has been imported."""
    module, _, function = name.rpartition(".")
    return name in sys.modules or function in vars(sys.modules.get(module, sys))


@lru_cache(maxsize=256)
def _jumps_on_the_spot(code: CodeType) -> bool:
    """`while True: pass` is one instruction, which never starts a new line."""
    return any(
        "JUMP" in step.opname and step.argval == step.offset
        for step in dis.get_instructions(code)
    )
