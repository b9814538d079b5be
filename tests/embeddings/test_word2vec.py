import tracemalloc
from collections import Counter

import gensim
import numpy as np
import pytest
import torch

from course_utils.embeddings import (
    UnknownWord,
    WordVectors,
    keep_chances,
    load_sentences,
    noise_chances,
    number_words,
    score_similarity,
    split_sentences,
    train_word2vec,
    window_loss,
)
from course_utils.embeddings.sampling import Batch, draw_batch
from course_utils.embeddings.sentences import BREAK
from course_utils.embeddings.word2vec_step import each_window, learn_plain
from course_utils.embeddings.word2vec_step_fast import learn_fast


def batch_of(ids, noise, reach=2):
    n = len(ids)
    return Batch(
        np.int32(ids),
        np.int32([reach] * n),
        np.int32([noise] * n),
        np.float32([0.1] * n),
    )


def test_a_window_stops_at_a_sentences_end_and_a_word_is_not_its_own_noise():
    windows = each_window(batch_of([0, 1, 2, 3, BREAK, 4, BREAK, 5, 6], noise=[1, 7]))
    assert [(sorted(near), candidates) for near, candidates, _ in windows] == [
        ([1, 2], [0, 1, 7]),
        ([0, 2, 3], [1, 7]),
        ([0, 1, 3], [2, 1, 7]),
        ([1, 2], [3, 1, 7]),
        ([6], [5, 1, 7]),
        ([5], [6, 1, 7]),
    ]


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("learn", [learn_plain, learn_fast])
def test_each_update_is_autograds_even_when_words_repeat(learn, cbow):
    batch = batch_of([0, 1, 0, 2, 0, BREAK, 3, 3], noise=[1, 4, 4])
    tables = np.random.default_rng(0).normal(0, 0.5, (2, 5, 13)).astype(np.float32)
    W = torch.tensor(tables, requires_grad=True)
    total = 0
    for near, candidates, rate in each_window(batch):
        v = W[0, near].mean(0, keepdim=True) if cbow else W[0, near]
        loss = window_loss(v, W[1, candidates])
        W.data -= rate * torch.autograd.grad(loss, W)[0]
        total += loss.item()
    assert learn(batch, *tables, cbow)[0] == pytest.approx(total, rel=1e-4)
    np.testing.assert_allclose(tables, W.detach(), atol=1e-5)


@pytest.mark.parametrize(
    ("cbow", "dim"), [(False, 13), (True, 13), (False, 5), (False, 48)]
)
def test_the_two_trainers_end_with_the_same_vectors(sentences, cbow, dim):
    settings = {"dim": dim, "epochs": 2, "subsample": 0.01, "threads": 1, "cbow": cbow}
    plain = train_word2vec(sentences[:150], **settings, trainer="plain")
    fast = train_word2vec(sentences[:150], **settings)
    assert abs(fast.outputs).max() > 0.1
    np.testing.assert_allclose(plain.table, fast.table, atol=1e-4)
    np.testing.assert_allclose(plain.outputs, fast.outputs, atol=1e-4)
    np.testing.assert_allclose(plain.losses, fast.losses, rtol=1e-4)


def test_one_thread_and_a_seed_repeat_exactly(sentences):
    a, b, c = (
        train_word2vec(
            iter(sentences[:9_000]), 13, epochs=2, threads=1, seed=seed
        ).table
        for seed in (1, 1, 2)
    )
    assert np.array_equal(a, b) and not np.allclose(a, c)


def test_vocabulary_and_dice_are_gensims(sentences):
    peer = gensim.models.Word2Vec(sample=1e-4)
    peer.build_vocab(sentences)
    text = number_words(sentences)
    assert sorted(text.words) == sorted(peer.wv.index_to_key)
    order = [peer.wv.key_to_index[word] for word in text.words]
    assert text.counts.tolist() == peer.wv.expandos["count"][order].tolist()
    keep = peer.wv.expandos["sample_int"][order] / 2**32
    noise = np.diff(peer.cum_table, prepend=0)[order] / 2**31
    np.testing.assert_allclose(keep_chances(text.counts, 1e-4), keep, rtol=1e-6)
    np.testing.assert_allclose(noise_chances(text.counts), noise, rtol=1e-3)
    kept = [w for s in sentences for w in (*filter(peer.wv.__contains__, s), None)]
    assert [None if i == BREAK else text.words[i] for i in text.ids] == kept


