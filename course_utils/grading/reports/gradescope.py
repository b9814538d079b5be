"""Gradescope's formats: the autograder's zip, and the results that it must write."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from course_utils import PACKAGE
from course_utils.grading.batch.results import GRADED, GRADER_ERROR, Result
from course_utils.grading.batch.scheme import POINTS, SEED, Scheme
from course_utils.support.atomic import open_atomically

FORMAT, VERSION = "text-to-vectors autograder", 1
ABOUT, PRIVATE = "autograder.json", "private"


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
    for source in sorted(PACKAGE.rglob("*")):
        inside = source.relative_to(PACKAGE.parent)
        if source.is_file() and not {"__pycache__", "pages"} & {*inside.parts}:
            files[inside.as_posix()] = source.read_bytes()
    if private := scheme.private:
        for source in [*private.glob("[!.]*.py"), *private.glob(POINTS)]:
            files[f"{PRIVATE}/{source.name}"] = source.read_bytes()
    with open_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if name in ("setup.sh", "run_autograder") else 0o644
            member.create_system, member.external_attr = 3, (0o100000 | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def as_results(results: Mapping[str, Result], exercise: str) -> dict[str, Any]:
    """results.json, from the best of the files that are this exercise."""
    lines, fitting = [], []
    for file, result in results.items():
        if result.status != GRADED:
            lines.append(f"{file}: {result.status}. {' '.join(result.notes)}")
        elif result.exercise != exercise:
            lines.append(f"{file} is {result.exercise}, but this is {exercise}.")
        else:
            fitting.append((file, result))
    report: dict[str, Any] = {"visibility": "visible", "output_format": "text"}
    if any(result.status == GRADER_ERROR for result in results.values()):
        # With no score, Gradescope reports a failure rather than recording a zero.
        lines.append("This is no fault of yours. Please tell your instructor.")
        return report | {"output": "\n".join(lines)}
    if not fitting:
        return report | {"score": 0, "tests": [], "output": "\n".join(lines)}
    file, best = max(fitting, key=lambda pair: pair[1].score)
    tests = [
        {
            "name": mark.title,
            "number": str(number),
            "score": mark.score,
            "max_score": mark.points,
            "status": "passed" if mark.status == "correct" else "failed",
            "output": mark.feedback,
            "output_format": "text",
            "visibility": "visible",
        }
        for number, mark in enumerate(best.marks, start=1)
    ]
    output = "\n".join([f"Graded {file}.", *best.notes, *lines])
    return report | {"score": best.score, "tests": tests, "output": output}
