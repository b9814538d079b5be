"""`overrides.csv`: the instructor's scores, comments, excusals and extensions."""

import csv
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from course_utils.data.sheet import Sheet, as_number, read_sheet
from course_utils.grading.scores.grades_file import as_text
from course_utils.support.atomic import open_atomically, write_atomically
from course_utils.support.checks import InputError
from course_utils.support.texts import plain

OVERRIDES = "overrides.csv"
COLUMNS = "student question score excused extension days_late comment file".split()  # noqa: SIM905
OPTIONAL = ["exercise", "note"]  # a note is for the instructor alone
YES, NO = {"yes", "y", "true", "x", "1", "ex", "excused"}, {"", "no", "n", "false", "0"}


@dataclass(frozen=True)
class Override:
    place: str  # its file and row, for a message
    student: str = ""
    file: str = ""
    exercise: str = ""
    question: str = ""  # none, for the whole score
    score: float | None = None
    excused: bool = False
    extension: float | None = None  # in days
    days_late: float | None = None
    comment: str = ""
    line: int | None = None  # of overrides.csv; none for an edit to grades.csv

    def refused(self, why: str) -> InputError:
        return InputError(f"{self.place}: {why}")


def read_overrides(folder: Path) -> list[Override]:
    if not (path := folder / OVERRIDES).exists():
        return []
    sheet = _read(path)
    columns = {_heading(name): place for place, name in enumerate(sheet.names)}
    _check_other_columns(path, sheet)
    overrides = []
    for line in sheet.rows:
        place = f"{path}, row {line + 1}"
        cells = {n: sheet.get(line, p).removeprefix("'") for n, p in columns.items()}
        try:
            overrides.append(
                _parsed(dict.fromkeys([*COLUMNS, *OPTIONAL], "") | cells, place, line)
            )
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return overrides


def start_overrides(folder: Path) -> None:
    if not (folder / OVERRIDES).exists():  # the mark is for Excel's sake
        write_atomically(folder / OVERRIDES, f"\ufeff{','.join(COLUMNS)}\r\n")


def write_scores(
    folder: Path, changed: Mapping[int, float], added: Sequence[Override]
) -> None:
    """Change the scores in some lines, add others, and keep every other byte."""
    sheet = _read(path := folder / OVERRIDES)
    for name in ("file", "question", "score"):
        if name not in map(_heading, sheet.names):
            sheet = sheet.changed(len(sheet.names), {sheet.header: name})
    headings = [*map(_heading, sheet.names)]
    scores = {line: f"{score:g}" for line, score in changed.items()}
    sheet = sheet.changed(headings.index("score"), scores)
    buffer = io.StringIO()
    buffer.write("\r\n" * (not sheet.text.endswith(("\r", "\n"))))
    for one in added:
        cells = {"student": one.student, "file": one.file, "question": one.question}
        cells = {name: as_text(text) for name, text in cells.items()}
        row = [(cells | {"score": f"{one.score:g}"}).get(h, "") for h in headings]
        csv.writer(buffer, delimiter=sheet.delimiter).writerow(row)
    text = sheet.text + buffer.getvalue()
    with open_atomically(path) as file:
        is_unicode = sheet.codec.startswith("utf")  # or a name might not fit it
        file.write(text.encode(sheet.codec if is_unicode else "utf-8-sig"))


def _read(path: Path) -> Sheet:
    def is_header(names: set[str]) -> bool:
        known = set(map(_heading, names)) & {*COLUMNS}
        return "student" in known and len(known) > 1

    return read_sheet(path, is_header, ", ".join(COLUMNS))


def _check_other_columns(path: Path, sheet: Sheet) -> None:
    """One may be the instructor's own, but a misspelt one must not be passed over."""
    known, headings = [*COLUMNS, *OPTIONAL], [*map(_heading, sheet.names)]
    for place in range(max(map(len, sheet.lines[sheet.header :]))):
        name = headings[place] if place < len(headings) else ""
        line = next((line for line in sheet.rows if sheet.get(line, place)), None)
        if line is None or (name in known and headings.count(name) == 1):
            continue
        if not name or get_close_matches(name, known):
            raise InputError(
                f"{path}, row {line + 1}: {sheet.get(line, place)!r} is in a column "
                f"that is repeated, or is none of these: {', '.join(known)}."
            )
        warnings.warn(f"{path}: the column {name!r} is not read.", stacklevel=2)


def _heading(name: str) -> str:
    text = plain(name).replace(" ", "_")
    return text.removesuffix("s") if text in ("comments", "notes") else text


def _parsed(cells: dict[str, str], place: str, line: int) -> Override:
    if plain(cells["score"]) in ("ex", "excused"):
        cells |= {"score": "", "excused": "yes"}
    if (excused := plain(cells["excused"])) not in YES | NO:
        raise InputError(f"excused must be yes or no, not {cells['excused']!r}.")
    numbers = {
        name: _number(cells, name) for name in ("score", "extension", "days_late")
    }
    if not (cells["student"] or cells["file"]):
        raise InputError("it names no student and no file.")
    if excused in YES and (cells["question"] or cells["score"]):
        raise InputError(
            "an excusal is from the whole exercise, so it takes no question and no "
            "score. To waive a question, give it its points."
        )
    if not any(cells[name] for name in [*numbers, "excused", "comment", "note"]):
        raise InputError("it changes nothing. Is the row cut short?")
    texts = {
        n: cells[n] for n in ("student", "file", "exercise", "question", "comment")
    }
    return Override(place, line=line, excused=excused in YES, **texts, **numbers)  # type: ignore[arg-type]


def _number(cells: Mapping[str, str], name: str) -> float | None:
    if not (text := cells[name]):
        return None
    if (number := as_number(text)) is None or text.startswith("+") or number < 0:
        what = "the new number of points" if name == "score" else "a number of days"
        raise InputError(f"{name} must be {what}, from 0 up, not {text!r}.")
    if name != "score" and number > 1_000:
        raise InputError(f"{name} is in days, so {text} is too many.")
    return number
