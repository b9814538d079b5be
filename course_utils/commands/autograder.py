"""What `run_autograder` runs on Gradescope, with the zip's folder and the one above."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from course_utils.data import read_text
from course_utils.grading.batch.grader import Grader
from course_utils.grading.batch.results import GRADER_ERROR, Result
from course_utils.grading.batch.scheme import SEED, Scheme, with_private
from course_utils.grading.batch.submissions import collect
from course_utils.grading.reports.gradescope import ABOUT, PRIVATE, as_results
from course_utils.grading.sandbox.isolation import (
    NOBODY,
    Isolation,
    Limits,
    best_isolation,
)
from course_utils.questions import EXERCISES
from course_utils.support.atomic import write_atomically

# Gradescope gives 768 MB for us and the student together, and ten minutes.
LIMITS = Limits(seconds=15, memory_mb=560)


def main(source: Path, root: Path) -> None:
    (root / "results").mkdir(exist_ok=True)
    try:
        report = _grade(source, root)
    except Exception as error:
        report = as_results(
            {"The grader": Result(GRADER_ERROR, notes=[repr(error)])}, ""
        )
    write_atomically(root / "results/results.json", json.dumps(report, indent=1))


def _grade(source: Path, root: Path) -> dict[str, Any]:
    about, private = json.loads(read_text(source / ABOUT)), source / PRIVATE
    name = about["exercise"]
    try:
        submissions = collect(root / "submission")
    except ValueError:
        nothing = Result("empty", notes=["Hand in the exercise's .ipynb file."])
        return as_results({"The submission": nothing}, name)
    exercises, seed = with_private(EXERCISES, private), read_text(private / SEED)
    scheme = Scheme(exercises, {name: about["handed_out"]}, seed)
    grader = Grader(scheme, _isolation(source, root), LIMITS)
    return as_results({one.file: grader.grade(one) for one in submissions}, name)


def _isolation(source: Path, root: Path) -> Isolation:
    """A container seldom allows bubblewrap, but root can run code as another user."""
    secrets = [source / PRIVATE, source / "course_utils/questions", root / "results"]
    isolation = best_isolation(secrets)
    if isolation.why_not and os.geteuid() == 0:
        for folder in secrets:
            folder.chmod(0o700)
        if not (humble := Isolation(user=NOBODY)).trouble():
            return humble
    if isolation.why_not:
        print(f"The student's code is not isolated: {isolation.why_not}.")
    return isolation


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
