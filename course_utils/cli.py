"""The `course` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from course_utils.commands import (
    complain,
    data,
    exercises,
    grade,
    gradebook,
    pretrain,
    release,
    search,
    start,
    tokenize,
)
from course_utils.data import DataError
from course_utils.support.checks import InputError
from course_utils.support.cores import fit_threads
from course_utils.support.limits import ran_out_of_memory, usable_memory
from course_utils.support.texts import without_passwords

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `course` command, and return its exit status."""
    options = _parser().parse_args(arguments)
    fit_threads()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks a character
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *where, **more: complain(message)
            return int(options.run(options))
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (DataError, InputError, OSError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        complain("interrupted. Run the same command again to go on.")
        return 130
    except Exception as error:
        if not ran_out_of_memory(error):
            raise  # a fault of ours
        room = usable_memory() / 1e9
        complain(
            f"there is not enough memory; this process may use {room:.1f} GB. "
            "Give it less text at once, or a smaller model, batch or length."
        )
        return 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))  # it quotes what it did not expect


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="course", description="Tools of the course Text to Vectors."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (
        start,
        data,
        tokenize,
        exercises,
        release,
        grade,
        gradebook,
        pretrain,
        search,
    ):
        module.add(commands)
    return parser
