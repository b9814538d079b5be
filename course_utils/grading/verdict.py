"""From the outcomes of an answer's calls to one verdict, in words."""

import statistics
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from course_utils.grading.caller import Outcome, call_answer
from course_utils.grading.plain import conform
from course_utils.grading.question import Case, Fault, Mistake, Question, matches

# What any question's answer can run into, by the name of the exception.
COMMON_ERRORS = {
    "EndlessLoop": Mistake(
        "endless-loop", "A loop never ends. Does every path through it make progress?"
    ),
    "OutOfTime": Mistake(
        "too-slow", "It ran out of time. Is a loop endless, or is it waiting?"
    ),
    "ForbiddenCall": Mistake(
        "calls-reference",
        "This calls ready-made code for the very thing asked. Write it yourself.",
    ),
    "NameError": Mistake(
        "undefined-name",
        "A name is misspelt or not imported, or the cell that defines it has not run.",
    ),
}
NO_RETURN = Mistake("no-return", "The function returned None. Is a `return` missing?")


@dataclass(frozen=True)
class Verdict:
    """The result of one check. A question earns all of its points or none."""

    question: Question
    status: Literal["correct", "not attempted", "wrong"]
    summary: str
    evidence: str = ""  # the smallest failing call, with expected beside got
    mistake: Mistake | None = None

    @property
    def score(self) -> float:
        """All of the question's points, or none."""
        return self.question.points if self.status == "correct" else 0

    def __str__(self) -> str:
        mark = {"correct": "✓", "not attempted": "○", "wrong": "✗"}[self.status]
        parts = [
            textwrap.fill(f"{mark} {self.status.capitalize()}. {self.summary}", 80)
        ]
        if self.evidence:
            parts.append(textwrap.indent(self.evidence, "    "))
        if self.mistake:
            parts.append(textwrap.fill(f"Likely mistake: {self.mistake.advice}", 80))
        elif self.status == "wrong":
            parts.append(
                f'For a hint, run in a cell: exercise.hint("{self.question.id}")'
            )
        return "\n\n".join(parts)


def check_answer(question: Question, answer: object, seed: int | str = 0) -> Verdict:
    """Draw the cases, call the answer on them, and judge what it gave."""
    if not callable(answer):
        missing = f"There is no function `{question.id}`. Run the cell that defines it."
        return Verdict(question, "not attempted", missing)
    cases = question.cases(seed)
    outcomes = call_answer(answer, [case.inputs for case in cases], question.forbids)
    return judge_outcomes(question, cases, outcomes)


def judge_outcomes(
    question: Question, cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> Verdict:
    if all(outcome.error == "NotImplementedError" for outcome in outcomes):
        todo = f"Write `{question.id}`, run its cell, then check again."
        return Verdict(question, "not attempted", todo)
    failures = [
        (case, outcome, fault)
        for case, outcome in zip(cases, outcomes, strict=False)
        if (fault := _fault(question, case, outcome))
    ]
    if not failures:
        if len(outcomes) != len(cases):
            raise ValueError(f"{len(outcomes)} outcomes for {len(cases)} cases.")
        passed = f"`{question.id}` is right on all {len(cases)} inputs."
        return Verdict(question, "correct", passed)
    # A tiny input often fits several mistakes by chance, so all the failures vote.
    fitting = [fault.candidates() for _, _, fault in failures]
    name = statistics.mode(name for names in fitting for name in names or [""])
    shown = next((n for n, names in enumerate(fitting) if name in names), 0)
    case, outcome, _ = failures[shown]
    count = f"fails on {len(failures)} of the {len(outcomes)} inputs tried"
    summary = f"`{question.id}` {count}. The smallest{' clear one' if shown else ''}:"
    evidence = _evidence(question, case, outcome)
    verdict = Verdict(question, "wrong", summary, evidence, fitting[shown].get(name))
    if question.planted and _acts_like(question.planted, cases, outcomes):
        summary = f"The planted bug is still there: {summary}"
        return replace(verdict, status="not attempted", summary=summary, mistake=None)
    return verdict


def _fault(question: Question, case: Case, outcome: Outcome) -> Fault | None:
    if outcome.error:
        return Fault({**COMMON_ERRORS, **question.errors}.get(outcome.error))
    try:
        got = conform(outcome.value, question.returns)
    except TypeError:
        if outcome.value is None:
            return Fault(NO_RETURN)
        shape = question.returns
        name = shape.__name__ if type(shape) is type else shape
        return Fault(Mistake("wrong-type", f"The result should be of type {name}."))
    return question.judge(got, case)


def _acts_like(
    function: Callable[..., Any], cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> bool:
    theirs = call_answer(function, [case.inputs for case in cases])
    return len(theirs) == len(outcomes) and all(
        ours.error == other.error and matches(ours.value, other.value)
        for ours, other in zip(outcomes, theirs, strict=True)
    )


def _clip(text: str) -> str:
    return text if len(text) <= 400 else f"{text[:400]} ..."


def _rounded(value: Any) -> Any:
    """A table of floats without the digits that only rounding put there."""
    if isinstance(value, list):
        return [
            float(f"{x:.8g}") if isinstance(x, float) else _rounded(x) for x in value
        ]
    return value


def _evidence(question: Question, case: Case, outcome: Outcome) -> str:
    got = repr(_rounded(outcome.value))
    if outcome.error:
        got = f"{outcome.error}: {outcome.detail}"
    rows = [
        f"{question.id}({', '.join(_clip(repr(x)) for x in case.inputs)})",
        f"expected: {_clip(repr(case.expected))}",
        f"got:      {_clip(got)}",
    ]
    rows += [f"printed:  {line}" for line in outcome.printed.splitlines()[:5]]
    return "\n".join(rows)
