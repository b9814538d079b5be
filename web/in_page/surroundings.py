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
LIBRARIES = "gensim matplotlib numba pandas scipy sklearn tiktoken tokenizers "
LIBRARIES += "transformers"
ADVICE = {
    **{name: f"This page has no `{name}`. {USE_NUMPY}" for name in LIBRARIES.split()},
    "torch": NO_TORCH,
    "course_utils.embeddings": NO_TORCH,
    "course_utils.retrieval": NO_TORCH,
    "course_utils.transformer": NO_TORCH,
}

refusals: list[str] = []  # since it was last cleared


def refuse(advice: str, kind: type[Exception] = RuntimeError) -> NoReturn:
    refusals.append(advice)
    raise kind(advice)


class Absent:
    """An import hook, which says what to do where Python would say "No module"."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name in ADVICE:
            refuse(ADVICE[name], ModuleNotFoundError)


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
    sys.meta_path.insert(0, Absent)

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
