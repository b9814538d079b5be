import ast
import graphlib
import os
import subprocess
import sys
import zipfile
from collections import defaultdict

import pytest
from hatchling.builders.wheel import WheelBuilder

from course_utils import PACKAGE

# What each subpackage may import besides itself and `support`.
MAY_IMPORT = {
    "support": set(),
    "environment": set(),
    "data": set(),
    "book": set(),
    "tokenization": {"data"},
    "grading": {"data"},
    "embeddings": {"data"},
    "transformer": {"data", "tokenization"},
    "retrieval": {"data", "tokenization", "transformer"},
    "display": {"data", "tokenization"},
    "questions": {"data", "tokenization", "grading"},
}
MAY_IMPORT["commands"] = set(MAY_IMPORT)
MAY_IMPORT |= {"cli": {"commands", "data"}, "__main__": {"cli"}, "__init__": set()}
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: path.read_text("utf-8")
    for path in PACKAGE.rglob("*.py")
}


def imports(module, code):
    """Each of our names that the code imports, in any way and at any depth."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level = getattr(node, "level", 0)
            start = ["course_utils", *module][:-level] if level else []
            start += filter(None, [getattr(node, "module", None)])
            for alias in node.names:
                top, *parts = ".".join([*start, alias.name]).split(".")
                if top == "course_utils" and parts not in ([], ["PACKAGE"]):
                    yield tuple(parts)


def trespasses(module, code):
    allowed = {module[0], "support", *MAY_IMPORT[module[0]]}
    return {name[0] for name in imports(module, code)} - allowed


def test_imports_run_one_way():
    assert [m for m, code in MODULES.items() if trespasses(m, code)] == []
    assert max(map(len, MODULES)) == 3  # so the inner folders were looked at


@pytest.mark.parametrize(
    "code",
    [
        "import course_utils.retrieval",
        "import os, course_utils.retrieval.bm25 as b",
        "from course_utils import retrieval",
        "from ..retrieval import BM25",
        "from .. import retrieval",
        "def f():\n    from course_utils.retrieval.bm25 import BM25",
    ],
)
def test_an_import_against_the_grain_is_seen_however_it_is_written(code):
    assert trespasses(("data", "text"), code) == {"retrieval"}


def test_the_inner_folders_of_a_subpackage_form_no_cycle():
    rooms = {module[:2] for module in MODULES if len(module) == 3}
    needs = defaultdict(set)
    for module, code in MODULES.items():
        if module[:2] in rooms:
            needs[module[:2]] |= {n[:2] for n in imports(module, code)} & rooms - {
                module[:2]
            }
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert order.index(("transformer", "model")) < order.index(
        ("transformer", "family")
    )


def test_importing_the_transformer_loads_no_numba_and_sets_no_variable():
    code = """
import os, sys, torch
before = dict(os.environ)
import course_utils.transformer, course_utils.retrieval
loaded = {"numba", "course_utils.embeddings"} & set(sys.modules)
print(*loaded, *os.environ.keys() - before, end="none")
"""
    clean = {k: v for k, v in os.environ.items() if not k.startswith("ONEDNN")}
    said = subprocess.check_output([sys.executable, "-c", code], text=True, env=clean)
    assert said == "none"


def test_tokenizers_views_and_questions_load_neither_torch_nor_a_peer():
    code = """
import sys, course_utils.cli, course_utils.display, course_utils.questions
course_utils.tokenization.load_tokenizer("gpt2").encode("Our own code.")
course_utils.tokenization.load_tokenizer("t5-small").encode("Our own code.")
heavy = {"torch", "sentencepiece", "tiktoken", "tokenizers"}
print(*heavy & set(sys.modules), end="none")
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "none"


def test_the_wheel_has_the_widgets_and_no_solutions(root, tmp_path):
    (wheel,) = WheelBuilder(str(root)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "course_utils/display/static/stepper.js" in names
    assert not [name for name in names if "solution" in name]
    for name in [name for name in names if name.endswith(".ipynb")]:
        assert (root / name.removeprefix("course_utils/book/pages/")).exists()
    assert "course_utils/book/pages/exercises/13_retrieval.ipynb" in names
    assert all(n.startswith(("course_utils/", "text_to_vectors-")) for n in names)
