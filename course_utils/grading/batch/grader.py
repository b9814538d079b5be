"""Grading many submissions side by side, and picking up an interrupted run."""

import hashlib
import json
import threading
import time
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from course_utils import PACKAGE
from course_utils.data.json_files import read_json
from course_utils.data.origins import file_sha256
from course_utils.grading.batch.cells import Cell, in_running_order
from course_utils.grading.batch.kernel import Kernel
from course_utils.grading.batch.results import GRADED, GRADER_ERROR, Result
from course_utils.grading.batch.running import grade_cells
from course_utils.grading.batch.scheme import Scheme
from course_utils.grading.batch.submissions import Refused, Submission
from course_utils.grading.question import Exercise
from course_utils.grading.sandbox.isolation import Isolation, Limits, installed
from course_utils.grading.sandbox.process import Cancelled
from course_utils.support.atomic import write_atomically
from course_utils.support.progress import Progress, no_progress


@dataclass(frozen=True)
class Grader:
    scheme: Scheme
    isolation: Isolation
    limits: Limits = field(default_factory=Limits)
    store: Path | None = None  # where finished results wait, in case of an interruption

    def grade_all(
        self,
        submissions: Sequence[Submission],
        jobs: int,
        progress: Progress = no_progress,
    ) -> list[Result]:
        """Threads are enough: each spends its time waiting for a student's process."""
        cancel, pool = threading.Event(), ThreadPoolExecutor(jobs)
        try:
            progress(0, len(submissions))
            futures = [pool.submit(self.grade, one, cancel) for one in submissions]
            for done, future in enumerate(as_completed(futures), start=1):
                future.result()  # a disk that has filled up stops the run at once
                progress(done, len(futures))
            return [future.result() for future in futures]
        finally:
            cancel.set()
            pool.shutdown(cancel_futures=True)

    def grade(
        self, submission: Submission, cancel: threading.Event | None = None
    ) -> Result:
        if submission.status:
            return Result(submission.status, notes=[submission.problem])
        if stored := self.stored(submission):
            return stored
        scheme, name = self.scheme, ""
        try:
            exercise = scheme.exercise_of(submission)
            name = exercise.name
            cells = in_running_order(submission.cells, scheme.handed_out.get(name, ()))
            result = self._better_run(cells, exercise, cancel or threading.Event())
        except Refused as refusal:
            return Result(refusal.args[0], notes=[refusal.args[1]])
        except Cancelled:
            raise
        except Exception as error:
            traceback.print_exc()
            fault = f"The grader failed, so there is no score: {error!r}"
            return Result(GRADER_ERROR, name, notes=[fault])
        if self.store:
            self.store.mkdir(parents=True, exist_ok=True)
            path = self.store / self._key(submission)
            write_atomically(path, json.dumps(asdict(result)))
        return result

    def _better_run(
        self, cells: Sequence[Cell], exercise: Exercise, cancel: threading.Event
    ) -> Result:
        """Nothing tells whether a line that fails here also failed for the student.

        If it did, what follows it never ran, and may do harm. So where going on has
        not earned full marks, and there is time, stopping is tried as well.
        """
        started, seed = time.monotonic(), self.scheme.seed
        kernel = Kernel(self.isolation, self.limits, cancel)
        result = grade_cells(cells, exercise, seed, kernel)
        has_time = time.monotonic() - started < self.limits.all_cells
        if kernel.went_on and result.score < result.max_score and has_time:
            kernel = Kernel(self.isolation, self.limits, cancel, as_jupyter=True)
            stopping = grade_cells(cells, exercise, seed, kernel)
            return stopping if stopping.score > result.score else result
        return result

    def stored(self, submission: Submission) -> Result | None:
        """What an earlier run found, if nothing that could matter has changed."""
        if self.store and not submission.status:
            with suppress(OSError, ValueError, LookupError, TypeError):
                fields = read_json(self.store / self._key(submission))
                if (result := Result.from_json(fields)).status == GRADED:
                    return result
        return None

    def _key(self, submission: Submission) -> str:
        work = self._setting + submission.digest
        return f"{hashlib.sha256(work.encode()).hexdigest()}.json"

    @cached_property
    def _setting(self) -> str:
        files = [*PACKAGE.glob("grading/**/*.py"), *PACKAGE.glob("questions/**/*.py")]
        files += PACKAGE.glob("questions/stand_ins/*")
        files += self.scheme.private.files.values()
        code = [(path.name, file_sha256(path)) for path in sorted(files)]
        walled = bool(self.isolation.bubblewrap)
        setting = ascii([code, self.scheme.seed, self.limits, walled, installed()])
        return hashlib.sha256(setting.encode()).hexdigest()
