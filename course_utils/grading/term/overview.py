"""A term's totals, and the page that shows who is behind and which mistakes recur."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_utils.data.sheet import as_number
from course_utils.grading.batch.results import Mark
from course_utils.grading.gradebook.filling import EXCUSED
from course_utils.grading.gradebook.roster import Roster
from course_utils.grading.reports.pages import rendered, write_page
from course_utils.grading.scores.grades_file import as_table
from course_utils.grading.term.columns import Part
from course_utils.support.atomic import write_atomically

TOTALS, PAGE = "totals.csv", "term.html"
RECENT, WEAK = 3, 0.5  # behind: under half, or nothing, in two of the last three


@dataclass(frozen=True)
class Cell:
    """One student in one column."""

    score: float | None
    most: float
    excused: bool
    late: bool
    marks: Sequence[Mark] = ()

    @property
    def share(self) -> float:
        return (self.score or 0) / self.most if self.most else 0

    @property
    def is_weak(self) -> bool:
        return not self.excused and self.share < WEAK


@dataclass(frozen=True)
class Record:
    """One student's term. What is missing counts as 0, and an excusal not at all."""

    label: str
    cells: list[Cell] = field(default_factory=list)

    @property
    def counted(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.excused]

    @property
    def total(self) -> float:
        return sum(cell.score or 0 for cell in self.counted)

    @property
    def possible(self) -> float:
        return sum(cell.most for cell in self.counted)

    @property
    def per_cent(self) -> float | None:
        return round(100 * self.total / self.possible, 1) if self.possible else None

    @property
    def is_behind(self) -> bool:
        recent = self.counted[-RECENT:]
        return bool(recent) and sum(c.is_weak for c in recent) >= min(2, len(recent))

    @property
    def repeated(self) -> list[str]:
        """The mistakes that they made in more than one exercise."""
        each = ({mark.mistake for mark in cell.marks} - {""} for cell in self.cells)
        return sorted(
            n for n, k in Counter(n for own in each for n in own).items() if k > 1
        )


def write_overview(folder: Path, parts: Sequence[Part], roster: Roster) -> int:
    """Returns how many are behind."""
    columns: dict[int, list[Part]] = defaultdict(list)
    for part in parts:
        columns[part.filled.place].append(part)
    titles = [roster.sheet.names[place] for place in columns]
    records = [
        Record(roster.label(row), [_cell(own, row, roster) for own in columns.values()])
        for row in roster.rows
        if not roster.is_test_student(row)
    ]
    headings = ["student", *titles, "total", "possible", "per_cent", "missing", "late"]
    write_atomically(folder / TOTALS, as_table(headings, map(_row, records)))
    behind = sorted((r for r in records if r.is_behind), key=lambda r: r.per_cent or 0)
    weeks = [
        _week(title, own[0], [record.cells[n] for record in records])
        for n, (title, own) in enumerate(zip(titles, columns.values(), strict=True))
    ]
    page = rendered(
        PAGE, weeks=weeks, records=records, behind=behind, mistakes=_mistakes(records)
    )
    write_page(folder / PAGE, page)
    return len(behind)


def _cell(parts: Sequence[Part], row: int, roster: Roster) -> Cell:
    """A score that was typed into the gradebook, with no file, counts too."""
    part = max(parts, key=lambda p: (row in p.filled.values, row in p.placed.standings))
    text = part.filled.values.get(row, roster.sheet.get(row, part.filled.place))
    most = part.filled.out_of or part.placed.max_score or 0
    if not (standing := part.placed.standings.get(row)):
        return Cell(as_number(text), most, text.upper() == EXCUSED, late=False)
    excused = standing.excused or text.upper() == EXCUSED
    late = standing.lateness.minutes > standing.extension * 24 * 60
    marks = [m for m in standing.grade.marks if m.points] if standing.grade else []
    return Cell(as_number(text), most, excused, late, marks)


def _row(record: Record) -> list[str]:
    def written(number: float | None) -> str:
        return "" if number is None else f"{round(number, 2):g}"

    cells = [EXCUSED if c.excused else written(c.score) for c in record.cells]
    missing = sum(cell.score is None for cell in record.counted)
    late = sum(cell.late for cell in record.counted)
    sums = record.total, record.possible, record.per_cent, missing, late
    return [record.label, *cells, *map(written, sums)]


def _week(title: str, part: Part, cells: Sequence[Cell]) -> dict[str, Any]:
    counted = [cell for cell in cells if not cell.excused]
    shares = [cell.share for cell in counted if cell.score is not None]
    return {
        "title": re.sub(r"^Assignment: | \((\d+|Real)\)$", "", title),
        "folder": part.week.folder.name,
        "mean": round(100 * sum(shares) / len(shares)) if shares else 0,
        "missing": len(counted) - len(shares),
        "late": sum(cell.late for cell in counted),
    }


def _mistakes(records: Sequence[Record]) -> list[dict[str, Any]]:
    """Those of several exercises come first, and then those that most made."""
    students, weeks = defaultdict(set), defaultdict(set)
    marks: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for who, record in enumerate(records):
        for week, cell in enumerate(record.cells, start=1):
            for mark in (mark for mark in cell.marks if mark.mistake):
                students[mark.mistake].add(who)
                weeks[mark.mistake].add(week)
                marks[mark.mistake][mark.question, mark.advice] += 1
    again = Counter(name for record in records for name in record.repeated)
    order = sorted(students, key=lambda n: (len(weeks[n]) < 2, -len(students[n]), n))
    return [
        {
            "name": name,
            "students": len(students[name]),
            "again": again[name],
            "weeks": sorted(weeks[name]),
            "commonest": marks[name].most_common(1)[0][0],
        }
        for name in order[:15]
    ]
