import json

import pytest

from course_utils.data import (
    DataError,
    fetch,
    hold_out,
    load_corpus,
    load_wikipedia,
    read_files,
)


def test_the_corpus_is_millions_of_words_in_documents(corpus):
    assert 5e6 < sum(len(document.split()) for document in corpus) < 6e6
    assert all(document.strip() for document in corpus)


def test_selected_sources_add_up_to_the_corpus(corpus):
    assert (
        load_corpus("speeches") + load_corpus(["wikipedia", "boolq", "wordnet"])
        == corpus
    )


def test_no_passage_that_search_is_scored_on_is_in_the_boolq_text():
    lines = (fetch("boolq") / "dev.jsonl").read_text("utf-8").strip().split("\n")
    dev = {json.loads(line)["passage"] for line in lines}
    passages = load_corpus("boolq")
    text = "\n".join(passages)
    assert len(dev) == 2938 and len(passages) > 8000
    assert [passage for passage in dev if passage in text] == []


def test_wordnet_has_every_meaning_with_its_words(corpus):
    glosses = load_corpus("wordnet")
    assert len(glosses) == 117_659
    assert glosses[1].startswith("physical entity: ")


@pytest.mark.parametrize(("language", "word"), [("es", " los "), ("fr", " les ")])
def test_wikipedia_comes_in_other_languages(language, word):
    assert "".join(load_wikipedia(language)).count(word) > 1000


def test_a_folder_of_text_may_stand_beside_a_source_or_for_it(tmp_path, monkeypatch):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "two.MD").write_text("two\r\n", encoding="utf-16", newline="")
    (tmp_path / "a.txt").write_text("one", encoding="utf-8-sig")
    (tmp_path / "._a.txt").write_bytes(b"\0\5\x16\7")  # what macOS leaves in a zip
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    assert load_corpus(tmp_path) == load_corpus([str(tmp_path)]) == ["one", "two\n"]
    monkeypatch.setenv("COURSE_SOURCE_WORDNET", str(tmp_path))
    assert load_corpus("wordnet") == ["one", "two\n"]


def test_a_wrong_name_an_empty_folder_and_a_wrong_layout_are_named(
    tmp_path, monkeypatch
):
    with pytest.raises(DataError, match="speeches, wikipedia"):
        load_corpus("speaches")
    with pytest.raises(DataError, match=r"no \.txt or \.md"):
        load_corpus(tmp_path)
    for name in ("dev.jsonl", "combined.jsonl"):
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv("COURSE_SOURCE_BOOLQ", str(tmp_path))
    with pytest.raises(DataError, match="not laid out as 'boolq'"):
        load_corpus("boolq")


def test_each_document_is_either_learnt_from_or_held_out():
    documents = [str(n) for n in range(25)]
    training, held_out = hold_out(documents)
    assert held_out == ["9", "19"]
    assert sorted(training + held_out) == sorted(documents)


def test_a_folders_files_are_read_under_their_paths(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/b.MD").write_bytes("señor\r\n".encode("utf-16"))
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / "c.png").write_bytes(b"\x89PNG")
    assert read_files(tmp_path) == {"a.txt": "one", "inner/b.MD": "señor\n"}
    with pytest.raises(DataError, match="no file or folder"):
        read_files(tmp_path / "gone")
