"""A question makes inputs and judges outputs. It never runs the student's code."""

import math
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from course_utils.grading.plain import close
from course_utils.grading.watch import MOST_LINES


@dataclass(frozen=True)
class Case:
    """The arguments of one call, as plain data, and what the judge expects back."""

    inputs: tuple[Any, ...]
    expected: Any


@dataclass(frozen=True)
class Mistake:
    """A known way to go wrong: a short name to count it by, and what to say."""

    name: str
    advice: str


@dataclass(frozen=True)
class Fault:
    """A judge's finding that an output is wrong, with the likely cause if known."""

    mistake: Mistake | None = None
    others: tuple[Mistake, ...] = ()  # that would give this output too
    evidence: str = ""  # to show in place of the expected and the returned value

    def candidates(self) -> dict[str, Mistake]:
        """Every mistake that fits, by its name."""
        return {m.name: m for m in (self.mistake, *self.others) if m}


class Objection(Exception):
    """Raised by a trial that sees for itself what is wrong, as plain data could not."""

    def __init__(self, name: str, advice: str) -> None:
        super().__init__(f"{name}: {advice}")


Judge = Callable[[Any, Case], Fault | None]


@dataclass(frozen=True, kw_only=True)
class Question:
    """A function or a class for the student to write, whose name is the question's id.

    `slips` holds a function for each known mistake, which commits it. An answer that
    is more than a function of plain data needs a `trial(answer, *inputs)`, which tries
    it and returns plain data. Only the trial's own text reaches the student's process,
    so it imports inside itself whatever it needs.

    The last three fields are for an instructor's own question, and `course release`.
    """

    id: str
    title: str
    level: Literal["warm-up", "core", "challenge"]
    kind: Literal["implement", "vary", "find the bug", "measure"]
    points: float
    minutes: int
    hints: tuple[str, ...]  # from a nudge to the method, but never the code
    draw: Callable[[random.Random], Iterable[Case]]
    returns: Any  # a type such as list[int], checked before the judge sees an output
    judge: Judge
    errors: Mapping[str, Mistake] = field(default_factory=dict)  # by exception name
    forbids: tuple[str, ...] = ()  # modules and functions that an answer may not call
    planted: Callable[..., Any] | None = None  # the faulty code that is handed out
    slips: Mapping[Mistake, Callable[..., Any]] = field(default_factory=dict)
    alike: Callable[[Any, Any], bool] = close  # an output and a slip's
    trial: Callable[..., Any] | None = None
    describe: Callable[..., str] | None = None  # the call, from a case's inputs
    most_lines: int = MOST_LINES  # for one call
    statement: str = ""  # in Markdown
    starter: str = ""  # the cell to answer in
    public_judge: bool = False  # whether the notebook may carry the judge's code

    def cases(self, seed: int | str) -> list[Case]:
        """The cases of a seed, smallest first, so the first to fail is the clearest."""
        with np.errstate(all="ignore"):  # a formula may work out its slips on the way
            cases = list(self.draw(random.Random(f"{seed}/{self.id}")))
        distinct = {repr(case.inputs): case for case in cases}
        return [distinct[inputs] for inputs in sorted(distinct, key=len)]


@dataclass(frozen=True)
class Exercise:
    """The questions of one chapter, or the steps of one project.

    `version` is written in the student's notebook. It rises when a change would make
    an earlier right answer wrong. `stand_ins` is Python that defines our own answers.
    """

    name: str
    version: int
    questions: tuple[Question, ...]
    stand_ins: str = field(default="", repr=False)

    def question(self, question_id: str) -> Question:
        """The question with this id."""
        for question in self.questions:
            if question.id == question_id:
                return question
        known = ", ".join(question.id for question in self.questions)
        raise ValueError(
            f"No question {question_id!r} in {self.name}. It has: {known}."
        )


def matches(got: Any, expected: Any) -> bool:
    """Equality, with a tolerance for floats, alone or in a list."""
    if isinstance(expected, float):
        return isinstance(got, int | float) and math.isclose(
            got, expected, rel_tol=1e-6, abs_tol=1e-12
        )
    if isinstance(expected, list) and isinstance(got, list):
        return len(got) == len(expected) and all(map(matches, got, expected))
    return bool(got == expected)


def compare(
    diagnose: Callable[[Any, Case], Mistake | Iterable[Mistake] | None],
) -> Judge:
    """A judge for a question with one right output.

    `diagnose` sees only wrong ones. It returns the mistake, or yields all that fit.
    """

    def judge(got: Any, case: Case) -> Fault | None:
        if matches(got, case.expected):
            return None
        found = diagnose(got, case) or []
        fitting = [found] if isinstance(found, Mistake) else list(found)
        return Fault(fitting[0], tuple(fitting[1:])) if fitting else Fault()

    return judge
