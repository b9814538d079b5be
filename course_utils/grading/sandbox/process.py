"""The grader's end of a student's process: ask it things, and hold it to its limits."""

import queue
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from course_utils.grading.sandbox.isolation import WORKER, Isolation, Limits
from course_utils.grading.sandbox.wire import MOST_BYTES, from_line, to_line

GRACE = 3  # seconds for the process to stop a cell by itself
STARTING = 120


class Lost(Exception):
    """The process has ended, through the student's doing. The message says how."""


class Cancelled(Exception):
    """The whole run was interrupted."""


def memory_held(family: list[psutil.Process]) -> int:
    """The resident bytes of processes that are listed with parents first.

    For a moment, a program that is being started borrows its parent's memory, and
    reports the very same figures. That memory is counted once.
    """
    total, figures = 0, {}
    for member in family:
        with suppress(psutil.Error):
            figures[member.pid] = own = member.memory_info()
            if own != figures.get(member.ppid()):
                total += own.rss
    return total


class StudentProcess:
    def __init__(
        self, isolation: Isolation, limits: Limits, cancel: threading.Event
    ) -> None:
        self._limits, self._cancel = limits, cancel
        self._scratch = TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        self._process = isolation.start(
            WORKER, Path(self._scratch.name), limits, **pipes, stderr=subprocess.STDOUT
        )
        self._root = psutil.Process(self._process.pid)
        self._requests: queue.Queue[bytes] = queue.Queue()
        self._replies: queue.Queue[bytes] = queue.Queue()
        # On a thread, since a process that will not read or write must not block us.
        pipe_ends = self._process.stdin, self._process.stdout
        threading.Thread(target=self._carry, args=pipe_ends, daemon=True).start()
        try:
            self._exchange(vars(limits), STARTING)
        except Lost as error:  # none of the student's code has run yet
            raise RuntimeError(f"Python could not be started: it was {error}") from None

    def ask(self, kind: str, seconds: float, *arguments: Any) -> Any:
        """The reply, which may be any plain data at all. Or else `Lost`."""
        return self._exchange([kind, seconds, *arguments], seconds)

    def _exchange(self, request: Any, seconds: float) -> Any:
        self._requests.put(to_line(request))
        try:
            return self._await_reply(seconds)
        except BaseException:
            self.close()
            raise

    def _await_reply(self, seconds: float) -> Any:
        deadline, line = time.monotonic() + seconds + GRACE, None
        while line is None:
            with suppress(queue.Empty):
                line = self._replies.get(timeout=0.05)
            if self._cancel.is_set():
                raise Cancelled
            self._hold_to_limits()
            if line is None and time.monotonic() > deadline:
                raise Lost(
                    f"stopped, as it was still running after {seconds:g} seconds"
                )
        if not line:
            raise Lost("cut short, as the kernel died")
        if len(line) >= MOST_BYTES:
            raise Lost(f"stopped, as its results came to over {MOST_BYTES >> 20} MB")
        try:
            return from_line(line)
        except ValueError:
            raise Lost("stopped, as it interfered with the grader") from None

    def _hold_to_limits(self) -> None:
        family, limits = self._family(), self._limits
        if len(family) > limits.processes:
            raise Lost(f"stopped, as it started over {limits.processes} processes")
        if memory_held(family) > limits.memory_mb << 20:
            raise Lost(f"stopped, as it used over {limits.memory_mb:,} MB of memory")

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._root, *self._root.children(recursive=True)]
        return []

    def _carry(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        with suppress(OSError), requests, replies:
            while line := self._requests.get():
                requests.write(line)
                requests.flush()
                self._replies.put(replies.readline(MOST_BYTES))
        self._replies.put(b"")

    def close(self) -> None:
        """End the process and all that it started, and delete what they wrote."""
        self._requests.put(b"")
        for _ in range(10):  # one may start another while the rest are being ended
            doomed = {*self._family(), *self._strays()}
            for member in doomed:
                with suppress(psutil.Error):
                    member.kill()
            self._process.wait()
            if len(doomed) <= 1:
                break
        self._scratch.cleanup()

    def _strays(self) -> list[psutil.Process]:
        """Those that have outlived their parent, known by the folder they work in."""
        found, home = [], Path(self._scratch.name).resolve()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                other = psutil.Process(pid)
                if other.environ().get("HOME") == self._scratch.name or (
                    Path(other.cwd()) == home
                ):
                    found.append(other)
        return found
