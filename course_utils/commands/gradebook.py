"""`course gradebook`"""

import argparse
from pathlib import Path

from course_utils.commands import Commands, count, harmless, positive
from course_utils.support.checks import InputError


def add(commands: Commands) -> None:
    book = commands.add_parser(
        "gradebook", help="fill the scores into a Canvas or Moodle export"
    )
    book.add_argument(
        "grades", type=Path, metavar="GRADES", help="grades.csv, or its folder"
    )
    book.add_argument(
        "export", type=Path, metavar="EXPORT", help="your gradebook, as CSV"
    )
    book.add_argument(
        "--out", type=Path, metavar="CSV", help="(default: EXPORT's name with -filled)"
    )
    book.add_argument("--column", metavar="NAME", help="the assignment to fill in")
    book.add_argument("--exercise", metavar="NAME", help="if several were graded")
    book.add_argument(
        "--out-of", type=positive(float), metavar="POINTS", help="scale the scores"
    )
    book.add_argument(
        "--extra-credit", action="store_true", help="allow scores over the maximum"
    )
    book.set_defaults(run=_gradebook)


def _gradebook(options: argparse.Namespace) -> int:
    from course_utils.grading.gradebook.filled_file import write_filled
    from course_utils.grading.gradebook.filling import HEADINGS, fill_gradebook
    from course_utils.grading.gradebook.roster import read_export
    from course_utils.grading.reports.edits import read_grades
    from course_utils.grading.reports.grades_file import GRADES

    export, grades = options.export, options.grades
    grades = grades / GRADES if grades.is_dir() else grades
    scores, edits = read_grades(grades, options.extra_credit)
    sheet = read_export(export)
    filled = fill_gradebook(
        scores, sheet, options.exercise, options.column, options.out_of
    )
    out = options.out or export.with_stem(f"{export.stem}-filled")
    if out.resolve() in (export.resolve(), grades.resolve()):
        raise InputError(f"--out would replace {out}. Name a new file.")
    written, column = count(len(filled.values), "score"), sheet.names[filled.place]
    lines = [f"Wrote {out}, with {written} in {column!r}."]
    lines += write_filled(out, sheet, filled, grades.resolve())
    lists = filled.lists | {"edited": edits}
    for key, heading in HEADINGS.items():
        if lists[key]:
            lines += [f"\n{heading}:", *(f"  {item}" for item in lists[key])]
    print(harmless("\n".join(lines)))
    return 0
