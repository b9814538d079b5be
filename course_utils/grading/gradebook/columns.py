"""Which column of an export takes the scores, and what that column is out of."""

import re

from course_utils.data.sheet import Sheet, as_number
from course_utils.grading.gradebook.roster import KNOWN_IDS, NAMES, Roster
from course_utils.grading.naming import parts_of
from course_utils.support.checks import InputError
from course_utils.support.texts import plain

# Canvas ends an assignment's name with its number, and Moodle with how it is shown.
ASSIGNMENT = re.compile(r"(?!.*\btotal \(real\)$)(.*) \((?:\d+|real)\)|(grade)")
NUMBERED = r"\b(?:exercises?|chapter|week|homework|hw|lab|assignment|set)\W*0*"


def choose_column(sheet: Sheet, wanted: str | None, exercise: str) -> int:
    """Never a new one: Canvas would take it for a new assignment."""
    names = [plain(name) for name in sheet.names]
    titles = _titles(sheet)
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


def column_of_week(sheet: Sheet, exercise: str, folder: str) -> int | None:
    """The one that is named like the folder, or else for the exercise.

    "Week 15" is not taken for chapter 15's, as the weeks run ahead of the chapters.
    """

    def squeezed(text: str) -> str:
        return re.sub(r"[\W_]+|(?<!\d)0+(?=\d)", "", plain(text))

    titles = _titles(sheet)
    fitting = [p for p in titles if squeezed(titles[p]) == squeezed(folder)] or [
        place
        for place, title in titles.items()
        if _suits(
            re.sub(r"\b(week|homework|hw|lab|assignment)\W*\d+", "", title), exercise
        )
        if exercise.startswith("project") or "project" not in title
    ]
    return fitting[0] if len(fitting) == 1 else None


def _titles(sheet: Sheet) -> dict[int, str]:
    return {
        place: (found[1] or found[2]).removeprefix("assignment: ")
        for place, name in enumerate(sheet.names)
        if (found := ASSIGNMENT.fullmatch(plain(name)))
    }


def _suits(title: str, exercise: str) -> bool:
    """Whether a title is a worksheet's own "Grade", or names this exercise."""
    project, number, *words = parts_of(exercise)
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
