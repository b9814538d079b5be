import ast
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

# What each subpackage may import besides itself.
MAY_IMPORT = {
    "support": set(),
    "data": set(),
    "book": {"data"},
    "tokenization": {"data"},
    "grading": {"data"},
    "embeddings": {"data", "tokenization"},
    "transformer": {"data", "tokenization", "embeddings"},
    "retrieval": {"data", "tokenization", "embeddings", "transformer"},
    "display": {"data", "tokenization"},
    "questions": {"data", "tokenization", "grading"},
}
MAY_IMPORT["commands"] = {*MAY_IMPORT, "environment"}


def test_imports_run_one_way(root):
    for path in root.glob("course_utils/*/*.py"):
        imported = {
            node.module.split(".")[1]
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom)
            and node.module.startswith("course_utils.")
        }
        others = imported - {path.parent.name, "support"}
        assert others <= MAY_IMPORT[path.parent.name], path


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
