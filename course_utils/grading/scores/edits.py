"""What the instructor has changed in a row of `grades.csv`.

A row shows the grader's scores, or those of `overrides.csv`. Its cell `overruled` says
which of them it was given, so any other number was typed there.
"""

import math
import re
from collections.abc import Mapping

from course_utils.data.sheet import as_number
from course_utils.grading.batch.results import Entry, Result
from course_utils.grading.scores.grades_file import OVERRULED, Row
from course_utils.grading.scores.overrides import Override
from course_utils.support.checks import InputError


def edits_in(
    row: Row, entry: Entry, place: str, extra_credit: bool = True
) -> tuple[list[Override], str]:
    """Of the score and the questions' columns, believe the one that was changed.

    Also gives a line about it. The row must have a score.
    """
    result, shown = entry.result, _shown_in(row)
    most = None if extra_credit else number_in(row, "max_score")
    score = number_in(row, "score", most) or 0
    given = {m.question: shown.get(m.question, m.score) for m in result.marks}
    typed = {
        m.question: number_in(row, m.question, None if extra_credit else m.points)
        for m in result.marks
    }
    was = shown.get("score", sum(given.values()) if given else None)
    overruled = was is None or not same(score, was)
    if not overruled and (blank := [q for q in given if row.get(q) == ""]):
        raise InputError(
            f"it is cut short, or its {blank[0]} was emptied. Fill that in."
        )
    changed = {
        q: n for q, n in typed.items() if n is not None and not same(n, given[q])
    }
    total = sum((given | changed).values())
    if changed and overruled and not same(score, total):
        raise InputError(
            f"the score was changed to {score:g}, and the questions to make "
            f"{total:g}. Make them agree."
        )
    if changed:
        note = f"{total:g}, from its questions' columns ({_was(result)})"
        changed |= {"": total} if "score" in shown else {}
    else:
        note = f"{score:g} of {row['max_score'] or '?'} ({_was(result)})"
        changed = {"": score} if overruled else {}
    edits = [
        Override(place, row["student"], row["file"], question=question, score=number)
        for question, number in changed.items()
    ]
    return edits, note * bool(edits or has_own_maximum(row, result))


def has_own_maximum(row: Row, result: Result) -> bool:
    most = as_number(row["max_score"])
    return bool(result.marks) and most is not None and not same(most, result.max_score)


def as_shown(scores: Mapping[str, float], excused: bool) -> str:
    """The cell `overruled`. The whole score is that of the question ""."""
    parts = [f"{question or 'score'}={n:g}" for question, n in scores.items()]
    return " ".join(parts + ["excused"] * excused)


def _shown_in(row: Row) -> dict[str, float]:
    pairs = re.findall(r"(\S+)=([\d.]+)", row.get(OVERRULED, ""))
    return {name: as_number(number) or 0 for name, number in pairs}


def _was(result: Result) -> str:
    if not result.marks:
        return f"it was not graded: {result.status}"
    return f"the grader gave {result.score:g} of {result.max_score:g}"


def number_in(row: Row, column: str, most: float | None = None) -> float | None:
    if not (text := row.get(column, "")):
        return None
    if (number := as_number(text)) is None:
        raise InputError(f"the {column} {text!r} is not a number.")
    if number < 0:
        raise InputError(f"the {column} {text} is below 0.")
    if why := over_maximum(column, number, most):
        raise InputError(why)
    return number


def over_maximum(name: str, number: float, most: float | None) -> str:
    if most is None or number <= most or same(number, most):
        return ""
    return (
        f"the {name} {number:g} is over its maximum, {most:g}. Change it, or if you "
        "mean it add "
        "--extra-credit."
    )


def same(a: float, b: float) -> bool:
    return math.isclose(a, b, abs_tol=1e-3)  # the file has six digits
