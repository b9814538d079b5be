"""Word vectors without training: count neighbours, weigh the counts, compress them."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import svds

from course_utils.embeddings.sentences import (
    BREAK,
    NumberedText,
    Sentences,
    number_words,
)
from course_utils.embeddings.vectors import WordVectors
from course_utils.support.checks import InputError, check_counts
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)

BLOCK = 1 << 21  # places counted at a time, which bounds the memory for pairs


def count_neighbours(
    text: NumberedText, window: int = 5, *, fade: bool = False
) -> csr_array:
    """A (V, V) table: how often each word stood within `window` words of each other.

    With `fade`, a neighbour k words away counts as 1/k.

    >>> text = number_words([["a", "b", "a"]], min_count=1)
    >>> count_neighbours(text, window=1).toarray().tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    check_counts(window=window)
    shape = (len(text.words), len(text.words))
    counts = csr_array(shape, dtype=np.float32)
    for start in range(0, len(text.ids), BLOCK):
        ids = text.ids[start : start + BLOCK + window]
        sentence = np.cumsum(ids == BREAK, dtype=np.int32)
        for k in range(1, window + 1):
            (places,) = np.nonzero(
                (sentence[:-k] == sentence[k:]) & (ids[:-k] != BREAK)
            )
            places = places[places < BLOCK]
            weights = np.full(len(places), 1 / k if fade else 1, np.float32)
            counts += coo_array((weights, (ids[places], ids[places + k])), shape)
    return counts + counts.T


def ppmi(counts: csr_array, smoothing: float = 0.75) -> csr_array:
    """max(0, log(P(context | word) / P(context))), for each pair that was seen.

    A `smoothing` under 1 raises the chances of rare contexts, whose few meetings
    would otherwise all look remarkable.

    >>> ppmi(csr_array([[0, 2], [2, 0]])).toarray().round(2)  # log 2
    array([[0.  , 0.69],
           [0.69, 0.  ]], dtype=float32)
    """
    pairs = coo_array(counts, dtype=np.float32, copy=True)
    of_word, of_context = pairs.sum(1), pairs.sum(0) ** smoothing
    expected = of_word[pairs.row] * (of_context / of_context.sum())[pairs.col]
    pairs.data = np.log(np.maximum(pairs.data / expected, 1))
    pairs.eliminate_zeros()
    return pairs.tocsr()


def compress(table: csr_array, dim: int, seed: Seed = 0) -> np.ndarray:
    """Rows of `dim` numbers, from the table's largest singular values: U sqrt(S)."""
    if dim >= min(table.shape):
        raise InputError(f"dim must be less than the {min(table.shape)} words.")
    if not table.nnz:
        raise InputError("The table is all zeros: no word prefers any neighbour.")
    start = numpy_generator(seed).standard_normal(min(table.shape), np.float32)
    U, S, _ = svds(table, dim, v0=start, return_singular_vectors="u")
    return np.asarray(U * np.sqrt(S))[:, np.argsort(-S)]


def train_by_counting(
    sentences: Sentences, dim: int = 96, window: int = 5, min_count: int = 5
) -> WordVectors:
    """The counting baseline: PPMI of the neighbour counts, compressed by SVD."""
    check_counts(dim=dim, min_count=min_count)
    text = number_words(sentences, min_count)
    return WordVectors(text.words, compress(ppmi(count_neighbours(text, window)), dim))
