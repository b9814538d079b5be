"""What an exercise's page needs to know of its notebook."""

import re
from typing import Any

from course_utils.book.start import code_cells
from course_utils.grading.batch.cells import PICTURE, Cell
from course_utils.questions import EXERCISES

# By what a cell of each role holds, in the order to try them.
ROLES = {
    "set-up": r"install_missing\(",
    "start": r"start_exercise\(",
    "identity": r"^student_name =",
    "picture": f"^{PICTURE}",
    "check": r"exercise\.check\(",
    "finish": r"exercise\.finish\(",
    "experiment": r"exercise\.(passed|ready)\(",
}
ONLY_A_TABLE = "from course_utils.display import show_table"


def needs_torch(name: str) -> bool:
    return "import torch" in EXERCISES[name].stand_ins


def describe(name: str) -> dict[str, Any]:
    """Each code cell's role. An experiment that cannot run in a page is "elsewhere"."""
    cells, stays_elsewhere = [], False
    for number, (cell_id, source) in enumerate(code_cells(name).items(), start=1):
        role = next((r for r, mark in ROLES.items() if re.search(mark, source)), "")
        cell: dict[str, Any] = {"number": number, "id": cell_id, "source": source}
        if role == "experiment":
            # Once one has loaded data, those after it go on with that.
            stays_elsewhere |= "import" in source.replace(ONLY_A_TABLE, "")
            role = "elsewhere" if stays_elsewhere else role
        elif not role:
            defined = Cell(number, source).defines()
            (question,) = [q for q in EXERCISES[name].questions if q.id in defined]
            cell |= {"question": question.id, "title": question.title}
            cell |= {"points": question.points, "hints": question.hints}
        cells.append(cell | {"role": role or "answer"})
    return {"name": name, "cells": cells}
