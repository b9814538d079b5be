"""The file that `cached` keeps: a result's saved form, and a model's state dict.

Each is a flat table of arrays, tensors and JSON. A class gives its form by
`_saved_form()`, and is made again from it by its own `_from_saved_form()`.
"""

import json
import sys
import zipfile
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from course_utils.support.atomic import open_atomically

VERSION = 2


class NoSavedForm(Exception):
    """A value would not come back as it is."""


def as_array(value: Any) -> np.ndarray | None:
    if hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    return np.asarray(value) if isinstance(value, np.ndarray | np.generic) else None


def write_forms(path: Path, result: Any, state: dict[str, Any]) -> None:
    owner = [type(result).__module__, type(result).__name__]
    if hasattr(result, "_saved_form"):
        form = result._saved_form()
    elif is_dataclass(result):
        form = vars(result)
    else:
        owner, form = [], {"value": result}
    about: dict[str, Any] = {"version": VERSION, "owner": owner, "entries": []}
    arrays: dict[str, Any] = {}
    for part, table in enumerate([form, state]):
        for name, value in table.items():
            kind = "json"
            if isinstance(value, np.ndarray) or hasattr(value, "detach"):
                kind = "array" if isinstance(value, np.ndarray) else "tensor"
                arrays[str(len(arrays))] = as_array(value)
                value = str(len(arrays) - 1)
            elif not _survives_json(value):
                raise NoSavedForm
            about["entries"].append([part, name, kind, value])
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomically(path) as file:
        np.savez(file, about=np.array(json.dumps(about).encode()), **arrays)


def read_forms(path: Path) -> tuple[Any, dict[str, Any]] | None:
    """The result and the state dict, or None if the file is missing or damaged."""
    form, state = tables = dict[str, Any](), dict[str, Any]()
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].item())
            for part, name, kind, value in about["entries"]:
                value = value if kind == "json" else arrays[value]
                as_tensor = kind == "tensor" and sys.modules["torch"].from_numpy
                tables[part][name] = as_tensor(value) if as_tensor else value
    except (OSError, EOFError, ValueError, LookupError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        path.touch()
    match about["owner"]:
        case [module, name] if module.startswith("course_utils."):
            owner = getattr(sys.modules[module], name)
            return getattr(owner, "_from_saved_form", owner)(**form), state
    return form["value"], state


def _survives_json(value: object) -> bool:
    """A tuple would come back as a list, and a number that is a key as a string."""
    try:
        back = json.loads(json.dumps(value))
    except TypeError:
        return False
    return type(back) is type(value) and back == value
