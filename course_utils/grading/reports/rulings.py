"""Keeping `grades.csv` and `overrides.csv` in step.

A score typed into the first is moved to the second, where no later run can touch it.
The first then shows whatever the second says.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from course_utils.grading.scores.addressing import Addresses
from course_utils.grading.scores.edits import as_shown
from course_utils.grading.scores.grades import Grade, usual_maximum
from course_utils.grading.scores.grades_file import OVERRULED, Row
from course_utils.grading.scores.overrides import Override, read_overrides, write_scores
from course_utils.grading.scores.policy import Policy, read_policy
from course_utils.grading.scores.standing import Standing, standing_of
from course_utils.support.checks import InputError


def standings_in(
    folder: Path, grades: Sequence[Grade], notices: list[str]
) -> dict[Grade, Standing]:
    """Each file on its own. An override that cannot be right gets a notice."""
    policy, most = read_policy(folder)[0], usual_maximum(grades)
    said = _said_of(grades, read_overrides(folder), notices)
    standings = {}
    for grade in grades:
        own = said[grade]
        for overrides, extra_credit in [(own, False), (own, True), ([], True)]:
            try:
                standings[grade] = standing_of(
                    [grade], overrides, policy, most, extra_credit
                )
                break
            except InputError as error:
                notices += [str(error)] * (str(error) not in notices)
    return standings


def carry_over(folder: Path, edits: Mapping[Grade, Sequence[Override]]) -> int:
    """Each edit changes the override that its row showed, or else becomes a new one."""
    said = _said_of([*edits], read_overrides(folder), [])
    rows = Counter(grade.file for grade in edits)
    changed: dict[int, float] = {}
    added = []
    for grade, own in edits.items():
        is_shared = rows[grade.file] > 1  # so the edit is to one member's score
        in_force = _in_force(grade, said[grade]) if own else {}
        for edit in own:
            old = in_force.get(edit.question)
            if old and old.line is not None and (old.student or not is_shared):
                changed[old.line] = edit.score or 0
            else:
                added.append(replace(edit, student=edit.student * is_shared))
    if changed or added:
        write_scores(folder, changed, added)
    return len(changed) + len(added)


def show(standing: Standing, row: Row) -> None:
    """Put its scores in its row, before any penalty."""
    grade, own = standing.grade, standing.own_scores
    for mark in grade.marks if grade else []:
        row[mark.question] = f"{own.get(mark.question, mark.score):g}"
    row["score"] = "" if standing.earned is None else f"{standing.earned:g}"
    row[OVERRULED] = as_shown(own, standing.excused)


def _in_force(grade: Grade, said: Sequence[Override]) -> dict[str, Override]:
    with suppress(InputError):  # which `standings_in` will notice
        return standing_of([grade], said, Policy(), None, True).overruled
    return {}


def _said_of(
    grades: Sequence[Grade], overrides: Sequence[Override], notices: list[str]
) -> Mapping[Grade, list[Override]]:
    addresses, said = Addresses(grades), defaultdict(list)
    for override in overrides:
        try:
            for grade in addresses.of(override):
                fits = grade.marks or not override.question
                if fits and addresses.is_about(override, grade.exercise):
                    said[grade].append(override)
        except InputError as error:
            notices.append(str(error))
    return said
