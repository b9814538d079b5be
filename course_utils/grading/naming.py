"""The ways in which an instructor may name an exercise."""

import re
from pathlib import Path


def names_exercise(wanted: str, name: str) -> bool:
    """Whether `wanted` is the exercise's name, its number or its notebook.

    >>> names_exercise("2", "02_bpe"), names_exercise("project 2", "project_2_vectors")
    (True, True)
    """
    stem = re.sub(r"^project\W*(?=\d)", "project_", Path(wanted).stem.lower())
    return stem.zfill(2) in (name, "_".join(parts_of(name)[:2]).lstrip("_"))


def parts_of(exercise: str) -> list[str]:
    """The word "project" or nothing, then the exercise's number, then its words."""
    parts = exercise.split("_")
    return parts if parts[0] == "project" else ["", *parts]
