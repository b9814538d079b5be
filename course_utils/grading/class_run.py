"""The grader, put together for a class: from a download to a folder of grades."""

import shutil
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from course_utils.grading.batch.grader import Grader
from course_utils.grading.batch.results import WRONG_EXERCISE, Entry
from course_utils.grading.batch.scheme import Scheme, own_seed_file
from course_utils.grading.batch.strays import without_strays
from course_utils.grading.batch.students import student_of
from course_utils.grading.batch.submissions import Submission, collect, place_of
from course_utils.grading.changes import packed_in
from course_utils.grading.reports.grades_folder import GradesFolder
from course_utils.grading.sandbox.isolation import (
    REMEDY,
    Isolation,
    Limits,
    best_isolation,
)
from course_utils.grading.scores.kept_work import WORK, keep_work, kept_work
from course_utils.grading.scores.ledger import RESULTS, Ledger, read_ledger
from course_utils.grading.scores.overrides import read_overrides
from course_utils.grading.scores.policy import read_policy
from course_utils.grading.scores.remembered import read_remembered, write_remembered
from course_utils.support.checks import InputError
from course_utils.support.cores import usable_cores
from course_utils.support.locks import sole_use
from course_utils.support.progress import Progress

BYTES_A_FILE = 100_000  # its work, its result and its page, with room to spare


@dataclass(frozen=True)
class Graded:
    entries: list[Entry]  # of this run
    rows: int  # in the folder
    pairs: int  # that may be copies


@dataclass(frozen=True)
class ClassRun:
    """One run of the grader on a class's folder, `out`."""

    out: Path
    scheme: Scheme
    limits: Limits
    jobs: int | None
    asked: Collection[str]  # the exercises that were set, if the instructor said
    no_sandbox: bool
    progress: Progress
    say: Callable[[str], None]

    def grade(self, source: Path) -> Graded:
        if self.out.resolve() == source.resolve():
            raise InputError("--out must not be the submissions' own folder.")
        found = collect(source, leave_out=self._ours)
        isolation = self._isolation(source)
        self.out.mkdir(parents=True, exist_ok=True)
        with sole_use(self.out / ".lock", self.out):
            earlier = self._ready(len(found)).values()
            found = without_strays(found, self.scheme, self.asked, earlier)
            places = [place_of(one, source) for one in found]
            return self._run(found, places, isolation)

    def regrade(self) -> Graded:
        """Every file that the folder has a row for, from the text that was kept."""
        if not read_ledger(self.out):
            raise InputError(f"{self.out} is not a folder that `course grade` wrote.")
        isolation = self._isolation(self.out.resolve().parent)
        with sole_use(self.out / ".lock", self.out):
            self._ready(0)
            folder, found, places = GradesFolder(self.out), [], []
            for file, entry in folder.entries.items():
                is_stray = entry.result.status == WRONG_EXERCISE and not self.asked
                if not folder.lines.get(file) or is_stray:
                    continue
                if work := kept_work(self.out, entry):
                    found.append(work)
                    places.append(entry.place)
                elif entry.result.marks:
                    lack = "its work was not kept. Use `course grade` on its file"
                    warnings.warn(f"{file} was not graded again: {lack}.", stacklevel=2)
            if self.asked:
                found = without_strays(found, self.scheme, self.asked, [])
            return self._run(found, places, isolation)

    @property
    def _ours(self) -> list[Path]:
        return [path for path in (self.out, self.scheme.private.folder) if path]

    def _isolation(self, source: Path) -> Isolation:
        isolation = best_isolation([source, *self._ours, own_seed_file().parent])
        risk = "it can reach the network, the solutions and your files"
        if isolation.is_broken and not self.no_sandbox:
            raise InputError(
                f"{isolation.why_not}, so nothing was run.\n\n{REMEDY}\n\nOr add "
                f"--no-sandbox, to run the students' code with your rights: {risk}."
            )
        if isolation.why_not:
            warnings.warn(
                f"{isolation.why_not}, so the students' code will run with your "
                f"rights: {risk}. Press Ctrl+C to stop.",
                stacklevel=2,
            )
        return isolation

    def _ready(self, files: int) -> Ledger:
        """Whatever would stop the results from being saved is found before the work."""
        for read in (read_overrides, read_policy, read_remembered):
            read(self.out)
        for folder in (self.out / name for name in ("", "feedback", RESULTS, WORK)):
            try:
                if folder.is_dir():
                    TemporaryFile(dir=folder).close()
            except OSError as error:
                raise InputError(
                    f"Cannot write in {folder}: {error.strerror}."
                ) from None
        ledger = read_ledger(self.out)
        needed = BYTES_A_FILE * (files + len(ledger) // 4 + 1)
        if (free := shutil.disk_usage(self.out).free) < needed:
            raise InputError(
                f"The disk of {self.out} has {free / 1e6:.1f} MB free, and this class "
                f"may need {needed / 1e6:.1f}. Make room, or choose another --out."
            )
        return ledger

    def _check_changes(self, found: Sequence[Submission]) -> None:
        """A forgotten --private would mark a class by the wrong questions."""
        remembered, private = read_remembered(self.out), self.scheme.private.folder
        notebooks = [one for one in found if not one.status]
        plain = [n.file for n in notebooks if not packed_in(c.source for c in n.cells)]
        were_released = 2 * len(plain) < len(notebooks)
        if not private and (remembered.private or were_released):
            raise InputError(
                f"This class was set its own questions or points. Add --private "
                f"{remembered.private or 'FOLDER'}, or name an empty folder for ours."
            )
        if were_released and plain:
            files = ", ".join(plain)
            warnings.warn(
                f"Not the notebook that you handed out: {files}", stacklevel=2
            )
        if private:
            write_remembered(
                self.out, replace(remembered, private=str(private.resolve()))
            )

    def _run(
        self, found: Sequence[Submission], places: Sequence[str], isolation: Isolation
    ) -> Graded:
        self._check_changes(found)
        keep_work(self.out, found)
        grader = Grader(self.scheme, isolation, self.limits, self.out / RESULTS)
        if done := sum(bool(grader.stored(one)) for one in found):
            self.say(f"Resuming: {done:,} of {len(found):,} are graded already.")
        room = psutil.virtual_memory().total // (2 * self.limits.memory_mb << 20)
        jobs = self.jobs or max(1, min(usable_cores(), room))
        results = grader.grade_all(found, jobs, self.progress)
        entries = [
            Entry(one.file, student_of(one.file, one.cells), result, place, one.digest)
            for one, result, place in zip(found, results, places, strict=True)
        ]
        folder = GradesFolder(self.out)  # only now: it may have been edited meanwhile
        folder.add(entries)
        rows, pairs = folder.save(self.scheme.starters)
        for notice in folder.notices:
            warnings.warn(notice, stacklevel=2)
        return Graded(entries, rows, pairs)
