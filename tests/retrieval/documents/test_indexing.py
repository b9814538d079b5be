"""A real folder: nothing passed over in silence, and no work or old index lost."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

from course_utils.retrieval import SentenceEncoder, index_folder, search_index
from tests.retrieval.documents.making import (
    NOTES,
    course,
    pdf,
    read_index,
    word_file,
    write_files,
)

MODEL = "all-MiniLM-L6-v2"


def test_every_file_of_a_mixed_folder_is_indexed_or_listed(tmp_path, capsys):
    read = {
        "a.pdf": pdf([["Tides rise."], None]),
        "b.rst": "Moon\n----\nIt wanes.",
        "c.html": "<p>Trams",
        "d.c": "int main() {}",
        "russian.txt": "Приливы зависят от луны.",
    }
    listed = {
        "scan.pdf": (pdf([None]), "scan"),
        "thai.txt": ("น้ำขึ้นน้ำลงขึ้นอยู่กับดวงจันทร์ 2", "model cannot read"),
        "tags.md": ("---\ntags: [home]\n---", "front matter"),
        "photo.jpg": ("x", "not read"),
    }
    notes = write_files(tmp_path, read | {name: own[0] for name, own in listed.items()})
    word_file(notes / "e.docx")
    for _ in range(2):  # the index, which is then in the folder, is no file of theirs
        status, out, err = course(capsys, "index", notes, "--out", notes)
        assert status == 0 and "of 6 files" in out and "4 files skipped" in out
    assert {p.file for p in read_index(notes).passages} == {*read, "e.docx"}
    reasons = {name: own[1] for name, own in listed.items()}
    for name, reason in (reasons | {"a.pdf": "page 2", "russian.txt": "well"}).items():
        (line,) = [line for line in err.splitlines() if f"/{name}" in line]
        assert reason in line.partition(name)[2]


def test_an_interrupted_run_goes_on_where_it_was(tmp_path, corpus):
    def stop(done, total):
        if done > total / 3:
            raise KeyboardInterrupt

    texts = {f"{n}.txt": text[:500] for n, text in enumerate(corpus[:45])}
    notes, index = write_files(tmp_path / "notes", texts), tmp_path / "index"
    with pytest.raises(KeyboardInterrupt):
        index_folder(notes, index, MODEL, progress=stop)
    assert not index.exists()
    report = index_folder(notes, index, MODEL)
    assert report.embedded + report.resumed == report.passages
    assert report.passages / 4 < report.resumed < report.passages
    stored = read_index(index)
    fresh = SentenceEncoder().encode([p.in_context for p in stored.passages])
    assert abs(stored.vectors - fresh).max() < 1e-5
    assert index_folder(notes, index, MODEL, rebuild=True).resumed == 0


def test_another_folder_is_refused_and_a_moved_one_is_not(tmp_path):
    notes, index = write_files(tmp_path / "notes", NOTES), tmp_path / "index"
    other = write_files(tmp_path / "other", {"bread.txt": "Whales sing."})
    index_folder(notes, index, MODEL)
    before = index.read_bytes()
    with pytest.raises(ValueError, match="index of another folder"):
        index_folder(other, index)
    assert index.read_bytes() == before
    assert index_folder(shutil.move(notes, tmp_path / "moved"), index).embedded == 0
    assert index_folder(other, index, MODEL, rebuild=True).passages == 1


def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    notes = write_files(tmp_path, NOTES)
    monkeypatch.setattr(SentenceEncoder, "encode_document", None)
    with pytest.raises(ValueError, match="is not a folder"):
        index_folder(notes, notes / "sky.txt/index", MODEL)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # even for root
    with pytest.raises(ValueError, match="read-only"):
        index_folder(notes, notes / "new/index", MODEL)


def test_a_files_name_cannot_forge_a_line(tmp_path, capsys):
    forged = "a\n0.99  b\u2028c"
    files = {f"{forged}.txt": "Tides.", f"{forged}.png": "x", "\udcff.txt": "Moons."}
    err = course(capsys, "index", write_files(tmp_path, files), "--out", tmp_path)[2]
    out = course(capsys, "search", tmp_path, "tides")[1]
    assert len(err.splitlines()) == 1 and len(out.splitlines()) == 6
    assert r"a\n0.99" in out and r"\xff.txt" in out


def test_the_first_releases_index_keeps_its_model(root, tmp_path):
    with zipfile.ZipFile(root / "tests/release/955efd6/files.zip") as archive:
        index = Path(archive.extract("notes.index", tmp_path))
    before, old = index.read_bytes(), read_index(index)
    word = max(old.passages[0].text.split(), key=len)
    assert word in search_index(index, word, method="bm25")[0].text
    assert index.read_bytes() == before
    notes = write_files(tmp_path / "notes", {p.file: p.text for p in old.passages})
    assert index_folder(notes, index).passages == len(old.passages)
    new = read_index(index).about
    assert (new.model, new.fingerprint) == (old.about.model, old.about.fingerprint)
