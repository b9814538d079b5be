"""Learning from Moodle's grading worksheet how late each file was, and whose it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from course_utils.grading.batch.students import uploader
from course_utils.grading.gradebook.roster import Roster
from course_utils.grading.scores.grades import Grade
from course_utils.grading.scores.lateness import in_status
from course_utils.grading.scores.remembered import Seen

HANDED_IN = "last modified (submission)"


def learn_from_worksheet(
    roster: Roster, files: Mapping[int, Sequence[Grade]], seen: dict[str, Seen]
) -> list[str]:
    """Add to `seen`. Returns a line for each student whose lateness is in doubt."""
    doubts = []
    emails: dict[str, list[str]] = {}
    for row, grades in files.items() if roster.is_worksheet else ():
        sent = [
            g for g in grades if g.entry and roster.is_sender(row, *uploader(g.file))
        ]
        for grade in sent:
            emails.setdefault(grade.file, []).append(
                roster.sheet.get(row, "email address")
            )
        status, time = (roster.sheet.get(row, name) for name in ("status", HANDED_IN))
        if sent and (doubt := _learn(sent, status, time, seen)):
            doubts.append(f"{roster.label(row)}: {doubt}")
    for file, own in emails.items():
        seen[file] = replace(seen.get(file, Seen()), students=[*filter(None, own)])
    return doubts


def _learn(sent: Sequence[Grade], status: str, time: str, seen: dict[str, Seen]) -> str:
    """A worksheet speaks only of what a student handed in last.

    It may be older than our newest file of theirs, or newer. Its time tells which.
    """
    last = max(grade.arrival for grade in sent)
    newest = [grade.file for grade in sent if grade.arrival == last]
    known = [seen[grade.file] for grade in sent if grade.file in seen]
    times = {one.handed_in for one in known if one.arrival == last} - {""}
    if time == "-" or time in {one.handed_in for one in known if one.arrival < last} - {
        ""
    }:
        if not times:  # the newer file is at least as late
            seen |= dict.fromkeys(newest, Seen(status, "", last))
        return "the worksheet is older than their last file. Download it again"
    if times - {time}:
        return (
            "they may have handed in again. Download the files and the worksheet afresh"
        )
    seen |= dict.fromkeys(newest, Seen(status, time, last))
    if in_status(status).minutes and any(grade.file not in seen for grade in sent):
        return "no worksheet was seen for their earlier file, which is taken as on time"
    return ""
