"""`course check`, `course grade` and `course gradescope`"""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.commands import Commands, complain, count, harmless, positive
from course_utils.support.checks import InputError

if TYPE_CHECKING:
    from course_utils.grading.batch.scheme import Scheme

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
    grade.add_argument(
        "--jobs", type=positive(int), metavar="N", help="at once (default: the cores)"
    )
    grade.set_defaults(run=_grade)

    zipped = commands.add_parser("gradescope", help="build an autograder zip")
    zipped.add_argument(
        "exercise", metavar="EXERCISE", help="its name, its number, or as in project_3"
    )
    zipped.add_argument(
        "--out", type=Path, metavar="ZIP", help="(default: autograder-EXERCISE.zip)"
    )
    zipped.set_defaults(run=_gradescope)

    for command in (check, grade):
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
    for command in (grade, zipped):
        command.add_argument(
            "--seed", metavar="SECRET", help="(default: one made for you, and kept)"
        )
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
    lines += [f"\n{m.feedback}" for m in result.marks if m.status != "correct"]
    rows = [(m.question, m.score, m.points, m.status) for m in result.marks]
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
    from course_utils.grading.assembly import grade_class
    from course_utils.grading.batch.results import GRADED, GRADER_ERROR
    from course_utils.grading.reports.grades_file import GRADES
    from course_utils.grading.reports.pages import SUMMARY
    from course_utils.grading.sandbox.isolation import Limits

    out, scheme = options.out, _secret_scheme(options)
    limits, progress = Limits(options.timeout, options.memory), progress_bar("Grading")
    entries, rows = grade_class(
        options.source, out, scheme, limits, options.jobs, progress, print
    )
    for entry in entries:
        if entry.result.status != GRADED:
            complain(f"{entry.file}: {entry.result.status}. {entry.result.notes[0]}")
    statuses = Counter(entry.result.status for entry in entries)
    tally = ", ".join(f"{n:,} {status}" for status, n in statuses.most_common())
    print(f"{count(len(entries), 'file')}: {tally}.")
    if earlier := rows - len(entries):
        print(f"Kept {count(earlier, 'other row')} from before.")
    print(harmless(f"See {out / GRADES} and {out / SUMMARY}."))
    return GRADER_ERROR in statuses


def _gradescope(options: argparse.Namespace) -> int:
    from course_utils.environment import requirements
    from course_utils.grading.gradebook.columns import names_exercise
    from course_utils.grading.reports.gradescope import write_autograder
    from course_utils.questions import EXERCISES

    names = [name for name in EXERCISES if names_exercise(options.exercise, name)]
    if not names:
        known = ", ".join(EXERCISES)
        raise InputError(f"No exercise {options.exercise!r}. Known: {known}.")
    if not (needs := requirements()):
        raise InputError("Install the package first, so that its needs are known.")
    path = options.out or Path()
    path = path / f"autograder-{names[0]}.zip" if path.is_dir() else path
    write_autograder(path, _secret_scheme(options), names[0], needs)
    print(harmless(f"Wrote {path}. It holds your secret seed: keep it from students."))
    return 0


def _secret_scheme(options: argparse.Namespace) -> "Scheme":
    from course_utils.grading.batch.scheme import find_seed

    seed, origin = find_seed(options.seed, options.private)
    print(harmless(f"The secret seed is from {origin}."), flush=True)
    return _scheme(seed, options.private)


def _scheme(seed: str, private: Path | None = None) -> "Scheme":
    from course_utils.book.start import handed_out
    from course_utils.grading.batch.scheme import make_scheme
    from course_utils.questions import EXERCISES

    return make_scheme(EXERCISES, {n: handed_out(n) for n in EXERCISES}, seed, private)
