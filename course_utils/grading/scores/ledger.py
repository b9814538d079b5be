"""`grades.json`: what the grader found in each file, which no one edits.

Beside it, a row of `grades.csv` shows which of its cells the instructor has changed.
"""

import hashlib
import html
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from course_utils.data.json_files import read_json
from course_utils.grading.batch.results import Entry, Result
from course_utils.grading.batch.students import Student
from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError
from course_utils.support.locks import sole_use

FORMAT, VERSION = "text-to-vectors grades", 3
LEDGER, RESULTS = "grades.json", ".results"

Ledger = dict[str, Entry]  # by their files' names


def write_ledger(folder: Path, ledger: Ledger) -> None:
    entries = [asdict(entry) for entry in ledger.values()]
    about = {"format": FORMAT, "version": VERSION, "entries": entries}
    write_atomically(folder / LEDGER, json.dumps(about))


def read_ledger(folder: Path) -> Ledger:
    """Empty if there is none."""
    path = folder / LEDGER
    if not path.exists():
        return {}
    try:
        about = read_json(path)
        if about.get("format") != FORMAT:
            return {}
        if about["version"] == 1:
            return _recover(folder)
        if about["version"] in (2, VERSION):
            return {one["file"]: Entry.from_json(one) for one in about["entries"]}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged. Delete it and try again: the scores are in grades.csv."
        ) from None
    raise InputError(
        f"{path} is in format version {about['version']}, and this package reads up "
        f"to {VERSION}. Update the package."
    )


def upgrade_ledger(folder: Path) -> None:
    with sole_use(folder / ".lock", folder):
        if ledger := read_ledger(folder):
            write_ledger(folder, ledger)


def page_of(file: str) -> str:
    """Like the file's name, but safe on any system and never another file's."""
    tag = hashlib.sha256(f"1/{file!a}".encode()).hexdigest()[:8]
    words = re.findall(r"\w+", file.removesuffix(".ipynb"), re.ASCII)
    return f"feedback/{'-'.join(words)[:80] or 'file'}-{tag}.html"


def _recover(folder: Path) -> Ledger:
    """Version 1 kept each result, and only its page of feedback says whose it is."""
    results = {}
    for path in folder.glob(f"{RESULTS}/*.json"):
        with suppress(ValueError, LookupError, TypeError):
            result = Result.from_json(read_json(path))
            scores = [f"{mark.score:g} / {mark.points:g}" for mark in result.marks]
            results[_squeezed(scores + [m.feedback for m in result.marks])] = result
    entries = {}
    for path in folder.glob("feedback/*.html"):
        with suppress(OSError, ValueError, LookupError):
            page = path.read_text("utf-8")
            file, name = _texts(page, "title|h1")
            file = file.removeprefix("Feedback on ")
            student = Student.parse(name.removesuffix("No name given"))
            result = results[_squeezed(_texts(page, 'td class="number"|pre [^>]*'))]
            if path == folder / page_of(file):
                entries[file.strip()] = Entry(file.strip(), student, result)
    return entries


def _texts(page: str, tags: str) -> list[str]:
    return [html.unescape(text) for text in re.findall(f"<(?:{tags})>([^<]*)", page)]


def _squeezed(texts: Iterable[str]) -> str:
    return "".join("".join(texts).split())
