"""`grades.csv`: a row for each file, which the instructor may go on to edit."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from course_utils.data.sheet import as_number, read_sheet
from course_utils.grading.batch.results import GRADED, Entry
from course_utils.support.checks import InputError
from course_utils.support.texts import plain

GRADES = "grades.csv"
COLUMNS = ["file", "student", "exercise", "score", "max_score", "status"]
LATENESS, OVERRULED = "lateness", "overruled"  # there only if some row has one
FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "'")

Row = dict[str, str]  # heading -> cell


def row_of(entry: Entry) -> Row:
    result = entry.result
    row = dict.fromkeys(COLUMNS, "")
    row |= {"file": entry.file, "student": str(entry.student)}
    row |= {"exercise": result.exercise, "status": result.status}
    if result.status == GRADED:
        row |= {"score": f"{result.score:g}", "max_score": f"{result.max_score:g}"}
    return row | {mark.question: f"{mark.score:g}" for mark in result.marks}


def as_csv(rows: Sequence[Row]) -> str:
    by_exercise = sorted(rows, key=lambda row: row["exercise"])
    others = [heading for row in by_exercise for heading in row if row[heading]]
    others += [heading for row in rows for heading in row]
    last = [h for h in (LATENESS, OVERRULED) if any(row.get(h) for row in rows)]
    others = [heading for heading in others if heading not in (LATENESS, OVERRULED)]
    headings = list(dict.fromkeys([*COLUMNS, *others, *last]))
    return as_table(headings, ([row.get(h, "") for h in headings] for row in rows))


def as_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """CSV that a spreadsheet will open as it is."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(as_text, headings))
    for cells in rows:
        writer.writerow(as_text(c) if as_number(c) is None else c for c in cells)
    text = buffer.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # or Excel garbles the accents


def as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, but for the quote."""
    return f"'{value}" if value.lstrip(" ").startswith(FORMULA) else value


def read_rows(path: Path) -> dict[int, Row]:
    """By their numbers in a spreadsheet, even after one has saved the file again."""
    sheet = read_sheet(path, lambda names: {*COLUMNS} <= names, ", ".join(COLUMNS))
    last_needed = max(sheet.place(name) or 0 for name in COLUMNS)
    widest = max(len(sheet.lines[row]) for row in [sheet.header, *sheet.rows])
    headings: list[str] = []
    for place, name in enumerate([*sheet.names, *[""] * widest][:widest]):
        name = plain(name) if plain(name) in COLUMNS else name.removeprefix("'")
        headings.append(
            name if name and name not in headings else f"column {place + 1}"
        )
    rows = {}
    for row in sheet.rows:
        if len(sheet.lines[row]) <= last_needed:
            raise InputError(
                f"{path}, row {row + 1} is cut short, so its score may be too. It "
                f"needs {', '.join(COLUMNS)}. Complete it, or grade again."
            )
        cells = (sheet.get(row, place).removeprefix("'") for place in range(widest))
        rows[row + 1] = dict(zip(headings, cells, strict=True))
    return rows
