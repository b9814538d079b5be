"""A short quiz for each chapter. Its answers are kept out of the notebook's sight."""

import tomllib
from importlib.resources import files
from typing import Any

from course_utils.display.widgets.widget import show_widget


def read_quizzes() -> dict[str, Any]:
    path = files("course_utils.display").joinpath("static", "quizzes.toml")
    return tomllib.loads(path.read_text("utf-8"))


def show_quiz(chapter: str) -> None:
    """The quiz of a chapter such as "02", which explains whichever choice is made."""
    if chapter not in (quizzes := read_quizzes()):
        raise ValueError(f"No quiz {chapter!r}. Known: {', '.join(quizzes)}.")
    text = "\n".join(question["ask"] for question in quizzes[chapter])
    waiting = "Run this cell to start the quiz."
    show_widget("quiz", "Quiz", waiting, quizzes[chapter], text)
