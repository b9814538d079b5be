"""Plain text and source code. In Python, each class and function is a section."""

import ast
import warnings
from functools import cache
from pathlib import Path

from course_utils.data.formats.document import Document, Part, numbered
from course_utils.data.text import read_text

DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def is_source(path: Path) -> bool:
    """Whether Pygments knows a language by this name or suffix."""
    return not _names().isdisjoint([f"*{path.suffix.lower()}", path.name.lower()])


def read_plain(path: Path) -> Document:
    return Document("line", numbered(read_text(path)))


def read_python(path: Path) -> Document:
    parts = numbered(text := read_text(path))
    try:
        with warnings.catch_warnings(action="ignore"):  # about its escapes
            _mark(ast.parse(text), parts, level=1)
    except (SyntaxError, ValueError, RecursionError):
        pass  # it is still text, only with no headings
    return Document("line", parts)


def _mark(outer: ast.Module | ast.ClassDef, parts: list[Part], level: int) -> None:
    was_named = False
    for node in outer.body:
        name, line = "", node.lineno - 1
        if isinstance(node, DEFINITIONS):
            name = node.name
            line = min(own.lineno for own in [node, *node.decorator_list]) - 1
        if name or was_named:
            while line and parts[line - 1].text.lstrip().startswith("#"):
                line -= 1  # a comment belongs to what is below it
            parts[line] = parts[line]._replace(level=level, heading=name)
        if isinstance(node, ast.ClassDef):
            _mark(node, parts, level + 1)
        was_named = bool(name)


@cache
def _names() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    lexers = get_all_lexers(plugins=False)
    return frozenset(name.lower() for _, _, names, _ in lexers for name in names)
