"""`course check`, `course grade` and `course regrade`"""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.commands import Commands, complain, count, positive
from course_utils.support.checks import InputError
from course_utils.support.texts import harmless

if TYPE_CHECKING:
    from course_utils.grading.batch.scheme import Scheme

EXERCISE_HELP = "its name, its number, or as in project_3"
PRACTICE_SEED = "course check"  # other cases than the notebook's, as the grader's are


def add(commands: Commands) -> None:
    check = commands.add_parser("check", help="run your notebook as the grader will")
    check.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    check.set_defaults(run=_check)

    grade = commands.add_parser("grade", help="grade a folder or zip of submissions")
    grade.epilog = (
        "The rows already in DIR are kept, so a late file can be graded into its "
        "class. After an interruption, the same command goes on where it stopped."
    )
    grade.add_argument("source", type=Path, metavar="FOLDER_OR_ZIP")
    grade.add_argument("--out", required=True, type=Path, metavar="DIR")

    regrade = commands.add_parser("regrade", help="grade all of a week's files again")
    regrade.add_argument(
        "out", type=Path, metavar="DIR", help="that `course grade` wrote"
    )
    regrade.set_defaults(source=None)

    for command in (grade, regrade):
        command.set_defaults(run=_grade)
        command.add_argument(
            "--exercise",
            action="append",
            default=[],
            metavar="NAME",
            help="the one that was set; any other gets no score. May be repeated",
        )
        command.add_argument(
            "--jobs",
            type=positive(int),
            metavar="N",
            help="at once (default: the cores)",
        )
        command.add_argument(
            "--no-sandbox",
            action="store_true",
            help="go on even if bubblewrap is installed and does not work",
        )
        add_seed(command)
        add_private(command)
    for command in (check, grade, regrade):
        command.add_argument(
            "--timeout",
            type=positive(float),
            default=20,
            metavar="SECONDS",
            help="for one cell, or one question (default: 20)",
        )
        command.add_argument(
            "--memory",
            type=positive(int),
            default=1_024,
            metavar="MB",
            help="(default: 1024)",
        )


def add_seed(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--seed", metavar="SECRET", help="(default: one made for you, and kept)"
    )


def add_private(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--private",
        type=Path,
        metavar="FOLDER",
        help="of your own questions and points",
    )


def _check(options: argparse.Namespace) -> int:
    from course_utils.grading.assembly import check_notebook
    from course_utils.grading.sandbox.isolation import Limits

    limits = Limits(options.timeout, options.memory)
    student, result = check_notebook(options.notebook, _scheme(PRACTICE_SEED), limits)
    lines = [f"{result.exercise}: {str(student) or 'no name given'}"]
    if not (student.name and student.id):
        lines.append("Fill in student_name and student_id before you hand it in.")
    lines += result.notes
    marks = [mark for mark in result.marks if mark.points]
    lines += [f"\n{m.feedback}" for m in marks if m.status != "correct"]
    rows = [(m.question, m.score, m.points, m.status) for m in marks]
    rows.append(("total", result.score, result.max_score, ""))
    width = max(len(row[0]) for row in rows)
    lines += [
        "",
        *(f"{q:{width}}  {s:2g} / {p:g}  {t}".rstrip() for q, s, p, t in rows),
    ]
    print(harmless("\n".join(lines)))
    return result.score < result.max_score


def _grade(options: argparse.Namespace) -> int:
    from course_utils.display import progress_bar
    from course_utils.grading.batch.results import GRADED, GRADER_ERROR, WRONG_EXERCISE
    from course_utils.grading.class_run import ClassRun
    from course_utils.grading.reports.summary import COPIES, SUMMARY
    from course_utils.grading.sandbox.isolation import Limits
    from course_utils.grading.scores.grades_file import GRADES

    out, asked = options.out, [*map(exercise_named, options.exercise)]
    run = ClassRun(
        out,
        secret_scheme(options),
        Limits(options.timeout, options.memory),
        options.jobs,
        asked,
        options.no_sandbox,
        progress_bar("Grading"),
        print,
    )
    graded = run.grade(options.source) if options.source else run.regrade()
    for entry in graded.entries:
        if entry.result.status != GRADED:
            complain(f"{entry.file}: {entry.result.status}. {entry.result.notes[0]}")
    statuses = Counter(entry.result.status for entry in graded.entries)
    if WRONG_EXERCISE in statuses and not asked:
        complain("If that exercise was set too, name each with --exercise.")
    tally = ", ".join(f"{n:,} {status}" for status, n in statuses.most_common())
    print(f"{count(len(graded.entries), 'file')}: {tally or 'none graded'}.")
    if earlier := graded.rows - len(graded.entries):
        print(f"Kept {count(earlier, 'other row')} from before.")
    if graded.pairs:
        print(
            harmless(
                f"Possible copies: {count(graded.pairs, 'pair')}, in {out / COPIES}."
            )
        )
    print(harmless(f"See {out / GRADES} and {out / SUMMARY}."))
    return GRADER_ERROR in statuses


def exercise_named(wanted: str) -> str:
    from course_utils.grading.naming import names_exercise
    from course_utils.questions import EXERCISES

    for name in EXERCISES:
        if names_exercise(wanted, name):
            return name
    raise InputError(f"No exercise {wanted!r}. Known: {', '.join(EXERCISES)}.")


def secret_scheme(options: argparse.Namespace) -> "Scheme":
    from course_utils.grading.batch.scheme import find_seed

    seed, origin = find_seed(options.seed, options.private)
    print(harmless(f"The secret seed is from {origin}."), flush=True)
    return _scheme(seed, options.private)


def _scheme(seed: str, private: Path | None = None) -> "Scheme":
    from course_utils.book.start import handed_out
    from course_utils.grading.batch.scheme import make_scheme
    from course_utils.questions import EXERCISES

    return make_scheme(EXERCISES, {n: handed_out(n) for n in EXERCISES}, seed, private)
