"""Copying the masters' answers into the package, where they stand in for wrong ones.

python -m tools.stand_ins
"""

import json
from pathlib import Path

from course_utils.grading import Exercise
from course_utils.grading.definitions import Definition, definitions, gather
from course_utils.questions import EXERCISES, PROJECTS, STAND_INS
from course_utils.support.atomic import write_atomically

MASTERS = Path(__file__).parents[1] / "exercises/solutions"
NOTICE = "# Written by `make exercises` from the master notebook. It holds answers.\n"


def solved(name: str) -> dict[str, Definition]:
    """What a master defines. A solution follows its starter, and so replaces it."""
    cells = json.loads((MASTERS / f"{name}.ipynb").read_bytes())["cells"]
    return definitions("".join(c["source"]) for c in cells if c["cell_type"] == "code")


def due(exercise: Exercise) -> str:
    """Nothing follows the last question of an exercise, but a project has a finale."""
    names = [question.id for question in exercise.questions]
    needed = names if exercise.name in PROJECTS else names[:-1]
    return NOTICE + gather(solved(exercise.name), needed)


if __name__ == "__main__":
    for name, exercise in EXERCISES.items():
        write_atomically(STAND_INS / f"{name}.txt", due(exercise))
