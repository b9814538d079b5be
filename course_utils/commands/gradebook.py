"""`course gradebook` and `course term`"""

import argparse
from pathlib import Path

from course_utils.commands import Commands, count, positive
from course_utils.support.checks import InputError
from course_utils.support.texts import harmless


def add(commands: Commands) -> None:
    book = commands.add_parser(
        "gradebook", help="fill the scores into a Canvas or Moodle export"
    )
    book.add_argument(
        "grades", type=Path, metavar="GRADES", help="grades.csv, or its folder"
    )
    book.set_defaults(run=_gradebook)
    term = commands.add_parser(
        "term", help="fill every week's column, and see who is falling behind"
    )
    term.add_argument(
        "folder", type=Path, metavar="FOLDER", help="that holds each week's folder"
    )
    term.set_defaults(run=_term)
    for command in (book, term):
        command.add_argument(
            "export", type=Path, metavar="EXPORT", help="your gradebook, as CSV"
        )
        command.add_argument(
            "--out",
            type=Path,
            metavar="CSV",
            help="(default: EXPORT's name with -filled)",
        )
        command.add_argument(
            "--extra-credit", action="store_true", help="allow scores over the maximum"
        )
    book.add_argument("--column", metavar="NAME", help="the assignment to fill in")
    book.add_argument("--exercise", metavar="NAME", help="if several were graded")
    book.add_argument(
        "--out-of", type=positive(float), metavar="POINTS", help="scale the scores"
    )
    book.add_argument(
        "--feedback", type=Path, metavar="ZIP", help="also write everyone's, to upload"
    )


def _gradebook(options: argparse.Namespace) -> int:
    from course_utils.grading.gradebook.columns import choose_column
    from course_utils.grading.gradebook.filled_file import check_place, write_filled
    from course_utils.grading.gradebook.filling import (
        as_lines,
        fill_comments,
        fill_scores,
    )
    from course_utils.grading.gradebook.returning import (
        check_replaceable,
        write_returns,
    )
    from course_utils.grading.gradebook.roster import Roster, read_export
    from course_utils.grading.gradebook.week import Week

    week, roster = (
        Week(options.grades, options.extra_credit),
        Roster(read_export(options.export)),
    )
    out, sheet = _out(options), roster.sheet
    check_place(out, [options.export, week.path, week.folder / "overrides.csv"])
    if options.feedback:
        check_place(options.feedback, [out])
        check_replaceable(options.feedback)
    exercise = week.exercise_named(options.exercise)
    column = options.column or (None if roster.is_worksheet else week.policy.column)
    place, placed = choose_column(sheet, column, exercise), week.place(exercise, roster)
    scores = fill_scores(placed, roster, place, options.out_of or week.policy.out_of)
    columns = [
        (week.path, one)
        for one in (scores, *fill_comments(placed, roster, scores.out_of))
    ]
    lines = [f"Followed {path}." for path in week.policy_files]
    written = count(len(scores.values), "score")
    lines.append(f"Wrote {out}, with {written} in {sheet.names[place]!r}.")
    week.remember(
        exercise, None if roster.is_worksheet else sheet.names[place], scores.out_of
    )
    lines += write_filled(out, sheet, columns)
    if options.feedback:
        files = write_returns(options.feedback, week, placed, roster, scores.out_of)
        lines.append(
            f"Wrote {options.feedback}, with {count(files, 'file')} of feedback."
        )
    print(harmless("\n".join([*lines, *as_lines(placed.lists)])))
    return 0


def _term(options: argparse.Namespace) -> int:
    from course_utils.grading.gradebook.filled_file import check_place, write_filled
    from course_utils.grading.gradebook.filling import as_lines
    from course_utils.grading.gradebook.roster import Roster, read_export
    from course_utils.grading.term.columns import fill_term
    from course_utils.grading.term.overview import PAGE, TOTALS, write_overview

    folder, roster, out = (
        options.folder,
        Roster(read_export(options.export)),
        _out(options),
    )
    if roster.is_worksheet:
        raise InputError(
            f"{options.export} is one assignment's worksheet. For the term, export the "
            "gradebook: Grades > Export > Plain text file."
        )
    check_place(out, [options.export, folder / TOTALS])
    parts = fill_term(folder, roster, options.extra_credit)
    lines = []
    for part in parts:
        written, name = (
            count(len(part.filled.values), "score"),
            roster.sheet.names[part.filled.place],
        )
        lines.append(f"\n== {part.week.folder.name}: {written} in {name!r}")
        lines += as_lines(part.placed.lists)
    lines += ["", f"Wrote {out}."]
    lines += write_filled(out, roster.sheet, [(p.week.path, p.filled) for p in parts])
    behind = write_overview(folder, parts, roster)
    lines.append(
        f"Wrote {folder / TOTALS} and {folder / PAGE}. Falling behind: {behind}."
    )
    print(harmless("\n".join(lines).strip()))
    return 0


def _out(options: argparse.Namespace) -> Path:
    export: Path = options.export
    return options.out or export.with_stem(f"{export.stem}-filled")
