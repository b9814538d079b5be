"""Unigram, judged by `sentencepiece` and by listing every path of small lattices."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

from benchmarks.wordpiece_unigram import VOCAB_SIZE, train_peer
from course_utils.data import fetch
from course_utils.tokenization import (
    Unigram,
    expected_counts,
    load_tokenizer,
    merge_by_rank,
    merge_with_dropout,
    sample_segmentation,
    train_unigram,
    viterbi,
)
from course_utils.tokenization.pieces import valid_unicode
from course_utils.tokenization.unigram.segmentations_fast import edge_counts
from course_utils.tokenization.unigram.unigram_training import _edges
from tests.tokenization.texts import EDGE_CASES, assigned_characters, random_texts

words = st.text("ab", min_size=1, max_size=8)
scores = st.floats(-6, -0.1)
models = st.builds(
    lambda longer, a, b: longer | {"a": a, "b": b},
    st.dictionaries(st.text("ab", min_size=2, max_size=4), scores, max_size=8),
    scores,
    scores,
)


def paths(word, log_p):
    """Every segmentation with its probability, by brute force."""
    if not word:
        return {(): 1.0}
    return {
        (token, *rest): math.exp(log_p[token]) * p
        for token in log_p
        if word.startswith(token)
        for rest, p in paths(word[len(token) :], log_p).items()
    }


@pytest.fixture(scope="module")
def t5():
    return load_tokenizer("google-t5/t5-small")


def differing(t5, texts):
    peer = SentencePieceProcessor(str(fetch("t5-small") / "spiece.model"))
    expected = peer.encode(list(map(valid_unicode, texts)), num_threads=2)
    return [
        t[:60] for t, ids in zip(texts, expected, strict=True) if t5.encode(t) != ids
    ]


def test_t5_has_sentencepieces_ids_on_the_corpus(t5, corpus):
    assert differing(t5, corpus) == []


def test_t5_has_sentencepieces_ids_on_parallel_and_awkward_text(t5, translations):
    texts = [
        *translations,
        *EDGE_CASES.values(),
        *random_texts(10_000),
        "▁a▁ ▁",
        "0" * 999,
    ]
    assert differing(t5, texts) == []


def test_t5_has_sentencepieces_ids_for_every_assigned_character(t5):
    assert differing(t5, [f"a{c}b {c} {c}\u0301" for c in assigned_characters()]) == []


@given(words, models)
def test_both_viterbis_find_the_most_probable_path(word, log_p):
    every = paths(word, log_p)
    space, *fast = Unigram(log_p | {"▁": -1.0}).tokenize(word)
    assert space == "▁"
    for found in (viterbi(word, log_p), fast):
        assert every[tuple(found)] == pytest.approx(
            max(every.values()), rel=1e-4, abs=0
        )


@given(st.dictionaries(words, st.integers(1, 5), min_size=1, max_size=3), models)
def test_both_expected_counts_equal_the_average_over_all_paths(frequencies, log_p):
    exact, plain = Counter(), Counter()
    for word, n in frequencies.items():
        every = paths(word, log_p)
        for path, p in every.items():
            for token in path:
                exact[token] += n * p / sum(every.values())
        plain.update({t: n * c for t, c in expected_counts(word, log_p).items()})
    edges = _edges(frequencies, {token: i for i, token in enumerate(log_p)})
    fast = edge_counts(edges, np.array(list(log_p.values())))
    assert [plain[t] for t in log_p] == pytest.approx([exact[t] for t in log_p])
    assert list(fast) == pytest.approx([exact[t] for t in log_p])


@pytest.mark.parametrize("alpha", [1, 0.3, 0])
def test_samples_come_as_often_as_their_exact_probabilities_say(alpha):
    log_p = {"a": -1.0, "b": -1.5, "ab": -2.0, "ba": -3.0, "aba": -3.5}
    weights = {path: p**alpha for path, p in paths("ababa", log_p).items()}
    rng, n = Random(0), 20_000
    drawn = Counter(
        tuple(sample_segmentation("ababa", log_p, rng, alpha)) for _ in range(n)
    )
    assert drawn.keys() == weights.keys()
    for path, weight in weights.items():
        p = weight / sum(weights.values())
        assert abs(drawn[path] / n - p) < 4 * math.sqrt(p * (1 - p) / n)


def test_every_sample_decodes_like_the_best_path(t5):
    text, rng = "Sampling  {cuts} 🙂🙂 differently", Random(0)
    samples = {tuple(t5.sample(text, rng, alpha=0.2)) for _ in range(20)}
    assert len(samples) > 10
    assert {t5.decode(ids) for ids in samples} == {t5.decode(t5.encode(text))}


def test_dropout_runs_from_plain_bpe_to_single_bytes():
    ranks, piece, rng = load_tokenizer("gpt2").ranks, b" unhappiness", Random(0)
    assert merge_with_dropout(piece, ranks, 0, rng) == merge_by_rank(piece, ranks)
    assert len(merge_with_dropout(piece, ranks, 1, rng)) == len(piece)
    samples = {tuple(merge_with_dropout(piece, ranks, 0.5, rng)) for _ in range(50)}
    assert len(samples) > 5 and {b"".join(sample) for sample in samples} == {piece}


def test_training_compresses_like_sentencepiece(corpus):
    training = corpus[300:3300]
    held_out = " ".join(" ".join(corpus[3300:3800]).split())
    reports = []
    ours = train_unigram(training, VOCAB_SIZE, progress=lambda *r: reports.append(r))
    assert ours.vocab_size == VOCAB_SIZE and reports[-1][0] == reports[-1][1]
    assert sum(map(math.exp, ours.log_p.values())) == pytest.approx(1)
    assert len(ours.encode(held_out)) < 1.02 * len(
        train_peer(training).encode(held_out)
    )
    assert ours.decode(ours.encode(training[0])) == " ".join(training[0].split())


def test_a_saved_tokenizer_loads_with_the_same_ids(t5, corpus, translations, tmp_path):
    text = " ".join(translations[::20])
    for tokenizer in t5, train_unigram(corpus[:2], 300):
        tokenizer.save(tmp_path / "mine.json")
        assert load_tokenizer(tmp_path / "mine.json").encode(text) == tokenizer.encode(
            text
        )


def test_impossible_requests_are_named():
    with pytest.raises(ValueError, match="no text"):
        train_unigram([" "], 100)
    with pytest.raises(ValueError, match="at least 7"):
        train_unigram(["abc"], 6)
    with pytest.raises(ValueError, match="cannot be spelt"):
        viterbi("ab", {"a": -1.0})
    assert train_unigram(["abc"], 100).vocab_size == 7
