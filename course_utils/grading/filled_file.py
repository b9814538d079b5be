"""The filled copy of an export, which gains a column with each exercise.

A hidden note beside it says which export it was made from. Only for that same export
is it built on: its other columns would undo whatever a newer export has changed.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from course_utils.data.atomic import keep_copy, open_atomically, write_atomically
from course_utils.grading.gradebook import Filled
from course_utils.grading.grades_folder import sole_use
from course_utils.grading.roster import Roster, read_export
from course_utils.grading.sheet import Sheet

FORMAT, VERSION = "text-to-vectors filled gradebook", 1


def write_filled(out: Path, export: Sheet, filled: Filled) -> list[str]:
    """Returns what the instructor should know of the file that was there."""
    digest = hashlib.sha256(export.text.encode()).hexdigest()
    note = json.dumps({"format": FORMAT, "version": VERSION, "export": digest})
    note_path, said = out.with_name(f".{out.name}.json"), []
    if not out.parent.is_dir():
        raise ValueError(f"There is no folder {out.parent} to write {out.name} in.")
    with sole_use(out.with_name(f".{out.name}.lock"), out):
        data = export.filled(filled.place, filled.values)
        same_export = note_path.is_file() and note_path.read_bytes() == note.encode()
        if same_export and (earlier := _with_the_same_rows(out, export)):
            # A score that an earlier run gave to the wrong student must not linger.
            as_exported = {
                row: export.get(row, filled.place)
                for row in _differing(earlier, export, filled.place)
            }
            data = earlier.filled(filled.place, as_exported | filled.values)
            said = [
                f"It keeps the scores that were already in {name!r}."
                for place, name in enumerate(export.names)
                if place != filled.place and _differing(earlier, export, place)
            ]
        elif out.is_file() and out.read_bytes() != data:
            copy = keep_copy(out, "before")
            said = [f"The file of that name did not fit this export. It is now {copy}."]
        note_path.unlink(missing_ok=True)  # so that it never speaks of another file
        with open_atomically(out) as file:
            file.write(data)
        write_atomically(note_path, note)
    return said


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
