"""One grades folder, set beside the instructor's export: what each student gets."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_utils.grading.batch.students import uploader
from course_utils.grading.gradebook.roster import Roster, Unmatched
from course_utils.grading.gradebook.worksheet import learn_from_worksheet
from course_utils.grading.naming import names_exercise
from course_utils.grading.scores.addressing import Addresses
from course_utils.grading.scores.grades import (
    Grade,
    main_exercises,
    read_grades,
    usual_maximum,
)
from course_utils.grading.scores.grades_file import GRADES
from course_utils.grading.scores.ledger import LEDGER
from course_utils.grading.scores.overrides import Override, read_overrides
from course_utils.grading.scores.policy import read_policy
from course_utils.grading.scores.remembered import (
    Choice,
    read_remembered,
    write_remembered,
)
from course_utils.grading.scores.standing import Standing, standing_of
from course_utils.support.checks import InputError
from course_utils.support.locks import sole_use

Lists = defaultdict[str, list[str]]  # what to tell the instructor, under each heading


@dataclass
class Placed:
    """One exercise's standings, by the rows of the export."""

    exercise: str
    standings: dict[int, Standing] = field(default_factory=dict)
    files: dict[int, list[Grade]] = field(default_factory=dict)  # of any exercise
    max_score: float | None = None
    lists: Lists = field(default_factory=lambda: defaultdict(list))


class Week:
    def __init__(self, grades: Path, extra_credit: bool = False) -> None:
        """`grades` is grades.csv or its folder."""
        self.path = grades / GRADES if grades.is_dir() else grades
        self.folder, self.extra_credit = self.path.parent, extra_credit
        self.grades, self.edits = read_grades(self.path, extra_credit)
        self.overrides = read_overrides(self.folder)
        self.policy, self.policy_files = read_policy(self.folder)
        self.remembered = read_remembered(self.folder)
        self.exercises = main_exercises([grade.exercise for grade in self.grades])

    def exercise_named(self, wanted: str | None) -> str:
        names = sorted({grade.exercise for grade in self.grades} - {""})
        fitting = (
            [n for n in names if names_exercise(wanted, n)]
            if wanted
            else self.exercises
        )
        if not names:
            raise InputError(f"{self.path} has no graded file.")
        if len(fitting) != 1:
            have = ", ".join(names)
            raise InputError(f"The grades are for {have}. Choose one with --exercise.")
        return fitting[0]

    def place(self, exercise: str, roster: Roster) -> Placed:
        """Whatever a Moodle worksheet tells is added to `remembered`."""
        placed = Placed(exercise)
        lists, rows_of = placed.lists, self._match(exercise, roster, placed.lists)
        for grade, rows in rows_of.items():
            for row in rows:
                placed.files.setdefault(row, []).append(grade)
        seen = self.remembered.files
        lists["stale"] = learn_from_worksheet(roster, placed.files, seen)
        said = self._overrides_by_row(exercise, roster, rows_of, lists)
        placed.max_score = usual_maximum(
            [g for g in self.grades if g.exercise == exercise]
        )
        for row in roster.rows:
            grades = [
                replace(grade, seen=seen.get(grade.file, grade.seen))
                for grade in placed.files.get(row, [])
                if grade.exercise in (exercise, "")
            ]
            if grades or said[row]:
                how = self.policy, placed.max_score, self.extra_credit
                placed.standings[row] = standing_of(grades, said[row], *how)
        lists["edited"] = self.edits
        if self.policy.late_penalty:
            lists["stale"] += _of_unknown_lateness(placed, roster, said)
        return placed

    def remember(self, exercise: str, column: str | None, out_of: float | None) -> None:
        """For `course term`, and for the next time. Only in a folder of ours."""
        column = column or self.remembered.choices.get(exercise, Choice()).column
        self.remembered.choices[exercise] = Choice(column, out_of, self.extra_credit)
        try:
            if (self.folder / LEDGER).exists():
                with sole_use(self.folder / ".lock", self.folder):
                    write_remembered(self.folder, self.remembered)
        except OSError as error:
            lost = "so `course term` will not know this column, nor who was late"
            warnings.warn(
                f"Cannot write in {self.folder}, {lost}: {error}", stacklevel=2
            )

    def _match(
        self, exercise: str, roster: Roster, lists: Lists
    ) -> dict[Grade, list[int]]:
        rows_of = {}
        for grade in self.grades:
            who = f"{grade.student or ''}, {grade.file}".removeprefix(", ")
            counts = grade.exercise in (exercise, "")
            if counts and grade.score is None and not grade.edits:
                lists["ungraded"].append(f"{who}: {grade.status}")
            try:
                rows_of[grade], doubt = roster.find(grade)
            except Unmatched as reason:
                if counts and (grade.score is not None or grade.edits):
                    lists["unmatched"].append(f"{who}: {reason}")
                continue
            if doubt and counts:
                given = "; ".join(map(roster.label, rows_of[grade]))
                lists["doubtful"].append(f"{who}: given to {given}, but {doubt}")
        return rows_of

    def _overrides_by_row(
        self,
        exercise: str,
        roster: Roster,
        rows_of: dict[Grade, list[int]],
        lists: Lists,
    ) -> defaultdict[int, list[Override]]:
        said: defaultdict[int, list[Override]] = defaultdict(list)
        addresses = Addresses(self.grades if self.overrides else [])
        for one in self.overrides:
            if not addresses.is_about(one, exercise):
                continue
            grades = addresses.of(one)
            if one.file and grades and grades[0].exercise not in (exercise, ""):
                continue
            rows = [] if one.file else roster.named(one.student)
            if len(rows) > 1:
                each = "; ".join(map(roster.label, rows))
                raise one.refused(f"{one.student!r} fits {each}. Give an id.")
            if not rows and not grades:
                raise one.refused(_nobody(one))
            if not (rows := rows or _rows(grades, rows_of)):
                lists["unmatched"].append(
                    f"{one.place}: its student is not in the export"
                )
            named = roster.named(one.student) if one.file else []
            if member := [row for row in rows if row in named]:
                rows = member  # of those who share the file
            elif rows and named:
                whose = f"its file is that of {roster.label(rows[0])}, who gets it"
                lists["doubtful"].append(
                    f"{one.place} names {one.student}, but {whose}"
                )
            for row in rows:
                said[row].append(one)
        return said


def _of_unknown_lateness(
    placed: Placed, roster: Roster, said: Mapping[int, Sequence[Override]]
) -> list[str]:
    """Those whose work has been taken as on time, with nothing to say so."""
    lines = []
    for row, standing in placed.standings.items():
        grade = standing.grade
        is_ruled = "" in standing.overruled or any(
            o.days_late is not None for o in said[row]
        )
        if (
            grade
            and grade.marks
            and not (grade.lateness or standing.lateness.words or is_ruled)
        ):
            remedy = "If it was late, fill in days_late"
            if uploader(grade.file)[0] == "moodle":
                remedy = "Run `course gradebook` with this assignment's worksheet"
            lines.append(f"{roster.label(row)}: taken as on time. {remedy}")
    return lines


def _rows(grades: Sequence[Grade], rows_of: dict[Grade, list[int]]) -> list[int]:
    return list(
        dict.fromkeys(row for grade in grades for row in rows_of.get(grade, []))
    )


def _nobody(override: Override) -> str:
    if override.file:
        whose = f" for {override.student}" if override.student else ""
        return f"{GRADES} has no row {override.file!r}{whose}."
    return (
        f"{override.student!r} is neither in the export nor in {GRADES}. Give their id "
        "or email address as the export has it, or delete the row."
    )
