"""What an earlier command was told, and a later one may not be.

Only Moodle's worksheet tells how late a file was and whose it is, and it tells that of
each student's newest file alone.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from course_utils.data.json_files import read_json
from course_utils.support.atomic import write_atomically
from course_utils.support.checks import InputError

FORMAT, VERSION = "text-to-vectors remembered", 1
REMEMBERED = "remembered.json"


@dataclass(frozen=True)
class Seen:
    """One file, as a worksheet had it."""

    status: str = ""
    handed_in: str = ""  # when, in Moodle's own words
    work: str = ""  # of the file, since other work may take its name
    is_disputed: bool = False  # a later file was given the same time
    students: list[str] = field(default_factory=list)  # their email addresses


@dataclass(frozen=True)
class Choice:
    """How one exercise was last filled in."""

    column: str | None = None
    out_of: float | None = None
    extra_credit: bool = False


@dataclass
class Remembered:
    files: dict[str, Seen] = field(default_factory=dict)
    choices: dict[str, Choice] = field(default_factory=dict)
    private: str = ""  # the folder that it was last graded with


def read_remembered(folder: Path) -> Remembered:
    if not (path := folder / REMEMBERED).exists():
        return Remembered()
    try:
        about = read_json(path)
        if (about["format"], about["version"]) == (FORMAT, VERSION):
            return Remembered(
                {file: Seen(**one) for file, one in about["files"].items()},
                {name: Choice(**one) for name, one in about["choices"].items()},
                about["private"],
            )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged. Delete it, and fill this week's column again."
        ) from None
    raise InputError(f"{path} is in a later format. Update the package.")


def write_remembered(folder: Path, remembered: Remembered) -> None:
    about = {"format": FORMAT, "version": VERSION}
    write_atomically(folder / REMEMBERED, json.dumps(about | asdict(remembered)))
