"""Which column of an export takes the scores, and what that column is out of."""

import re
from pathlib import Path

from course_utils.grading.gradebook.roster import KNOWN_IDS, NAMES, Roster
from course_utils.grading.reports.sheet import Sheet, as_number, plain
from course_utils.support.checks import InputError

# Canvas ends an assignment's name with its number, and Moodle with how it is shown.
ASSIGNMENT = re.compile(r"(?!.*\btotal \(real\)$)(.*) \((?:\d+|real)\)|(grade)")
NUMBERED = r"\b(?:exercises?|chapter|week|homework|hw|lab|assignment|set)\W*0*"


def names_exercise(wanted: str, name: str) -> bool:
    """Whether `wanted` is the exercise's name, its number or its notebook.

    >>> names_exercise("2", "02_bpe"), names_exercise("project 2", "project_2_vectors")
    (True, True)
    """
    stem = re.sub(r"^project\W*(?=\d)", "project_", Path(wanted).stem.lower())
    return stem.zfill(2) in (name, "_".join(_parts(name)[:2]).lstrip("_"))


def _parts(exercise: str) -> list[str]:
    """The word "project" or nothing, then the exercise's number, then its words."""
    parts = exercise.split("_")
    return parts if parts[0] == "project" else ["", *parts]


def choose_column(sheet: Sheet, wanted: str | None, exercise: str) -> int:
    """Never a new one: Canvas would take it for a new assignment."""
    names = [plain(name) for name in sheet.names]
    titles = {
        place: (found[1] or found[2]).removeprefix("assignment: ")
        for place, name in enumerate(names)
        if (found := ASSIGNMENT.fullmatch(name))
    }
    others = [p for p, n in enumerate(names) if n not in (*KNOWN_IDS, *NAMES, "")]
    if wanted:
        text = plain(wanted)
        fitting = (
            [place for place in others if names[place] == text]
            or [place for place, title in titles.items() if title == text]
            or [p for p in titles if re.search(rf"\b{re.escape(text)}\b", names[p])]
        )
    else:  # a lone assignment may be another than this one
        fitting = [
            p for p in titles if len(titles) == 1 and _suits(titles[p], exercise)
        ]
    if len(fitting) != 1:
        choices = ", ".join(repr(sheet.names[p]) for p in fitting or titles or others)
        raise InputError(
            f"Choose a column of the export with --column: {choices or 'none fits'}. "
            "If the assignment is not there, create it and export again."
        )
    return fitting[0]


def _suits(title: str, exercise: str) -> bool:
    """Whether a title is a worksheet's own "Grade", or names this exercise."""
    project, number, *words = _parts(exercise)
    if project and title != "grade" and "project" not in title:
        return False  # "BERT" or "Week 3" might be a chapter's exercises
    signs = [
        (r"project[\W_]*0*" if project else NUMBERED) + re.escape(number.lstrip("0")),
        r"[\W_]+".join(map(re.escape, words)),
    ]
    signs += ["".join(word[:1] for word in words)] * (len(words) > 2)
    return title == "grade" or any(
        sign and re.search(rf"(?<![^\W_]){sign}(?![^\W_])", title) for sign in signs
    )


def worksheet_maximum(roster: Roster, place: int) -> float | None:
    """The Maximum Grade of a Moodle worksheet, which stands in every row."""
    sheet = roster.sheet
    if plain(sheet.names[place]) != "grade":
        return None
    if sheet.place("scale") is not None:
        raise InputError(
            "This assignment is graded on a scale of words. In Moodle, set its grade "
            "type to Point, and download the worksheet again."
        )
    stated = (as_number(sheet.get(row, "maximum grade")) for row in roster.rows)
    return next(filter(None, stated), None)


def points_possible(roster: Roster, place: int) -> float | None:
    """What a Canvas export gives in its row of Points Possible."""
    if roster.points_row is None:
        return None
    stated = roster.sheet.get(roster.points_row, place)
    if plain(stated) == "(read only)":
        name = roster.sheet.names[place]
        raise InputError(f"Canvas would not import {name!r}. Name an assignment.")
    return as_number(stated)
