"""Running the rest of a cell when a part of it fails.

Jupyter stops at the first error. But a line may have worked for the student and fail
only here, for want of a library, a file on their Drive or the time. Only the student's
process imports this.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

NAME = "__going_on__"  # the built-in name by which a rewritten cell reaches us
Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom


class Stopped(BaseException):
    """A limit was reached. No Exception, so that a student's `except` misses it."""


class Missing:
    """What a function could not import. It fails only if it is used."""

    def __init__(self, error: ImportError) -> None:
        self._error = error

    def __getattr__(self, name: str) -> NoReturn:
        raise self._error

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self._error


class GoingOn(ast.NodeTransformer):
    """Rewrites each cell for IPython, and keeps the failures of the one that runs."""

    missing = Missing

    def __init__(self) -> None:
        self.start("all")

    def start(self, how: str) -> None:
        """`how` is "all", "definitions", or "as jupyter", which changes nothing."""
        self.how = how
        self.failures: list[tuple[int, str, str]] = []  # line, error, statement
        self.went_on = False  # whether anything ran that would not have in Jupyter

    @contextmanager
    def after(self, line: int, statement: str) -> Iterator[None]:
        self.went_on |= bool(self.failures)
        try:
            yield
        except (Exception, SystemExit, Stopped) as error:
            self.failures.append((line, f"{type(error).__name__}: {error}", statement))
            self.how = "definitions" if isinstance(error, Stopped) else self.how

    def or_else(self, work_out: Callable[[], Any], otherwise: Any) -> Any:
        """For an annotation or a decorator, which an answer can do without."""
        try:
            return work_out()
        except (NameError, ImportError, AttributeError):
            return otherwise

    def visit(self, node: Any) -> Any:
        if self.how == "as jupyter" or not getattr(tree := node, "body", None):
            return node
        needed: set[str] = set()
        for function in [one for one in ast.walk(tree) if isinstance(one, Function)]:
            needed |= _names(function, ast.Load)
            _loosen(function, is_evaluated="__future__" not in ast.dump(tree.body[0]))
        # `%time` hands on the value of a lone expression, so that stays bare.
        is_lone = len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr)
        if not is_lone or self.how == "definitions":
            tree.body = _guarded(tree.body, needed)
        return tree


def _guarded(statements: list[ast.stmt], needed: set[str]) -> list[ast.stmt]:
    """`needed` are the names that the cell's functions read."""
    guarded: list[ast.stmt] = []
    for statement in _apart(statements):
        if getattr(statement, "module", "") == "__future__":
            guarded.append(statement)
            continue
        defines = isinstance(statement, Function | ast.ClassDef | Import) or (
            isinstance(statement, ast.Assign | ast.AnnAssign)
            and bool(_names(statement, ast.Store) & needed)
        )
        text = ast.unparse(statement)[:300]
        block = _around(
            f"with {NAME}.after({statement.lineno}, {text!r}): 0", statement
        )
        if isinstance(statement, ast.If):
            statement.body = _guarded(statement.body, needed)
            statement.orelse = _guarded(statement.orelse, needed)
        elif not defines:
            block = _around(f"if {NAME}.how == 'all': 0", block)
        if isinstance(statement, ast.With):
            statement.body = _guarded(statement.body, needed)
        # What is tried is left alone, as the student has said what follows a failure.
        for handler in statement.handlers if isinstance(statement, ast.Try) else []:
            handler.body = _guarded(handler.body, needed)
        guarded.append(block)
    return guarded


def _loosen(function: Function, is_evaluated: bool) -> None:
    """Let it be defined, and called, without a library that it does not really use."""
    function.body = [*map(_importing_later, _apart(function.body))]
    if is_evaluated:
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg) and argument.annotation:
                argument.annotation = _or_else(argument.annotation, "None")
        function.returns = function.returns and _or_else(function.returns, "None")
    # A decorator in a class may name the class's own members, which a lambda cannot.
    if function.col_offset == 0:
        decorators = function.decorator_list
        function.decorator_list = [_or_else(one, "lambda f: f") for one in decorators]


def _importing_later(statement: ast.stmt) -> ast.stmt:
    if not isinstance(statement, Import):
        return statement
    name = (statement.names[0].asname or statement.names[0].name).partition(".")[0]
    handler = f"except ImportError as {NAME}e: {name} = {NAME}.missing({NAME}e)"
    return _around(f"try: 0\n{handler}", statement)


def _or_else(expression: ast.expr, otherwise: str) -> ast.expr:
    if isinstance(expression, ast.Starred):
        return expression
    call = _parsed(f"{NAME}.or_else(lambda: 0, {otherwise})", expression).value
    call.args[0].body = expression
    return call  # type: ignore[no-any-return]


def _apart(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With `import a, b` as two."""
    for statement in statements:
        if not isinstance(statement, Import):
            yield statement
            continue
        for alias in statement.names:
            part = copy.copy(statement)
            part.names = [alias]
            yield part


def _around(source: str, statement: ast.stmt) -> ast.stmt:
    """The block in `source`, with the statement for its body."""
    block = _parsed(source, statement)
    block.body = [statement]
    return block  # type: ignore[no-any-return]


def _parsed(source: str, place: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}
