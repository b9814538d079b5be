"""An instructor's private folder: their questions and points, and what those need."""

import importlib
import math
import re
import runpy
import sys
import textwrap
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from course_utils.data.text import read_text
from course_utils.data.toml_files import read_toml
from course_utils.grading.question import Exercise, Question
from course_utils.grading.sandbox.wire import to_line
from course_utils.support.checks import InputError
from course_utils.support.folders import walk

POINTS, SEED = "points.toml", "seed.txt"
MEANT_AS_EXERCISE = re.compile(r"(project\W?_?)?\d", re.I)
_on_the_path: list[Path] = []  # the folder whose helpers can be imported


@dataclass(frozen=True)
class Private:
    """By default, no folder and so no change. Tables are by the exercise's name."""

    folder: Path | None = None
    questions: Mapping[str, list[Question]] = field(default_factory=dict)
    points: Mapping[str, dict[str, float]] = field(default_factory=dict)
    hidden: Mapping[str, set[str]] = field(default_factory=dict)  # on Gradescope

    def changed(self, exercise: Exercise) -> Exercise:
        own, points = (
            self.questions.get(exercise.name, []),
            self.points.get(exercise.name, {}),
        )
        by_id = {question.id: question for question in (*exercise.questions, *own)}
        scored = (replace(q, points=points.get(q.id, q.points)) for q in by_id.values())
        return replace(exercise, questions=tuple(scored))

    @property
    def files(self) -> dict[str, Path]:
        """All that its questions may need. A class's work and grades are not that."""
        if not self.folder:
            return {}
        graded = [path.parent for path in self.folder.rglob("grades.json")]
        return {
            path.relative_to(self.folder).as_posix(): path
            for path in walk(self.folder, leave_out=graded)
            if path.is_file() and path != self.folder / SEED and not _holds_work(path)
        }

    @property
    def helpers(self) -> set[str]:
        modules = (name for name in self.files if name.endswith(".py"))
        return {name.removesuffix(".py").partition("/")[0] for name in modules}


def read_private(folder: Path | None, exercises: Mapping[str, Exercise]) -> Private:
    if folder is None:
        return Private()
    if not folder.is_dir():
        raise InputError(f"There is no private folder {folder}.")
    _let_helpers_import(folder)
    files = sorted(folder.glob("[!.]*.py"))
    questions = {p.stem: _questions_in(p) for p in files if p.stem in exercises}
    for path in files:
        if path.stem not in exercises and _was_meant_to_ask(path):
            raise _no_exercise(path, path.stem, exercises)
    private = Private(folder, questions)
    points: dict[str, dict[str, float]] = {}
    hidden: dict[str, set[str]] = {}
    path = folder / POINTS
    for name, table in (read_toml(path) if path.exists() else {}).items():
        if name not in exercises:
            raise _no_exercise(path, name, exercises)
        if not isinstance(table, dict):
            raise InputError(f"{path}: write [{name}], and under it question = points.")
        known = {q.id: q.points for q in private.changed(exercises[name]).questions}
        points[name], hidden[name] = {}, set()
        for key, setting in table.items():
            if key not in known:
                raise InputError(
                    f"{path}: {name} has no {key!r}. It has: {', '.join(known)}."
                )
            points[name][key], is_hidden = _setting(path, key, setting, known[key])
            hidden[name] |= {key} if is_hidden else set()
    return replace(private, points=points, hidden=hidden)


def starter_of(question: Question) -> str:
    """The cell in which a private question is answered."""
    if question.starter:
        return textwrap.dedent(question.starter).strip()
    count = len(question.cases(0)[0].inputs)
    names = ["x"] if count == 1 else [f"x{n + 1}" for n in range(count)]
    todo = "raise NotImplementedError  # replace this line with your code"
    return f"def {question.id}({', '.join(names)}):\n    {todo}"


def _holds_work(path: Path) -> bool:
    """A notebook, or a zip of them, or a copy of the package."""
    names = [path.name]
    if path.suffix in (".zip", ".whl") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    return any(name.endswith((".ipynb", "autograder.json")) for name in names)


def _let_helpers_import(folder: Path) -> None:
    """In place of any other private folder's, whose helpers may have the same names."""
    for old in _on_the_path:
        sys.path[:] = [entry for entry in sys.path if entry != str(old)]
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") or ""
            if file.startswith(str(old / name.partition(".")[0])):
                del sys.modules[name]
    _on_the_path[:] = [folder.resolve()]
    sys.path.append(str(folder.resolve()))
    importlib.invalidate_caches()


def _was_meant_to_ask(path: Path) -> bool:
    """A misspelt name must not pass for a helper's, and its questions go unasked."""
    return bool(MEANT_AS_EXERCISE.match(path.stem)) or (
        path.stem not in sys.modules
        and bool(re.search(r"^QUESTIONS\b", read_text(path), re.M))
    )


def _no_exercise(path: Path, name: str, known: Mapping[str, Exercise]) -> InputError:
    return InputError(
        f"{path}: there is no exercise {name!r}. Known: {', '.join(known)}."
    )


def _questions_in(path: Path) -> list[Question]:
    try:
        found = list(runpy.run_path(str(path.resolve()))["QUESTIONS"])
        if not all(question.cases("trial") for question in found):
            raise InputError("a question draws no cases")
    except Exception as error:
        advice = ' Open a data file as Path(__file__).parent / "name".'
        raise InputError(
            f"{path} must define QUESTIONS, a list of `Question`, but gave "
            f"{type(error).__name__}: {error}."
            + advice
            * isinstance(error, FileNotFoundError)
        ) from None
    for question in found:
        _check_can_travel(path, question)
    return found


def _check_can_travel(path: Path, question: Question) -> None:
    """Its inputs and its trial's text have to reach the student's process."""
    try:
        to_line([case.inputs for case in question.cases("trial")])
    except TypeError as error:
        raise InputError(
            f"{path}: the inputs of {question.id} must be Python's own numbers, "
            "strings, "
            f"lists and so on. For NumPy's, use .tolist(). {error}."
        ) from None
    if question.trial and getattr(question.trial, "__name__", "<")[0] == "<":
        raise InputError(f"{path}: write the trial of {question.id} with `def`.")


def _setting(path: Path, key: str, setting: Any, usual: float) -> tuple[float, bool]:
    """Its points, and whether it is hidden."""
    fields = dict(setting) if isinstance(setting, dict) else {"points": setting}
    points, is_hidden = fields.pop("points", usual), fields.pop("hidden", False)
    if fields or not isinstance(is_hidden, bool):
        raise InputError(f"{path}: write {key} = {{ points = 2, hidden = true }}.")
    if type(points) not in (int, float) or not 0 <= points < math.inf:
        raise InputError(f"{path}: {key} needs points from 0 up, not {points!r}.")
    return points, is_hidden
