"""A hash of the code that made a result, so that a stale one is never used."""

import ast
import hashlib
from functools import cache

from course_utils import PACKAGE


@cache
def code_hash(*modules: str) -> str:
    """Of these modules, and all of ours that they import, however indirectly."""
    code: dict[str, bytes] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in code:
            code[name], imported = _source(name)
            waiting += imported
    if missing := [name for name in modules if not code[name]]:
        raise ModuleNotFoundError(f"There is no code for {missing[0]} to hash.")
    return hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()


@cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """A module's code, and those of our names that it imports. Empty for no module."""
    place = PACKAGE.parent.joinpath(*name.split("."))
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    code, names = path.read_bytes() if path.is_file() else b"", []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
            names.append(f"{node.module}")
    return code, [name for name in names if name.startswith("course_utils.")]
