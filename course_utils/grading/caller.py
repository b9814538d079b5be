"""Handing inputs to a student's function, and reporting what came back as plain data.

This is the only part of a check that needs to run beside the student's code. It knows
no question, no seed and no expected value.
"""

import contextlib
import copy
import io
import linecache
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from course_utils.grading.definitions import OURS
from course_utils.grading.plain import Room, to_plain
from course_utils.grading.watch import MOST_LINES, Watch

FINAL_ERRORS = ("EndlessLoop", "KeyboardInterrupt", "OutOfTime", "TooLarge")


@dataclass(frozen=True)
class Outcome:
    """What one call returned, or else the name of the exception that ended it."""

    value: Any = None
    error: str | None = None
    detail: str = ""
    printed: str = ""


def call_answer(
    answer: Callable[..., Any],
    all_inputs: Iterable[Sequence[Any]],
    forbidden: Sequence[str] = (),
    trial: Callable[..., Any] | None = None,
    most_lines: int = MOST_LINES,
) -> list[Outcome]:
    """An outcome for each input, stopping early at a call that does not end."""
    homes = {getattr(answer, "__module__", None) or "__main__", OURS}
    function = partial(trial, answer) if trial else answer
    outcomes, room = [], Room()
    for inputs in map(copy.deepcopy, all_inputs):
        with contextlib.redirect_stdout(_Opening()) as printed:
            try:
                with Watch(homes, forbidden, most_lines):
                    outcome = Outcome(value=to_plain(function(*inputs), room))
            except BaseException as error:  # sys.exit() and the stop button too
                outcome = _ended_by(error, homes)
        outcomes.append(replace(outcome, printed=printed.getvalue()))
        if outcome.error in FINAL_ERRORS:
            break
    return outcomes


def _ended_by(error: BaseException, homes: set[str]) -> Outcome:
    if type(error).__name__ == "Objection":  # a trial may hold another copy of it
        return Outcome(error="Objection", detail=str(error))
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in homes - {OURS} and number
    ]
    where = f", at the line `{lines[-1]}`" if lines and lines[-1] else ""
    if where and lines[0] not in ("", lines[-1]):  # the fault may be the caller's
        where += f", called from `{lines[0]}`"
    notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
    return Outcome(error=type(error).__name__, detail=f"{error}"[:400] + where + notes)


class _Opening(io.StringIO):
    """Keeps the start of what is printed, so that endless output fills nothing."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 400 - self.tell())])
        return len(text)
