"""The score that each row of `grades.csv` stands for, once it may have been edited."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.grading.batch.results import Entry, Result
from course_utils.grading.batch.students import Student
from course_utils.grading.reports.grades_file import COLUMNS, Row, read_rows
from course_utils.grading.reports.ledger import read_ledger
from course_utils.grading.reports.sheet import as_number
from course_utils.support.checks import InputError


@dataclass(frozen=True)
class Grade:
    file: str
    student: Student
    exercise: str
    score: float | None
    max_score: float | None
    status: str
    work: str  # the same for two rows of one piece of work
    named_by_hand: bool  # the instructor has said whose it is
    scored_by_hand: bool


def read_grades(
    path: Path, extra_credit: bool = False
) -> tuple[list[Grade], list[str]]:
    """The grades, and a line on each edit that bears on one."""
    rows = read_rows(path)
    entries = read_ledger(path.parent)
    _fill_gaps(list(rows.values()))
    grades, notes = [], []
    for number, row in rows.items():
        entry, student = entries.get(row["file"]), Student.parse(row["student"])
        try:
            most = _number(row, "max_score", math.inf)
            limit = math.inf if extra_credit or most is None else most
            score, note = _score(row, entry, limit, extra_credit)
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
        renamed = entry is not None and str(entry.student) != row["student"]
        said = [note] if note else []
        if entry and renamed:
            said.append(f"named for {student}, not {str(entry.student) or 'no one'}")
        if entries and not entry and score is not None:
            said.append(f"{score:g} for {student}, which the grader has no record of")
        notes += [f"{row['file']}: {text}" for text in said]
        grades.append(
            Grade(
                row["file"],
                student,
                row["exercise"],
                score,
                most,
                row["status"],
                work=(entry.digest if entry else "") or row["file"],
                named_by_hand=renamed,
                scored_by_hand=bool(entry and note),
            )
        )
    gone = entries.keys() - {row["file"] for row in rows.values()}
    notes += [f"{file}: it was graded, but its row is gone" for file in sorted(gone)]
    return grades, notes


def _fill_gaps(rows: Sequence[Row]) -> None:
    """A score given by hand to an ungraded file is out of what the rest are."""
    totals = {row["exercise"]: row["max_score"] for row in rows if row["max_score"]}
    for row in rows:
        if row["score"] and not row["exercise"] and len(totals) == 1:
            (row["exercise"],) = totals
        if row["score"] and not row["max_score"]:
            row["max_score"] = totals.get(row["exercise"], "")


def _score(
    row: Row, entry: Entry | None, limit: float, extra_credit: bool
) -> tuple[float | None, str]:
    """Of the score and the questions' columns, believe the one that was changed."""
    if (score := _number(row, "score", limit)) is None:
        return None, ""
    if entry is None:  # so nothing tells which was changed, or which are questions
        parts = [as_number(row[name]) for name in row if name not in COLUMNS]
        total = sum(part or 0 for part in parts)
        if any(part is not None for part in parts) and not _same(score, total):
            return (
                score,
                f"given its score, {score:g}, though its columns make {total:g}",
            )
        return score, ""
    result = entry.result
    parts = [
        _number(row, mark.question, math.inf if extra_credit else mark.points)
        for mark in result.marks
    ]
    overruled = not result.marks or not _same(score, result.score)
    if not overruled and (blank := _emptied(row, result)):
        raise InputError(f"it is cut short, or its {blank} was emptied. Fill that in.")
    total = sum(part or 0 for part in parts)
    if None not in parts and not _same(total, result.score):
        if overruled and not _same(score, total):
            raise InputError(
                f"the score was changed to {score:g}, and the questions to make "
                f"{total:g}. Make them agree."
            )
        return total, f"{total:g}, from its questions' columns ({_was(result)})"
    if overruled or as_number(row["max_score"]) != float(f"{result.max_score:g}"):
        return score, f"{score:g} of {row['max_score'] or '?'} ({_was(result)})"
    return score, ""


def _emptied(row: Row, result: Result) -> str:
    """The first question with no score, unless its whole column was deleted."""
    return next((m.question for m in result.marks if row.get(m.question) == ""), "")


def _was(result: Result) -> str:
    if not result.marks:
        return f"it was not graded: {result.status}"
    return f"the grader gave {result.score:g} of {result.max_score:g}"


def _number(row: Row, column: str, most: float) -> float | None:
    if not (text := row.get(column, "")):
        return None
    if (number := as_number(text)) is None:
        raise InputError(f"the {column} {text!r} is not a number.")
    if number < 0:
        raise InputError(f"the {column} {text} is below 0.")
    if number > most and not _same(number, most):
        raise InputError(
            f"the {column} {text} is over its maximum, {most:g}. If you mean it, add "
            "--extra-credit."
        )
    return number


def _same(a: float, b: float) -> bool:
    return math.isclose(a, b, abs_tol=1e-3)  # the file has six digits
