"""Keeping a notebook's answers as a Python file."""

import hashlib
import linecache
from collections.abc import Mapping
from pathlib import Path

from course_utils.grading.definitions import codes_of, definitions, gather
from course_utils.grading.question import Exercise
from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError

STAMP = "# Saved from a notebook. Fingerprint: "


def as_module(exercise: Exercise, answers: Mapping[str, object]) -> str:
    """The answers as they now stand, with the imports and helpers that they need."""
    # IPython keeps the text of every cell that has run, for its tracebacks.
    cells = {
        file: "".join(entry[2])
        for file, entry in list(linecache.cache.items())
        if len(entry) == 4 and entry[1] is None and "ipy" in file
    }
    known = definitions([exercise.stand_ins, *cells.values()])
    # A cell may have been changed and changed back, so ask each function for its own.
    for name in known.keys() & answers.keys():
        for file in {code.co_filename for code in codes_of(answers[name])}:
            if file in cells or file.startswith("<"):
                own = definitions(["".join(linecache.getlines(file))])
                known[name] = own.get(name, known[name])
    return gather(known, [question.id for question in exercise.questions])


def write_module(path: Path, source: str) -> None:
    """Replace an earlier copy, unless someone has worked on that one."""
    if path.exists():
        first, _, rest = path.read_text("utf-8", "replace").partition("\n")
        if first != _stamp(rest):
            raise InputError(
                f"{path} holds work that was not saved from here, so it was left as "
                "it is. Move it, or give another name."
            )
    write_atomically(path, f"{_stamp(source)}\n{source}")


def _stamp(source: str) -> str:
    return STAMP + hashlib.sha256(source.encode()).hexdigest()[:12]
