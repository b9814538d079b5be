"""What a student uses in an exercise notebook: check, hint, borrow, save, finish."""

import os
import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import Any

from course_utils.grading.changes import with_changes
from course_utils.grading.definitions import OURS, names_used, run_source
from course_utils.grading.keeping import as_module, write_module
from course_utils.grading.question import Exercise, Question
from course_utils.grading.stand_ins import Marking, our_sources, standing_in
from course_utils.grading.verdict import Verdict, check_answer, listed
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path


class Unfinished(AssertionError):
    """Some answers are not yet correct. Raising it is how a test run learns that."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # IPython shows this in place of a traceback


class Checker:
    """Checks the functions in `answers`, usually `globals()`, as they stand now.

    A question is named by its id, by its number, or by the function itself.
    """

    def __init__(self, exercise: Exercise, answers: Mapping[str, object]) -> None:
        self._exercise = exercise
        self._answers: Any = answers
        self._hints_asked: Counter[str] = Counter()

    def follow(self, changes: str) -> None:
        """Take on an instructor's points and questions, from `course release`."""
        self._exercise = with_changes(self._exercise, changes)

    def check(self, question_id: str) -> None:
        """Print whether an answer is correct, and if not, where it goes wrong."""
        print(self.verdict(question_id))

    def verdict(self, question_id: str) -> Verdict:
        """What `check` prints, in its parts."""
        return self._marking().verdict(self._question(question_id))

    def passed(self, question_id: str) -> bool:
        """Whether an answer works as it stands, for cells that go on to use it."""
        return self.ready(question_id)

    def ready(self, *question_ids: str) -> bool:
        """Whether these answers, or else all of them, are correct or borrowed."""
        questions = [*map(self._question, question_ids)] or self._exercise.questions
        marking = self._marking()
        waiting: list[str] = []
        for question in questions:
            if not self._is_borrowed(question):
                verdict = marking.verdict(question)
                waiting += verdict.stood_in
                waiting += [question.id] * (verdict.status != "correct")
        if names := list(dict.fromkeys(waiting)):
            more = f"`{names[0]}` and {len(names) - 1} later steps"
            what = listed(names) if len(names) < 4 else more
            print(f"This cell runs once {what} {'are' if names[1:] else 'is'} correct.")
        return not names

    def hint(self, question_id: str) -> None:
        """Print one hint more than the last time. Hints cost no points."""
        question = self._question(question_id)
        hints = question.hints
        self._hints_asked[question.id] += 1
        shown = hints[: self._hints_asked[question.id]]
        for number, hint in enumerate(shown, start=1):
            print(textwrap.fill(f"Hint {number} of {len(hints)}: {hint}", 80))
        if len(shown) < len(hints):
            print("Run this again for the next hint.")

    def borrow(self, question_id: str) -> None:
        """Use our answer to a step, so as to go on. That step then earns no points."""
        name = self._question(question_id).id
        if not (sources := our_sources(self._exercise, [name])):
            raise InputError(f"No later step needs `{name}`, so there is none to lend.")
        self._answers[name] = run_source(sources[name], name)
        print(f"`{name}` is now ours. To go back to your own, run its cell again.")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the answers to a Python file, once they are seen to work from there."""
        source = as_module(self._exercise, self._answers)
        questions = self._exercise.questions
        for question in questions:
            try:
                answer = run_source(source, question.id, "saved")
            except Exception as error:
                raise InputError(f"Not saved: the file would give {error!r}.") from None
            if (verdict := check_answer(question, answer)).status != "correct":
                raise InputError(
                    "Not saved, since it would fail in the file. Does it need a value "
                    "that another function fills in, or that a deleted cell made? "
                    f"There, {verdict.summary}\n{verdict.evidence}"
                )
        write_module(as_path(path), source)
        print(f"Wrote {path}. Every step passes its check from that file alone.")
        if ours := [q.id for q in questions if self._is_borrowed(q)]:
            print(f"It holds our {listed(ours)}, which you borrowed.")

    def finish(self) -> None:
        """Check afresh, print the scores, and raise unless all are correct."""
        questions = [q for q in self._exercise.questions if q.points]
        verdicts = [*map(self._marking().verdict, questions)]
        width = max(len(question.id) for question in self._exercise.questions)
        for verdict in verdicts:
            points = f"{verdict.score:2g} / {verdict.question.points:g}"
            print(f"{verdict.question.id:{width}}  {points}  {verdict.status}")
        score = sum(verdict.score for verdict in verdicts)
        print(f"{'total':{width}}  {score:2g} / {sum(q.points for q in questions):g}")
        if left := [v.question.id for v in verdicts if v.status != "correct"]:
            raise Unfinished(f"Not finished yet: {', '.join(left)}.")

    def _question(self, wanted: object) -> Question:
        for number, question in enumerate(self._exercise.questions, start=1):
            is_its_answer = (
                callable(wanted) and self._answers.get(question.id) is wanted
            )
            if is_its_answer or wanted == number:
                return question
        return self._exercise.question(str(getattr(wanted, "__name__", wanted)))

    def _is_borrowed(self, question: Question) -> bool:
        return getattr(self._answers.get(question.id), "__module__", "") == OURS

    def _marking(self) -> Marking:
        return Marking(
            self._exercise, self._attempt, lambda q: names_used(q.id, self._answers)
        )

    def _attempt(self, question: Question, stand_ins: Mapping[str, str]) -> Verdict:
        if self._is_borrowed(question):
            lent = f"`{question.id}` is borrowed. Run its cell to check your own."
            return Verdict(question, "not attempted", lent)
        with standing_in(self._answers, stand_ins):
            return check_answer(question, self._answers.get(question.id))
