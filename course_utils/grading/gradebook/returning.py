"""One zip of everyone's feedback, named so that Canvas or Moodle hands each its own.

Canvas finds the student and their file by the numbers in the download's name, and gives
the returned file that file's name. Moodle takes the part of a path that lies between
its first two underscores for the participant's number.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from course_utils.grading.batch.students import canvas_file, uploader
from course_utils.grading.gradebook.filling import feedback_for
from course_utils.grading.gradebook.roster import Roster
from course_utils.grading.gradebook.week import Placed, Week
from course_utils.grading.reports.feedback import Feedback
from course_utils.grading.reports.pages import write_page
from course_utils.grading.scores.grades import Grade
from course_utils.grading.scores.ledger import page_of, upgrade_ledger
from course_utils.support.atomic import open_atomically
from course_utils.support.checks import InputError
from course_utils.support.zips import zipped

PAGE, MARK = "feedback.html", b"text-to-vectors feedback, version 1"


def write_returns(
    path: Path, week: Week, placed: Placed, roster: Roster, out_of: float | None
) -> int:
    """Also brings the folder's own pages up to date. Returns the number of files."""
    files: dict[str, str | bytes] = {}
    upgrade_ledger(week.folder)  # the oldest format keeps its results in the pages
    sharing = Counter(grade.file for own in placed.files.values() for grade in own)
    # A stray or ungraded file may be another assignment's, if the folder has two.
    others = {*week.exercises, ""} - {placed.exercise} if week.exercises[1:] else set()
    for row, standing in placed.standings.items():
        feedback = feedback_for(roster.name(row), standing, out_of)
        grades = [g for g in placed.files.get(row, []) if g.exercise not in others]
        is_shared = any(sharing[grade.file] > 1 for grade in grades)
        if not roster.is_canvas:
            found = _for_moodle(feedback, grades, roster, row)
        elif is_shared and (
            standing.overruled or any(standing.comments.values()) or standing.excused
        ):
            found = {}  # Canvas would show it to the whole group
        else:
            found = dict(_for_canvas(feedback, grades, roster, row))
        files |= found
        grade, page = standing.grade, page_of(f"for {roster.label(row)}")
        if grade and grade.entry and sharing[grade.file] == 1:
            page = page_of(grade.file)
        elif found:
            continue
        write_page(week.folder / page, feedback.as_page())
        if not found:
            placed.lists["unreturned"].append(
                f"{roster.label(row)}: {week.folder / page}"
            )
    with open_atomically(path) as file:
        file.write(zipped(files, MARK))
    return len(files)


def check_replaceable(path: Path) -> None:
    """A download of the students' work has the very same names inside."""
    if path.exists() and not path.read_bytes().endswith(MARK):
        raise InputError(f"{path} is not a zip of feedback. Name a new file.")


def _for_moodle(
    feedback: Feedback, grades: list[Grade], roster: Roster, row: int
) -> dict[str, str | bytes]:
    senders = (uploader(grade.file) for grade in grades)
    numbers = [
        roster.participant(row),
        *(s[1].id for s in senders if roster.is_sender(row, *s)),
    ]
    name = re.sub(r"[\W_]+", " ", roster.name(row)).strip() or "Participant"
    if not (number := next(filter(None, numbers), "")):
        return {}
    return {f"{name}_{number}_assignsubmission_file_/{PAGE}": feedback.as_page()}


def _for_canvas(
    feedback: Feedback, grades: list[Grade], roster: Roster, row: int
) -> Iterator[tuple[str, str | bytes]]:
    """Under the name of their newest file, since Canvas ignores one from before."""
    sent = [
        found
        for grade in grades
        if (found := canvas_file(grade.file))
        # A row that was named by hand may be of a file that someone else sent.
        if not grade.named_by_hand or roster.is_sender(row, *uploader(grade.file))
    ]
    newest = max(sent, key=lambda one: one.number, default=None)
    counted = feedback.standing.grade and canvas_file(feedback.standing.grade.file)
    if newest and newest.name.lower().endswith(".zip"):
        yield newest.name, zipped({PAGE: feedback.as_page()})
    elif newest and newest.name.lower().endswith(".ipynb"):
        yield newest.name, feedback.as_notebook()
    elif counted in sent and counted and counted.name.lower().endswith(".ipynb"):
        yield counted.name, feedback.as_notebook()
