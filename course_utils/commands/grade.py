"""`course check`, `course grade` and `course gradescope`"""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.commands import Commands, complain, count, harmless, positive

if TYPE_CHECKING:
    from course_utils.grading.batch.grader import Grader
    from course_utils.grading.batch.results import Entry
    from course_utils.grading.batch.scheme import Scheme
    from course_utils.grading.batch.submissions import Submission
    from course_utils.grading.sandbox.isolation import Isolation, Limits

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
    zipped.add_argument("exercise", metavar="EXERCISE", help="its name or its number")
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
    from course_utils.grading.batch.grader import Grader
    from course_utils.grading.batch.results import GRADED
    from course_utils.grading.batch.students import typed_student
    from course_utils.grading.batch.submissions import collect

    if not options.notebook.is_file():
        raise ValueError(f"There is no notebook {options.notebook}.")
    submission, *others = collect(options.notebook)
    if others:
        raise ValueError(
            f"{options.notebook} holds several files. Check one at a time."
        )
    grader = Grader(_scheme(PRACTICE_SEED), _isolation([]), _limits(options))
    result = grader.grade(submission)
    if result.status != GRADED:
        raise ValueError(f"{options.notebook}: {result.status}. {result.notes[0]}")
    student = typed_student(submission.cells)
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
    from course_utils.grading.batch.results import GRADED, GRADER_ERROR
    from course_utils.grading.batch.submissions import collect
    from course_utils.grading.reports.grades_file import GRADES
    from course_utils.grading.reports.grades_folder import GradesFolder, sole_use
    from course_utils.grading.reports.ledger import read_ledger
    from course_utils.grading.reports.pages import SUMMARY

    out, ours = options.out, [path for path in (options.out, options.private) if path]
    if out.resolve() == options.source.resolve():
        raise ValueError("--out must not be the submissions' own folder.")
    submissions = collect(options.source, leave_out=ours)
    grader = _class_grader(options, ours)
    out.mkdir(parents=True, exist_ok=True)
    with sole_use(out / ".lock", out):
        read_ledger(out)  # a folder that we cannot add to is refused before the work
        entries = _grade_all(grader, submissions, options)
        folder = GradesFolder(out)  # only now, as it may have been edited meanwhile
        folder.add(entries)
        rows = folder.save()
    for notice in folder.notices:
        complain(notice)
    for entry in entries:
        if entry.result.status != GRADED:
            complain(f"{entry.file}: {entry.result.status}. {entry.result.notes[0]}")
    statuses = Counter(entry.result.status for entry in entries)
    tally = ", ".join(f"{n:,} {status}" for status, n in statuses.most_common())
    print(f"{count(len(entries), 'file')}: {tally}.")
    if earlier := len(rows) - len(entries):
        print(f"Kept {count(earlier, 'other row')} from before.")
    print(harmless(f"See {out / GRADES} and {out / SUMMARY}."))
    return GRADER_ERROR in statuses


def _class_grader(options: argparse.Namespace, ours: list[Path]) -> "Grader":
    from course_utils.grading.batch.grader import Grader
    from course_utils.grading.batch.scheme import own_seed_file
    from course_utils.grading.reports.ledger import RESULTS

    scheme = _secret_scheme(options)
    isolation = _isolation([options.source, *ours, own_seed_file().parent])
    if isolation.why_not:
        complain(
            f"{isolation.why_not}, so the students' code will run with your rights: it "
            "can reach the network, the solutions and your files. Press Ctrl+C to stop."
        )
    return Grader(scheme, isolation, _limits(options), options.out / RESULTS)


def _grade_all(
    grader: "Grader", submissions: "list[Submission]", options: argparse.Namespace
) -> "list[Entry]":
    import psutil

    from course_utils.display.progress_bars import progress_bar
    from course_utils.grading.batch.results import Entry
    from course_utils.grading.batch.students import student_of
    from course_utils.grading.batch.submissions import place_of
    from course_utils.support.cores import usable_cores

    if done := sum(bool(grader.stored(one)) for one in submissions):
        print(f"Resuming: {done:,} of {len(submissions):,} are graded already.")
    room = psutil.virtual_memory().total // (2 * options.memory << 20)
    jobs = options.jobs or max(1, min(usable_cores(), room))
    results = grader.grade_all(submissions, jobs, progress_bar("Grading"))
    return [
        Entry(
            one.file,
            student_of(one.file, one.cells),
            result,
            place_of(one, options.source),
            one.digest,
        )
        for one, result in zip(submissions, results, strict=True)
    ]


def _gradescope(options: argparse.Namespace) -> int:
    from course_utils.environment import requirements
    from course_utils.grading.gradebook.columns import names_exercise
    from course_utils.grading.reports.gradescope import write_autograder
    from course_utils.questions import EXERCISES

    names = [name for name in EXERCISES if names_exercise(options.exercise, name)]
    if not names:
        known = ", ".join(EXERCISES)
        raise ValueError(f"No exercise {options.exercise!r}. Known: {known}.")
    if not (needs := requirements()):
        raise ValueError("Install the package first, so that its needs are known.")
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
    from course_utils.grading.batch.scheme import Scheme, with_private
    from course_utils.questions import EXERCISES

    exercises = with_private(EXERCISES, private) if private else EXERCISES
    return Scheme(
        exercises, {name: handed_out(name) for name in exercises}, seed, private
    )


def _isolation(hidden: list[Path]) -> "Isolation":
    from course_utils.grading.sandbox.isolation import best_isolation

    return best_isolation(hidden)


def _limits(options: argparse.Namespace) -> "Limits":
    from course_utils.grading.sandbox.isolation import Limits

    return Limits(seconds=options.timeout, memory_mb=options.memory)
