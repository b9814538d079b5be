"""What a page lacks, and what a reader who asks for it is told."""

import builtins
import json
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from in_page import patterns

USE_NUMPY = "Use NumPy here, which is enough for every question, or work in Colab."
NO_TORCH = f"PyTorch does not run in a web page. {USE_NUMPY}"
NO_DATA = "The course's data is not in this page. To use it, work in Colab."
NO_MODULE = (
    "This page has no module `{}`: it has Python's standard library and NumPy. "
    "For anything else, work in Colab."
)
NEED_TORCH = {f"course_utils.{n}" for n in ("embeddings", "retrieval", "transformer")}
_plain_import = builtins.__import__

refusals: list[str] = []  # since it was last cleared


def refuse(advice: str, kind: type[Exception] = RuntimeError) -> NoReturn:
    refusals.append(advice)
    raise kind(advice)


def _import(name: str, globals: Any = None, *more: Any, **options: Any) -> ModuleType:
    """Tells the reader's code what to do, where Python would say only "No module"."""
    if ".".join(name.split(".")[:2]) in NEED_TORCH:
        refuse(NO_TORCH, ModuleNotFoundError)
    try:
        return _plain_import(name, globals, *more, **options)
    except ModuleNotFoundError as error:
        if (globals or {}).get("__name__") != "__main__":  # a library may do without
            raise
        advice = NO_TORCH if error.name == "torch" else NO_MODULE.format(error.name)
    refuse(advice, ModuleNotFoundError)


def furnish() -> None:
    """Once, before any of the package is imported."""
    classes = Path(__file__).with_name("classes.json")
    patterns.CLASSES |= json.loads(classes.read_bytes())
    sys.modules["regex"] = patterns
    # What the package imports in order to fetch and read its data.
    _stand_in("filelock", FileLock=_no_data)
    _stand_in("platformdirs", user_cache_path=_no_data)
    _stand_in("charset_normalizer", CharsetMatch=object, from_bytes=_no_data)
    _stand_in("course_utils.environment", install_missing=lambda peers=(): None)
    builtins.input = lambda prompt="": refuse("input() cannot be answered in the page.")
    builtins.__import__ = _import

    # Of the package's views, only the table works without Matplotlib.
    _stand_in("IPython.display", display=lambda shown, raw: print(shown["text/plain"]))
    spec = find_spec("course_utils.display")
    assert spec
    views = sys.modules[spec.name] = module_from_spec(spec)  # and its code is not run
    from course_utils.display.tables import show_table

    vars(views)["show_table"] = show_table


def _no_data(*args: Any, **kwargs: Any) -> NoReturn:
    refuse(NO_DATA)


def _stand_in(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    return module
