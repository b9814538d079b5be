"""What grading found, as plain data that can be stored and reported."""

from dataclasses import dataclass, field
from typing import Any

from course_utils.grading.batch.students import Student

GRADED, GRADER_ERROR, WRONG_EXERCISE = "graded", "grader error", "wrong exercise"


@dataclass(frozen=True)
class Mark:
    question: str
    title: str
    score: float
    points: float
    status: str  # as in a `Verdict`
    feedback: str
    mistake: str = ""
    advice: str = ""
    code: str = ""  # the student's own, with its helpers


@dataclass(frozen=True)
class Result:
    """Only a graded result has marks. Any other has no score, not even zero."""

    status: str
    exercise: str = ""
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(mark.score for mark in self.marks)

    @property
    def max_score(self) -> float:
        return sum(mark.points for mark in self.marks)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Result":
        marks = [Mark(**mark) for mark in fields["marks"]]
        return cls(fields["status"], fields["exercise"], marks, fields["notes"])


@dataclass(frozen=True)
class Entry:
    """One file of a class, and its result."""

    file: str
    student: Student
    result: Result
    place: str = ""  # a hash of the path that it was read from
    digest: str = ""  # and of its work
    arrival: int = 0  # the run in which it became its sender's newest

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Entry":
        student = Student(**fields["student"])
        result = Result.from_json(fields["result"])
        whence = fields["place"], fields["digest"], fields.get("arrival", 0)
        return cls(fields["file"], student, result, *whence)
