"""Giving a learner their own copy of the chapters and the exercises."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path

PAGES = ("chapters/*.ipynb", "chapters/*.md", "exercises/*.ipynb")


def write_notebooks(
    folder: str | os.PathLike[str], pages: Sequence[str] = PAGES
) -> tuple[list[Path], list[Path]]:
    """Write what `folder` lacks, of the pages that fit these patterns.

    Returns the new files, and those kept that differ.
    """
    written, kept = [], []
    for name, page in pages_of_book(pages).items():
        target = as_path(folder) / name
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, page.read_bytes().decode())
            written.append(target)
        elif not target.is_file() or target.read_bytes() != page.read_bytes():
            kept.append(target)
    return written, kept


def pages_of_book(patterns: Sequence[str] = PAGES) -> dict[str, Path]:
    """By their paths from the top of the book."""
    source = _source()
    paths = sorted(path for pattern in patterns for path in source.glob(pattern))
    return {path.relative_to(source).as_posix(): path for path in paths}


def handed_out(exercise: str) -> list[str]:
    """The code cells of an exercise's notebook, as a student first sees them."""
    return list(code_cells(exercise).values())


def code_cells(exercise: str) -> dict[str, str]:
    """The same, by their ids."""
    path = _source() / "exercises" / f"{exercise}.ipynb"
    cells = json.loads(path.read_bytes())["cells"]
    return {c["id"]: "".join(c["source"]) for c in cells if c["cell_type"] == "code"}


def _source() -> Path:
    """A wheel holds the pages beside this file, and a checkout at its top."""
    here = Path(__file__).parent
    for folder in (here / "pages", here.parents[1]):
        if (folder / "chapters").is_dir():
            return folder
    raise InputError("This copy of the package has no notebooks. Install it again.")
