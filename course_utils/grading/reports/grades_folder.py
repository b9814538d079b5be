"""A class's folder of grades. A run adds to it, and takes no score out of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from course_utils.data.sheet import as_number
from course_utils.grading.batch.results import GRADED, GRADER_ERROR, Entry
from course_utils.grading.batch.students import Student, uploader
from course_utils.grading.copies.pairs import Answers
from course_utils.grading.reports.feedback import Feedback
from course_utils.grading.reports.lines import (
    Line,
    about_maxima,
    changed_scores,
    line_of,
)
from course_utils.grading.reports.pages import write_page
from course_utils.grading.reports.rulings import carry_over, show, standings_in
from course_utils.grading.reports.summary import write_copies, write_summary
from course_utils.grading.scores.grades import Grade, pages_of
from course_utils.grading.scores.grades_file import (
    GRADES,
    LATENESS,
    as_csv,
    read_rows,
    row_of,
)
from course_utils.grading.scores.ledger import read_ledger, write_ledger
from course_utils.grading.scores.overrides import OVERRIDES, start_overrides
from course_utils.grading.scores.remembered import Seen, read_remembered
from course_utils.support.atomic import keep_copy, write_atomically


class GradesFolder:
    """Read at once, and written by `save`. `notices` are for the instructor."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / GRADES
        self.notices: list[str] = []
        self._why_keep = ""  # the label of a copy of grades.csv, if one is called for
        self.entries = read_ledger(folder)
        self._arrival = 1 + max((e.arrival for e in self.entries.values()), default=0)
        try:
            rows = list(read_rows(self.path).values())
        except (FileNotFoundError, ValueError) as error:
            rows = [row_of(entry) for entry in self.entries.values()]
            if self.path.exists():
                self._why_keep = "edited"
                self.notices.append(f"{error} It was written afresh.")
        self.lines: defaultdict[str, list[Line]] = defaultdict(list)  # by file
        for row in rows:  # a file has several, if its row was copied for a group
            self.lines[row["file"]].append(line_of(row, self.entries.get(row["file"])))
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
            if name != file and not self.lines.get(name):
                self.notices.append(
                    f"{file}: there is a row of that name already, which was kept. "
                    f"This one is {name}."
                )
            self._put(replace(entry, file=name))
        self._note_returns()

    def _note_returns(self) -> None:
        """Work that is back in a download, in place of later work, is the newest."""
        left_out: defaultdict[object, int] = defaultdict(int)
        for file in self.entries.keys() - self._added:
            sender = uploader(file)
            left_out[sender] = max(left_out[sender], self.entries[file].arrival)
        for file in self._added:
            sender, entry = uploader(file), self.entries[file]
            if sender[0] == "moodle" and left_out[sender] > entry.arrival:
                self.entries[file] = replace(entry, arrival=self._arrival)

    def save(self, starters: Mapping[str, Answers]) -> tuple[int, int]:
        """Returns the number of rows, and that of pairs that may be copies."""
        lines = [line for file in sorted(self.lines) for line in self.lines[file]]
        seen = read_remembered(self.folder).files
        grades = {self._grade(line, seen): line for line in lines}
        if not (self.folder / OVERRIDES).exists():  # so the first release wrote it
            self.notices += [
                f"{path} has edits that an earlier run set aside. Put any that you "
                f"still want in {OVERRIDES}."
                for path in sorted(self.folder.glob("grades-edited-*.csv"))
            ]
        start_overrides(self.folder)
        if moved := carry_over(
            self.folder, {g: one.edits for g, one in grades.items()}
        ):
            self.notices.append(
                f"{OVERRIDES} now holds your edits to {GRADES}: {moved}."
            )
        standings = standings_in(self.folder, [*grades], self.notices)
        for grade, line in grades.items():
            line.row[LATENESS] = standings[grade].lateness.words
            if grade.entry and not line.is_odd:
                show(standings[grade], line.row)
        changes = changed_scores(lines)
        self._why_keep = self._why_keep or "before" * bool(changes)
        self.notices += [*changes, *about_maxima(lines)]
        if self._why_keep:
            copy = keep_copy(self.path, self._why_keep)
            self.notices.append(f"{GRADES}, as it was before this run, is now {copy}.")
        # The ledger follows grades.csv, and the pages follow the ledger.
        write_atomically(self.path, as_csv([line.row for line in lines]))
        write_ledger(self.folder, self.entries)
        for grade, name in pages_of([*grades]).items():
            page = Feedback(str(grade.student), standings[grade]).as_page()
            write_page(self.folder / name, page)
        pairs = write_copies(self.folder, [*grades], starters)
        write_summary(self.folder, standings, pairs)
        return len(lines), pairs

    def _grade(self, line: Line, seen: Mapping[str, Seen]) -> Grade:
        row, entry = line.row, self.entries.get(line.row["file"])
        score = as_number(row["score"])
        if entry and not line.is_odd:
            score = entry.result.score if entry.result.marks else None
        who = row["file"], Student.parse(row["student"]), row["exercise"]
        most, own = as_number(row["max_score"]), seen.get(row["file"], Seen())
        return Grade(*who, score, most, row["status"], entry, (), row["student"], own)

    def _is_place_for(self, new: Entry, name: str) -> bool:
        """Many students hand in a file of one name, so the name alone is not enough."""
        if name in self._added:
            return False
        old, rows = self.entries.get(name), [x.row for x in self.lines.get(name, [])]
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
        if has_sender:  # other work is a second attempt, and the policy will choose
            return not old or not (old.digest or _seems_other_work(old, new))
        return all(row["student"] in (str(new.student), "") for row in rows)

    def _has_score(self, name: str) -> bool:
        return any(line.row["score"] for line in self.lines.get(name, []))

    def _put(self, new: Entry) -> None:
        old, lines, fresh = (
            self.entries.get(new.file),
            self.lines[new.file],
            row_of(new),
        )
        is_known = old and old.digest in (new.digest, "")
        arrival = old.arrival if old and is_known else self._arrival
        self.entries[new.file] = replace(new, arrival=arrival)
        self._added.add(new.file)
        if not lines:
            lines.append(Line(fresh))
            self.notices += [f"{new.file}: its deleted row is back."] * bool(old)
        elif not old or row_of(old) != fresh:
            for line in lines:
                if line.is_odd and line.row["score"]:
                    self._why_keep = "edited"
                line.renew(fresh, old)


def _seems_other_work(old: Entry, new: Entry) -> bool:
    """Version 1 kept no hash. Moodle, unlike Canvas, gives new work the old name."""
    was = {mark.question: mark.status for mark in old.result.marks}
    differs = any(was.get(m.question, m.status) != m.status for m in new.result.marks)
    return differs and uploader(new.file)[0] == "moodle"
