"""Gradescope's formats: the autograder's zip, and the results that it must write."""

import json
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from course_utils import PACKAGE
from course_utils.grading.batch.private import SEED
from course_utils.grading.batch.results import GRADED, GRADER_ERROR, Mark, Result
from course_utils.grading.batch.scheme import Scheme
from course_utils.support.atomic import open_atomically
from course_utils.support.own_files import own_files

FORMAT, VERSION = "text-to-vectors autograder", 1
ABOUT, PRIVATE = "autograder.json", "private"
NO_FAULT = (
    "This is no fault of yours, and the score will not stand. Tell your instructor."
)


def write_autograder(
    path: Path, scheme: Scheme, exercise: str, requirements: Iterable[object]
) -> None:
    """The zip carries this very package, so it grades as `course grade` does."""
    about = {"format": FORMAT, "version": VERSION, "exercise": exercise}
    files: dict[str, str | bytes] = {
        ABOUT: json.dumps(about | {"handed_out": list(scheme.handed_out[exercise])}),
        "requirements.txt": "".join(f"{need}\n" for need in requirements),
        f"{PRIVATE}/{SEED}": scheme.seed,
    }
    for name in ("setup.sh", "run_autograder"):  # as text, for Unix's line ends
        files[name] = (PACKAGE / "grading/static" / name).read_text("utf-8")
    files |= {name: source.read_bytes() for name, source in own_files().items()}
    for name, source in scheme.private.files.items():
        files[f"{PRIVATE}/{name}"] = source.read_bytes()
    with open_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if name in ("setup.sh", "run_autograder") else 0o644
            member.create_system, member.external_attr = 3, (0o100000 | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def as_results(
    results: Mapping[str, Result], exercise: str, hidden: Collection[str] = ()
) -> dict[str, Any]:
    """results.json, from the best of the files that are this exercise."""
    lines, fitting = [], []
    for file, result in results.items():
        if result.status != GRADED:
            lines.append(f"{file}: {result.status}. {' '.join(result.notes)}")
        elif result.exercise != exercise:
            lines.append(f"{file} is {result.exercise}, but this is {exercise}.")
        else:
            fitting.append((file, result))
    tests, score = [], 0.0
    if fitting:
        file, best = max(fitting, key=lambda pair: pair[1].score)
        lines, score = [f"Graded {file}.", *best.notes, *lines], best.score
        tests = [
            _test(mark, hidden) | {"number": str(number)}
            for number, mark in enumerate(best.marks, start=1)
            if mark.points
        ]
    if any(result.status == GRADER_ERROR for result in results.values()):
        # Gradescope takes no results without a score. This test shows the instructor
        # which scores mean nothing.
        lines.append(NO_FAULT)
        tests.append(_test(Mark("", "The grader failed", 0, 0, "wrong", NO_FAULT), ()))
    report = {"visibility": "visible", "output_format": "text"}
    return report | {"score": score, "tests": tests, "output": "\n".join(lines)}


def _test(mark: Mark, hidden: Collection[str]) -> dict[str, Any]:
    return {
        "name": mark.title,
        "score": mark.score,
        "max_score": mark.points,
        "status": "passed" if mark.status == "correct" else "failed",
        "output": mark.feedback,
        "output_format": "text",
        "visibility": "after_due_date" if mark.question in hidden else "visible",
    }
