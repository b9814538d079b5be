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
    if not roster.is_worksheet:
        return []
    doubts, get = [], roster.sheet.get
    emails: dict[str, list[str]] = {}
    # A group's file is as late as its least late member says, who therefore comes last.
    for row in sorted(
        files, key=lambda row: in_status(get(row, "status")), reverse=True
    ):
        sent = [
            g
            for g in files[row]
            if g.entry and roster.is_sender(row, *uploader(g.file))
        ]
        for grade in sent:
            emails.setdefault(grade.file, []).append(get(row, "email address"))
        if sent and (
            doubt := _learn(sent, get(row, "status"), get(row, HANDED_IN), seen)
        ):
            doubts.append(f"{roster.label(row)}: {doubt}")
    for file, own in emails.items():
        seen[file] = replace(seen.get(file, Seen()), students=[*filter(None, own)])
    return doubts


def _learn(sent: Sequence[Grade], status: str, time: str, seen: dict[str, Seen]) -> str:
    """A worksheet speaks only of what a student handed in last.

    It may be older than our newest file of theirs, or newer. Its time tells which.
    """
    last = max(grade.arrival for grade in sent)
    newest, older = (
        [g for g in sent if (g.arrival == last) is x] for x in (True, False)
    )
    times = {
        g: one.handed_in
        for g in sent
        if (one := seen.get(g.file, Seen())).work == g.work
    }
    if time == "-":
        return "the worksheet is older than their file. Download it again"
    # Once two files have had one time, the newer may simply have met an old worksheet.
    is_settled = not any(seen[g.file].is_disputed for g in older if g in times)
    if is_settled and any(times.get(grade, time) not in (time, "") for grade in newest):
        return (
            "Moodle gives another time than it first did for this file, which keeps "
            "its "
            "lateness. If they have handed in again, grade a new download. If the "
            "first "
            "worksheet was an old one, fill in days_late"
        )
    seen |= {grade.file: Seen(status, time, grade.work) for grade in newest}
    for grade in older:
        if grade in times:
            seen[grade.file] = replace(
                seen[grade.file], is_disputed=bool(time) and times[grade] == time
            )
    if any(time and times.get(grade) == time for grade in older):
        return (
            "two of their files have had one time, so the earlier is taken as on time. "
            "If this worksheet is older than the download, fetch it again"
        )
    if in_status(status).minutes and any(grade not in times for grade in older):
        return "no worksheet was seen for their earlier file, which is taken as on time"
    return ""
