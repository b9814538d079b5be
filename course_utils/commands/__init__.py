"""The parts of the `course` command. Each module's `add` declares its arguments.

A command imports what it needs only when it runs, so that `--help` is quick.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterable
from typing import TypeAlias

from course_utils.support.texts import harmless, without_passwords

__all__: list[str] = []

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def complain(problem: object) -> None:
    print(f"course: {harmless(without_passwords(problem))}", file=sys.stderr)


def complain_of_files(label: str, sentences: Iterable[str]) -> None:
    """A line for each, whatever a file's name holds."""
    for sentence in sentences:
        complain(f"{label}: {harmless(sentence, keep='')}")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def positive(kind: type[float]) -> Callable[[str], float]:
    """An argument's type: an int or a float that is above 0."""

    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
        return value

    return number
