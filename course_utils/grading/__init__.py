"""What a question is and how an answer is checked. It knows nothing of the subject."""

from course_utils.grading.checker import Checker, Unfinished
from course_utils.grading.question import (
    Case,
    Exercise,
    Fault,
    Mistake,
    Objection,
    Question,
)
from course_utils.grading.verdict import Verdict, check_answer

__all__ = [
    "Case",
    "Checker",
    "Exercise",
    "Fault",
    "Mistake",
    "Objection",
    "Question",
    "Unfinished",
    "Verdict",
    "check_answer",
]
