"""A class's folder of grades. A run adds to it, and takes no score out of it."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from filelock import FileLock, Timeout

from course_utils.grading.batch.results import GRADED, GRADER_ERROR, Entry
from course_utils.grading.batch.students import uploader
from course_utils.grading.reports.grades_file import (
    GRADES,
    Row,
    as_csv,
    read_rows,
    row_of,
)
from course_utils.grading.reports.ledger import read_ledger, write_ledger
from course_utils.grading.reports.pages import write_feedback, write_summary
from course_utils.grading.reports.sheet import as_number
from course_utils.support.atomic import keep_copy, write_atomically


@contextmanager
def sole_use(lock_file: Path, what: Path) -> Iterator[None]:
    """Wait for any other command that is writing `what`."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        warnings.warn(
            f"Waiting for another command to finish with {what}.", stacklevel=3
        )
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class GradesFolder:
    """Read at once, and written by `save`. `notices` are for the instructor."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / GRADES
        self.notices: list[str] = []
        self._why_keep = ""  # the label of a copy of grades.csv, if one is called for
        self.entries = read_ledger(folder)
        try:
            rows = list(read_rows(self.path).values())
        except (FileNotFoundError, ValueError) as error:
            rows = [row_of(entry) for entry in self.entries.values()]
            if self.path.exists():
                self._why_keep = "edited"
                self.notices.append(f"{error} It was written afresh.")
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)  # by file
        for row in rows:
            if entry := self.entries.get(row["file"]):
                row = row_of(entry) | row  # a deleted column comes back whole
            self.rows[row["file"]].append(row)  # several, if copied for a group
        self._added: set[str] = set()

    def add(self, entries: Sequence[Entry]) -> None:
        """Each takes the place of its earlier self, or else gets a row of its own."""
        for entry in entries:
            file = entry.file.strip()  # as a spreadsheet will give it back
            names = chain([file], (f"{file} ({n})" for n in count(2)))
            name = next(name for name in names if self._is_place_for(entry, name))
            if entry.result.status == GRADER_ERROR and self._has_score(name):
                self.notices.append(f"{name}: it keeps its earlier score.")
                continue
            if name != file and not self.rows.get(name):
                self.notices.append(
                    f"{file}: there is a row of that name already, which was kept. "
                    f"This one is {name}."
                )
            self._put(replace(entry, file=name))

    def save(self) -> list[Row]:
        """Returns all the rows. The ledger follows grades.csv, so it never leads it."""
        rows = [row for file in sorted(self.rows) for row in self.rows[file]]
        for file in self._added:
            write_feedback(self.folder, self.entries[file])
        self._compare_totals(rows)
        if self._why_keep:
            copy = keep_copy(self.path, self._why_keep)
            self.notices.append(f"{GRADES}, as it was before this run, is now {copy}.")
        write_atomically(self.path, as_csv(rows))
        write_ledger(self.folder, self.entries)
        results = [e.result for e in self.entries.values() if self.rows.get(e.file)]
        write_summary(self.folder, rows, results)
        return rows

    def _is_place_for(self, new: Entry, name: str) -> bool:
        """Many students hand in a file of one name, so the name alone is not enough."""
        if name in self._added:
            return False
        old, rows = self.entries.get(name), self.rows.get(name)
        if not rows:
            return True
        was = row_of(old) if old else rows[0]
        if (
            old
            and old.digest == new.digest
            and (was["score"] or old.place == new.place)
        ):
            return True
        has_sender = bool(uploader(new.file)[0])  # so one name means one student
        same_place = not old or old.place in (new.place, "")
        if not self._has_score(name):
            return has_sender or same_place
        if new.result.status not in (GRADED, GRADER_ERROR) or not same_place:
            return False
        if was["exercise"] != new.result.exercise:
            return False
        if old and not old.digest and row_of(old) == row_of(new):  # from version 1
            return True
        return has_sender or all(
            row["student"] in (str(new.student), "") for row in rows
        )

    def _has_score(self, name: str) -> bool:
        return any(row["score"] for row in self.rows.get(name, []))

    def _put(self, new: Entry) -> None:
        old, rows, fresh = self.entries.get(new.file), self.rows[new.file], row_of(new)
        self.entries[new.file] = new
        self._added.add(new.file)
        if not rows:
            rows.append(fresh)
            self.notices += [f"{new.file}: its deleted row is back."] * bool(old)
        elif not old or row_of(old) != fresh:  # or else any edits stand
            for row in rows:
                self._renew(row, fresh, row_of(old) if old else {})

    def _renew(self, row: Row, fresh: Row, unedited: Row) -> None:
        before = dict(row)
        row |= dict.fromkeys(unedited, "") | fresh
        if unedited.get("student") == fresh["student"]:
            row["student"] = before["student"]  # it may have been mended
        if before["score"] and not _same_cells(before, row):
            if not _same_cells(before, unedited):
                self._why_keep = "edited"
            self._why_keep = self._why_keep or "before"
            self.notices.append(
                f"{row['file']}, by {row['student'] or 'no name'}: graded again. "
                f"It had {before['score']} of {before['max_score']}, and has "
                f"{row['score']} of {row['max_score']}."
            )

    def _compare_totals(self, rows: Sequence[Row]) -> None:
        totals = defaultdict(set)
        for row in rows:
            if total := as_number(row["max_score"]):
                totals[row["exercise"]].add(f"{total:g}")
        for exercise, found in totals.items():
            if len(found) > 1:
                self.notices.append(
                    f"The rows of {exercise} are out of {' and '.join(sorted(found))}. "
                    "Grade them all with the same --private folder."
                )


def _same_cells(a: Row, b: Row) -> bool:
    """A spreadsheet may have spelt a number in its own way."""
    pairs = ((a.get(heading, ""), b.get(heading, "")) for heading in a | b)
    return all(x == y or as_number(x) == as_number(y) is not None for x, y in pairs)
