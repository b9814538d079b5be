import numpy as np
import pytest
import torch
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st

from course_utils.embeddings import (
    score_similarity,
    train_fasttext,
    train_glove,
    window_loss,
)
from course_utils.embeddings.fasttext import ngram_rows
from course_utils.embeddings.fasttext_step_fast import learn_bags
from course_utils.embeddings.glove import fit_counts
from course_utils.embeddings.sampling import Batch


def test_gloves_steps_are_adagrads_on_its_loss():
    tables = np.random.default_rng(0).normal(0, 0.3, (2, 3, 6)).astype(np.float32)
    pairs = np.int32([0, 1, 0, 2]), np.int32([1, 1, 2, 0]), np.float32([0.5, 3, 40, 10])
    W = torch.tensor(tables, requires_grad=True)
    optimiser = torch.optim.Adagrad([W], 0.2, initial_accumulator_value=1)
    for w, c, count in zip(*(column.tolist() for column in pairs), strict=True):
        fit = W[0, w, :-1] @ W[1, c, :-1] + W[0, w, -1] + W[1, c, -1]
        optimiser.zero_grad()
        (min(count / 10, 1) ** 0.75 * (fit - np.log(count)) ** 2 / 2).backward()
        optimiser.step()
    fit_counts(tables, np.ones_like(tables), 10, 0.2, *pairs)
    np.testing.assert_allclose(tables, W.detach(), atol=1e-5)


def test_glove_finds_words_that_keep_the_same_company_and_repeats():
    rng = np.random.default_rng(0)
    topics = [[f"{topic}{n}" for n in range(5)] for topic in "abcd"]
    text = [
        rng.choice(topics[n % 4], 6).tolist()
        + rng.choice(topics[rng.integers(4)], 1).tolist()
        for n in range(900)
    ]
    first, second = (train_glove(text, 8, epochs=60, threads=1) for _ in range(2))
    assert np.array_equal(first.table, second.table)
    assert all(set(first.nearest(t[0], 4)) == set(t[1:]) for t in topics)


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=9))
def test_ngrams_hash_to_the_rows_that_gensim_uses(word):
    assert sorted(ngram_rows(word, 9_973)) == sorted(ft_ngram_hashes(word, 3, 6, 9_973))


def test_each_row_of_a_bag_takes_the_step_that_autograd_gives_their_mean():
    bags, noise = [[0, 2, 2], [1, 2]], [[2], [3]]
    tables = np.random.default_rng(0).normal(0, 0.5, (2, 4, 48)).astype(np.float32)
    W = torch.tensor(tables)
    for word, other in [(0, 1), (1, 0)]:
        v = W[0, bags[word]].mean(0, keepdim=True).requires_grad_()
        u = W[1, [other, *noise[other]]].requires_grad_()
        window_loss(v, u).backward()
        W[1, [other, *noise[other]]] -= 0.1 * u.grad
        for row in bags[word]:
            W[0, row] -= 0.1 * v.grad[0]
    batch = Batch(
        np.int32([0, 1]), np.int32([1, 1]), np.int32(noise), np.float32([0.1, 0.1])
    )
    learn_bags(batch, np.array([0, 3, 5]), np.int32([*bags[0], *bags[1]]), *tables)
    np.testing.assert_allclose(tables, W, atol=1e-5)


def test_fasttext_learns_meaning_and_places_unseen_words(sentences):
    vectors = train_fasttext(sentences, 48, threads=1)
    assert score_similarity(vectors, "wordsim353").value > 0.35
    assert "enviroment" not in vectors and "environment" in vectors.nearest(
        "enviroment"
    )


@pytest.mark.parametrize("train", [train_glove, train_fasttext])
def test_a_corpus_with_nothing_to_learn_is_an_error(train):
    with pytest.raises(ValueError, match="empty"):
        train([], 48)
    with pytest.raises(ValueError, match="side by side"):
        train([["alone"]] * 9, 48)
