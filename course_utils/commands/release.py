"""`course release` and `course gradescope`: what is set up before the work comes in."""

import argparse
from pathlib import Path

from course_utils.commands import Commands, count
from course_utils.commands.grade import (
    EXERCISE_HELP,
    add_private,
    add_seed,
    exercise_named,
    secret_scheme,
)
from course_utils.support.checks import InputError
from course_utils.support.texts import harmless


def add(commands: Commands) -> None:
    release = commands.add_parser(
        "release", help="write a notebook to hand out, with your points and questions"
    )
    release.add_argument("exercise", metavar="EXERCISE", help=EXERCISE_HELP)
    release.add_argument("--out", required=True, type=Path, metavar="DIR")
    release.add_argument(
        "--package",
        default="",
        metavar="ADDRESS",
        help="where you have put the wheel, so that the notebook can fetch it",
    )
    add_private(release)
    release.set_defaults(run=_release)

    zipped = commands.add_parser("gradescope", help="build an autograder zip")
    zipped.add_argument("exercise", metavar="EXERCISE", help=EXERCISE_HELP)
    zipped.add_argument(
        "--out", type=Path, metavar="ZIP", help="(default: autograder-EXERCISE.zip)"
    )
    add_seed(zipped)
    add_private(zipped)
    zipped.set_defaults(run=_gradescope)


def _release(options: argparse.Namespace) -> int:
    from course_utils.book.start import pages_of_book
    from course_utils.book.wheel import as_wheel
    from course_utils.grading.batch.private import read_private
    from course_utils.grading.handout.release import released
    from course_utils.grading.notebooks import was_edited
    from course_utils.questions import EXERCISES
    from course_utils.support.atomic import open_atomically, write_atomically

    name, out = exercise_named(options.exercise), options.out
    private = read_private(options.private, EXERCISES)
    if private.folder and private.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} is for students, and holds your private folder.")
    blank = pages_of_book()[f"exercises/{name}.ipynb"]
    if was_edited(path := out / blank.name) or path.resolve() == blank.resolve():
        raise InputError(f"{path} holds other work. Move it, or choose another --out.")
    text = released(blank.read_text("utf-8"), EXERCISES[name], private, options.package)
    wheel, content = as_wheel()
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    with open_atomically(out / wheel) as file:
        file.write(content)
    marked = [q.points for q in private.changed(EXERCISES[name]).questions if q.points]
    questions = f"{count(len(marked), 'question')}, worth {sum(marked):g} points"
    where = f"Put it at {options.package}" if options.package else "Hand it out too"
    print(harmless(f"Wrote {path}: {questions}."))
    print(harmless(f"Wrote {out / wheel}, which the notebook installs. {where}."))
    return 0


def _gradescope(options: argparse.Namespace) -> int:
    from course_utils.environment import requirements
    from course_utils.grading.reports.gradescope import write_autograder

    name = exercise_named(options.exercise)
    if not (needs := requirements()):
        raise InputError("Install the package first, so that its needs are known.")
    path = options.out or Path()
    path = path / f"autograder-{name}.zip" if path.is_dir() else path
    write_autograder(path, scheme := secret_scheme(options), name, needs)
    print(harmless(f"Wrote {path}. It holds your secret seed: keep it from students."))
    if files := scheme.private.files:
        print(harmless(f"From your private folder it holds {', '.join(files)}."))
    return 0
