"""Judging a step with our earlier steps in place of the student's wrong ones."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from course_utils.grading.definitions import definitions, gather, run_source
from course_utils.grading.question import Exercise, Question
from course_utils.grading.verdict import Verdict


@dataclass
class Marking:
    """The verdicts on one notebook as it stands, each reached once.

    `attempt(question, stand_ins)` judges an answer, given the source of our code for
    some names. `uses(question)` gives the names that the student's answer reads.
    """

    exercise: Exercise
    attempt: Callable[[Question, Mapping[str, str]], Verdict]
    uses: Callable[[Question], Collection[str]]
    _reached: dict[str, Verdict] = field(default_factory=dict)

    def verdicts(self) -> list[Verdict]:
        """In order, so that no step's stand-in is sent before the step is judged."""
        return [self.verdict(question) for question in self.exercise.questions]

    def verdict(self, question: Question) -> Verdict:
        if question.id not in self._reached:
            self._reached[question.id] = self._reach(question)
        return self._reached[question.id]

    def _reach(self, question: Question) -> Verdict:
        # Their own code goes first: it may be built on a quirk of their earlier step.
        alone = self.attempt(question, {})
        if alone.status == "correct":
            return alone
        questions, used = self.exercise.questions, self.uses(question)
        faulty = [
            earlier.id
            for earlier in questions[: questions.index(question)]
            if earlier.id in used and self.verdict(earlier).status != "correct"
        ]
        if not (stand_ins := our_sources(self.exercise, faulty)):
            return alone
        return replace(self.attempt(question, stand_ins), stood_in=tuple(stand_ins))


def our_sources(exercise: Exercise, names: Collection[str]) -> dict[str, str]:
    """For each name that we have an answer for, that answer and no more."""
    known = definitions([exercise.stand_ins] if names else [])
    return {name: gather(known, [name]) for name in names if name in known}


@contextmanager
def standing_in(namespace: Any, sources: Mapping[str, str]) -> Iterator[None]:
    """Put our code in place of the student's, and theirs back afterwards."""
    theirs = {name: namespace[name] for name in sources if name in namespace}
    try:
        for name, source in sources.items():
            namespace[name] = run_source(source, name)
        yield
    finally:
        for name in sources:
            namespace.pop(name, None)
        for name in theirs:
            namespace[name] = theirs[name]
