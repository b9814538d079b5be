"""What a batch is graded by: the questions, their points, and the secret seed."""

import os
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock

from course_utils.data.text import read_text
from course_utils.grading.batch.cells import Cell, own_code
from course_utils.grading.batch.private import SEED, Private, read_private, starter_of
from course_utils.grading.batch.submissions import Refused, Submission
from course_utils.grading.question import Exercise
from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError

START = re.compile(r"""start_exercise\(\s*["'](\w+)["'](?:.{,80}?version=(\d{1,9}))?""")


@dataclass(frozen=True)
class Scheme:
    exercises: Mapping[str, Exercise]
    handed_out: Mapping[str, Sequence[str]]  # the code cells of each blank notebook
    seed: str
    private: Private = field(default_factory=Private)

    @property
    def starters(self) -> dict[str, dict[str, str]]:
        """The code that was handed out for each question, by its exercise."""
        return {
            name: own_code(
                [q.id for q in self.exercises[name].questions],
                [Cell(0, s) for s in sources],
            )
            for name, sources in self.handed_out.items()
        }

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
    folder: Path | None = None,
) -> Scheme:
    """The course's exercises, as a private folder changes them."""
    private = read_private(folder, exercises)
    changed = {name: private.changed(one) for name, one in exercises.items()}
    cells = {
        name: [*ours, *_own_starters(exercises[name], private)]
        for name, ours in handed_out.items()
    }
    return Scheme(changed, cells, seed, private)


def _own_starters(exercise: Exercise, private: Private) -> list[str]:
    ours = {question.id for question in exercise.questions}
    own = private.questions.get(exercise.name, [])
    return [starter_of(q) for q in own if q.starter or q.statement or q.id not in ours]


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
