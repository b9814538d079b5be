"""Which code a name needs, and cutting just that out of a notebook's cells."""

import ast
import dis
import inspect
import linecache
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any

OURS = "stand_in"  # the name of the module in which our answers run
IMPORTS = ("import ", "from ")
CHANGERS = {"add", "append", "extend", "insert", "pop", "remove", "sort", "update"}
PARSING = threading.Lock()  # neither `ast` nor `warnings` is safe across threads


@dataclass(frozen=True)
class Definition:
    """One statement at the top of a cell, and the global names that it reads."""

    source: str
    needs: tuple[str, ...]
    earlier: tuple["Definition", ...] = ()  # of the values that it goes on to change


@dataclass(frozen=True)
class Source:
    """A function as text, which can be sent elsewhere and is not run until called."""

    text: str
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return run_source(self.text, self.name, "trial")(*arguments)


def source_of(function: Callable[..., Any]) -> Source:
    """Its own text alone, whose annotations are left unread."""
    if isinstance(function, Source):
        return function
    text = textwrap.dedent(inspect.getsource(function))
    return Source(f"from __future__ import annotations\n{text}", function.__name__)


def parse(source: str) -> ast.Module:
    with PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def definitions(cells: Iterable[str]) -> dict[str, Definition]:
    """The last statement to give each name its value, or to change that value."""
    found: dict[str, Definition] = {}
    for cell in cells:
        try:
            for statement in parse(cell).body:
                found.update(_defined_by(statement, cell.split("\n"), found))
        except SyntaxError:  # such a cell never ran
            continue
    return found


def gather(known: Mapping[str, Definition], names: Iterable[str]) -> str:
    """A module that defines `names`: the imports, then each thing after its needs.

    >>> known = definitions(["import os, re", "A = 1\\nB = 2", "def f(): return B"])
    >>> gather(known, ["f"])
    'B = 2\\n\\n\\ndef f(): return B\\n'
    """
    seen: set[Definition] = set()

    def after_needs(names: Iterable[str], *earlier: Definition) -> Iterator[str]:
        for one in (*earlier, *(known[name] for name in names if name in known)):
            if one not in seen:
                seen.add(one)
                yield from after_needs(one.needs, *one.earlier)
                yield one.source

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


def _defined_by(
    statement: ast.stmt, lines: list[str], before: Mapping[str, Definition]
) -> dict[str, Definition]:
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
    first = [*getattr(statement, "decorator_list", []), statement][0].lineno
    source = "\n".join(lines[first - 1 : statement.end_lineno])
    with PARSING, warnings.catch_warnings(action="ignore"):
        code = compile(ast.Module([statement], []), "<cell>", "exec")
    read = tuple(_globals_read(code))
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name: Definition(source, read)}
    if "exercise" in read:  # the notebook's own cells, which try the answers out
        return {}
    steps = dis.get_instructions(code)
    names = [step.argval for step in steps if step.opname == "STORE_NAME"]
    names += [name for name in _names_changed(statement) if name in before]
    counters = _loop_variables(statement)
    names = [name for name in names if name not in counters]
    earlier = tuple(before[name] for name in names if name in read and name in before)
    needs = tuple(name for name in read if name not in {*names, *counters})
    return dict.fromkeys(names, Definition(source, needs, earlier))


def _names_changed(statement: ast.stmt) -> Iterator[str]:
    """The names whose values are changed in place, as by `x[0] = 1` or `x.add(1)`."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store() | ast.Del()):
                yield name
            case ast.Attribute(value=ast.Name(id=name)) if node.attr in CHANGERS:
                yield name


def _loop_variables(statement: ast.stmt) -> set[str]:
    targets = [node.target for node in ast.walk(statement) if isinstance(node, ast.For)]
    parts = [part for target in targets for part in ast.walk(target)]
    return {part.id for part in parts if isinstance(part, ast.Name)}


def _one_import(statement: ast.stmt) -> Definition:
    return Definition(ast.unparse(statement), ())


def _globals_read(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _globals_read(step.argval)
