"""What a notebook's outputs depend on, found by watching its kernel as it runs.

An input is a file (code included), a folder's list of names, or a data source that
the user may have replaced. Installed libraries and the cache are left out: their
versions and checksums stand for them.
"""

import hashlib
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

FILE, FOLDER, SOURCE = "file", "folder", "source"

Input = tuple[str, str]  # its kind, and its path or its variable

_seen: set[Input] = set()


def watch() -> None:
    """In the kernel, before the first cell."""
    sys.addaudithook(_note)


def report(path: str) -> None:
    """In the kernel, after the last cell."""
    # A module read from its bytecode never opens its source.
    modules = [
        getattr(m, "__dict__", {}).get("__file__") for m in [*sys.modules.values()]
    ]
    inputs = _seen | {(FILE, file) for file in modules if isinstance(file, str)}
    Path(path).write_text(json.dumps(sorted(inputs)), "utf-8")


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "course_utils.source":
        _seen.add((SOURCE, arguments[0]))
    elif event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        _note_path(FILE, arguments[0])
    elif event in ("os.listdir", "os.scandir"):
        # Looking for a module lists its folder, and cares nothing for the rest of it.
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if not caller.startswith("importlib"):
            _note_path(FOLDER, arguments[0] or ".")


def _note_path(kind: str, path: Any) -> None:
    with suppress(TypeError, OSError):  # it may be a file descriptor
        _seen.add((kind, str(Path(os.fsdecode(path)).absolute())))


def that_matter(inputs: list[Input], root: Path, leave_out: list[Path]) -> list[Input]:
    """Those that exist, and are neither installed, cached, nor scratch files."""
    installed = [Path(sys.prefix), Path(sys.base_prefix), *leave_out]
    passing = [*map(Path, [tempfile.gettempdir(), "/proc", "/sys", "/dev"])]
    passing += Path.home().glob(".*")  # other programs' settings and caches
    never, outside = ({p.resolve() for p in paths} for paths in (installed, passing))
    kept = set()
    for kind, name in inputs:
        if kind == SOURCE:
            kept.add((kind, name))
        elif Path(name).is_absolute() and (path := Path(name).resolve()).exists():
            places = {path, *path.parents}
            is_ours = root.resolve() in places or not places & outside
            if is_ours and not places & never and "__pycache__" not in path.parts:
                kept.add((kind, name))
    return sorted(kept)


def fingerprint(kind: str, name: str) -> str:
    """A hash of an input as it is now."""
    digest = hashlib.sha256()
    try:
        if kind == FILE:
            digest.update(Path(name).read_bytes())
        elif kind == FOLDER:
            digest.update(ascii(sorted(p.name for p in _visible(Path(name)))).encode())
        elif folder := os.environ.get(name):
            # Compiled code may read a source's files unseen, and they may be large.
            for path in sorted(Path(folder).expanduser().rglob("*")):
                about = path.stat()
                digest.update(ascii([path, about.st_size, about.st_mtime_ns]).encode())
            digest.update(os.fsencode(folder))
    except OSError:
        return "unreadable"
    return digest.hexdigest()


def _visible(folder: Path) -> list[Path]:
    return [p for p in folder.iterdir() if not p.name.startswith((".", "__pycache__"))]
