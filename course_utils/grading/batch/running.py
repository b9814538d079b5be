"""Grading one notebook: run its cells over there, and judge its answers over here."""

import inspect
import textwrap
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from course_utils.grading.batch.cells import Cell, came_too_early, names_needed
from course_utils.grading.batch.results import GRADED, Mark, Result
from course_utils.grading.caller import Outcome
from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.grading.sandbox.isolation import Isolation, Limits
from course_utils.grading.sandbox.process import Lost, StudentProcess
from course_utils.grading.stand_ins import Marking
from course_utils.grading.verdict import Verdict, judge_outcomes

STOPPED = Mistake("stopped", "Look for a loop or a list that grows without end.")
MEDDLED = "stopped, as it interfered with the grader"
MOST_NOTES = 30
# torch takes seconds to import what its first optimiser needs: not an answer's time.
WARM_UP = "(lambda torch: torch.optim.SGD([torch.ones(1)]))(__import__('torch'))"


class Kernel:
    """A student's process that comes back, less the cell to blame, if it is lost."""

    def __init__(
        self, isolation: Isolation, limits: Limits, cancel: threading.Event
    ) -> None:
        self._setting, self._limits = (isolation, limits, cancel), limits
        self._process: StudentProcess | None = None
        self._history: list[Cell] = []
        self._spent = 0.0
        self.errors: dict[Cell, str] = {}
        self.skipped: dict[Cell, list[str]] = {}

    def run(self, cell: Cell) -> None:
        self._revive()
        if self._run_once(cell):
            self._history.append(cell)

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
            for cell in list(self._history):
                if not self._run_once(cell):
                    self._history.remove(cell)
                    break
        return self._process

    def _run_once(self, cell: Cell) -> bool:
        """Whether the process lived through it."""
        assert self._process
        started, limits = time.monotonic(), self._limits
        if self._spent > 2 * limits.all_cells:
            self.errors[cell] = "was not run, as the cells before it took too long"
            return True
        # Once the time is used up, there is still enough to define a function.
        seconds = limits.seconds if self._spent < limits.all_cells else 1
        try:
            match self._process.ask("cell", seconds, cell.source):
                case (str(error), list(skipped)):
                    self.skipped[cell] = [str(line)[:80] for line in skipped[:20]]
                    self.errors.pop(cell, None)
                    if error:
                        self.errors[cell] = f"ended with {error[:300]}"
                    return True
            raise Lost(MEDDLED)
        except Lost as lost:
            self.errors[cell] = f"was {lost}"
            self.close()
            return False
        finally:
            self._spent += time.monotonic() - started


def grade_cells(
    cells: Sequence[Cell], exercise: Exercise, seed: str, kernel: Kernel
) -> Result:
    try:
        for cell in cells:
            kernel.run(cell)
        for place, cell in enumerate(cells):
            if came_too_early(cell, kernel.errors.get(cell, ""), cells[place + 1 :]):
                kernel.run(cell)
        warm_up = WARM_UP if "import torch" in exercise.stand_ins else ""
        attempt, uses = partial(_attempt, kernel, seed, warm_up), partial(_uses, kernel)
        verdicts = Marking(exercise, attempt, uses).verdicts()
    finally:
        kernel.close()
    notes = {c: f"Cell {c.number} {error}." for c, error in kernel.errors.items()}
    marks = [_mark(verdict, notes, cells) for verdict in verdicts]
    skips = [
        f"Cell {cell.number}: skipped {', '.join(lines)}."
        for cell, lines in kernel.skipped.items()
        if lines
    ]
    return Result(GRADED, exercise.name, marks, [*notes.values(), *skips][:MOST_NOTES])


def _uses(kernel: Kernel, question: Question) -> set[str]:
    with suppress(Lost):
        if isinstance(names := kernel.ask("uses", question.id), set):
            return names
    return set()


def _attempt(
    kernel: Kernel,
    seed: str,
    warm_up: str,
    question: Question,
    stand_ins: Mapping[str, str],
) -> Verdict:
    cases = question.cases(seed)
    inputs = [case.inputs for case in cases]
    how = question.forbids, _text_of(question.trial), question.most_lines
    try:
        if warm_up:  # each time, since the process may be a new one
            kernel.ask("cell", warm_up)
        reply = kernel.ask("call", question.id, inputs, *how, stand_ins)
        if reply is None:
            missing = f"The notebook does not define `{question.id}`."
            return Verdict(question, "not attempted", missing)
        return judge_outcomes(question, cases, _outcomes(reply, len(cases)))
    except Lost as lost:
        return Verdict(question, "wrong", f"`{question.id}` was {lost}.", "", STOPPED)


def _text_of(trial: Callable[..., Any] | None) -> tuple[str, str] | None:
    """The source of a trial, whose annotations are left unread, and its name."""
    if trial is None:
        return None
    source = textwrap.dedent(inspect.getsource(trial))
    return f"from __future__ import annotations\n{source}", trial.__name__


def _outcomes(reply: Any, count: int) -> list[Outcome]:
    outcomes = []
    for fields in reply if isinstance(reply, list) else []:
        match fields:
            case (value, str() | None as error, str(detail), str(printed)):
                error = error and error[:80]
                outcomes.append(Outcome(value, error, detail[:1_000], printed[:400]))
    # Only an error can be the reason for fewer outcomes than inputs.
    if len(outcomes) == count or (0 < len(outcomes) < count and outcomes[-1].error):
        return outcomes
    raise Lost(MEDDLED)


def _mark(verdict: Verdict, notes: dict[Cell, str], cells: Sequence[Cell]) -> Mark:
    """A verdict, with any failed cell that may be behind it."""
    question = verdict.question
    if verdict.status != "correct":
        used = names_needed(question.id, cells)
        if causes := [note for cell, note in notes.items() if cell.defines() & used]:
            summary = (
                f"It may depend on a cell that failed. {causes[0]} {verdict.summary}"
            )
            verdict = replace(verdict, summary=summary)
    mistake = verdict.mistake or Mistake("", "")
    return Mark(
        *(question.id, question.title, verdict.score, question.points),
        *(verdict.status, str(verdict), mistake.name, mistake.advice),
    )
