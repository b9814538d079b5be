"""The text of each notebook, so that a class can be regraded without its files."""

import json
from collections.abc import Iterable
from pathlib import Path

from course_utils.data.json_files import read_json
from course_utils.grading.batch.cells import Cell
from course_utils.grading.batch.results import Entry
from course_utils.grading.batch.submissions import Submission
from course_utils.support.atomic import write_atomically

WORK = ".work"


def keep_work(folder: Path, submissions: Iterable[Submission]) -> None:
    (folder / WORK).mkdir(exist_ok=True)
    for one in submissions:
        if one.cells and not (path := folder / WORK / f"{one.digest}.json").exists():
            cells = [(cell.number, cell.source) for cell in one.cells]
            write_atomically(path, json.dumps({"cells": cells, "prose": one.prose}))


def kept_work(folder: Path, entry: Entry) -> Submission | None:
    try:
        kept = read_json(folder / WORK / f"{entry.digest}.json")
        cells = tuple(Cell(*cell) for cell in kept["cells"])
        submission = Submission(entry.file, cells, kept["prose"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return submission if submission.digest == entry.digest else None
