import numpy as np
import pytest

from course_utils.embeddings import count_multiplications, unit
from course_utils.environment import run_apart
from course_utils.retrieval import (
    FlatIndex,
    IVFIndex,
    QuantisedIndex,
    near_duplicates,
    overlap,
)


@pytest.fixture(scope="module")
def vectors():
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(40, 35))
    return unit(topics[rng.integers(40, size=5_000)] + rng.normal(size=(5_000, 35)))


def test_exact_search_equals_faiss(vectors):
    def with_faiss():
        import faiss

        theirs = faiss.IndexFlatIP(35)
        theirs.add(vectors)
        return theirs.search(vectors[:1_100], 10)

    scores, ids = run_apart(with_faiss)
    hits = FlatIndex(vectors).search(vectors[:1_100], 10)
    np.testing.assert_allclose(hits.scores, scores, atol=1e-5)
    assert overlap(hits.ids, ids) > 0.9999


def test_more_probes_find_more_and_all_of_them_find_everything(vectors):
    index, queries = IVFIndex(vectors, lists=64), vectors[:200]
    exact = FlatIndex(vectors).search(queries).ids
    recalls = [overlap(index.search(queries, 10, n).ids, exact) for n in (1, 8, 64)]
    assert recalls[0] < 0.9 < recalls[1] < recalls[2] == 1


@pytest.mark.parametrize("probes", [1, 8, 100])
def test_the_comparisons_reported_are_those_that_a_search_makes(vectors, probes):
    index, queries = IVFIndex(vectors, lists=64), vectors[:200]
    work = count_multiplications(lambda: index.search(queries, 10, probes))
    assert index.comparisons(queries, probes) == pytest.approx(work / (200 * 35))


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_a_quantised_score_is_that_of_the_rounded_vector(vectors, bits):
    low, step = vectors.min(0), np.ptp(vectors, axis=0) / (2**bits - 1)
    rounded = low + step * np.round((vectors - low) / step)
    index = QuantisedIndex(vectors, bits)
    expected = FlatIndex(rounded).search(vectors[:50]).scores
    np.testing.assert_allclose(index.search(vectors[:50]).scores, expected, atol=2e-3)
    assert index.nbytes < 1.2 * vectors.nbytes * bits / 32


@pytest.mark.parametrize("make", [FlatIndex, QuantisedIndex, lambda v: IVFIndex(v, 2)])
def test_an_index_gives_what_it_has_and_refuses_what_cannot_be_a_query(vectors, make):
    index = make(vectors[:3])
    assert sorted(index.search(vectors[:1], 10).ids[0]) == [0, 1, 2]
    for queries, message in [
        (np.ones((1, 9)), "same model"),
        (vectors[0], "put it in a list"),
        (np.full((1, 35), np.nan), "nan"),
    ]:
        with pytest.raises(ValueError, match=message):
            index.search(queries)


def test_near_duplicates_are_all_the_close_pairs_once_each(vectors):
    some = vectors[:1_500]
    expected = {tuple(pair) for pair in np.argwhere(np.triu(some @ some.T >= 0.8, 1))}
    found = near_duplicates(some, 0.8)
    assert len(found) == len(expected) > 0
    assert {(i, j) for _, i, j in found} == expected
