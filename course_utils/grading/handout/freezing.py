"""Turning a private question into the table that a student's notebook may hold."""

import inspect
import re
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from course_utils.data.text import read_text
from course_utils.grading.caller import call_answer
from course_utils.grading.changes import AS_THEY_ARE, as_data
from course_utils.grading.definitions import (
    IMPORTS,
    Source,
    definitions,
    gather,
    source_of,
)
from course_utils.grading.handout.comparing import margins_of, passes
from course_utils.grading.plain import conform, to_plain
from course_utils.grading.question import Case, Question
from course_utils.support.checks import InputError

# What follows a public judge's code, so that it is called with plain data.
FINDINGS = """

def findings(got, inputs, expected):
    from course_utils.grading import Case

    if fault := {judge}(got, Case(inputs, expected)):
        return [(m.name, m.advice) for m in fault.candidates().values()], fault.evidence
"""
OTHER_SEEDS = [f"another seed, {n}" for n in range(5)]


def frozen(question: Question, helpers: Collection[str]) -> dict[str, Any]:
    """`helpers` are the names of the private folder's modules."""
    cases = public_cases(question)
    try:
        returns = as_data(question.returns)
        table = [(case.inputs, to_plain(case.expected)) for case in cases]
    except (KeyError, TypeError):
        raise InputError(
            f"{question.id} cannot be handed out: its `returns` and each `expected` "
            "must be made of Python's own numbers, strings, lists and dictionaries."
        ) from None
    slips = {astuple(m): _outcomes(slip, cases) for m, slip in question.slips.items()}
    is_public = question.public_judge
    return {name: getattr(question, name) for name in AS_THEY_ARE} | {
        "cases": table,
        "returns": returns,
        "margins": [()] * len(cases) if is_public else _margins(question, cases, slips),
        "judge": _judge(question, cases, helpers) if is_public else None,
        "errors": {name: astuple(one) for name, one in question.errors.items()},
        "planted": question.planted and _outcomes(question.planted, cases),
        "slips": slips,
        "trial": question.trial and astuple(source_of(question.trial)),
        "describe": question.describe and _outcomes(question.describe, cases),
    }


def public_cases(question: Question) -> list[Case]:
    """Never all that the grader might draw, or a table of them would pass."""
    cases = question.cases(0)
    shown = {repr(case.inputs) for case in cases}
    others = ({repr(case.inputs) for case in question.cases(s)} for s in OTHER_SEEDS)
    if all(drawn - shown for drawn in others):
        return cases
    if len(cases) < 2:
        raise InputError(f"{question.id} has one case, which would give it away.")
    warnings.warn(
        f"{question.id} draws the same cases from other seeds, so the notebook checks "
        f"only {len(cases[::2])} of its {len(cases)}. The grader tries them all.",
        stacklevel=2,
    )
    return cases[::2]


def _outcomes(function: Callable[..., Any], cases: Sequence[Case]) -> list[Any]:
    calls = (call_answer(function, [case.inputs])[0] for case in cases)
    return [(outcome.value, outcome.error) for outcome in calls]


def _margins(question: Question, cases: Sequence[Case], slips: Any) -> list[Any]:
    rights = [to_plain(case.expected) for case in cases[:20]]
    margins = [
        margins_of(question, case, [*rights, *(own[n][0] for own in slips.values())])
        for n, case in enumerate(cases)
    ]
    if None in margins:
        raise InputError(
            f"The judge of {question.id} does more than compare with `expected`, so a "
            "table cannot take its place. If its code gives nothing away, add "
            "public_judge=True to the question, and the notebook will carry that code."
        )
    return margins


def _judge(
    question: Question, cases: Sequence[Case], helpers: Collection[str]
) -> tuple[str, str]:
    """The judge's own text, with only what it needs from its file."""
    start, name = f"The public judge of {question.id}", _name_of(question.judge)
    known = definitions(
        [read_text(Path(inspect.getfile(question.judge)))] if name else []
    )
    source = gather(known, [name])
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", source, re.M))
    if name not in known or imported & {*helpers} or "__file__" in source:
        raise InputError(
            f"{start} must be a function at the top level of its file, which needs no "
            "helper module and no data file."
        )
    shown = [
        n
        for n, one in definitions([source]).items()
        if not one.source.startswith(IMPORTS)
    ]
    drawing = definitions([gather(known, [_name_of(question.draw)])])
    if shared := [
        n
        for n in shown
        if n in drawing and re.match(r"def |class |@|\w+ = lambda", known[n].source)
    ]:
        raise InputError(
            f"{start} uses {shared[0]}, as `draw` does, so that may be the solution. "
            "Put what the judge needs to know in each case's `expected`."
        )
    findings = Source(source + FINDINGS.format(judge=name), "findings")
    try:
        for case in cases:
            if passes(question, case, right := to_plain(case.expected)):
                got = conform(right, question.returns)
                assert findings(got, case.inputs, right) is None, "another verdict"
    except Exception as error:
        raise InputError(
            f"{start} would fail in the notebook, with {error!r}. There `expected` is "
            "plain data, with lists in place of arrays."
        ) from None
    warnings.warn(
        f"For {question.id}, students can read the code of {', '.join(shown)}.",
        stacklevel=2,
    )
    return findings.text, findings.name


def _name_of(function: Any) -> str:
    name = getattr(function, "__qualname__", "")
    return name if name.isidentifier() else ""
