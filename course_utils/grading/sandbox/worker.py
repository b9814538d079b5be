"""The student's process. It runs cells and calls answers, as it is told to.

It is never sent a seed or an expected value, nor our answer to a step that is still to
be judged. Nothing that it says is believed except as "this is what my code gave".
"""

import _thread
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from course_utils.grading.caller import Outcome, call_answer
from course_utils.grading.definitions import names_used, run_source
from course_utils.grading.sandbox.going_on import Stopped
from course_utils.grading.sandbox.shell import Shell, going_on, skipped, start_shell
from course_utils.grading.sandbox.wire import from_line, to_line
from course_utils.grading.stand_ins import standing_in

GRADING = "course_utils.grading"


class OutOfTime(Stopped):
    """Raised in a cell or an answer, so that what it has defined so far survives."""


class TooMuchOutput(Stopped):
    pass


class Discard(io.TextIOBase):
    """Standard output, which is counted and thrown away."""

    encoding = "utf-8"
    most = written = 0

    def write(self, text: str) -> int:
        self.written += len(text)
        if self.written > self.most:
            raise TooMuchOutput(f"stopped after printing {self.most:,} characters")
        return len(text)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    limits = from_line(requests.readline())
    _limit_files(limits["file_mb"])
    shell, pid = start_shell(), os.getpid()
    tracers: list[str] = []
    sys.addaudithook(partial(_note_tracer, tracers))
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    # A student who imports the checker to patch it gets another copy.
    for name in [name for name in sys.modules if name.startswith(GRADING)]:
        del sys.modules[name]
    del sys.modules["course_utils"].grading

    reply: Any = "ready"
    while os.getpid() == pid:  # a fork of the student's must not answer too
        replies.write(to_line(reply))
        replies.flush()
        if not (line := requests.readline()):
            break
        kind, seconds, *arguments = from_line(line)
        sys.stdout = sys.stderr = output = Discard()
        output.most = limits["output"]
        with _deadline(seconds):
            if kind == "cell":
                reply = _run_cell(shell, *arguments)
            elif kind == "uses":
                reply = names_used(arguments[0], shell.user_ns)
            else:
                reply = _call(shell, tracers, *arguments)
    os._exit(0)  # without waiting for the student's threads


def _note_tracer(tracers: list[str], event: str, arguments: Any) -> None:
    """But for the one that each new thread is given, such as that of a progress bar."""
    if event == "sys.settrace" and sys._getframe(1).f_globals is not vars(threading):
        tracers.append(event)


def _run_cell(
    shell: Shell, source: str, how: str = "all"
) -> tuple[str, list[tuple[int, str, str]], list[str], bool]:
    """What ended the cell, what failed and what was skipped in it, and `went_on`."""
    skipped.clear()
    going_on.start(how)
    result = shell.run_cell(source, silent=True)  # type: ignore[no-untyped-call]
    error = result.error_before_exec or result.error_in_exec
    return _in_words(error), going_on.failures[:20], skipped[:20], going_on.went_on


def _in_words(error: BaseException | None) -> str:
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}, in line {error.lineno}"
    if isinstance(error, SystemExit):
        return "SystemExit: it asked Python to exit"
    return "" if error is None else f"{type(error).__name__}: {error}"


def _call(
    shell: Shell,
    tracers: list[str],
    name: str,
    all_inputs: list[tuple[Any, ...]],
    forbidden: tuple[str, ...],
    trial: tuple[str, str] | None,
    most_lines: int,
    stand_ins: dict[str, str],
) -> list[tuple[Any, ...]] | None:
    if not callable(answer := shell.user_ns.get(name)):
        return None
    tried_by = run_source(*trial, "trial") if trial else None
    with standing_in(shell.user_ns, stand_ins):
        tracers.clear()
        outcomes = call_answer(answer, all_inputs, forbidden, tried_by, most_lines)
    # The caller itself sets a tracer before each call, and another after it.
    if len(tracers) > 2 * len(outcomes) and not any(o.error for o in outcomes):
        detail = "it switched off the watch for forbidden calls"
        outcomes = [Outcome(error="ForbiddenCall", detail=detail)] * len(outcomes)
    return [tuple(vars(outcome).values()) for outcome in outcomes]


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Ask politely. If that is ignored, the grader ends this process."""

    def stop(*args: Any) -> None:
        raise OutOfTime(f"stopped, as it was still running after {seconds:g} seconds")

    def ring() -> None:
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:  # which also wakes it from a sleep
            signal.pthread_kill(main_thread, signal.SIGINT)

    main_thread, timer = threading.get_ident(), threading.Timer(seconds, ring)
    signal.signal(signal.SIGINT, stop)
    timer.start()
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        timer.cancel()


def _limit_files(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_FSIZE, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # if the machine runs short, this process goes first
            Path("/proc/self/oom_score_adj").write_text("1000")
