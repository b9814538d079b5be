"""The filled copy of an export, which gains a column with each exercise.

A hidden note beside it says which export it was made from, and which cells came from
which grades. Only for that same export is it built on: its other columns would undo
whatever a newer export has changed.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from course_utils.data.json_files import read_json
from course_utils.data.sheet import Sheet
from course_utils.grading.gradebook.filling import COMMENTS, Filled
from course_utils.grading.gradebook.roster import Roster, read_export
from course_utils.support.atomic import keep_copy, open_atomically, write_atomically
from course_utils.support.checks import InputError
from course_utils.support.locks import sole_use

FORMAT, VERSION = "text-to-vectors filled gradebook", 1


def check_place(out: Path, inputs: Sequence[Path]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file to write.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
    if out.resolve() in map(Path.resolve, inputs):
        raise InputError(f"--out would replace {out}. Name a new file.")


def write_filled(
    out: Path, export: Sheet, columns: Sequence[tuple[Path, Filled]]
) -> list[str]:
    """Each column comes with its grades.csv. Returns any news of an earlier file."""
    about = {"format": FORMAT, "version": VERSION, "export": _digest(export.text)}
    note = out.with_name(f".{out.name}.json")
    with sole_use(out.with_name(f".{out.name}.lock"), out):
        cells = _read_cells(note, about)
        earlier = _with_the_same_rows(out, export) if cells else None
        cells = cells if earlier else {}
        values: defaultdict[int, dict[int, str]] = defaultdict(dict)  # by column
        for grades, filled in columns:
            origin, place = _digest(f"{grades.resolve()}{filled.place}"), filled.place
            # A score that these grades once gave to the wrong student must not linger.
            taken_back = {
                int(row): export.get(int(row), place)
                for row, value in cells.get(origin, {}).items()
                if earlier and earlier.get(int(row), place) == value
            }
            values[place] = taken_back | values[place] | filled.values
            cells[origin] = {str(row): value for row, value in filled.values.items()}
        sheet = earlier or export
        for place, own in values.items():
            sheet = sheet.changed(place, own)
        said = _changes(earlier, export, values) if earlier else []
        if not earlier and out.is_file() and out.read_bytes() != sheet.data:
            copy = keep_copy(out, "before")
            said = [f"The file of that name did not fit this export. See {copy}."]
        note.unlink(missing_ok=True)  # so that it never speaks of another file
        with open_atomically(out) as file:
            file.write(sheet.data)
        write_atomically(note, json.dumps(about | {"cells": cells}))
    return said


def _changes(
    earlier: Sheet, export: Sheet, values: Mapping[int, Mapping[int, str]]
) -> list[str]:
    roster = Roster(export)
    said = [
        f"It keeps the scores that were already in {name!r}."
        for column, name in enumerate(export.names)
        if set(_differing(earlier, export, column)) - set(values.get(column, ()))
    ]
    said += [
        f"{roster.label(row)}: {old} in that file is now {own[row] or 'empty'}."
        for place, own in values.items()
        if place != export.place(COMMENTS)
        for row in _differing(earlier, export, place)
        if (old := earlier.get(row, place)) != own.get(row, old)
    ]
    return said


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
