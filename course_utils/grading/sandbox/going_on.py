"""Running the rest of a cell when one of its statements fails.

Jupyter stops at the first error. But a line may have worked for the student and fail
only here, for want of a library, a file on their Drive or the time. Only the student's
process imports this.
"""

import ast
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

NAME = "__going_on__"  # the built-in name by which a rewritten cell reaches us
Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom


class Stopped(BaseException):
    """A limit was reached. No Exception, so that a student's `except` misses it."""


class GoingOn(ast.NodeTransformer):
    """Rewrites each cell for IPython, and keeps the failures of the one that runs."""

    def __init__(self) -> None:
        self.start(only_definitions=False)

    def start(self, only_definitions: bool) -> None:
        self.only_definitions = only_definitions
        self.failures: list[tuple[int, str, str]] = []  # line, error, statement

    @contextmanager
    def after(self, line: int, statement: str) -> Iterator[None]:
        try:
            yield
        except (Exception, Stopped) as error:
            self.failures.append((line, f"{type(error).__name__}: {error}", statement))
            self.only_definitions |= isinstance(error, Stopped)

    def visit(self, node: Any) -> Any:
        if isinstance(tree := node, ast.Module) and tree.body:
            functions = [one for one in ast.walk(tree) if isinstance(one, Function)]
            for function in functions:
                _guard_unused_imports(function)
            needed = {name for f in functions for name in _names(f, ast.Load)}
            # `%time` hands on the value of a lone expression, so that stays bare.
            is_bare = isinstance(tree.body[-1], ast.Expr) and len(tree.body) == 1
            if not is_bare or self.only_definitions:
                tree.body = _guarded(tree.body, needed)
        return tree


def _guarded(statements: list[ast.stmt], needed: set[str]) -> list[ast.stmt]:
    """`needed` are the names that the cell's functions read."""
    guarded: list[ast.stmt] = []
    for statement in (one for whole in statements for one in _apart(whole)):
        if getattr(statement, "module", "") == "__future__":
            guarded.append(statement)
            continue
        defines = isinstance(statement, Function | ast.ClassDef | Import) or (
            isinstance(statement, ast.Assign | ast.AnnAssign)
            and bool(_names(statement, ast.Store) & needed)
        )
        block = _going_on_after(statement)
        if isinstance(statement, ast.If):
            statement.body = _guarded(statement.body, needed)
            statement.orelse = _guarded(statement.orelse, needed)
        elif not defines:
            block = _inside(f"if not {NAME}.only_definitions", block)
        guarded.append(block)
    return guarded


def _guard_unused_imports(function: Function) -> None:
    read, body = _names(function, ast.Load), []
    for statement in (one for whole in function.body for one in _apart(whole)):
        if isinstance(statement, Import):
            (alias,) = statement.names
            if (alias.asname or alias.name).partition(".")[0] not in read:
                statement = _going_on_after(statement)
        body.append(statement)
    function.body = body


def _apart(statement: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements."""
    if not isinstance(statement, Import):
        return [statement]
    parts = [copy.copy(statement) for _ in statement.names]
    for part, alias in zip(parts, statement.names, strict=True):
        part.names = [alias]
    return [*parts]


def _going_on_after(statement: ast.stmt) -> ast.stmt:
    text = ast.unparse(statement)[:300]
    return _inside(f"with {NAME}.after({statement.lineno}, {text!r})", statement)


def _inside(opening: str, statement: ast.stmt) -> ast.stmt:
    block: Any = ast.parse(f"{opening}: pass").body[0]
    for node in ast.walk(block):
        ast.copy_location(node, statement)
    block.body = [statement]
    return block  # type: ignore[no-any-return]


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}
