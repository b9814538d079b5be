"""The filled copy of an export, which gains a column with each exercise.

A hidden note beside it says which export it was made from, and which cells came from
which grades. Only for that same export is it built on: its other columns would undo
whatever a newer export has changed.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from course_utils.data.json_files import read_json
from course_utils.grading.gradebook.filling import Filled
from course_utils.grading.gradebook.roster import Roster, read_export
from course_utils.grading.reports.grades_folder import sole_use
from course_utils.grading.reports.sheet import Sheet
from course_utils.support.atomic import keep_copy, open_atomically, write_atomically
from course_utils.support.checks import InputError

FORMAT, VERSION = "text-to-vectors filled gradebook", 1


def write_filled(out: Path, export: Sheet, filled: Filled, grades: Path) -> list[str]:
    """Returns what the instructor should know of the file that was there."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. --out must name a file.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
    about = {"format": FORMAT, "version": VERSION, "export": _digest(export.text)}
    note, origin = (
        out.with_name(f".{out.name}.json"),
        _digest(f"{grades}{filled.place}"),
    )
    with sole_use(out.with_name(f".{out.name}.lock"), out):
        cells = _read_cells(note, about)
        if cells and (earlier := _with_the_same_rows(out, export)):
            data, said = _build_on(earlier, export, filled, cells.get(origin, {}))
        else:
            data, cells, said = export.filled(filled.place, filled.values), {}, []
            if out.is_file() and out.read_bytes() != data:
                copy = keep_copy(out, "before")
                said = [f"The file of that name did not fit this export. See {copy}."]
        note.unlink(missing_ok=True)  # so that it never speaks of another file
        with open_atomically(out) as file:
            file.write(data)
        cells[origin] = {str(row): value for row, value in filled.values.items()}
        write_atomically(note, json.dumps(about | {"cells": cells}))
    return said


def _build_on(
    earlier: Sheet, export: Sheet, filled: Filled, last_time: Mapping[str, str]
) -> tuple[bytes, list[str]]:
    """`last_time` is what these same grades put in this column, by row."""
    place, roster = filled.place, Roster(export)
    # A score that they once gave to the wrong student must not linger.
    taken_back = {
        int(row): export.get(int(row), place)
        for row, value in last_time.items()
        if earlier.get(int(row), place) == value
    }
    values = taken_back | filled.values
    said = [
        f"It keeps the scores that were already in {name!r}."
        for column, name in enumerate(export.names)
        if set(_differing(earlier, export, column))
        - set(values if column == place else ())
    ]
    said += [
        f"{roster.label(row)}: {old} in that file is now {values[row] or 'empty'}."
        for row in _differing(earlier, export, place)
        if (old := earlier.get(row, place)) != values.get(row, old)
    ]
    return earlier.filled(place, values), said


def _read_cells(note: Path, about: Mapping[str, object]) -> dict[str, dict[str, str]]:
    """Empty, unless the note is of this export."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        found = read_json(note)
        if all(found[key] == about[key] for key in about):
            return dict(found["cells"])
    return {}


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def _with_the_same_rows(path: Path, export: Sheet) -> Sheet | None:
    def outline(sheet: Sheet) -> object:
        roster = Roster(sheet)
        return sheet.names, {row: roster.label(row) for row in sheet.rows}

    with suppress(OSError, ValueError):
        if outline(earlier := read_export(path)) == outline(export):
            return earlier
    return None


def _differing(a: Sheet, b: Sheet, place: int) -> list[int]:
    return [row for row in a.rows if a.get(row, place) != b.get(row, place)]
