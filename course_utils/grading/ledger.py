"""`grades.json`: what the grader found in each file, which no one edits.

Beside it, a row of `grades.csv` shows which of its cells the instructor has changed.
"""

import html
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from course_utils.data.atomic import write_atomically
from course_utils.grading.pages import page_of
from course_utils.grading.results import Entry, Result
from course_utils.grading.students import Student

FORMAT, VERSION = "text-to-vectors grades", 2
LEDGER, RESULTS = "grades.json", ".results"


@dataclass(frozen=True)
class Ledger:
    entries: dict[str, Entry] = field(default_factory=dict)  # by their files' names
    sha256: str = ""  # of grades.csv, as it was last written


def write_ledger(folder: Path, ledger: Ledger) -> None:
    about = {"format": FORMAT, "version": VERSION, "sha256": ledger.sha256}
    entries = [asdict(entry) for entry in ledger.entries.values()]
    write_atomically(folder / LEDGER, json.dumps(about | {"entries": entries}))


def read_ledger(folder: Path, rows: Iterable[Mapping[str, str]] = ()) -> Ledger:
    """Empty if there is none. Version 1 has no entries, but for the `rows` given."""
    path = folder / LEDGER
    if not path.exists():
        return Ledger()
    try:
        about = json.loads(path.read_bytes())
        if about.get("format") != FORMAT:
            return Ledger()
        if about["version"] == 1:
            return Ledger(_recover(folder, rows), about.get("sha256", ""))
        if about["version"] == VERSION:
            entries = map(Entry.from_json, about["entries"])
            return Ledger({entry.file: entry for entry in entries}, about["sha256"])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            f"{path} is damaged. Delete it and try again: the scores are in grades.csv."
        ) from None
    raise ValueError(
        f"{path} is in format version {about['version']}, and this package reads up "
        f"to {VERSION}. Update the package."
    )


def _recover(folder: Path, rows: Iterable[Mapping[str, str]]) -> dict[str, Entry]:
    """Version 1 kept each result, and only its page of feedback says whose it is."""
    results = {}
    for path in folder.glob(f"{RESULTS}/*.json"):
        with suppress(ValueError, LookupError, TypeError):
            result = Result.from_json(json.loads(path.read_bytes()))
            scores = [f"{mark.score:g} / {mark.points:g}" for mark in result.marks]
            results[_squeezed(scores + [m.feedback for m in result.marks])] = result
    entries = {}
    for row in rows:
        with suppress(OSError, ValueError, KeyError):
            page = (folder / page_of(row["file"])).read_text("utf-8")
            shown = re.findall(r'<(?:td class="number"|pre[^>]*)>([^<]*)', page)
            result = results[_squeezed(map(html.unescape, shown))]
            student = Student.parse(row["student"])
            entries[row["file"]] = Entry(row["file"], student, result)
    return entries


def _squeezed(texts: Iterable[str]) -> str:
    return "".join("".join(texts).split())
