"""Filling scores into the instructor's own Canvas or Moodle export."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from course_utils.grading.gradebook.columns import (
    choose_column,
    names_exercise,
    points_possible,
    worksheet_maximum,
)
from course_utils.grading.gradebook.roster import Roster, Unmatched
from course_utils.grading.reports.edits import Grade
from course_utils.grading.reports.sheet import Sheet, as_number, plain
from course_utils.support.checks import InputError

HEADINGS = {
    "scale": "The scale",
    "unmatched": "Submissions that were not matched",
    "doubtful": "Matched, but worth a look",
    "edited": "Edits to the grades",
    "ungraded": "Files with no score",
    "absent": "Students with no score, left as they were",
    "several": "Students with several submissions, given their best",
    "excused": "Excused, and left so",
    "locked": "Grades that Moodle will not change until you unlock them",
    "replaced": "Scores that replaced another",
}

Lists = dict[str, list[str]]  # by the keys of HEADINGS


@dataclass(frozen=True)
class Filled:
    place: int  # of the column
    values: dict[int, str]  # by row
    lists: Lists


def fill_gradebook(
    grades: Sequence[Grade],
    sheet: Sheet,
    exercise: str | None = None,
    column: str | None = None,
    out_of: float | None = None,
) -> Filled:
    exercise = _choose_exercise(grades, exercise)
    grades = [grade for grade in grades if grade.exercise in (exercise, "")]
    roster, place = Roster(sheet), choose_column(sheet, column, exercise)
    lists: Lists = {key: [] for key in HEADINGS}
    ceiling = worksheet_maximum(roster, place)
    stated = ceiling or points_possible(roster, place)
    lists["scale"] = _about_the_scale(grades, stated, out_of, scaled=bool(ceiling))
    scores = _match(grades, roster, out_of or ceiling, lists)

    values, mark = {}, _decimal_mark(sheet)
    for row in roster.rows:
        old, label = sheet.get(row, place), roster.label(row)
        if old.upper() == "EX":
            lists["excused"].append(label)
        elif row not in scores:
            lists["absent"].append(label)
        else:
            best = round(max(scores[row]), 2)
            if ceiling and best > ceiling:
                raise InputError(
                    f"{label} would get {best:g}, and Moodle skips a grade over the "
                    f"Maximum Grade, which is {ceiling:g}."
                )
            values[row] = f"{best:g}".replace(".", mark)
            if len(scores[row]) > 1:
                each = ", ".join(f"{round(score, 2):g}" for score in scores[row])
                lists["several"].append(f"{label}: {each}")
            if plain(sheet.get(row, "grade can be changed")) == "no":
                lists["locked"].append(label)
            if old not in ("", "-") and as_number(old) != best:
                lists["replaced"].append(f"{label}: {old} is now {values[row]}")
    return Filled(place, values, lists)


def _match(
    grades: Sequence[Grade], roster: Roster, out_of: float | None, lists: Lists
) -> dict[int, list[float]]:
    """The scaled scores of each row of the export."""
    scores: defaultdict[int, list[tuple[Grade, float]]] = defaultdict(list)
    for grade in grades:
        who = f"{grade.student or ''}, {grade.file}".removeprefix(", ")
        if grade.score is None:
            lists["ungraded"].append(f"{who}: {grade.status}")
            continue
        try:
            rows, doubt = roster.find(grade)
        except Unmatched as reason:
            lists["unmatched"].append(f"{who}: {reason}")
            continue
        if doubt:
            given = "; ".join(map(roster.label, rows))
            lists["doubtful"].append(f"{who}: given to {given}, but {doubt}")
        if out_of and not grade.max_score:
            raise InputError(f"{grade.file} has no max_score to scale its score by.")
        scale = out_of / grade.max_score if out_of and grade.max_score else 1
        for row in rows:
            scores[row].append((grade, grade.score * scale))
    return {row: _not_overruled(found) for row, found in scores.items()}


def _not_overruled(scores: Sequence[tuple[Grade, float]]) -> list[float]:
    """An edited score also speaks for any other row of the same work."""
    edited = {grade.work for grade, _ in scores if grade.scored_by_hand}
    return [
        s for grade, s in scores if grade.scored_by_hand or grade.work not in edited
    ]


def _about_the_scale(
    grades: Sequence[Grade], stated: float | None, out_of: float | None, scaled: bool
) -> list[str]:
    """Nothing, only if the scores are known to be out of what the column is."""
    totals = {out_of} if out_of else {g.max_score for g in grades if g.max_score}
    ours = " or ".join(f"{total:g}" for total in sorted(totals))
    if not totals or totals == {stated} or (out_of and not stated):
        return []
    if not stated:
        return [
            f"The scores are out of {ours}, and the export does not say what the "
            "column is out of. If that differs (Moodle starts at 100), add --out-of."
        ]
    if scaled and not out_of:
        return [f"The scores were scaled from {ours} to the Maximum Grade, {stated:g}."]
    return [
        f"The column is out of {stated:g}, and the scores out of {ours}. "
        f"To scale them, add --out-of {stated:g}"
    ]


def _choose_exercise(grades: Sequence[Grade], wanted: str | None) -> str:
    names = sorted({grade.exercise for grade in grades} - {""})
    fitting = [name for name in names if not wanted or names_exercise(wanted, name)]
    if len(fitting) != 1:
        have = ", ".join(names) or "no exercise"
        raise InputError(f"The grades are for {have}. Choose one with --exercise.")
    return fitting[0]


def _decimal_mark(sheet: Sheet) -> str:
    """As the file's other numbers have it, or else as its delimiter suggests."""
    cells = (sheet.get(r, c) for r in sheet.rows for c in range(len(sheet.names)))
    marks = {m[1] for cell in cells if (m := re.fullmatch(r"\d{1,3}([.,])\d+", cell))}
    if len(marks) == 1:
        return marks.pop()
    return "," if sheet.delimiter == ";" else "."
