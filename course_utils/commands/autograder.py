"""What `run_autograder` runs on Gradescope, with the zip's folder and the one above."""

import json
import sys
import traceback
from pathlib import Path

from course_utils.grading.assembly import grade_on_gradescope
from course_utils.grading.batch.results import GRADER_ERROR, Result
from course_utils.grading.reports.gradescope import as_results
from course_utils.questions import EXERCISES
from course_utils.support.atomic import write_atomically


def main(source: Path, root: Path) -> None:
    (root / "results").mkdir(exist_ok=True)
    try:
        report = grade_on_gradescope(source, root, EXERCISES)
    except Exception as error:
        traceback.print_exc()  # for the instructor
        report = as_results(
            {"The grader": Result(GRADER_ERROR, notes=[repr(error)])}, ""
        )
    write_atomically(root / "results/results.json", json.dumps(report, indent=1))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
