"""Which code a name needs, and cutting just that out of a notebook's cells."""

import ast
import dis
import inspect
import linecache
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any

OURS = "stand_in"  # the name of the module in which our answers run
IMPORTS = ("import ", "from ")
PARSING = threading.Lock()  # neither `ast` nor `warnings` is safe across threads


@dataclass(frozen=True)
class Definition:
    """One statement at the top of a cell, and the global names that it reads."""

    source: str
    needs: tuple[str, ...]


def parse(source: str) -> ast.Module:
    with PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def definitions(cells: Iterable[str]) -> dict[str, Definition]:
    """The last import, function, class or assignment to give each name its value."""
    found = {}
    for cell in cells:
        try:
            for statement in parse(cell).body:
                found.update(_defined_by(statement, cell.split("\n")))
        except SyntaxError:  # such a cell never ran
            continue
    return found


def gather(known: Mapping[str, Definition], names: Iterable[str]) -> str:
    """A module that defines `names`: the imports, then each thing after its needs.

    >>> known = definitions(["import os, re", "A = 1\\nB = 2", "def f(): return B"])
    >>> gather(known, ["f"])
    'B = 2\\n\\n\\ndef f(): return B\\n'
    """
    seen: set[str] = set()

    def after_needs(names: Iterable[str]) -> Iterator[str]:
        for name in names:
            if name in known and name not in seen:
                seen.add(name)
                yield from after_needs(known[name].needs)
                yield known[name].source

    sources = list(dict.fromkeys(after_needs(names)))
    imports = [source for source in sources if source.startswith(IMPORTS)]
    imports.sort(key=lambda source: (source.startswith("from"), source))
    parts = ["\n".join(imports), *(s for s in sources if s not in imports)]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def run_source(source: str, name: str, module: str = OURS) -> Any:
    """What `name` is after `source` has run in a module of its own."""
    file, namespace = f"<{module} {name}>", {"__name__": module}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), namespace)
    return namespace[name]


def names_used(name: str, namespace: Mapping[str, object]) -> set[str]:
    """The global names that a function or a class reads, itself or through others."""
    home = getattr(namespace.get(name), "__module__", None)
    found: set[str] = set()
    waiting = [name]
    while waiting:
        thing = namespace.get(waiting.pop())
        if getattr(thing, "__module__", None) == home:
            new = {n for code in codes_of(thing) for n in _globals_read(code)} - found
            found |= new
            waiting += new
    return found


def codes_of(thing: Any) -> list[CodeType]:
    """The code of a function, or of each of a class's methods."""
    members = vars(thing).values() if inspect.isclass(thing) else [thing]
    functions = [inspect.unwrap(getattr(m, "fget", m)) for m in members]
    return [function.__code__ for function in functions if inspect.isfunction(function)]


def _defined_by(statement: ast.stmt, lines: list[str]) -> dict[str, Definition]:
    match statement:
        case ast.Import(names=aliases):
            return {
                (a.asname or a.name).split(".")[0]: _one_import(ast.Import([a]))
                for a in aliases
            }
        case ast.ImportFrom(module=module, names=aliases):
            return {
                a.asname or a.name: _one_import(ast.ImportFrom(module, [a], 0))
                for a in aliases
            }
        case ast.FunctionDef() | ast.ClassDef():
            names = [statement.name]
        case ast.Assign(targets=targets):
            names = [name for target in targets for name in _names_stored(target)]
        case ast.AnnAssign(target=target):
            names = _names_stored(target)
        case _:
            return {}
    first = [*getattr(statement, "decorator_list", []), statement][0].lineno
    source = "\n".join(lines[first - 1 : statement.end_lineno])
    with PARSING, warnings.catch_warnings(action="ignore"):
        code = compile(ast.Module([statement], []), "<cell>", "exec")
    return dict.fromkeys(names, Definition(source, tuple(_globals_read(code))))


def _names_stored(target: ast.expr) -> list[str]:
    names = [node for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _one_import(statement: ast.stmt) -> Definition:
    return Definition(ast.unparse(statement), ())


def _globals_read(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _globals_read(step.argval)
