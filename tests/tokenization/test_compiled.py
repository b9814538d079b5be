"""The compiled WordPiece and Unigram give what their plain versions do."""

import random
import subprocess
import sys

import pytest

from course_utils.tokenization import Unigram, WordPiece, load_tokenizer, viterbi
from course_utils.tokenization.pieces import valid_unicode
from course_utils.tokenization.trie_fast import NOWHERE, ROOT, TOKEN, child, make_trie
from course_utils.tokenization.unigram.segmentations_fast import _encode
from tests.tokenization.texts import EDGE_CASES, random_texts


def test_the_trie_holds_its_tokens_and_no_others():
    rng = random.Random(0)
    strings = [rng.randbytes(rng.randrange(1, 4)) for _ in range(4_000)]
    id_of = {token: n for n, token in enumerate(strings[:2_000])}
    trie = make_trie(id_of)
    for string in strings:
        node = ROOT
        for byte in string:
            node = NOWHERE if node == NOWHERE else child(trie, node, byte)
        found = NOWHERE if node == NOWHERE else trie[node, TOKEN]
        assert found == id_of.get(string, NOWHERE)


@pytest.mark.parametrize("model", ["bert-base-uncased", "bert-base-multilingual-cased"])
def test_wordpiece(model, translations):
    tokenizer = load_tokenizer(model)
    texts = [*EDGE_CASES.values(), *random_texts(5_000), *translations[::10]]
    for text in map(valid_unicode, [*texts, "é" * 100, "é" * 101, "## a##b"]):
        assert tokenizer._fast.encode(text) == list(tokenizer._encode_plain(text))


@pytest.mark.parametrize("tokens", [[], ["a"], ["a", "##", "#", "##b", "ab c", ""]])
def test_wordpiece_with_an_odd_vocabulary(tokens):
    tokenizer, text = WordPiece(["[UNK]", *tokens], False), "a aa ab c A ## b"
    assert tokenizer._fast.encode(text) == list(tokenizer._encode_plain(text))


def test_wordpiece_loads_numba_only_for_a_large_job():
    code = """
import sys
from course_utils.tokenization import WordPiece
tokenizer = WordPiece(["[UNK]", "a"], lowercase=True)
for words in (1_000, 200_000):
    assert tokenizer.encode("A " * words) == [1] * words
    print("numba" in sys.modules)
"""
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.split() == ["False", "True"]


@pytest.mark.parametrize("seed", range(5))
def test_unigram_finds_a_path_as_likely_as_plain_viterbis(seed):
    rng, letters = random.Random(seed), "▁abé中🙂"
    tokens = ["".join(rng.choices(letters, k=rng.randrange(2, 5))) for _ in range(25)]
    log_p = {token: -rng.uniform(1, 9) for token in [*letters, *tokens]}
    tokenizer = Unigram(log_p)
    for _ in range(200):
        text = "".join(rng.choices([*tokens, *letters, "  ", "\n"], k=6))
        ours, plain = (
            tokenizer.tokenize(text),
            viterbi(tokenizer.normalize(text), log_p),
        )
        assert "".join(ours) == "".join(plain)
        assert sum(map(log_p.get, ours)) == pytest.approx(sum(map(log_p.get, plain)))


@pytest.mark.parametrize("score", [0.0, -70_000.0, -99_990.0])
def test_skipping_the_search_changes_no_rounding(score, corpus):
    *model, joined, sure = load_tokenizer("t5-small")._best_path._model
    text = " ".join(corpus[::400]).encode()
    quick = _encode(*model, joined, sure, text, score)
    full = _encode(*model, joined | True, sure & False, text, score)
    assert (quick[0].tolist(), quick[1]) == (full[0].tolist(), full[1])
    assert sure.mean() > 0.9
