"""Whose work a file is: as the notebook says, and as Canvas or Moodle named it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from course_utils.grading.batch.cells import Cell

CANVAS = re.compile(r"(?:^|/)([^_/]+)_(?:(?:LATE|late)_)?(\d+)_\d+_[^/]")
MOODLE = re.compile(r"(?:^|/)([^/]+?)_(\d+)_assignsubmission_")


@dataclass(frozen=True)
class Student:
    name: str = ""
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})".strip() if self.id else self.name

    @classmethod
    def parse(cls, text: str) -> "Student":
        found = re.fullmatch(r"(.*?)\s*\(([^()]*)\)", text.strip(), re.S)
        return cls(*found.groups()) if found else cls(text.strip())


def typed_student(cells: Sequence[Cell]) -> Student:
    """Read by its look, so that a slip such as a missing quote loses no one's name."""
    return Student(_typed("student_name", cells), _typed("student_id", cells))


def uploader(file: str) -> tuple[str, Student]:
    """Which system named the file, and whom it gave as the sender, by its own id."""
    patterns = {"moodle": MOODLE, "canvas": CANVAS}
    found = {
        name: m for name, pattern in patterns.items() if (m := pattern.search(file))
    }
    if not found:
        return "", Student()
    # The system's part comes first. What follows it, the student chose.
    system = min(found, key=lambda name: found[name].end())
    return system, Student(*found[system].groups())


def student_of(file: str, cells: Sequence[Cell]) -> Student:
    typed, (_, sender) = typed_student(cells), uploader(file)
    if typed.name:  # the sender's id may be someone else's
        return typed
    return Student(sender.name, typed.id or sender.id)


def _typed(variable: str, cells: Sequence[Cell]) -> str:
    value = r"""(?:"((?:\\.|[^"\\\n])*)"|'(.*)'|([^#\n]*))"""
    line = rf"(?i)^[^\S\n]*{variable}[^\S\n]*=[^\S\n]*{value}"
    for cell in cells:
        for double, single, bare in re.findall(line, cell.source, re.M):
            text = re.sub(r"""\\(["'\\])""", r"\1", double or single)
            text = text or bare.strip(" \t\"'“”‘’")
            if text := " ".join(text.encode(errors="replace").decode().split()):
                return text[:200]
    return ""
