"""`course gradebook` on ever larger classes, beside only copying the same files."""

import csv
import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.grading import grade, write_class
from benchmarks.harness import print_header, print_machine, print_row, timed
from course_utils.grading.batch.students import Student
from course_utils.grading.scores.grades_file import as_csv, as_table, row_of
from course_utils.grading.scores.ledger import read_ledger, write_ledger

REAL = 10  # notebooks are graded, and their results shared out among the class


def write_week(folder: Path, graded: Path, size: int) -> None:
    """As from Canvas. One in ten is late, and one in twenty has an override."""
    real = list(read_ledger(graded).values())
    entries = [
        replace(
            real[n % REAL],
            file=f"number{n}student_{'LATE_' * (n % 10 == 0)}{n}_{n}_work.ipynb",
            student=Student(f"Student Number{n}", f"s{n}"),
        )
        for n in range(size)
    ]
    roster = [[f"Number{n}, Student", f"{n}", f"s{n}", ""] for n in range(size)]
    files = {
        "grades.csv": as_csv([*map(row_of, entries)]),
        "export.csv": as_table(["Student", "ID", "SIS User ID", "Week 2 (1)"], roster),
        "overrides.csv": as_table(
            ["student", "score"], ([f"s{n}", "9"] for n in range(0, size, 20))
        ),
        "policy.toml": "late_penalty = 10",
    }
    folder.mkdir()
    write_ledger(folder, {entry.file: entry for entry in entries})
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8", newline="")


def fill(folder: Path, size: int, *options: str) -> None:
    command = ["gradebook", str(folder), str(folder / "export.csv"), *options]
    run = [sys.executable, "-m", "course_utils", *command]
    assert f"with {size:,} scores" in subprocess.check_output(run, text=True)


def only_read_and_write(folder: Path) -> None:
    json.loads((folder / "grades.json").read_bytes())
    for name in ("grades.csv", "export.csv"):
        with (folder / name).open() as old, (folder / "copy").open("w") as new:
            csv.writer(new).writerows(csv.reader(old))


def main() -> None:
    print_machine()
    print_header(
        "Students",
        "course gradebook (s)",
        "For each (ms)",
        "With --feedback (s)",
        "json and csv (s)",
    )
    with TemporaryDirectory() as name:
        write_class(top := Path(name), REAL)
        grade(top, REAL)
        for size in (300, 1_000, 5_000, 20_000):
            write_week(week := top / f"{size}", top / "out", size)
            zipped = ["--feedback", str(week / "feedback.zip")]
            ours, with_zip, floor = (
                timed(work)[0]
                for work in (
                    partial(fill, week, size),
                    partial(fill, week, size, *zipped),
                    partial(only_read_and_write, week),
                )
            )
            each = f"{1_000 * ours / size:.2f}"
            print_row(
                f"{size:,}", f"{ours:.1f}", each, f"{with_zip:.1f}", f"{floor:.2f}"
            )


if __name__ == "__main__":
    main()
