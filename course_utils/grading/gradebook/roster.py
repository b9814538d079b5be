"""Finding a submission's student among the rows of a Canvas or Moodle export."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from course_utils.data.sheet import Sheet, read_sheet
from course_utils.grading.batch.students import Student, name_words, uploader
from course_utils.grading.scores.grades import Grade
from course_utils.support.texts import plain

# The columns that hold an id which a student would know, the likeliest first.
KNOWN_IDS = [
    *("sis user id", "id number", "sis login id", "email address", "username"),
    *("integration id", "id"),
]
NAMES = [
    *("student", "lastname", "firstname"),  # Canvas
    *("full name", "first name", "last name", "surname"),  # Moodle
]
SYSTEM_ID = {"canvas": "id", "moodle": "identifier"}
ANONYMOUS = "participant"  # what Moodle calls everyone, when names are hidden


class Unmatched(Exception):
    """The message says why."""


def read_export(path: Path) -> Sheet:
    known = {*KNOWN_IDS, *NAMES, *SYSTEM_ID.values()}
    return read_sheet(
        path,
        lambda names: len(names) > 1 and bool(names & known),
        "of a Canvas or Moodle export, such as Student and ID, or Email address",
    )


class Roster:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.is_worksheet = sheet.place("identifier") is not None
        self.is_canvas = sheet.place("id") is not None and not self.is_worksheet
        self._names = {row: self._name(row) for row in sheet.rows}
        self.points_row = next(
            (r for r, n in self._names.items() if plain(n) == "points possible"), None
        )
        self.rows = [
            row for row in sheet.rows if row != self.points_row and self.label(row)
        ]
        self._index: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for row in self.rows:
            for key in self._keys(row):
                self._index[key].append(row)

    def label(self, row: int) -> str:
        ids = (self.sheet.get(row, column) for column in [*KNOWN_IDS, "identifier"])
        return str(Student(self._names[row], next(filter(None, ids), "")))

    def name(self, row: int) -> str:
        return self._names[row]

    def participant(self, row: int) -> str:
        """Their number in a Moodle worksheet, or ""."""
        return "".join(re.findall(r"\d+", self.sheet.get(row, "identifier")))

    def is_test_student(self, row: int) -> bool:
        """The one that Canvas adds for an instructor to try the course with."""
        return self.is_canvas and plain(self._names[row]) in (
            "student, test",
            "test student",
        )

    def is_sender(self, row: int, system: str, sender: Student) -> bool:
        """Whether the download's name is this student's, or their group's."""
        if system == "moodle" and row in self._with("group", *name_words(sender.name)):
            return True
        if system == "moodle" and not self.is_worksheet:
            return self._may_be_called(row, sender.name)
        return row in self._with(system, sender.id)

    def named(self, text: str) -> list[int]:
        """The rows that fit an id, an email address, a name, or `Name (id)`."""
        student = Student.parse(text)
        if student.id:
            by_id = self._by_id(student.id)
            return [
                r
                for r in by_id
                if not student.name or self._may_be_called(r, student.name)
            ]
        return (
            self._by_id(text)
            or self._by_name(text)
            or self._with("moodle", *re.findall(r"(?i)^participant (\d+)$", text))
        )

    def find(self, grade: Grade) -> tuple[list[int], str]:
        """The student's row, or a group's rows, and a doubt if there is one.

        Anyone can type another's id, so the name that the system gave the file wins,
        unless the instructor has said otherwise.
        """
        if grade.named_by_hand:
            with suppress(Unmatched):  # it may be only that a spreadsheet spoilt it
                return self._find(grade, "", Student())
        if not self.is_worksheet:  # which alone can tell two students of one name apart
            known = [row for email in grade.seen.students for row in self._by_id(email)]
            if known:
                return known, ""
            if grade.seen.students and self.sheet.place("email address") is not None:
                raise Unmatched(f"{grade.seen.students[0]} is not in the export")
        return self._find(grade, *uploader(grade.file))

    def _find(
        self, grade: Grade, system: str, sender: Student
    ) -> tuple[list[int], str]:
        if system == "moodle" and (
            group := self._with("group", *name_words(sender.name))
        ):
            return group, f"only as the members of {sender.name}"
        by_id, by_name = (
            self._by_id(grade.student.id),
            self._by_name(grade.student.name),
        )
        if grade.student == sender:  # nothing was typed, and that id is the system's
            by_id = []
        sent = self._sent_by(system, sender, by_id or by_name)
        # Someone who has left the class may have had a namesake in it.
        has_numbers = system and self.sheet.place(SYSTEM_ID[system]) is not None
        if has_numbers and not by_id and not self._with(system, sender.id):
            raise Unmatched(
                f"{system.title()}'s number {sender.id} is not in the export"
            )
        if len(sent) == 1:
            if sent[0] not in (typed := by_id or by_name) and typed:
                return sent, f"it says that it is by {self.label(typed[0])}"
            if grade.named_by_hand:
                return sent, "the student that you named is not in the export"
            if system == "canvas" and not self._is_in_file_name(sent[0], sender.name):
                return (
                    sent,
                    f"its file is named for {sender.name}, which may be a group",
                )
            has_own_id = grade.student.id and grade.student != sender
            if has_own_id and not by_id and not self._with(system, sender.id):
                return sent, "it was matched by name alone, as no student has its id"
            return sent, ""
        if by_id and by_name and not set(by_id) & set(by_name):
            raise Unmatched("its name and its id are two different students'")
        rows = [row for row in by_id if row in by_name] or by_id or by_name
        rows = [row for row in rows if row in sent] if sent else rows
        if len(rows) > 1 or (sent and not rows):
            raise Unmatched("it fits more than one student")
        if not rows:
            raise Unmatched(
                "no such student" if str(grade.student) else "it has no name"
            )
        if not by_id and grade.student.id and grade.student != sender:
            return rows, "it was matched by name alone, as no student has its id"
        if grade.student.name and rows[0] not in by_name and self._names[rows[0]]:
            return rows, "it was matched by id alone, as no student has its name"
        return rows, ""

    def _sent_by(self, system: str, sender: Student, typed: list[int]) -> list[int]:
        """The rows that the download's name may mean."""
        numbered = self._with(system, sender.id)
        if system != "moodle" or plain(sender.name) == ANONYMOUS:
            return numbered
        # A group's file has the group's name and number, and a participant may have
        # the same number. So the name must agree too.
        rows = (
            [row for row in numbered if self._may_be_called(row, sender.name)]
            or self._by_name(sender.name)
            or [row for row in typed if self._may_be_called(row, sender.name)]
        )
        if not rows:
            raise Unmatched(
                f"Moodle named it for {sender.name}, who is not in the export. If that "
                "is a group, copy its row in grades.csv for each member, and name them"
            )
        return rows

    def _may_be_called(self, row: int, name: str) -> bool:
        """Moodle may add a middle name, a user name or a group's, or leave one out."""
        ours, theirs = set(name_words(self._names[row])), set(name_words(name))
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)

    def _is_in_file_name(self, row: int, name: str) -> bool:
        words = name_words(self._names[row])
        return not words or any(word in plain(name) for word in words)

    def _by_id(self, typed: str) -> list[int]:
        """Exactly, or else without the leading zeros, which a spreadsheet drops."""
        keys = [(column, plain(typed)) for column in KNOWN_IDS]
        keys += [(f"{column}, unpadded", text.lstrip("0")) for column, text in keys]
        return next(filter(None, (self._with(*key) for key in keys)), [])

    def _by_name(self, name: str) -> list[int]:
        """In any order of its words. Canvas runs them together in a file's name."""
        words = name_words(name)
        return self._with("name", *sorted(words)) or self._with("joined", *words)

    def _with(self, kind: str, *value: str) -> list[int]:
        return self._index.get((kind, *value), []) if any(value) else []

    def _keys(self, row: int) -> list[tuple[str, ...]]:
        """Every way in which a row can be looked up."""
        words, group = (
            name_words(self._names[row]),
            name_words(self.sheet.get(row, "group")),
        )
        keys = [("name", *sorted(words)), ("joined", "".join(words)), ("group", *group)]
        for column in KNOWN_IDS:
            text = plain(self.sheet.get(row, column)).lstrip("'")
            keys += [(column, text), (f"{column}, unpadded", text.lstrip("0"))]
        for system, column in SYSTEM_ID.items():
            keys.append((system, *re.findall(r"\d+", self.sheet.get(row, column))))
        return keys

    def _name(self, row: int) -> str:
        parts = [self.sheet.get(row, column) for column in NAMES]
        between = " " if self.sheet.place("lastname") is None else ", "
        return self.sheet.get(row, "full name") or between.join(filter(None, parts))
