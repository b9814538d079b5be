"""The grader, put together for one notebook: for its author, or on Gradescope."""

import os
import threading
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from course_utils.data.json_files import read_json
from course_utils.data.text import read_text
from course_utils.grading.batch.grader import Grader
from course_utils.grading.batch.kernel import Kernel
from course_utils.grading.batch.private import SEED
from course_utils.grading.batch.results import GRADED, Result
from course_utils.grading.batch.running import confined
from course_utils.grading.batch.scheme import Scheme, make_scheme
from course_utils.grading.batch.students import Student, typed_student
from course_utils.grading.batch.submissions import collect
from course_utils.grading.changes import exercise_in, packed_in, with_changes
from course_utils.grading.question import Exercise
from course_utils.grading.reports.gradescope import ABOUT, PRIVATE, as_results
from course_utils.grading.sandbox.isolation import (
    NOBODY,
    Isolation,
    Limits,
    best_isolation,
)
from course_utils.support.checks import InputError

# Gradescope gives 768 MB for us and the student together, and ten minutes.
ON_GRADESCOPE = Limits(seconds=15, memory_mb=560)


def check_notebook(
    path: Path, scheme: Scheme, limits: Limits
) -> tuple[Student, Result]:
    """A student's own run, with any changes that the notebook was released with."""
    if not path.is_file():
        raise InputError(f"There is no notebook {path}.")
    submission, *others = collect(path)
    if others:
        raise InputError(f"{path} holds several files. Check one at a time.")
    if (isolation := best_isolation()).is_broken:
        warnings.warn(
            f"{isolation.why_not}, so this runs with your rights.", stacklevel=2
        )
    with closing(Kernel(isolation, limits, threading.Event())) as for_judges:
        packed = packed_in(cell.source for cell in submission.cells)
        if packed and (name := exercise_in(packed)) in scheme.exercises:
            changed = with_changes(
                scheme.exercises[name], packed, partial(confined, for_judges)
            )
            scheme = replace(scheme, exercises={name: changed})
        result = Grader(scheme, isolation, limits).grade(submission)
    if result.status != GRADED:
        raise InputError(f"{path}: {result.status}. {result.notes[0]}")
    return typed_student(submission.cells), result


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
    results = {one.file: grader.grade(one) for one in submissions}
    return as_results(results, name, scheme.private.hidden.get(name, ()))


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
