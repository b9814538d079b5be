"""The IPython in which the grader runs a student's cells.

It is a notebook's, less what cannot work with nobody at the keyboard and no network.
Only the student's process imports this.
"""

import builtins
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAGICS_RUN = {"time", "capture", "writefile"}
QUESTIONS = "course_utils.questions"
CHECKER_METHODS = ("check", "hint", "passed", "ready", "borrow", "save", "finish")

skipped: list[str] = []  # what the cell now running asked for, and did not get


class Shell(InteractiveShell):
    def system(self, cmd: str) -> None:
        skipped.append(f"!{cmd}")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        skipped.append(f"!{cmd}")
        return []

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in MAGICS_RUN:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return skipped.append(f"%{magic_name} {line}".strip())

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in MAGICS_RUN:
            return super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]
        return skipped.append(f"%%{magic_name}, with its cell")

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Nobody would read it, and it is slow to make."""

    showsyntaxerror = showindentationerror = showtraceback


class WithoutQuestions:
    """An import hook. The questions' modules can compute what they expect."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name.startswith(f"{QUESTIONS}."):
            raise ImportError("The questions' own code may not be used in an answer.")


def start_shell() -> Shell:
    checker = SimpleNamespace(**dict.fromkeys(CHECKER_METHODS, _do_nothing))
    _stand_in(QUESTIONS, start_exercise=lambda *args, **kwargs: checker)
    _stand_in("course_utils.environment", install_missing=_do_nothing)
    _stand_in(
        "google.colab",
        drive=_stand_in("google.colab.drive", **_skipping("drive", "mount")),
        files=_stand_in(
            "google.colab.files", **_skipping("files", "upload", "download")
        ),
    )
    try:
        google = __import__("google")
    except ImportError:
        google = _stand_in("google")
    vars(google)["colab"] = sys.modules["google.colab"]
    sys.meta_path.insert(0, WithoutQuestions)
    builtins.input = _no_input
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["exercise"] = checker
    return shell


def _stand_in(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __path__=[])
    return module


def _skipping(module: str, *functions: str) -> dict[str, Callable[..., Any]]:
    return {
        name: lambda *a, name=name, **k: skipped.append(f"Colab's {module}.{name}()")
        for name in functions
    }


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _no_input(prompt: object = "", /) -> NoReturn:
    raise EOFError("input() cannot be answered while grading")
