"""A row of `grades.csv` during a run: its edits, its new scores, and the news of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from course_utils.data.sheet import as_number
from course_utils.grading.batch.results import Entry
from course_utils.grading.scores.edits import has_own_maximum
from course_utils.grading.scores.grades import grade_of
from course_utils.grading.scores.grades_file import (
    GRADES,
    LATENESS,
    OVERRULED,
    Row,
    row_of,
)
from course_utils.grading.scores.overrides import OVERRIDES, Override
from course_utils.support.checks import InputError

MOST_LISTED = 10


@dataclass(eq=False)
class Line:
    """A row of grades.csv, and what this run has learnt of it."""

    row: Row
    edits: Sequence[Override] = ()
    is_odd: bool = False  # so edited that we cannot tell what is meant, and leave it
    before: Row = field(default_factory=dict)  # if it has been graded again

    def renew(self, fresh: Row, old: Entry | None) -> None:
        """Take the new scores, and keep a name or a maximum that was mended."""
        row, unedited = self.row, row_of(old) if old else {}
        self.before, self.is_odd = dict(row), False
        row |= dict.fromkeys(unedited, "") | fresh
        if unedited.get("student") == fresh["student"]:
            row["student"] = self.before["student"]
        if old and has_own_maximum(self.before, old.result):
            row["max_score"] = self.before["max_score"]


def line_of(row: Row, entry: Entry | None) -> Line:
    if entry:
        row = row_of(entry) | row  # a deleted column comes back whole
    with suppress(InputError):
        grade, note = grade_of(row, entry, GRADES)
        if not entry and note:  # its columns do not add up, so its score was typed
            return Line(
                row, [Override(GRADES, row["student"], row["file"], score=grade.score)]
            )
        return Line(row, grade.edits, is_odd=bool(grade.marks) and not row["score"])
    return Line(row, is_odd=True)


def changed_scores(lines: Sequence[Line]) -> list[str]:
    changes = [*filter(None, map(_change, lines))]
    if more := len(changes[MOST_LISTED:]):
        changes[MOST_LISTED:] = [f"The scores of {more:,} more rows have changed."]
    return changes


def about_maxima(lines: Sequence[Line]) -> Iterator[str]:
    totals = defaultdict(set)
    for line in lines:
        if total := as_number(line.row["max_score"]):
            totals[line.row["exercise"]].add(f"{total:g}")
    for exercise, found in totals.items():
        if len(found) > 1:
            yield (
                f"The rows of {exercise} are out of {' and '.join(sorted(found))}. "
                "Run `course regrade` on this folder, with your --private folder."
            )
    maxima = {(x.before.get("max_score"), x.row["max_score"]) for x in lines}
    has_changed = any(a and b and as_number(a) != as_number(b) for a, b in maxima)
    overruled = " ".join(line.row.get(OVERRULED, "") for line in lines)
    if has_changed and re.search(r"\bscore=", overruled):
        yield (
            f"The maximum has changed, and your whole scores in {OVERRIDES} have not. "
            "See that they still suit it."
        )


def _change(line: Line) -> str:
    before, row = line.before, line.row
    if not before.get("score") or _same_cells(before, row):
        return ""
    has = f"{row['score']} of {row['max_score']}" if row["score"] else "no score"
    stands = f", with your own {row[OVERRULED]}" if row.get(OVERRULED) else ""
    return (
        f"{row['file']}, by {row['student'] or 'no name'}: graded again. It had "
        f"{before['score']} of {before['max_score']}, and has {has}{stands}."
    )


def _same_cells(a: Row, b: Row) -> bool:
    """A spreadsheet may have spelt a number in its own way."""
    headings = {*a, *b} - {LATENESS, OVERRULED}
    pairs = ((a.get(heading, ""), b.get(heading, "")) for heading in headings)
    return all(x == y or as_number(x) == as_number(y) is not None for x, y in pairs)
