"""What a batch is graded by: the questions, their points, and the secret seed."""

import math
import os
import re
import runpy
import secrets
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs
from filelock import FileLock

from course_utils.data.text import read_text
from course_utils.grading.batch.submissions import Refused, Submission
from course_utils.grading.question import Exercise, Question
from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError

POINTS, SEED = "points.toml", "seed.txt"
START = re.compile(r"""start_exercise\(\s*["'](\w+)["'](?:.{,80}?version=(\d{1,9}))?""")


@dataclass(frozen=True)
class Scheme:
    exercises: Mapping[str, Exercise]
    handed_out: Mapping[str, Sequence[str]]  # the code cells of each blank notebook
    seed: str
    private: Path | None = None

    def exercise_of(self, submission: Submission) -> Exercise:
        """The exercise whose functions the notebook defines, or that it names."""
        defined = {name for cell in submission.cells for name in cell.defines()}
        code = "\n".join(cell.source for cell in submission.cells)
        started = dict(START.findall(code))
        titles = re.findall(
            r"^# (Exercises|Project) (\d{1,2}):", submission.prose, re.M
        )
        starts = tuple(
            f"project_{n}_" if kind == "Project" else n.zfill(2) for kind, n in titles
        )

        def evidence(exercise: Exercise) -> float:
            titled = exercise.name.startswith(starts)
            answers = sum(question.id in defined for question in exercise.questions)
            return answers + 1.5 * (exercise.name in started) + titled

        best = max(self.exercises.values(), key=evidence)
        if not evidence(best):
            problem = (
                "It is a notebook, but not one from the course's exercises folder."
            )
            raise Refused("unknown exercise", problem)
        if int(started.get(best.name) or 0) > best.version:
            problem = (
                f"Its {best.name} is newer than this package's. Update the package."
            )
            raise Refused("newer version", problem)
        return best


def make_scheme(
    exercises: Mapping[str, Exercise],
    handed_out: Mapping[str, Sequence[str]],
    seed: str,
    private: Path | None = None,
) -> Scheme:
    changed = _with_private(exercises, private) if private else exercises
    return Scheme(changed, handed_out, seed, private)


def _with_private(
    exercises: Mapping[str, Exercise], folder: Path
) -> dict[str, Exercise]:
    """The exercises, changed by the folder's `<exercise>.py` and `points.toml`."""
    if not folder.is_dir():
        raise InputError(f"There is no private folder {folder}.")
    questions = {n: {q.id: q for q in e.questions} for n, e in exercises.items()}

    def of(name: str, path: Path) -> dict[str, Question]:
        if name not in questions:
            known = ", ".join(questions)
            raise InputError(f"{path}: there is no exercise {name!r}. Known: {known}.")
        return questions[name]

    for path in sorted(folder.glob("[!.]*.py")):
        of(path.stem, path).update((q.id, q) for q in _questions_in(path))
    for name, table in _points_in(path := folder / POINTS).items():
        own = of(name, path)
        if not isinstance(table, dict):
            raise InputError(f"{path}: write [{name}], and under it question = points.")
        for key, points in table.items():
            if key not in own:
                known = ", ".join(own)
                raise InputError(f"{path}: {name} has no {key!r}. It has: {known}.")
            if type(points) not in (int, float) or not 0 <= points < math.inf:
                raise InputError(
                    f"{path}: {key} needs points from 0 up, not {points!r}."
                )
            own[key] = replace(own[key], points=points)
    return {
        name: replace(exercise, questions=tuple(questions[name].values()))
        for name, exercise in exercises.items()
    }


def _questions_in(path: Path) -> list[Question]:
    try:
        found = list(runpy.run_path(str(path))["QUESTIONS"])
        if not all(question.cases("trial") for question in found):
            raise InputError("a question draws no cases")
    except Exception as error:
        raise InputError(
            f"{path} must define QUESTIONS, a list of `Question`, but gave "
            f"{type(error).__name__}: {error}"
        ) from None
    return found


def _points_in(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(read_text(path)) if path.exists() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def own_seed_file() -> Path:
    return platformdirs.user_config_path("text-to-vectors", appauthor=False) / SEED


def find_seed(given: str | None, private: Path | None) -> tuple[str, str]:
    """The secret seed, and where it came from. If there is none, one is made."""
    if given is not None:
        seed, origin = given, "--seed"
    elif "COURSE_SEED" in os.environ:
        seed, origin = os.environ["COURSE_SEED"], "COURSE_SEED"
    elif private and (private / SEED).exists():
        seed, origin = read_text(private / SEED), str(private / SEED)
    else:
        path = own_seed_file()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write_atomically(path, secrets.token_hex(16))
        seed, origin = read_text(path), str(path)
    if seed.strip() in ("", "0"):
        raise InputError(
            f"The seed in {origin} is empty, or is 0, whose cases the students see. "
            "Choose a long one that nobody can guess."
        )
    return seed.strip(), origin
