"""Whose work a file is: as the notebook says, and as Canvas or Moodle named it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from course_utils.grading.batch.cells import Cell
from course_utils.support.texts import harmless, plain

CANVAS = re.compile(r"(?:^|/)([^_/]+)_(?:(?:LATE|late)_)?(\d+)_\d+_[^/]")
# The same, or its form for anonymous grading, which names nobody.
CANVAS_FILE = re.compile(
    r"(?:^|/)((?:[^_/]+_(LATE_|late_)?\d+|(LATE_)?anon_\w+?)_(\d+)_[^/]+)"
)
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


@dataclass(frozen=True)
class CanvasFile:
    name: str  # in the download; for a student's own zip, that zip's
    number: int
    is_late: bool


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


def canvas_file(file: str) -> CanvasFile | None:
    if uploader(file)[0] == "moodle" or not (found := CANVAS_FILE.search(file)):
        return None
    name = re.sub(r" \(\d+\)$", "", found[1])  # which we add to a second of one name
    return CanvasFile(name, int(found[4][:30]), bool(found[2] or found[3]))


def claims_another(file: str, typed: Student) -> bool:
    """Whether the name in a notebook is not plainly its sender's."""
    system, sender = uploader(file)
    sent = "".join(name_words(sender.name))
    if not system or sent in ("participant", "anon") or not typed.name:
        return False
    words = name_words(typed.name)
    return sum(word in sent for word in words) < min(2, len(words))


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain(name)))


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
                return harmless(text[:200])
    return ""
