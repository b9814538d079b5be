"""Grading one notebook: run its cells over there, and judge its answers over here."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import partial
from typing import Any

from course_utils.grading.batch.cells import (
    Cell,
    came_too_early,
    names_needed,
    own_code,
)
from course_utils.grading.batch.kernel import MEDDLED, Kernel
from course_utils.grading.batch.results import GRADED, Mark, Result
from course_utils.grading.caller import Outcome
from course_utils.grading.definitions import Source, source_of
from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.grading.sandbox.process import Lost
from course_utils.grading.stand_ins import Marking
from course_utils.grading.verdict import Verdict, judge_outcomes
from course_utils.grading.watch import MOST_LINES

STOPPED = Mistake("stopped", "Look for a loop or a list that grows without end.")
MOST_NOTES = 30
# torch takes seconds to import what its first optimiser needs: not an answer's time.
WARM_UP = "(lambda torch: torch.optim.SGD([torch.ones(1)]))(__import__('torch'))"


def grade_cells(
    cells: Sequence[Cell], exercise: Exercise, seed: str, kernel: Kernel
) -> Result:
    try:
        for cell in cells:
            kernel.run(cell)
        for place, cell in enumerate(cells):
            errors = " ".join(one.note for one in kernel.failures.get(cell, []))
            if came_too_early(cell, errors, cells[place + 1 :]):
                kernel.run(cell)
        warm_up = WARM_UP if "import torch" in exercise.stand_ins else ""
        attempt, uses = partial(_attempt, kernel, seed, warm_up), partial(_uses, kernel)
        verdicts = Marking(exercise, attempt, uses).verdicts()
    finally:
        kernel.close()
    ran = [c for c in cells if "with its cell" not in str(kernel.skipped.get(c))]
    code = own_code([question.id for question in exercise.questions], ran)
    marks = [_mark(v, kernel, cells, code.get(v.question.id, "")) for v in verdicts]
    notes = [one.note for failures in kernel.failures.values() for one in failures]
    skips = [
        f"Cell {cell.number}: skipped {', '.join(lines)}."
        for cell, lines in kernel.skipped.items()
        if lines
    ]
    return Result(GRADED, exercise.name, marks, [*notes, *skips][:MOST_NOTES])


def confined(kernel: Kernel, source: Source) -> Callable[..., Any]:
    """A function that came with a notebook, run within the same walls."""
    kernel.run(Cell(0, source.text))

    def call(*arguments: Any) -> Any:
        reply = kernel.ask("call", source.name, [arguments], (), None, MOST_LINES, {})
        (outcome,) = _outcomes(reply, 1)
        if outcome.error:
            raise RuntimeError(f"{outcome.error}: {outcome.detail}")
        return outcome.value

    return call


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
    trial = question.trial and astuple(source_of(question.trial))
    how = question.forbids, trial, question.most_lines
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


def _mark(verdict: Verdict, kernel: Kernel, cells: Sequence[Cell], code: str) -> Mark:
    """A verdict, with any failure that may be behind it."""
    question = verdict.question
    if verdict.status != "correct" and (cause := _cause(verdict, kernel, cells)):
        summary = f"It may depend on code that failed. {cause} {verdict.summary}"
        verdict = replace(verdict, summary=summary)
    mistake = verdict.mistake or Mistake("", "")
    return Mark(
        *(question.id, question.title, verdict.score, question.points),
        *(verdict.status, str(verdict), mistake.name, mistake.advice, code),
    )


def _cause(verdict: Verdict, kernel: Kernel, cells: Sequence[Cell]) -> str:
    """A cell that the answer needs, or a statement whose name it then lacked."""
    name = verdict.question.id
    lacked = {name, *re.findall(r"NameError: name '(\w+)'", verdict.evidence)}
    needed = names_needed(name, cells)
    for cell, failures in kernel.failures.items():
        for failure in failures:
            part = Cell(cell.number, failure.statement or cell.source)
            if part.defines() & (lacked if failure.statement else needed):
                return failure.note
    return ""
