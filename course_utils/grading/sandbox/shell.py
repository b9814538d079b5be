"""The IPython in which the grader runs a student's cells.

It is a notebook's, less what cannot work with nobody at the keyboard and no network.
Only the student's process imports this.
"""

import ast
import builtins
import shlex
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_utils.grading.sandbox.colab import stand_in_for_colab
from course_utils.grading.sandbox.going_on import NAME, GoingOn

MAGICS_RUN = {"time", "capture", "prun", "cd", "env", "set_env", "pwd"}
WRITERS = {"writefile", "file"}
# These cell magics leave nothing behind in a notebook. Any other runs its cell.
NO_TRACE = {
    *("timeit", "script", "python", "python3", "pypy", "bash", "sh", "shell"),
    *("html", "HTML", "javascript", "js", "latex", "markdown", "svg"),
}
QUESTIONS = "course_utils.questions"
CHECKER_METHODS = (
    *("check", "hint", "passed", "ready", "borrow", "save", "finish", "follow"),
)

skipped: list[str] = []  # what the cell now running asked for, and did not get
going_on = GoingOn()


class Shell(InteractiveShell):
    def system(self, cmd: str) -> None:
        if cmd.startswith("mkdir "):  # an answer may keep a log there
            for word in (word for word in shlex.split(cmd)[1:] if word[:1] != "-"):
                Path(word).mkdir(parents=True, exist_ok=True)
            return
        skipped.append(f"!{cmd}")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        skipped.append(f"!{cmd}")
        return []

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in MAGICS_RUN or self._is_students(magic_name, "line"):
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        if magic_name == "run" and (script := _script_in(line)):
            return self._run_inside(script.read_text("utf-8"))
        if magic_name == "mkdir":
            return self.system(f"mkdir {line}")
        if magic_name == "pylab":
            return self._run_inside("import numpy\nfrom pylab import *")
        return skipped.append(f"%{magic_name} {line}".strip())

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in WRITERS:  # its folder may be on their Drive
            Path(shlex.split(line)[-1]).parent.mkdir(parents=True, exist_ok=True)
        if magic_name in (*WRITERS, "capture") or self._is_students(magic_name, "cell"):
            return super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]
        is_python = (
            magic_name in MAGICS_RUN or self.check_complete(cell)[0] != "invalid"
        )
        is_unknown = magic_name not in MAGICS_RUN  # it may be one that skips its cell
        if (
            magic_name in NO_TRACE
            or not is_python
            or (is_unknown and going_on.how == "as jupyter")
        ):
            return skipped.append(f"%%{magic_name}, with its cell")
        going_on.went_on |= is_unknown
        return self._run_inside(f"\n{cell}")  # so that its lines keep their numbers

    def _run_inside(self, source: str) -> None:
        self.run_cell(source, silent=True).raise_error()  # type: ignore[no-untyped-call]

    def _is_students(self, name: str, kind: str) -> bool:
        magic = self.magics_manager.magics[kind].get(name)
        return getattr(magic, "__module__", "") == "__main__"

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


class OwnModules(SourceFileLoader):
    """Runs a module that the notebook wrote as it would a cell."""

    def source_to_code(self, data: Any, path: Any, **settings: Any) -> CodeType:  # type: ignore[override]
        return compile(going_on.visit(ast.parse(data)), path, "exec", dont_inherit=True)


def start_shell() -> Shell:
    checker = SimpleNamespace(**dict.fromkeys(CHECKER_METHODS, _do_nothing))
    _stand_in(QUESTIONS, start_exercise=lambda *args, **kwargs: checker)
    _stand_in("course_utils.environment", install_missing=_do_nothing)
    stand_in_for_colab(skipped.append)
    sys.meta_path.insert(0, WithoutQuestions)
    home = str(Path.cwd())
    sys.path_importer_cache[home] = FileFinder(home, (OwnModules, [".py"]))
    vars(builtins).update({"input": _no_input, NAME: going_on})
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["exercise"] = checker
    shell.ast_transformers.append(going_on)
    return shell


def _script_in(line: str) -> Path | None:
    """The file that `%run` names, with or without its ending, if it is here."""
    paths = (Path(f"{word.removesuffix('.py')}.py") for word in shlex.split(line))
    return next((path for path in paths if path.is_file()), None)


def _stand_in(name: str, **members: Any) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __path__=[])


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _no_input(prompt: object = "", /) -> NoReturn:
    raise EOFError("input() cannot be answered while grading")