def test_a_batch_is_drawn_with_the_chances_given():
    batch = draw_batch(
        np.int32([0, 1, BREAK] * 20_000),
        keep=np.array([0.25, 0.5]),
        noise=np.array([0.9, 0.1]),
        window=3,
        negatives=2,
        rates=(0.2, 0.1),
        generator=np.random.default_rng(0),
    )
    expected = {0: 5_000, 1: 10_000, BREAK: 20_000}
    assert Counter(batch.ids.tolist()) == pytest.approx(expected, rel=0.04)
    assert batch.noise[:5_000].mean() == pytest.approx(0.1, abs=0.015)
    assert set(batch.reach) == {1, 2, 3}
    assert batch.rates[[0, -1]] == pytest.approx([0.2, 0.1], rel=1e-3)


def test_two_threads_learn_as_well_as_gensim(sentences):
    ours = train_word2vec(sentences, 48, epochs=8, threads=2)
    peer = gensim.models.Word2Vec(
        sentences, sg=1, vector_size=48, sample=1e-4, epochs=8, workers=2
    ).wv
    theirs = WordVectors(peer.index_to_key, peer.vectors)
    ours, theirs = (score_similarity(v, "wordsim353").value for v in (ours, theirs))
    assert ours > theirs - 0.04 > 0.25


def test_a_stream_of_sentences_is_kept_in_under_five_bytes_a_word():
    sentence, repeats = [f"w{n}" for n in range(50)], 40_000
    tracemalloc.start()
    number_words(sentence for _ in range(repeats))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 50 * repeats


def test_sentences_do_not_depend_on_how_a_file_was_typed_or_saved(tmp_path):
    text = "The café isn't\nopen. Go _home_ 👩\u200d🔬!\n\nA title\n\nThe end"
    expected = [
        ["the", "café", "isn't", "open"],
        ["go", "home"],
        ["a", "title"],
        ["the", "end"],
    ]
    assert split_sentences(text) == expected
    typed = text.replace("'", "’").replace("é", "e\u0301").replace("\n", "\r\n")
    (tmp_path / "mine.txt").write_bytes(typed.encode("utf-16"))
    assert sorted(load_sentences(tmp_path / "mine.txt")) == sorted(expected)


@pytest.mark.parametrize(
    ("corpus", "settings", "error", "message"),
    [
        ([], {}, ValueError, "corpus is empty"),
        ([[], []], {}, ValueError, "corpus is empty"),
        ([["a", "b", "a"]], {}, ValueError, "commonest occurs 2"),
        ([["a"]] * 9, {}, ValueError, "No two words"),
        (["a plain string"], {}, TypeError, "list of words"),
        ("a plain string", {}, TypeError, "list of words"),
        ([[1, 2]], {}, TypeError, "must be a str"),
        ([["a", "b"]] * 9, {"dim": 0}, ValueError, "dim must be"),
        ([["a", "b"]] * 9, {"epochs": 1.5}, ValueError, "epochs must be"),
        ([["a", "b"]] * 9, {"subsample": -1}, ValueError, "subsample must be"),
        (
            [list("abcab")] * 99,
            {"learning_rate": 99, "subsample": 0, "dim": 13},
            ValueError,
            "too high",
        ),
    ],
)
def test_bad_input_is_named(corpus, settings, error, message):
    with pytest.raises(error, match=message):
        train_word2vec(corpus, **{"dim": 13} | settings)


def test_subsampling_away_a_small_text_is_pointed_out():
    with pytest.warns(UserWarning, match="keeps only 2%.*subsample=0"):
        train_word2vec([list("abcd") * 9] * 99, 13)


def test_an_unknown_word_suggests_near_spellings(vectors):
    for typed in ("goverment", "Government"):
        with pytest.raises(UnknownWord, match="Did you mean 'government'"):
            vectors.nearest(typed)
