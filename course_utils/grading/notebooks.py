"""Making the students' notebooks from the masters in `solutions/`.

A student's notebook is its master without the cells tagged "solution".
"""

import hashlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError


def outdated(folder: Path) -> dict[Path, str]:
    """The student notebooks that differ from their masters, with their due content."""
    masters = sorted(folder.glob("solutions/*.ipynb"))
    if not masters:
        raise InputError(
            f"There are no notebooks in {folder / 'solutions'}. Run this in the "
            "course's repository, or name the folder that holds solutions/."
        )
    due = {folder / master.name: _student_version(master) for master in masters}
    return {
        path: text
        for path, text in due.items()
        if not path.exists() or path.read_text("utf-8", "replace") != text
    }


def publish(folder: Path, *, force: bool = False) -> list[Path]:
    """Write the outdated student notebooks, unless that would undo someone's work."""
    stale = outdated(folder)
    if not force and (edited := [str(path) for path in stale if was_edited(path)]):
        raise InputError(
            f"{', '.join(edited)} has been edited since it was generated, so nothing "
            "was written. Move that work elsewhere, or pass --force to discard it."
        )
    for path, text in stale.items():
        write_atomically(path, text)
    return list(stale)


def _student_version(master: Path) -> str:
    notebook = _read(master)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if "solution" not in cell.metadata.get("tags", [])
    ]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return sealed(notebook)


def sealed(notebook: NotebookNode) -> str:
    """Its text, with a fingerprint that will tell whether someone has worked in it."""
    notebook.metadata["generated"] = _fingerprint(notebook)
    return f"{nbformat.writes(notebook)}\n"


def was_edited(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        notebook = _read(path)
    except ValueError:
        return True
    return bool(notebook.metadata.get("generated") != _fingerprint(notebook))


def _fingerprint(notebook: NotebookNode) -> str:
    sources = "\0".join(cell.source for cell in notebook.cells)
    return hashlib.sha256(sources.encode()).hexdigest()[:16]


def _read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8-sig"), 4)
    except (
        ValueError,
        AttributeError,
        RecursionError,
        nbformat.ValidationError,
    ) as error:
        raise InputError(f"{path} is not a notebook: {error}") from None
    return notebook
