"""From the outcomes of an answer's calls to one verdict, in words."""

import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from course_utils.grading.caller import Outcome, call_answer
from course_utils.grading.diagnoses import as_array, diagnose
from course_utils.grading.plain import conform, rounded, size, to_plain
from course_utils.grading.question import Case, Fault, Mistake, Question, matches
from course_utils.grading.traits import is_empty

Failure = tuple[Case, Outcome, Fault]

TOO_LARGE = Mistake(
    "too-large", "The result is far too long, or has no end. What keeps adding to it?"
)
# What any question's answer can run into, by the name of the exception.
COMMON_ERRORS = {
    "EndlessLoop": Mistake(
        "endless-loop", "A loop never ends. Does every path through it make progress?"
    ),
    "OutOfTime": Mistake(
        "too-slow", "It ran out of time. Is a loop endless, or is it waiting?"
    ),
    "TooLarge": TOO_LARGE,
    "ForbiddenCall": Mistake(
        "calls-reference",
        "This calls ready-made code for the very thing asked. Write it yourself.",
    ),
    "ModuleNotFoundError": Mistake(
        "missing-library", "It needs a library that is not installed here."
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
    stood_in: tuple[str, ...] = ()  # the earlier steps that ours took the place of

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
        if self.about_stand_ins:
            parts.append(textwrap.fill(self.about_stand_ins, 80))
        return "\n\n".join(parts)

    @property
    def about_stand_ins(self) -> str:
        """What to tell the student, if one of our steps took the place of theirs."""
        if not self.stood_in or self.status == "not attempted":
            return ""
        names, verb = listed(self.stood_in), "are" if self.stood_in[1:] else "is"
        start = f"Your {names} {verb} not right yet, so ours stood in."
        if self.status == "correct":
            return f"{start} The fault lies there, and this step loses nothing by it."
        return f"{start} What you see above is a separate fault."


def listed(names: Sequence[str]) -> str:
    """Names of functions, for a sentence."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def check_answer(question: Question, answer: object, seed: int | str = 0) -> Verdict:
    """Draw the cases, call the answer on them, and judge what it gave."""
    if not callable(answer):
        missing = f"There is no function `{question.id}`. Run the cell that defines it."
        return Verdict(question, "not attempted", missing)
    cases = question.cases(seed)
    how = question.forbids, question.trial, question.most_lines
    outcomes = call_answer(answer, [case.inputs for case in cases], *how)
    if outcomes and outcomes[-1].error == "KeyboardInterrupt":
        raise KeyboardInterrupt  # the stop button is no fault of the answer's
    return judge_outcomes(question, cases, outcomes)


def judge_outcomes(
    question: Question, cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> Verdict:
    failures = [
        (case, outcome, fault)
        for case, outcome in zip(cases, outcomes, strict=False)
        if (fault := fault_of(question, case, outcome))
    ]
    if not failures:
        if len(outcomes) != len(cases):
            raise ValueError(f"{len(outcomes)} outcomes for {len(cases)} cases.")
        passed = f"`{question.id}` is right on all {len(cases)} inputs."
        return Verdict(question, "correct", passed)
    if all(outcome.error == "NotImplementedError" for _, outcome, _ in failures):
        todo = f"Write `{question.id}`, run its cell, then check again."
        return Verdict(question, "not attempted", todo)
    # A call that never ended is the reason that the check stopped, so it is the news.
    telling = failures[-1:] if len(outcomes) < len(cases) else failures
    count = f"fails on {len(failures)} of the {len(outcomes)} inputs tried"
    which = "The smallest" if telling[0] is failures[0] else "The last"
    summary = f"`{question.id}` {count}. {which}:"
    evidence = _evidence(question, *telling[0])
    if question.planted and _acts_like(question.planted, cases, outcomes):
        summary = f"The planted bug is still there: {summary}"
        return Verdict(question, "not attempted", summary, evidence)
    mistake = _explains_all(question, telling, cases[: len(outcomes)])
    _, outcome, fault = telling[0]
    if outcome.error == "Objection" and fault.mistake and fault.mistake != mistake:
        evidence += "\n" + textwrap.fill(fault.mistake.advice, 76)  # seen, not guessed
    return Verdict(question, "wrong", summary, evidence, mistake)


def fault_of(question: Question, case: Case, outcome: Outcome) -> Fault | None:
    """What is wrong with the outcome of one call, if anything."""
    if outcome.error == "Objection":
        name, _, advice = outcome.detail.partition(": ")
        return Fault(Mistake(name[:40], advice))
    if outcome.error:
        return Fault({**COMMON_ERRORS, **question.errors}.get(outcome.error))
    if (items := size(outcome.value)) > 5_000 and case.expected is not None:
        with suppress(TypeError):  # what a judge expects need not be plain data
            if items > 20 * size([case.inputs, case.expected]):
                return Fault(TOO_LARGE)
    try:
        got = conform(outcome.value, question.returns)
    except TypeError:
        if outcome.value is None:
            return Fault(NO_RETURN)
        if _shapes(outcome.value, case.expected):
            return Fault()  # the shapes say more than the types
        shape = question.returns
        name = shape.__name__ if type(shape) is type else shape
        return Fault(Mistake("wrong-type", f"The result should be of type {name}."))
    return question.judge(got, case)


def _explains_all(
    question: Question, failures: Sequence[Failure], tried: Sequence[Case]
) -> Mistake | None:
    """A tiny input often fits a mistake by chance, so every failure has to."""
    # A `return` inside a loop gives None too, when there is nothing to loop over.
    telling = [
        (case, outcome)
        for case, outcome, fault in failures
        if fault.mistake != NO_RETURN or not any(map(is_empty, case.inputs))
    ]
    # An objection names its own cause, and hides the output. One among many is left.
    seen = [
        (case, outcome) for case, outcome in telling if outcome.error != "Objection"
    ]
    telling = seen if len(seen) == len(telling) - 1 > 2 else telling
    failed = {id(case) for case, _, _ in failures}
    passed = [(c, Outcome(c.expected)) for c in tried if id(c) not in failed]
    # For each slip that fits, how often it would have failed where the answer is right.
    surplus = {
        mistake: sum(not _does_the_same(question, slip, *one) for one in passed)
        for mistake, slip in question.slips.items()
        if telling and all(_does_the_same(question, slip, *one) for one in telling)
    }
    only_crashes = all(outcome.error for _, outcome in telling)
    most = len(failures) if not only_crashes else 0 if passed else -1
    if surplus and min(surplus.values()) <= most:
        return min(surplus, key=surplus.__getitem__)
    first, *others = (fault.candidates() for _, _, fault in failures)
    for name, mistake in first.items():
        if all(name in candidates for candidates in others):
            return mistake
    return diagnose([failure[:2] for failure in failures], tried)


def _does_the_same(
    question: Question, slip: Callable[..., Any], case: Case, outcome: Outcome
) -> bool:
    if outcome.error in (*COMMON_ERRORS, "Objection"):
        return False
    try:
        with np.errstate(all="ignore"):
            value = to_plain(slip(*to_plain(case.inputs)))  # on a copy
    except Exception:
        return bool(outcome.error)
    if outcome.error:  # where NumPy gives nan or infinity, plain Python raises
        numbers = as_array(value)
        return numbers is not None and not np.isfinite(numbers).all()
    try:
        return question.alike(outcome.value, value)
    except (TypeError, ValueError, LookupError):  # the output is of another kind
        return False


def _acts_like(
    function: Callable[..., Any], cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> bool:
    theirs = call_answer(function, [case.inputs for case in cases])
    return len(theirs) == len(outcomes) and all(
        ours.error == other.error and matches(ours.value, other.value)
        for ours, other in zip(outcomes, theirs, strict=True)
    )


def _shapes(got: Any, expected: Any) -> str:
    """The shapes of two tables of numbers, if they differ in more than length."""
    a, e = as_array(got), as_array(expected)
    if a is None or e is None or a.shape == e.shape or max(a.ndim, e.ndim) < 2:
        return ""
    return f"expected {e.shape}, got {a.shape}" if a.size and e.size else ""


def clip(text: str) -> str:
    return text if len(text) <= 400 else f"{text[:400]} ..."


def _shown(value: Any, question: Question) -> str:
    """In the type that is asked for, so that no list stands beside an equal tuple."""
    value = value[:400] if isinstance(value, list | tuple | str | bytes) else value
    with suppress(TypeError):
        value = conform(value, question.returns)
    return clip(repr(rounded(value)))


def _evidence(question: Question, case: Case, outcome: Outcome, fault: Fault) -> str:
    arguments = ", ".join(clip(repr(x)) for x in case.inputs)
    describe = question.describe
    rows = [describe(*case.inputs) if describe else f"{question.id}({arguments})"]
    if fault.evidence:
        rows.append(fault.evidence)
    elif outcome.error != "Objection":
        if not (outcome.error and describe):
            rows.append(f"expected: {_shown(case.expected, question)}")
        if outcome.error:
            rows.append(f"got:      {outcome.error}: {outcome.detail}")
        else:
            rows.append(f"got:      {_shown(outcome.value, question)}")
            if shapes := _shapes(outcome.value, case.expected):
                rows.append(f"shapes:   {shapes}")
    rows += [f"printed:  {line}" for line in outcome.printed.splitlines()[:5]]
    return "\n".join(rows)
