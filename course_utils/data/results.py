"""Keeping what has been trained, so that running a chapter again is quick.

A result is filed under a hash of its settings, its data and the code that made it, so
a stale one is never used. It is stored as JSON and arrays, never as a pickle.
"""

import ast
import hashlib
import json
import os
import sys
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from course_utils.data.cache import cache_dir
from course_utils.support.atomic import open_atomically

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

VERSION = 1
MOST_BYTES = 1 << 30  # beyond this, the results used longest ago are dropped
TOP = Path(__file__).parents[2]  # the folder that holds the package


def cached(
    train: Callable[Arguments, Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """`train(*args, **kwargs)`, or its result from an earlier call with the same.

    `train` is one of this package's functions. A torch model among the arguments gets
    the weights that training left in it. `COURSE_RETRAIN=1` ignores what is stored.
    """
    if not getattr(train, "__module__", "").startswith("course_utils."):
        raise TypeError(
            "Only a function of course_utils can be cached, since a change in other "
            "code would go unnoticed. Call your own function directly."
        )
    progress: Any = kwargs.get("progress")
    settings = {name: kwargs[name] for name in sorted(kwargs) if name != "progress"}
    code = _code_hash(train.__module__)
    call = [VERSION, code, train.__module__, train.__name__, args, settings]
    key = hashlib.sha256(json.dumps(call, default=_describe).encode()).hexdigest()
    path = cache_dir() / "trained" / f"{train.__name__}-{key[:24]}.npz"
    models: list[Any] = [x for x in (*args, *settings.values()) if _is_model(x)]
    if not os.environ.get("COURSE_RETRAIN") and (stored := _read(path)):
        for model, weights in zip(models, stored["weights"], strict=True):
            tensor = sys.modules["torch"].from_numpy
            model.load_state_dict({name: tensor(w) for name, w in weights.items()})
            model.eval()  # as every trainer leaves it
        if progress:
            progress(1, 1)
        return cast(Result, stored["result"])
    result = train(*args, **kwargs)
    weights = [model.state_dict() for model in models]
    with suppress(OSError):  # a full or read-only cache must not cost the result
        _write(path, {"result": result, "weights": weights})
        _make_room(path.parent)
    return result


def _is_model(value: object) -> bool:
    return hasattr(value, "state_dict")


def _as_array(value: Any) -> np.ndarray | None:
    if hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    return np.asarray(value) if isinstance(value, np.ndarray | np.generic) else None


def _describe(value: Any) -> Any:
    """What stands in the key for an argument that JSON cannot write."""
    if (array := _as_array(value)) is not None:
        return [
            array.dtype.str,
            array.shape,
            hashlib.sha256(array.tobytes()).hexdigest(),
        ]
    kind = f"{type(value).__module__}.{type(value).__name__}"
    if kind.startswith("course_utils."):
        kind += _code_hash(type(value).__module__)
    if _is_model(value) and kind.startswith(("course_utils.", "torch.")):
        public = {k: v for k, v in vars(value).items() if k[0] != "_"}
        public.pop("training")
        return [kind, public, value._parameters, value._buffers, value._modules]
    if kind.startswith("course_utils."):
        # A tokenizer keeps its cache of words in a function, which is not data.
        return [kind, {k: v for k, v in vars(value).items() if not callable(v)}]
    if hasattr(value, "indptr"):  # a sparse table
        return [kind, value.shape, value.indptr, value.indices, value.data]
    raise TypeError(
        f"A result that depends on a {kind} cannot be cached. Pass lists, arrays and "
        "the package's own classes, or call the function directly."
    )


def _write(path: Path, content: Any) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if (array := _as_array(value)) is not None:
            arrays[name := f"array{len(arrays)}"] = array
            return {"<array>": name}
        kind = type(value)
        return {"<class>": [kind.__module__, kind.__name__], "<fields>": vars(value)}

    text = json.dumps(content, default=set_aside)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomically(path) as file:
        np.savez(file, content=np.frombuffer(text.encode(), np.uint8), **arrays)


def _read(path: Path) -> Any:
    """What `_write` stored, or None if it is missing or damaged."""

    def revive(fields: dict[str, Any]) -> Any:
        if "<array>" in fields:
            return arrays[fields["<array>"]]
        if "<class>" not in fields:
            return fields
        module, name = fields["<class>"]
        if not module.startswith("course_utils."):
            raise ValueError(module)
        value = object.__new__(getattr(sys.modules[module], name))
        vars(value).update(fields["<fields>"])
        return value

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            content = json.loads(arrays["content"].tobytes(), object_hook=revive)
    except (OSError, EOFError, ValueError, LookupError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        path.touch()
    return content


def _make_room(folder: Path) -> None:
    total = 0
    for path in sorted(folder.glob("*.npz"), key=lambda p: -p.stat().st_mtime):
        total += path.stat().st_size
        if total > MOST_BYTES:
            path.unlink()


@cache
def _code_hash(module: str) -> str:
    """Of a module, this one, and all of ours that they import, however indirectly."""
    code: dict[str, bytes] = {}
    waiting = [module, __name__]
    while waiting:
        if (name := waiting.pop()) not in code:
            code[name], imported = _source(name)
            waiting += imported
    return hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()


@cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """A module's code, and those of our names that it imports. Empty for no module."""
    place = TOP.joinpath(*name.split("."))
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    code, names = path.read_bytes() if path.is_file() else b"", []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [
                f"{node.module}",
                *(f"{node.module}.{a.name}" for a in node.names),
            ]
    return code, [name for name in names if name.startswith("course_utils.")]
