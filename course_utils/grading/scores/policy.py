"""`policy.toml`: what lateness costs, which file counts, and where the scores go."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from course_utils.data.toml_files import read_toml
from course_utils.support.checks import InputError

POLICY, VERSION = "policy.toml", 1
DAY = 24 * 60  # minutes


@dataclass(frozen=True)
class Policy:
    counts: str = "best"  # or "latest"
    late_penalty: float = 0  # per cent of the maximum, for each day or part of one
    most_penalty: float = 100
    grace_minutes: float = 0
    column: str | None = None
    out_of: float | None = None

    def penalty(self, minutes_late: float, extension: float = 0) -> float:
        """As a share of the maximum. An extension is in days.

        >>> Policy(late_penalty=10).penalty(2 * DAY + 1, extension=1)
        0.2
        """
        days = math.ceil((minutes_late - self.grace_minutes) / DAY - extension)
        return min(max(days, 0) * self.late_penalty, self.most_penalty) / 100


def read_policy(folder: Path) -> tuple[Policy, list[Path]]:
    """From the term's folder and then the week's own. Also gives the files read."""
    paths = [one / POLICY for one in (folder.resolve().parent, folder)]
    paths = [path for path in paths if path.is_file()]
    settings: dict[str, Any] = {}
    for path in paths:
        table = read_toml(path)
        if table.pop("version", VERSION) != VERSION:
            raise InputError(f"{path} is in a later format. Update the package.")
        for key, value in table.items():
            if needs := _needs(key, value):
                raise InputError(f"{path}: {key} {needs}")
        settings |= table
    return Policy(**settings), paths


def _needs(key: str, value: Any) -> str:
    """What is wrong with a setting, if anything."""
    if key not in (known := [field.name for field in fields(Policy)]):
        return f"is not a setting. Those are: {', '.join(known)}."
    if key == "counts":
        wanted, fits = '"best" or "latest"', value in ("best", "latest")
    elif key == "column":
        wanted, fits = "a name in quotes", isinstance(value, str)
    else:
        is_number = type(value) in (int, float) and 0 <= value < math.inf
        if key.endswith("penalty"):  # 0.1 is likelier to mean a tenth than a thousandth
            wanted = "a percentage from 1 to 100, or 0"
            fits = is_number and (value == 0 or 1 <= value <= 100)
        else:
            wanted, fits = (
                "a number above 0",
                is_number and (value > 0 or key != "out_of"),
            )
    return "" if fits else f"must be {wanted}, not {value!r}."
