"""The one way to go through a user's folder."""

import os
from collections.abc import Collection
from pathlib import Path


def as_path(name: str | os.PathLike[str]) -> Path:
    """With ~ for the home folder. `Path.expanduser` fails on a name like ~notes.txt."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def is_litter(name: str) -> bool:
    """Whether a file or a folder is hidden, or was left there by a program.

    >>> [is_litter(name) for name in (".git", "~$notes.docx", "notes.txt")]
    [True, True, False]
    """
    return name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini") or (
        name.startswith((".", "~$")) and name not in (".", "..")
    )


def walk(folder: Path, leave_out: Collection[Path] = ()) -> list[Path]:
    """Every file at any depth, but for litter, in the order of their paths.

    A folder that is a link, or that cannot be opened, is not entered. It is listed like
    a file, for the caller to report.
    """
    skip, found, waiting = {path.resolve() for path in leave_out}, [], [folder]
    while waiting:
        for path in waiting.pop().iterdir():
            if is_litter(path.name):
                continue
            if path.is_symlink():
                found.append(path)
            elif path.resolve() not in skip:
                enter = path.is_dir() and os.access(path, os.R_OK | os.X_OK)
                (waiting if enter else found).append(path)
    return sorted(found, key=Path.as_posix)


def not_entered(folder: Path) -> str:
    return f"{folder} was not entered: it is a link, or cannot be opened."
