"""Finding what was handed in, and reading it without trusting it.

A zip is read in memory and never unpacked, so nothing in it can reach the disk.
"""

import hashlib
import io
import json
import os
import re
import struct
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from course_utils.data.text import TextFileError, decode_blocks
from course_utils.grading.batch.cells import Cell
from course_utils.support.checks import InputError
from course_utils.support.folders import is_litter, walk
from course_utils.support.texts import harmless

FILE_MB = 20  # with its outputs
ZIP_MB, ZIP_FILES = 100, 200  # a student's own zip, once expanded
CODE_CHARACTERS, CODE_CELLS = 1_000_000, 1_000
# How a file, or a damaged or locked zip, can fail.
UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
)


@dataclass(frozen=True)
class Submission:
    file: str  # from the top of the folder or zip, with forward slashes
    cells: tuple[Cell, ...] = ()  # those of code
    prose: str = ""
    status: str = ""  # why it cannot be graded, in a word or two
    problem: str = ""  # and in a sentence

    @property
    def digest(self) -> str:
        """The same for two files only if they hold the same work."""
        return hashlib.sha256(ascii([self.cells, self.prose]).encode()).hexdigest()


class Refused(Exception):
    """Its arguments are a status and a sentence."""


def collect(source: Path, leave_out: Collection[Path] = ()) -> list[Submission]:
    """Every file of a folder or a zip, whatever it is called, or a single file."""
    if source.is_dir():
        found = [s for path in walk(source, leave_out) for s in _on_disk(path, source)]
    elif not source.is_file():
        raise InputError(f"There is no folder or file {source}.")
    elif source.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(source) as archive:
                found = list(_members(archive, ""))
        except zipfile.BadZipFile:
            raise InputError(f"{source} is not a zip, or is cut off.") from None
    else:
        found = _read(source.name, lambda: source.open("rb"))
    if not found:
        raise InputError(f"There is nothing to grade in {source}.")
    found = [replace(one, file=harmless(one.file, keep="")) for one in found]
    return sorted(found, key=lambda submission: submission.file)


def place_of(submission: Submission, source: Path) -> str:
    """A hash of its path, the same whether it came alone or with its folder."""
    holds_files = source.is_dir() or source.suffix.lower() == ".zip"
    path = source.resolve() / submission.file if holds_files else source.resolve()
    return hashlib.sha256(ascii(str(path)).encode()).hexdigest()


def _on_disk(path: Path, top: Path) -> list[Submission]:
    name = os.fsencode(path.relative_to(top).as_posix()).decode(errors="replace")
    if path.is_symlink():  # it could point at the solutions
        problem = "It is a link to another file, which was not followed."
        return [Submission(name, status="unsafe path", problem=problem)]
    if not path.is_file():
        problem = "It is not an ordinary file, or its folder cannot be opened."
        return [Submission(name, status="unreadable", problem=problem)]
    return _read(name, lambda: path.open("rb"))


def _members(archive: zipfile.ZipFile, prefix: str) -> Iterator[Submission]:
    for member in archive.infolist():
        name = _member_name(member)
        if ".." in name.split("/") or re.match(r"/|[A-Za-z]:", name):
            problem = "Its path leads outside the zip's folder."
            yield Submission(prefix + name, status="unsafe path", problem=problem)
        elif not (name.endswith("/") or any(map(is_litter, name.split("/")))):
            yield from _read(prefix + name, partial(_open, archive, member), not prefix)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    try:  # many programs write UTF-8 and do not say so
        return name if member.flag_bits & 0x800 else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.file_size > FILE_MB << 20:
        raise Refused("too large", f"It expands to over {FILE_MB} MB.")
    # Python would expand the other kinds whole, whatever size they claim.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("unreadable", "It is compressed in an unusual way. Zip it again.")
    return archive.open(member)


def _read(
    name: str, open_file: Callable[[], IO[bytes]], may_unzip: bool = True
) -> list[Submission]:
    try:
        with open_file() as file:
            data = file.read((FILE_MB << 20) + 1)
        if len(data) > FILE_MB << 20:
            raise Refused("too large", f"It is over {FILE_MB} MB. Clear its outputs.")
        if may_unzip and name.lower().endswith(".zip") and data.startswith(b"PK"):
            return _unzip(name, data)
        return [_notebook(name, data)]
    except Refused as refusal:
        status, problem = refusal.args
    except UNREADABLE as error:
        status, problem = "unreadable", f"It cannot be read: {error}"
    return [Submission(name, status=status, problem=problem)]


def _unzip(name: str, data: bytes) -> list[Submission]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = [member.file_size for member in archive.infolist()]
        if len(sizes) > ZIP_FILES or sum(sizes) > ZIP_MB << 20:
            limit = f"{ZIP_MB} MB or {ZIP_FILES} files"
            raise Refused("too large", f"The zip expands to over {limit}.")
        if not (found := list(_members(archive, f"{name}/"))):
            raise Refused("empty", "The zip has nothing in it.")
        return found


def _notebook(name: str, data: bytes) -> Submission:
    """Only the cells' kinds and text are read: no outputs, ids or metadata."""
    wrong = Refused("not a notebook", "Hand in the .ipynb file that Jupyter saves.")
    short = Refused("cut off", "The notebook is cut off or damaged. Save it again.")
    try:
        with warnings.catch_warnings(action="ignore"):
            text = "".join(decode_blocks(io.BytesIO(data), name)).strip()
    except TextFileError:
        raise short if data.startswith(b"{") else wrong from None
    if not text:
        raise Refused("empty", "The file is empty.")
    try:
        cells = [
            (cell["cell_type"], "".join(cell.get("source") or ""))
            for cell in json.loads(text)["cells"]
        ]
    except json.JSONDecodeError:
        raise short if re.match(r'\{\s*("|$)', text) else wrong from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise wrong from None
    if not any(source.strip() for _, source in cells):
        raise Refused("empty", "The notebook has nothing in it.")
    code = tuple(Cell(n, s) for n, (kind, s) in enumerate(cells, 1) if kind == "code")
    if len(code) > CODE_CELLS or sum(len(c.source) for c in code) > CODE_CHARACTERS:
        limit = f"{CODE_CELLS:,} cells or {CODE_CHARACTERS:,} characters"
        raise Refused("too large", f"The notebook has over {limit} of code.")
    prose = "\n".join(source for kind, source in cells if kind != "code")
    return Submission(name, code, prose[:CODE_CHARACTERS])
