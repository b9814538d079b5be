"""Running a reader's cells, and checking them as the grader will.

Every request starts from an empty namespace, so nothing depends on what was run
before, and ending the worker loses nothing.
"""

import ast
import io
import json
import keyword
import linecache
import math
import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any
from warnings import catch_warnings

from course_utils.grading import Checker, Verdict
from course_utils.grading.batch.cells import (
    Cell,
    came_too_early,
    in_running_order,
    names_needed,
)
from course_utils.grading.watch import MOST_LINES, EndlessLoop, Watch
from course_utils.questions import EXERCISES
from in_page import patterns
from in_page.surroundings import refusals

MOST_PRINTED, MOST_WRITES = 10_000, 50_000
LINES_TO_DEFINE = 20_000  # for a cell that is known not to end
TOO_LARGE_FOR_32 = re.compile(r"OverflowError|overflow .* scalar|(?<![.\d])\d{10}")
ONLY_IN_NOTEBOOKS = re.compile(r"^( *)([%!]\w.*)", re.M)

endless: set[str] = set()  # the sources of such cells


class Printed(io.StringIO):
    """Keeps the start. With `most_writes`, it also ends a loop that keeps printing."""

    def __init__(self, most_writes: float = math.inf) -> None:
        super().__init__()
        self._writes_left = most_writes

    def write(self, text: str) -> int:
        self._writes_left -= 1
        if self._writes_left < 0:
            raise EndlessLoop
        if (room := MOST_PRINTED - self.tell()) >= 0:
            cut = f"{text[:room]}\n… and more, which is not shown."
            super().write(text if len(text) <= room else cut)
        return len(text)


@dataclass
class Notebook:
    """`report` is told of each cell as it starts, so that a hang can be blamed."""

    report: Callable[[int | str], None]
    names: dict[str, Any] = field(default_factory=lambda: {"__name__": "__main__"})
    errors: dict[Cell, str] = field(default_factory=dict)

    def run(self, cell: Cell, is_shown: bool = False) -> str:
        """What it printed. A cell that is shown prints its last value too."""
        self.report(cell.number)
        self.errors.pop(cell, None)
        source, file = cell.source, f"<cell {cell.number}>"
        linecache.cache[file] = len(source), None, source.splitlines(True), file
        most = LINES_TO_DEFINE if source in endless and not is_shown else MOST_LINES
        printed = Printed(MOST_WRITES if is_shown else math.inf)
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                body = parse_cell(source, file).body
                last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
                with Watch({"__main__"}, (), most):
                    exec(compile(ast.Module(body, []), file, "exec"), self.names)
                    if isinstance(last, ast.Expr):
                        code = compile(ast.Expression(last.value), file, "eval")
                        if (value := eval(code, self.names)) is not None and is_shown:
                            print(repr(value))
            except BaseException as error:  # sys.exit() too
                self.errors[cell] = explain(error, file)
                if isinstance(error, EndlessLoop):
                    endless.add(source)
        return printed.getvalue()

    def run_all(self, cells: Sequence[Cell]) -> None:
        for cell in cells:
            self.run(cell)
        for place, cell in enumerate(cells):
            if came_too_early(cell, self.errors.get(cell, ""), cells[place + 1 :]):
                self.run(cell)

    def check(self, checker: Checker, question: str, own: Cell) -> dict[str, Any]:
        self.report(question)
        refused = [advice for advice in refusals if advice in self.errors.get(own, "")]
        refusals.clear()
        with redirect_stderr(Printed()), catch_warnings(record=True) as warned:
            verdict = checker.verdict(question)
        is_defined = callable(self.names.get(question))
        lacking = [*refused, *refusals][:1] if verdict.status != "correct" else []
        signs = " ".join([verdict.evidence, *(str(one.message) for one in warned)])
        is_large = verdict.status == "wrong" and bool(TOO_LARGE_FOR_32.search(signs))
        more = {"defined": is_defined, "lacking": lacking, "largeIntegers": is_large}
        return as_data(verdict) | more


def parse_cell(source: str, file: str) -> ast.Module:
    """As the grader reads it: `%time` is dropped, and any other such line skipped."""
    try:
        return ast.parse(source, file)
    except SyntaxError:
        source = re.sub(r"(?m)^( *)(%time |%%(time|capture)\b.*)", r"\1", source)
        for _, line in ONLY_IN_NOTEBOOKS.findall(source):
            print(f"Skipped, as it works only in a notebook: {line}")
        return ast.parse(ONLY_IN_NOTEBOOKS.sub(r"\1pass", source), file)


def leaned_on(own: Cell, cells: Sequence[Cell], given: set[str]) -> list[int]:
    """The other cells that, by their look, give `own` a name which it lacks."""
    given = given | set(keyword.kwlist)  # such as the "as" of an import
    words = set(re.findall(r"\w+", own.source)) - own.defines() - given
    others = [cell for cell in cells if cell != own]
    needed = {name for word in words for name in names_needed(word, others)} - given
    return [cell.number for cell in others if cell.defines() & needed]


def explain(error: BaseException, file: str) -> str:
    """The error, and the line of this cell that led to it."""
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.lineno, frame.line) for frame in frames if frame.filename == file]
    if str(error) in refusals:
        text = str(error)
    elif isinstance(error, EndlessLoop):
        text = "It went on for too many steps. Does a loop never end?"
    elif isinstance(error, SyntaxError) and error.filename == file:
        line = (error.text or "").strip()
        text, places = f"{type(error).__name__}: {error.msg}", [(error.lineno, line)]
    return "".join([text[:1_000], *(f"\nIn line {n}: {s}" for n, s in places[-1:])])


def as_data(verdict: Verdict) -> dict[str, Any]:
    return {
        "status": verdict.status,
        "score": verdict.score,
        "summary": verdict.summary,
        "evidence": verdict.evidence,
        "mistake": verdict.mistake and verdict.mistake.advice,
        "standIns": verdict.about_stand_ins,
    }


def answer(request: str, report: Callable[[int | str], None]) -> str:
    """Check the `question`. With none, run the cell `own` after those before it."""
    asked = json.loads(request)
    cells = [Cell(*cell) for cell in asked["cells"]]
    (own,) = [cell for cell in cells if cell.number == asked["own"]]
    notebook = Notebook(report)
    fit = [cell for cell in cells if cell.number not in asked.get("leftOut", [])]
    reply: dict[str, Any] = {"aboutRegex": patterns.ELSEWHERE}
    if "question" in asked:
        refusals.clear()
        notebook.run_all(in_running_order(fit, asked["handedOut"]))
        checker = Checker(EXERCISES[asked["exercise"]], notebook.names)
        reply["verdict"] = notebook.check(checker, asked["question"], own)
    else:
        for cell in fit[: fit.index(own) + 1]:
            reply["printed"] = notebook.run(cell, is_shown=cell == own)
    given = {n for c in cells if "start_exercise(" in c.source for n in c.defines()}
    reply["leansOn"] = leaned_on(own, cells, given)
    reply["errors"] = {cell.number: error for cell, error in notebook.errors.items()}
    return json.dumps(reply)
