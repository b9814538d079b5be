"""From what each student gets to the cells of the instructor's own export."""

import re
from dataclasses import dataclass

from course_utils.data.sheet import Sheet, as_number
from course_utils.grading.gradebook.columns import points_possible, worksheet_maximum
from course_utils.grading.gradebook.roster import Roster
from course_utils.grading.gradebook.week import Lists, Placed
from course_utils.grading.reports.feedback import SIGNATURE, Feedback
from course_utils.grading.scores.standing import Standing
from course_utils.support.checks import InputError
from course_utils.support.texts import plain

HEADINGS = {
    "scale": "The scale",
    "unmatched": "Submissions that were not matched",
    "doubtful": "Matched, but worth a look",
    "stale": "Lateness in doubt",
    "edited": "Edits to the grades",
    "overruled": "Your overrides",
    "ungraded": "Files with no score",
    "absent": "Students with no score, left as they were",
    "late": "Late work",
    "several": "Students with several submissions",
    "excused": "Excused",
    "locked": "Grades that Moodle will not change until you unlock them",
    "replaced": "Scores that replaced another",
    "comments": "Comments of your own in Moodle, left as they were",
    "unreturned": "Feedback that you must send yourself",
}
EXCUSED, COMMENTS = "EX", "feedback comments"


@dataclass(frozen=True)
class Filled:
    place: int  # of the column
    values: dict[int, str]  # by row
    out_of: float | None = None  # if the scores were scaled


def fill_scores(
    placed: Placed, roster: Roster, place: int, out_of: float | None
) -> Filled:
    """Adds to `placed.lists` whatever the instructor should know."""
    sheet, lists = roster.sheet, placed.lists
    ceiling = worksheet_maximum(roster, place)
    stated = ceiling or points_possible(roster, place)
    lists["scale"] += _about_the_scale(placed, stated, out_of, scaled=bool(ceiling))
    values, mark = {}, decimal_mark(sheet)
    for row in roster.rows:
        old, label = sheet.get(row, place), roster.label(row)
        standing = placed.standings.get(row) or Standing(None, None, None)
        if old.upper() == EXCUSED:
            lists["excused"].append(f"{label}, as the export says")
        elif standing.excused and roster.is_canvas:
            values[row] = EXCUSED
            lists["excused"].append(label)
        elif standing.excused:
            lists["excused"].append(
                f"{label}. Moodle imports no excusal: exclude it there"
            )
        elif (score := scaled(standing, out_of or ceiling)) is None:
            absent = [label + _why_absent(placed, row)]
            lists["absent"] += absent * (not roster.is_test_student(row))
        elif ceiling and score > ceiling:
            raise InputError(
                f"{label} would get {score:g}, and Moodle skips a grade over the "
                f"Maximum Grade, which is {ceiling:g}."
            )
        else:
            values[row] = f"{score:g}".replace(".", mark)
            _remark_on(standing, label, lists)
            if plain(sheet.get(row, "grade can be changed")) == "no":
                lists["locked"].append(label)
        if (
            row in values
            and old not in ("", "-")
            and as_number(old) != as_number(values[row])
        ):
            lists["replaced"].append(f"{label}: {old} is now {values[row]}")
    return Filled(place, values, out_of or ceiling)


def fill_comments(placed: Placed, roster: Roster, out_of: float | None) -> list[Filled]:
    """The column of a Moodle worksheet, if it has one."""
    if (place := roster.sheet.place(COMMENTS)) is None or not roster.is_worksheet:
        return []
    values = {}
    for row, standing in placed.standings.items():
        old = re.sub(r"<[^>]*>", "", roster.sheet.get(row, place)).strip()
        if old and not old.endswith(SIGNATURE):
            placed.lists["comments"].append(roster.label(row))
        else:
            values[row] = feedback_for("", standing, out_of).as_comment()
    return [Filled(place, values)]


def scaled(standing: Standing, out_of: float | None) -> float | None:
    if (score := standing.score) is None or not out_of:
        return score and round(score, 2)
    if not standing.max_score:
        what = standing.grade.file if standing.grade else "An override"
        raise InputError(f"{what} has no max_score to scale its score by.")
    return round(score * out_of / standing.max_score, 2)


def feedback_for(who: str, standing: Standing, out_of: float | None) -> Feedback:
    score = scaled(standing, out_of) if out_of != standing.max_score else None
    return Feedback(
        who, standing, f"{score:g} / {out_of:g}" if score and out_of else ""
    )


def decimal_mark(sheet: Sheet) -> str:
    """As the file's other numbers have it, or else as its delimiter suggests."""
    cells = (cell.strip() for row in sheet.rows for cell in sheet.lines[row])
    marks = {m[1] for cell in cells if (m := re.fullmatch(r"\d{1,3}([.,])\d+", cell))}
    if len(marks) == 1:
        return marks.pop()
    return "," if sheet.delimiter == ";" else "."


def _remark_on(standing: Standing, label: str, lists: Lists) -> None:
    if standing.rivals:
        each = ", ".join(f"{round(score, 2):g}" for score in standing.rivals)
        lists["several"].append(
            f"{label}: {each}; given {round(standing.score or 0, 2):g}"
        )
    if standing.about_lateness:
        lists["late"].append(f"{label}: {standing.about_lateness}")
    ruled = [(q, one) for q, one in standing.overruled.items() if one.line is not None]
    if ruled:
        each = ", ".join(f"{one.score:g} for {q or 'the whole'}" for q, one in ruled)
        lists["overruled"].append(f"{label}: {each}")


def _why_absent(placed: Placed, row: int) -> str:
    reasons = []
    for grade in placed.files.get(row, []):
        is_other = grade.exercise not in (placed.exercise, "")
        reasons.append(f"{grade.file} ({grade.exercise if is_other else grade.status})")
    return f", who sent {' and '.join(reasons)}" if reasons else ""


def _about_the_scale(
    placed: Placed, stated: float | None, out_of: float | None, scaled: bool
) -> list[str]:
    """Nothing, only if the scores are known to be out of what the column is."""
    maxima = {one.max_score for one in placed.standings.values() if one.max_score}
    totals = {out_of} if out_of else maxima
    ours = " or ".join(f"{total:g}" for total in sorted(totals))
    if not totals or totals == {stated} or (out_of and not stated):
        return []
    if not stated:
        return [
            f"The scores are out of {ours}, and the export does not say what the "
            "column is out of. If that differs (Moodle starts at 100), add --out-of, "
            "or put out_of in policy.toml."
        ]
    if scaled and not out_of:
        return [f"The scores were scaled from {ours} to the Maximum Grade, {stated:g}."]
    return [
        f"The column is out of {stated:g}, and the scores out of {ours}. "
        f"To scale them, add --out-of {stated:g}"
    ]


def as_lines(lists: Lists) -> list[str]:
    lines = []
    for key, heading in HEADINGS.items():
        if lists[key]:
            lines += [f"\n{heading}:", *(f"  {item}" for item in lists[key])]
    return lines
