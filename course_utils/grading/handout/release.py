"""The notebook that `course release` writes."""

import json
import re
import warnings
from dataclasses import replace

import nbformat

from course_utils.grading.batch.private import Private
from course_utils.grading.changes import pack
from course_utils.grading.handout.editing import with_own_questions
from course_utils.grading.handout.freezing import frozen
from course_utils.grading.notebooks import sealed
from course_utils.grading.question import Exercise
from course_utils.support.checks import InputError

MOST_PACKED = 300_000  # characters; the grader takes a million in all
LINK_IN_THE_BOOK = re.compile(r"\[([^\]]+)\]\([\w./]+\.(?:md|ipynb)(?:#[^)]*)?\)")


def released(blank: str, ours: Exercise, private: Private, package: str = "") -> str:
    """`blank` is our own notebook, and `package` an address that pip can install."""
    notebook, theirs = nbformat.reads(blank, 4), private.changed(ours)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":  # there are no other pages beside this one
            cell.source = LINK_IN_THE_BOOK.sub(r"\1", cell.source)
        elif package:
            address = f"published = {json.dumps([package])}"
            cell.source = re.sub(r"published = \[\].*", lambda _: address, cell.source)  # noqa: B023
    if theirs != ours:
        packed = _packed(ours, theirs, private)
        notebook.cells = with_own_questions(notebook.cells, ours, theirs, packed)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # so that the same folder gives the same file
    return sealed(notebook)


def _packed(ours: Exercise, theirs: Exercise, private: Private) -> str:
    known = {question.id: question for question in ours.questions}
    own = [
        question
        for question in theirs.questions
        if question.id not in known
        or question != replace(known[question.id], points=question.points)
        if question.points or question.id in known
    ]
    for question in own:
        is_asked_anew = question.id not in known or question.statement
        if (
            is_asked_anew
            and (question.planted or question.trial)
            and not question.starter
        ):
            raise InputError(
                f"{question.id} has a planted bug or a trial, so it needs starter=, "
                "the "
                "text of the cell that students begin from."
            )
        if question.id not in known and not question.statement:
            warnings.warn(
                f"{question.id} has no statement=, so the notebook gives only its "
                "title and examples.",
                stacklevel=2,
            )
    points = {question.id: question.points for question in theirs.questions}
    packed = pack(ours.name, points, [frozen(q, private.helpers) for q in own])
    if len(packed) > MOST_PACKED:
        raise InputError(
            f"The cases of {', '.join(q.id for q in own)} are too large for a "
            "notebook. "
            "Draw fewer, or smaller ones."
        )
    return packed
