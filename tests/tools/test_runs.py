"""Which notebooks `make book` runs, on a small book with a copy of the package."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tools import runs
from tools.runs import Run, bring_up_to_date

PAGES = {
    "limits": "from course_utils.data import read_text",
    "cores": "import course_utils.support.cores",
    "notes": "from pathlib import Path\n"
    "[p.read_text() for p in Path('../notes').glob('*')]",
    "source": "from course_utils.data import cache, SOURCES\n"
    "cache.own_folder(SOURCES['speeches'])",
}


def write(book, page, code):
    (book / "chapters").mkdir(exist_ok=True)
    notebook = new_notebook(cells=[new_code_cell(code)])
    nbformat.write(notebook, book / f"chapters/{page}.ipynb")
    return Run(book, f"chapters/{page}")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.delenv("COURSE_RETRAIN", raising=False)
    monkeypatch.delenv("COURSE_SOURCE_SPEECHES", raising=False)


@pytest.fixture(scope="module")
def book(root, tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    shutil.copytree(root / "course_utils", book / "course_utils")
    (book / "notes").mkdir()
    (book / "notes/a.txt").write_text("first")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(book))
        patch.delenv("COURSE_SOURCE_SPEECHES", raising=False)
        assert bring_up_to_date([write(book, *page) for page in PAGES.items()]) == {}
        yield book


def due(book):
    return {page for page in PAGES if Run(book, f"chapters/{page}").why_run()}


@pytest.mark.parametrize(
    ("file", "pages"),
    [
        ("chapters/cores.ipynb", {"cores"}),
        ("course_utils/support/cores.py", {"cores"}),
        ("course_utils/data/text.py", {"limits", "source"}),  # imported indirectly
        ("course_utils/retrieval/bm25.py", set()),
        ("course_utils/support/new.py", set()),
        ("chapters/new.ipynb", set()),
        ("notes/a.txt", {"notes"}),
        ("notes/new.txt", {"notes"}),
    ],
)
def test_a_change_makes_due_just_the_notebooks_that_use_it(book, file, pages):
    path = book / file
    before = path.read_bytes() if path.exists() else None
    path.write_bytes((before or b"") + b"\n")
    found = due(book)
    path.unlink() if before is None else path.write_bytes(before)
    assert (found, due(book)) == (pages, set())


def test_ones_own_folder_or_another_library_makes_them_due(book, monkeypatch):
    monkeypatch.setenv("COURSE_SOURCE_SPEECHES", str(book / "notes"))
    assert due(book) == {"source"}
    monkeypatch.setattr(runs, "_setting", lambda root: "another NumPy")
    assert due(book) == set(PAGES)


def test_a_change_in_the_package_reaches_the_output_and_reruns_nothing_else(book):
    (module := book / "course_utils/answer.py").write_text("ANSWER = 1")
    run = write(book, "answer", "from course_utils.answer import ANSWER\nANSWER")
    other = Run(book, "chapters/cores")
    untouched = other.record.stat().st_mtime_ns
    for answer in ("1", "42"):
        module.write_text(f"ANSWER = {answer}")
        assert bring_up_to_date([run, other]) == {}
        (output,) = nbformat.read(run.notebook, 4).cells[0].outputs
        assert output.data["text/plain"] == answer
    assert other.record.stat().st_mtime_ns == untouched


def test_a_failed_notebook_fails_again_and_its_old_outputs_are_gone(book):
    assert bring_up_to_date([write(book, "fails", "1")]) == {}
    failing = [
        write(book, "fails", "assert 1 > 2, 'no longer so'"),
        write(book, "warns", "import warnings\nwarnings.warn('take care')"),
        write(book, "dies", "import os\nos._exit(1)"),
    ]
    for _ in range(2):
        errors = bring_up_to_date(failing)
        assert "no longer so" in errors["chapters/fails"]
        assert "take care" in errors["chapters/warns"]
        assert "died" in errors["chapters/dies"]
    assert not any(run.notebook.exists() for run in failing)


def test_a_file_saved_during_a_run_makes_it_due_again(book):
    code = "open('../d.txt', 'w').close()\nopen('../d.txt').close()"
    assert bring_up_to_date([run := write(book, "racing", code)]) == {}
    assert "d.txt has changed" in run.why_run()
