"""The four ways to search, a model's prefixes, and a query's vector from NumPy."""

import io
import json
import subprocess
import sys

import bm25s
import numpy as np
import pytest

from course_utils.retrieval import (
    CrossEncoder,
    Searcher,
    SentenceEncoder,
    fuse,
    index_folder,
    ndcg,
    recall_at,
    reciprocal_rank,
    search_index,
)
from course_utils.retrieval.documents.keywords import keywords
from course_utils.retrieval.documents.quick_encoder import (
    QUICK,
    QuickEncoder,
    checksums,
)
from tests.retrieval.documents.making import NOTES, course, write_files

E5 = {"query": "query: ", "document": "passage: "}
QUERY = "is the oven open or is the ink hot"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    more = {"Wifi password.md": "maple-otter-4417", "router.txt": "Restart the wifi."}
    folder = write_files(tmp_path_factory.mktemp("notes"), NOTES | more)
    index_folder(folder, folder / "notes.index")
    return folder / "notes.index"


@pytest.fixture(scope="module")
def searcher(index):
    with Searcher(index) as searcher:
        yield searcher


def scores_of(searcher, method):
    return {m.text: m.score for m in searcher.search(QUERY, 99, method)}


def test_dense_search_puts_e5s_prefixes_before_both(searcher):
    model, passages = SentenceEncoder("e5-small-v2"), searcher.passages()
    vectors = model.encode([f"passage: {p.in_context}" for p in passages])
    cosines = vectors @ model.encode(f"query: {QUERY}")[0]
    expected = dict(zip((p.text for p in passages), cosines, strict=True))
    assert scores_of(searcher, "dense") == pytest.approx(expected, abs=1e-5)


def test_bm25_has_the_scores_of_bm25s(searcher):
    passages, peer = searcher.passages(), bm25s.BM25()
    peer.index([keywords(p.in_context) for p in passages], show_progress=False)
    scores = zip(passages, peer.get_scores(keywords(QUERY)), strict=True)
    expected = {passage.text: score for passage, score in scores if score}
    assert len(expected) == 3 and scores_of(searcher, "bm25") == pytest.approx(expected)
    assert searcher.search("patching", 1, "bm25")[0].file == "more/bike.md"


def test_hybrid_fuses_the_two_and_rerank_is_the_cross_encoders_order(searcher):
    passages = searcher.passages()
    texts = [passage.text for passage in passages]
    both = [list(map(texts.index, scores_of(searcher, m))) for m in ("dense", "bm25")]
    assert list(scores_of(searcher, "hybrid")) == [texts[n] for n in fuse(both)]
    logits = CrossEncoder().score([(QUERY, p.in_context) for p in passages])
    assert list(scores_of(searcher, "rerank")) == [
        texts[n] for n in np.argsort(-logits)
    ]


@pytest.mark.parametrize("method", ["bm25", "dense", "hybrid", "rerank"])
def test_a_file_is_found_by_its_name(searcher, method):
    (best,) = searcher.search("wifi password", 1, method)
    assert (best.text, best.title) == ("maple-otter-4417", "Wifi password")


def test_a_query_that_the_model_cannot_read_is_left_to_keywords(searcher):
    with pytest.raises(ValueError, match="knows no part"):
        searcher.search("🙂")
    assert (
        searcher.search("🙂", 3, "hybrid") == searcher.search("🙂", 3, "rerank") == []
    )


def test_matches_can_be_scored_by_their_files(index):
    matches = search_index(index, "printer lid ink", 3)
    assert [match.file for match in matches[:2]] == ["more/printer.md"] * 2
    right = {"more/printer.md": 1, "elsewhere.md": 1}
    assert (
        recall_at(matches, right) == recall_at([m.file for m in matches], right) == 0.5
    )
    assert ndcg(matches, {"more/printer.md": 1}) == 1
    assert reciprocal_rank(matches, {matches[2]: 1}) == 1 / 3
    with pytest.raises(ValueError, match="grade them by name"):
        recall_at(matches, {0: 1})


@pytest.mark.parametrize("name", QUICK)
def test_numpy_gives_a_query_the_vector_that_torch_does(name):
    quick, full = QuickEncoder(name, E5["query"]), SentenceEncoder(name, prompts=E5)
    for text in ["a", "Où est le [MASK] café? 猫🙂", "tides and moons " * 300]:
        assert abs(quick.encode_query(text) - full.encode_query(text)).max() < 1e-5


def test_a_users_own_copy_of_the_model_is_not_taken_on_trust(monkeypatch, tmp_path):
    assert checksums("e5-small-v2") and not checksums("colbertv2.0")
    monkeypatch.setenv("COURSE_SOURCE_E5_SMALL_V2_WEIGHTS", str(tmp_path))
    assert not checksums("e5-small-v2")


def test_one_search_imports_nothing_heavy(index):
    code = f"""
import sys, course_utils.cli
course_utils.cli.main(["search", {str(index)!r}, "--method=hybrid", "-k1", "a loaf"])
print({{"torch", "numba", "scipy", "matplotlib"}} & set(sys.modules))
"""
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "bread.txt, line 1" in said and said.endswith("set()\n")


def test_the_prompt_answers_each_line_and_outlives_a_bad_one(
    index, capsys, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("a loaf\n\n🙂\nplanets\n"))
    status, out, err = course(capsys, "search", index, "-k", 1, "--json")
    found = [[match["file"] for match in json.loads(line)] for line in out.splitlines()]
    assert found == [["bread.txt"], [], ["sky.txt"]]
    assert status == 1 and "knows no part" in err


def test_a_prefix_that_is_given_is_kept_and_cannot_change_unseen(tmp_path, capsys):
    notes, index = write_files(tmp_path / "n", {"a.txt": "Tides."}), tmp_path / "i"
    command = ["index", notes, "--out", index, "--model", "all-MiniLM-L6-v2"]
    course(capsys, *command, "--query-prefix", "Find: ", "--passage-prefix", "Text: ")
    assert "0 embedded" in course(capsys, *command[:4])[1]
    query, passage = SentenceEncoder().encode(["Find: sea", "Text: a\nTides."])
    assert search_index(index, "sea")[0].score == pytest.approx(
        query @ passage, abs=1e-5
    )
    assert "another prefix" in course(capsys, *command, "--passage-prefix", "")[2]
