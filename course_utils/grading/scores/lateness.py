"""How late a file was, by Canvas's name for it or by Moodle's worksheet."""

import re
from dataclasses import dataclass

from course_utils.grading.scores.policy import DAY

MINUTES = {"year": 365 * DAY, "day": DAY, "hour": 60, "min": 1, "sec": 1 / 60}
AMOUNT = rf"(\d+)\s+({'|'.join(MINUTES)})[a-z]*\s+"


@dataclass(frozen=True, order=True)
class Lateness:
    minutes: float = 0
    words: str = ""


ON_TIME = Lateness()
# Canvas says that a file is late, and not by how much.
BY_CANVAS = Lateness(DAY, "late")


def in_status(status: str) -> Lateness:
    """From the Status of a Moodle worksheet.

    >>> in_status("Submitted for grading - 2 days 3 hours late - Graded")
    Lateness(minutes=3060, words='2 days 3 hours late')
    """
    if not (found := re.search(rf"(?:{AMOUNT})+late\b", status.lower())):
        return ON_TIME
    amounts = re.findall(AMOUNT, found[0])
    return Lateness(sum(int(n) * MINUTES[unit] for n, unit in amounts), found[0])


def of_days(days: float) -> Lateness:
    return (
        Lateness(days * DAY, f"{days:g} day{'s' * (days != 1)} late")
        if days
        else ON_TIME
    )
