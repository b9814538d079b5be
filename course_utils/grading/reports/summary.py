"""A week at a glance, and the pairs that may be copies."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from course_utils.grading.batch.students import claims_another, uploader
from course_utils.grading.copies.pairs import Answers, likely_copies
from course_utils.grading.reports.pages import rendered, write_page
from course_utils.grading.scores.grades import Grade, main_exercises, pages_of
from course_utils.grading.scores.standing import Standing

SUMMARY, COPIES = "summary.html", "copies.html"
MOST_PAIRS = 200


def write_summary(
    folder: Path, standings: Mapping[Grade, Standing], pairs: int
) -> None:
    """The figures are the grader's own, and the list follows grades.csv."""
    sent = Counter((grade.person, grade.exercise) for grade in standings)
    set_for_all = main_exercises([grade.exercise for grade in standings])
    links, rows = pages_of([*standings]), []
    for grade, standing in standings.items():
        flags = [standing.lateness.words, "excused" * standing.excused]
        flags += ["overruled"] * bool(standing.overruled)
        if not grade.named_by_hand and claims_another(grade.file, grade.student):
            flags.append(f"sent by {uploader(grade.file)[1].name}")
        if sent[grade.person, grade.exercise] > 1:
            flags.append("more than one file")
        if grade.exercise not in (*set_for_all, ""):
            flags.append(f"it is {grade.exercise}")
        rows.append((grade, standing, links.get(grade), [*filter(None, flags)]))
    exercises = {name: _summarise(own) for name, own in _graded([*standings]).items()}
    page = rendered(SUMMARY, exercises=exercises, rows=rows, pairs=pairs)
    write_page(folder / SUMMARY, page)


def write_copies(
    folder: Path, grades: Sequence[Grade], starters: Mapping[str, Answers]
) -> int:
    """Returns the number of pairs."""
    shown = []
    for name, own in _graded(grades).items():
        works = [(grade.person, _attempted(grade)) for grade in own]
        for pair in likely_copies(works, starters.get(name, {})):
            both = own[pair.first], own[pair.second]
            marks = [{mark.question: mark for mark in one.marks} for one in both]
            sides = [
                (share, *(own[q] for own in marks)) for q, share in pair.alike.items()
            ]
            shown.append((both, sides))
    page = rendered(COPIES, pairs=shown[:MOST_PAIRS], count=len(shown))
    write_page(folder / COPIES, page)
    return len(shown)


def _attempted(grade: Grade) -> Answers:
    return {m.question: m.code for m in grade.marks if m.status != "not attempted"}


def _graded(grades: Sequence[Grade]) -> dict[str, list[Grade]]:
    """By exercise. A group's file counts once, however many rows it has."""
    graded = defaultdict(list)
    for grade in {grade.file: grade for grade in grades if grade.marks}.values():
        graded[grade.exercise].append(grade)
    return dict(sorted(graded.items()))


def _summarise(grades: Sequence[Grade]) -> dict[str, Any]:
    scores = [sum(mark.score for mark in grade.marks) for grade in grades]
    most = max(sum(mark.points for mark in grade.marks) for grade in grades)
    tenths = Counter(min(9, int(10 * score / most)) if most else 0 for score in scores)
    marks = [mark for grade in grades for mark in grade.marks if mark.points]
    questions = [
        (first, Counter(m.status for m in marks if m.question == first.question))
        for first in {mark.question: mark for mark in marks}.values()
    ]
    named = [mark for mark in marks if mark.mistake]
    example = {(mark.question, mark.mistake): mark for mark in named}
    counts = Counter((mark.question, mark.mistake) for mark in named)
    return {
        "scores": scores,
        "most": most,
        "mean": round(statistics.fmean(scores), 1),
        "median": statistics.median(scores),
        "tenths": [tenths[n] for n in range(10)],
        "questions": sorted(questions, key=lambda pair: pair[1]["correct"]),
        "mistakes": [(example[key], n) for key, n in counts.most_common(10)],
    }
