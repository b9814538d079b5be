"""Made-up submissions, and the `course` command to grade them with."""

import csv
import json
from pathlib import Path

from course_utils.cli import main

ROOT = Path(__file__).parents[2]
BPE = "02_byte_pair_encoding"
POINTS = {
    "count_pairs": 1,
    "merge_pair": 2,
    "split_word": 2,
    "learn_capped": 4,
    "savings": 3,
    "recover_merges": 4,
}


def cells_of(exercise=BPE, *, solved=True):
    """The code of a notebook in which each starter has been worked on in place."""
    master = json.loads((ROOT / f"exercises/solutions/{exercise}.ipynb").read_bytes())
    cells = []
    for cell in master["cells"]:
        source = "".join(cell["source"])
        if "solution" in cell["metadata"].get("tags", []):
            cells[-1] = source if solved else cells[-1]
        elif cell["cell_type"] == "code":
            cells.append(source)
    return cells


def answers(**changed):
    """Chapter 2's answers and nothing else, which is quick to grade."""
    cells = cells_of()
    found = {q: next(c for c in cells if f"def {q}(" in c) for q in POINTS}
    return list((found | changed).values())


def notebook(cells, name="", id="", **more):
    identity = [f"student_name = {name!r}\nstudent_id = {id!r}"] * bool(name or id)
    code = [{"cell_type": "code", "source": s, **more} for s in [*identity, *cells]]
    return json.dumps({"cells": code})


def hand_in(folder, files):
    for name, content in files.items():
        content = notebook(content) if isinstance(content, list) else content
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    return folder


def course(*arguments, status=0):
    assert main([str(argument) for argument in arguments]) == status


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grade(source, out, *options, status=0):
    course("grade", source, "--out", out, "--seed", "a secret", *options, status=status)
    return {row["file"]: row for row in rows_in(out / "grades.csv")}


def edit(out, file, **cells):
    """Change a row of grades.csv, as in a spreadsheet."""
    rows = [r | cells if r["file"] == file else r for r in rows_in(out / "grades.csv")]
    with (out / "grades.csv").open("w", encoding="utf-8", newline="") as opened:
        writer = csv.DictWriter(opened, list(rows[0] | cells))
        writer.writeheader()
        writer.writerows(rows)


def feedback(out, name):
    (page,) = out.glob(f"feedback/{name}-????????.html")
    return " ".join(page.read_text("utf-8").split())


def lost(row):
    assert row["status"] == "graded"
    return {q for q, points in POINTS.items() if float(row[q]) < points}
