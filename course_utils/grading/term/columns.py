"""Finding each week's grades and its column in the export, and filling them all."""

import re
from dataclasses import dataclass
from pathlib import Path

from course_utils.grading.gradebook.columns import (
    choose_column,
    column_of_week,
    points_possible,
)
from course_utils.grading.gradebook.filling import Filled, fill_scores
from course_utils.grading.gradebook.roster import Roster
from course_utils.grading.gradebook.week import Placed, Week
from course_utils.grading.scores.grades_file import GRADES
from course_utils.grading.scores.policy import POLICY
from course_utils.grading.scores.remembered import Choice, read_remembered
from course_utils.support.checks import InputError


@dataclass(frozen=True)
class Part:
    """One exercise of one folder. Two sections' folders may share a column."""

    week: Week
    placed: Placed
    filled: Filled


def fill_term(folder: Path, roster: Roster, extra_credit: bool) -> list[Part]:
    paths = sorted(folder.glob(f"[!.]*/{GRADES}"), key=_as_people_count)
    if not paths:
        raise InputError(
            f"No folder in {folder} has a {GRADES}. Name the folder that holds the "
            "weeks'."
        )
    parts: list[Part] = []
    for path in paths:
        choices = read_remembered(path.parent).choices
        week = Week(path, extra_credit or any(c.extra_credit for c in choices.values()))
        if not (exercises := sorted({*week.exercises, *choices})):
            raise InputError(
                f"{path} has no graded file. Move its folder out of {folder}."
            )
        for grade in week.grades if exercises[1:] else []:
            if not grade.exercise and (grade.edits or grade.score is not None):
                raise InputError(f"{path}: fill in the exercise of {grade.file}.")
        for exercise in exercises:
            choice = choices.get(exercise, Choice())
            place = _column(week, exercise, choice, roster)
            out_of = (
                week.policy.out_of or choice.out_of or points_possible(roster, place)
            )
            placed = week.place(exercise, roster)
            part = Part(week, placed, fill_scores(placed, roster, place, out_of))
            for earlier in parts:
                _no_clash(earlier, part, roster)
            parts.append(part)
    return parts


def _column(week: Week, exercise: str, choice: Choice, roster: Roster) -> int:
    sheet = roster.sheet
    if week.policy.column:
        return choose_column(sheet, week.policy.column, exercise)
    if choice.column and (place := sheet.place(choice.column)) is not None:
        return place
    if (place := column_of_week(sheet, exercise, week.folder.name)) is None:
        raise InputError(
            f"No one column of the export is plainly for {exercise}. Name it in "
            f'{week.folder / POLICY}, as in: column = "Exercises 2"'
        )
    return place


def _no_clash(a: Part, b: Part, roster: Roster) -> None:
    if a.filled.place != b.filled.place:
        return
    column = roster.sheet.names[a.filled.place]
    start = f"{a.week.folder} and {b.week.folder} both go to {column!r}"
    if a.placed.exercise != b.placed.exercise:
        raise InputError(f"{start}. Give one another column, in its {POLICY}.")
    for row in a.filled.values.keys() & b.filled.values.keys():
        if a.filled.values[row] != b.filled.values[row]:
            raise InputError(
                f"{start}, and differ on {roster.label(row)}. Grade that student's "
                "files into one folder, or move a spare folder away."
            )


def _as_people_count(path: Path) -> list[str]:
    """So that week2 comes before week10."""
    return [
        part.zfill(9) if part.isdigit() else part
        for part in re.split(r"(\d+)", path.parent.name)
    ]
