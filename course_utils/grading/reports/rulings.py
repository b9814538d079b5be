"""Keeping `grades.csv` and `overrides.csv` in step.

A score typed into the first is moved to the second, where no later run can touch it.
The first then shows whatever the second says.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
    said = _said_of(grades, read_overrides(folder))
    standings = {}
    for grade in grades:
        own = [o for o in said[grade] if grade.marks or not o.question]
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
    said = _said_of([*edits], read_overrides(folder))
    changed: dict[int, float] = {}
    added = []
    for grade, own in edits.items():
        in_force = _in_force(grade, said[grade]) if own else {}
        for edit in own:
            if (old := in_force.get(edit.question)) and old.line is not None:
                changed[old.line] = edit.score or 0
            else:
                added.append(edit)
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
    own = [one for one in said if grade.marks or not one.question]
    return standing_of([replace(grade, edits=())], own, Policy(), None, True).overruled


def _said_of(
    grades: Sequence[Grade], overrides: Sequence[Override]
) -> Mapping[Grade, list[Override]]:
    addresses, said = Addresses(grades), defaultdict(list)
    for override in overrides:
        for grade in addresses.of(override):
            if addresses.is_about(override, grade.exercise):
                said[grade].append(override)
    return said
