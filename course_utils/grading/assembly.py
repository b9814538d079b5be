"""The grader, put together for its three jobs: a notebook, a class, Gradescope."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from course_utils.data.json_files import read_json
from course_utils.data.text import read_text
from course_utils.grading.batch.grader import Grader
from course_utils.grading.batch.results import GRADED, Entry, Result
from course_utils.grading.batch.scheme import SEED, Scheme, make_scheme, own_seed_file
from course_utils.grading.batch.students import Student, student_of, typed_student
from course_utils.grading.batch.submissions import collect, place_of
from course_utils.grading.question import Exercise
from course_utils.grading.reports.grades_folder import GradesFolder, sole_use
from course_utils.grading.reports.gradescope import ABOUT, PRIVATE, as_results
from course_utils.grading.reports.ledger import RESULTS, read_ledger
from course_utils.grading.sandbox.isolation import (
    NOBODY,
    Isolation,
    Limits,
    best_isolation,
)
from course_utils.support.checks import InputError
from course_utils.support.cores import usable_cores
from course_utils.support.progress import Progress

# Gradescope gives 768 MB for us and the student together, and ten minutes.
ON_GRADESCOPE = Limits(seconds=15, memory_mb=560)


def check_notebook(
    path: Path, scheme: Scheme, limits: Limits
) -> tuple[Student, Result]:
    """A student's own run, which needs no warning if it cannot be walled in."""
    if not path.is_file():
        raise InputError(f"There is no notebook {path}.")
    submission, *others = collect(path)
    if others:
        raise InputError(f"{path} holds several files. Check one at a time.")
    result = Grader(scheme, best_isolation(), limits).grade(submission)
    if result.status != GRADED:
        raise InputError(f"{path}: {result.status}. {result.notes[0]}")
    return typed_student(submission.cells), result


def grade_class(
    source: Path,
    out: Path,
    scheme: Scheme,
    limits: Limits,
    jobs: int | None,
    progress: Progress,
    say: Callable[[str], None],
) -> tuple[list[Entry], int]:
    """Grade `source` into `out`. Returns its entries, and how many rows there are."""
    if out.resolve() == source.resolve():
        raise InputError("--out must not be the submissions' own folder.")
    ours = [path for path in (out, scheme.private) if path]
    submissions = collect(source, leave_out=ours)
    isolation = best_isolation([source, *ours, own_seed_file().parent])
    if isolation.why_not:
        warnings.warn(
            f"{isolation.why_not}, so the students' code will run with your rights: it "
            "can reach the network, the solutions and your files. "
            "Press Ctrl+C to stop.",
            stacklevel=2,
        )
    grader = Grader(scheme, isolation, limits, out / RESULTS)
    room = psutil.virtual_memory().total // (2 * limits.memory_mb << 20)
    out.mkdir(parents=True, exist_ok=True)
    with sole_use(out / ".lock", out):
        read_ledger(out)  # a folder that we cannot add to is refused before the work
        if done := sum(bool(grader.stored(one)) for one in submissions):
            say(f"Resuming: {done:,} of {len(submissions):,} are graded already.")
        results = grader.grade_all(
            submissions, jobs or max(1, min(usable_cores(), room)), progress
        )
        entries = []
        for one, result in zip(submissions, results, strict=True):
            student, place = student_of(one.file, one.cells), place_of(one, source)
            entries.append(Entry(one.file, student, result, place, one.digest))
        folder = GradesFolder(out)  # only now, as it may have been edited meanwhile
        folder.add(entries)
        rows = folder.save()
    for notice in folder.notices:
        warnings.warn(notice, stacklevel=2)
    return entries, len(rows)


def grade_on_gradescope(
    source: Path, root: Path, exercises: Mapping[str, Exercise]
) -> dict[str, Any]:
    """What results.json should say. `source` has our zip, and `root` the work."""
    about, private = read_json(source / ABOUT), source / PRIVATE
    name = about["exercise"]
    try:
        submissions = collect(root / "submission")
    except InputError:
        nothing = Result("empty", notes=["Hand in the exercise's .ipynb file."])
        return as_results({"The submission": nothing}, name)
    scheme = make_scheme(
        exercises, {name: about["handed_out"]}, read_text(private / SEED), private
    )
    secrets = [private, source / "course_utils/questions", root / "results"]
    grader = Grader(scheme, _in_a_container(secrets), ON_GRADESCOPE)
    return as_results({one.file: grader.grade(one) for one in submissions}, name)


def _in_a_container(secrets: Sequence[Path]) -> Isolation:
    """A container seldom allows bubblewrap, but root can run code as another user."""
    isolation = best_isolation(secrets)
    if isolation.why_not and os.geteuid() == 0:
        for folder in secrets:
            folder.chmod(0o700)
        if not (unprivileged := Isolation(user=NOBODY)).trouble():
            return unprivileged
    if isolation.why_not:
        warnings.warn(
            f"The student's code is not isolated: {isolation.why_not}.", stacklevel=2
        )
    return isolation
