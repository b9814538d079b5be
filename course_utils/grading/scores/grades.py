"""A grades folder, read: a `Grade` for each row, with all that bears on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_utils.data.sheet import as_number
from course_utils.grading.batch.results import Entry, Mark
from course_utils.grading.batch.students import Student, canvas_file, uploader
from course_utils.grading.scores.edits import edits_in, number_in, same
from course_utils.grading.scores.grades_file import COLUMNS, Row, read_rows
from course_utils.grading.scores.lateness import BY_CANVAS, ON_TIME, Lateness, in_status
from course_utils.grading.scores.ledger import page_of, read_ledger
from course_utils.grading.scores.overrides import Override
from course_utils.grading.scores.remembered import Seen, read_remembered
from course_utils.support.checks import InputError


@dataclass(frozen=True, eq=False)
class Grade:
    file: str
    student: Student
    exercise: str
    score: float | None  # the grader's, where its record is at hand
    max_score: float | None
    status: str
    entry: Entry | None = None
    edits: Sequence[Override] = ()  # in grades.csv, since it was written
    student_cell: str = ""  # as it stands in the row
    seen: Seen = field(default_factory=Seen)

    @property
    def marks(self) -> list[Mark]:
        return self.entry.result.marks if self.entry else []

    @property
    def work(self) -> str:
        """The same for two rows of one piece of work."""
        return (self.entry.digest if self.entry else "") or self.file

    @property
    def arrival(self) -> int:
        return self.entry.arrival if self.entry else 0

    @property
    def named_by_hand(self) -> bool:
        return self.entry is not None and str(self.entry.student) != self.student_cell

    @property
    def person(self) -> tuple[str, str]:
        """The same for one student's files, as far as can be told with no export."""
        system, sender = uploader(self.file)
        if system and not self.named_by_hand:
            return system, sender.id
        return "", self.student.id.lstrip("0") or self.student.name or self.file

    @property
    def lateness(self) -> Lateness | None:
        """None, if neither Canvas nor a worksheet has said."""
        if sent := canvas_file(self.file):
            return BY_CANVAS if sent.is_late else ON_TIME
        is_known = self.seen.work == self.work and not self.seen.is_disputed
        return in_status(self.seen.status) if is_known else None


def read_grades(
    path: Path, extra_credit: bool = False
) -> tuple[list[Grade], list[str]]:
    """The grades, and a line on each edit that bears on one."""
    rows, entries = read_rows(path), read_ledger(path.parent)
    seen = read_remembered(path.parent).files
    _fill_gaps(list(rows.values()))
    grades, notes = [], []
    for number, row in rows.items():
        entry, place = entries.get(row["file"]), f"{path}, row {number}"
        try:
            grade, note = grade_of(row, entry, place, extra_credit)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        said = [note] if note else []
        if entry and grade.named_by_hand:
            was = str(entry.student) or "no one"
            said.append(f"named for {grade.student}, not {was}")
        if entries and not entry and grade.score is not None:
            unknown = "which the grader has no record of"
            said.append(f"{grade.score:g} for {grade.student}, {unknown}")
        notes += [f"{row['file']}: {text}" for text in said]
        grades.append(replace(grade, seen=seen.get(grade.file, grade.seen)))
    gone = entries.keys() - {row["file"] for row in rows.values()}
    notes += [f"{file}: it was graded, but its row is gone" for file in sorted(gone)]
    return grades, notes


def grade_of(
    row: Row, entry: Entry | None, place: str, extra_credit: bool = True
) -> tuple[Grade, str]:
    most = number_in(row, "max_score")
    score = number_in(row, "score", None if extra_credit or entry else most)
    edits: list[Override] = []
    note = ""
    if entry and score is not None:
        edits, note = edits_in(row, entry, place, extra_credit)
        score = entry.result.score if entry.result.marks else None
    elif score is not None:  # nothing tells what was changed, or which are questions
        parts = [as_number(row[name]) for name in row if name not in COLUMNS]
        total = sum(part or 0 for part in parts)
        if any(part is not None for part in parts) and not same(score, total):
            note = f"given its score, {score:g}, though its columns make {total:g}"
    who = row["file"], Student.parse(row["student"]), row["exercise"]
    return Grade(*who, score, most, row["status"], entry, edits, row["student"]), note


def main_exercises(names: Sequence[str]) -> list[str]:
    """Those that a class was set, as against one that a few handed in by mistake.

    >>> main_exercises(["a"] * 9 + ["b"] * 4 + ["c", ""])
    ['a', 'b']
    """
    counts = Counter(filter(None, names))
    return sorted(name for name, n in counts.items() if 4 * n > max(counts.values()))


def pages_of(grades: Sequence[Grade]) -> dict[Grade, str]:
    """Where a file has a row for each of a group, each member has their own page."""
    rows = Counter(grade.file for grade in grades)
    return {
        grade: page_of(grade.file + f" {grade.student}" * (rows[grade.file] > 1))
        for grade in grades
        if grade.entry
    }


def usual_maximum(grades: Sequence[Grade]) -> float | None:
    counts = Counter(grade.max_score for grade in grades if grade.max_score)
    return max(counts, key=counts.__getitem__, default=None)


def _fill_gaps(rows: Sequence[Row]) -> None:
    """A score given by hand to an ungraded file is out of what the rest are."""
    totals: Mapping[str, str] = {
        r["exercise"]: r["max_score"] for r in rows if r["max_score"]
    }
    for row in rows:
        if row["score"] and not row["exercise"] and len(totals) == 1:
            (row["exercise"],) = totals
        if row["score"] and not row["max_score"]:
            row["max_score"] = totals.get(row["exercise"], "")
