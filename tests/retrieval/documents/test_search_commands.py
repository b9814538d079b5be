import json
import zipfile

import nbformat
import pytest

from course_utils.cli import main
from course_utils.retrieval import SentenceEncoder, index_folder, search_index
from course_utils.retrieval.documents.index_file import ABOUT
from tests.data.test_text import PDF
from tests.retrieval.documents.making import course, read_index

BREAD = "Knead the dough, let it rise, and bake it in a hot oven at the café."
OTHER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    (folder / "more").mkdir(parents=True)
    (folder / "bread.TXT").write_bytes(f"\r\n\r\n{BREAD}\r\n".encode("utf-16"))
    (folder / "more/bike.md").write_text("# Tyres\n\nPatch the tube, then pump it up.")
    cells = [nbformat.v4.new_markdown_cell(t) for t in ("Hello", "Jupiter has moons.")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "sky.ipynb")
    return folder


@pytest.fixture
def index(notes, tmp_path):
    index_folder(notes, tmp_path / "notes.index")
    return tmp_path / "notes.index"


@pytest.mark.parametrize(
    ("query", "file", "place"),
    [
        ("how to make a loaf", "bread.TXT", "line 3"),
        ("bicycle puncture", "more/bike.md", "lines 1-3"),
        ("satellites of planets", "sky.ipynb", "cell 2"),
    ],
)
def test_a_passage_is_found_by_its_meaning(index, capsys, query, file, place):
    found = json.loads(course(capsys, "search", index, query, "--json")[1])
    assert (found[0]["file"], found[0]["place"]) == (file, place)
    assert found == sorted(found, key=lambda match: -match["score"])
    assert f"{file}, {place}" in course(capsys, "search", index, query, "-k", 1)[1]


def test_indexing_again_embeds_only_what_changed_and_drops_what_went(notes, index):
    assert index_folder(notes, index).embedded == 0
    (notes / "bread.TXT").rename(notes / "more/bread.txt")
    (notes / "more/bike.md").unlink()
    (notes / "new.txt").write_text("Whales sing.")
    report = index_folder(notes, index)
    assert (report.embedded, report.dropped) == (1, 1)
    stored = read_index(index)
    assert {p.file for p in stored.passages} == {
        "more/bread.txt",
        "new.txt",
        "sky.ipynb",
    }
    texts = [f"passage: {passage.in_context}" for passage in stored.passages]
    fresh = SentenceEncoder("e5-small-v2").encode(texts)
    assert abs(stored.vectors - fresh).max() < 1e-5


def test_an_interrupted_run_leaves_the_old_index_whole(notes, index, monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    before = index.read_bytes()
    (notes / "new.txt").write_text("Whales sing.")
    monkeypatch.setattr("numpy.save", stop)  # in the middle of writing
    assert main(["index", str(notes), "--out", str(index)]) == 130
    assert index.read_bytes() == before
    assert sorted(index.parent.iterdir()) == [notes, index]


def test_unreadable_files_are_skipped_and_listed(notes, tmp_path, capsys):
    bad = {"a.txt": PDF, "b.ipynb": b'{"cells": [', "c.md": b""}
    for name, content in bad.items():
        (notes / name).write_bytes(content)
    (notes / "old.txt").write_bytes("Déjà vu".encode("cp1252"))
    status, out, err = course(capsys, "index", notes, "--out", tmp_path / "i")
    assert status == 0 and "3 files skipped" in out
    assert all(name in err for name in bad)
    assert search_index(tmp_path / "i", "deja vu")[0].text == "Déjà vu"


def test_another_model_is_refused_until_the_index_is_rebuilt(notes, index, capsys):
    again = ("index", notes, "--out", index, "--model", OTHER_MODEL)
    for words in (again, ("search", index, "bread", "--model", OTHER_MODEL)):
        status, _, err = course(capsys, *words)
        assert status == 1 and "two models cannot be compared" in err
    assert course(capsys, *again, "--rebuild")[0] == 0
    assert read_index(index).about.model == OTHER_MODEL


def test_bad_requests_name_their_cause_and_destroy_nothing(notes, index, capsys):
    (empty := notes / "empty").mkdir()
    before, mine = index.read_bytes(), notes / "more/bike.md"
    for words, message in [
        (("index", empty, "--out", index), "no readable text"),
        (("index", notes / "nowhere", "--out", index), "not a folder"),
        (("index", notes, "--out", mine, "--rebuild"), "not an index"),
        (("search", index, " "), "query is empty"),
        (("search", notes / "nothing", "bread"), "no index at"),
    ]:
        status, _, err = course(capsys, *words)
        assert status == 1 and message in err
    assert index.read_bytes() == before and "Tyres" in mine.read_text()


def test_a_damaged_or_newer_index_says_so(index):
    whole = index.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + b"??" + whole[middle + 2 :]):
        index.write_bytes(damaged)
        with pytest.raises(ValueError, match="is damaged"):
            search_index(index, "bread")
    with zipfile.ZipFile(index, "w") as archive:
        archive.writestr(ABOUT, '{"version": 99}')
    with pytest.raises(ValueError, match="version 99"):
        search_index(index, "bread")
