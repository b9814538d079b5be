"""Running a notebook's cells in a student's process, and noting what goes wrong."""

import threading
import time
from dataclasses import dataclass
from typing import Any

from course_utils.grading.batch.cells import Cell
from course_utils.grading.sandbox.isolation import Isolation, Limits
from course_utils.grading.sandbox.process import Lost, StudentProcess

MEDDLED = "stopped, as it interfered with the grader"


@dataclass(frozen=True)
class Failure:
    note: str
    statement: str = ""  # none if the whole cell failed


class Kernel:
    """A student's process. If a cell loses it, it comes back with what they defined."""

    def __init__(
        self,
        isolation: Isolation,
        limits: Limits,
        cancel: threading.Event,
        as_jupyter: bool = False,
    ) -> None:
        """`as_jupyter`, a cell stops at its first error."""
        self._ways = ["as jupyter"] if as_jupyter else ["all", "definitions"]
        self.went_on = False  # whether it ran anything that Jupyter would not have
        self._setting, self._limits = (isolation, limits, cancel), limits
        self._process: StudentProcess | None = None
        self._history: list[tuple[Cell, str]] = []
        self._spent = 0.0
        self.failures: dict[Cell, list[Failure]] = {}
        self.skipped: dict[Cell, list[str]] = {}

    def run(self, cell: Cell) -> None:
        for how in self._ways:
            self._revive()
            if self._run_once(cell, how):
                self._history.append((cell, how))
                break

    def ask(self, kind: str, *arguments: Any) -> Any:
        try:
            return self._revive().ask(kind, self._limits.seconds, *arguments)
        except Lost:
            self._process = None
            raise

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _revive(self) -> StudentProcess:
        while not self._process:
            self._process = StudentProcess(*self._setting)
            for step in list(self._history):
                if not self._run_once(*step):
                    self._history.remove(step)
                    break
        return self._process

    def _run_once(self, cell: Cell, how: str) -> bool:
        """Whether the process lived through it."""
        assert self._process
        started, limits, name = time.monotonic(), self._limits, f"Cell {cell.number}"
        if self._spent > 2 * limits.all_cells:
            note = f"{name} was not run, as the cells before it took too long."
            self.failures[cell] = [Failure(note)]
            return True
        # Once the time is used up, there is still enough to define a function.
        seconds = limits.seconds if self._spent < limits.all_cells else 1
        try:
            match self._process.ask("cell", seconds, cell.source, how):
                case (str(error), list(failed), list(skipped), bool(went_on)):
                    self.went_on |= went_on or how == "definitions"
                    if how != "definitions":  # or it would hide why the cell was lost
                        self.skipped[cell] = [str(line)[:80] for line in skipped[:20]]
                        self.failures[cell] = _failures(name, failed[:20], error)
                    return True
            raise Lost(MEDDLED)
        except Lost as lost:
            self.failures[cell] = [Failure(f"{name} was {lost}.")]
            self.close()
            return False
        finally:
            self._spent += time.monotonic() - started


def _failures(name: str, failed: list[Any], error: str) -> list[Failure]:
    failures = []
    for fields in failed:
        match fields:
            case (int(line), str(words), str(statement)):
                note = f"{name}, line {line} failed with {words[:300].rstrip('.')}."
                failures.append(Failure(note, statement))
    return failures + [Failure(f"{name} ended with {error[:300]}.")] * bool(error)
