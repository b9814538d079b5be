"""BM25: rank passages by the words that they share with the query."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from scipy import sparse

from course_utils.retrieval.exact import Hits, best_of, join
from course_utils.retrieval.words import terms
from course_utils.support.checks import InputError, each_text


def bm25_score(
    query: list[str],
    passage: list[str],
    passages: Sequence[list[str]],
    k1: float = 1.5,
    b: float = 0.75,
) -> float:
    """The score of one passage among `passages`. Each is a list of its words.

    >>> passages = [["low", "tide"], ["high", "tide"]]
    >>> [round(bm25_score(["low", "tide"], p, passages), 2) for p in passages]
    [0.35, 0.07]
    """
    N = len(passages)
    average_length = sum(len(other) for other in passages) / N
    length = len(passage) / average_length
    score = 0.0
    for word in query:
        f = passage.count(word)  # its term frequency
        if f == 0:
            continue
        n = sum(word in other for other in passages)  # its document frequency
        idf = math.log(1 + (N - n + 0.5) / (n + 0.5))
        score += idf * f / (f + k1 * (1 - b + b * length))
    return score


class BM25:
    """`bm25_score` made fast: what each word adds to each passage is found once.

    `weights` has a row for each word and stores only the passages that hold it. Such
    a table is an inverted index.
    """

    def __init__(self, passages: Iterable[str], k1: float = 1.5, b: float = 0.75):
        if not (k1 >= 0 and 0 <= b <= 1):
            raise InputError(f"Need k1 >= 0 and b from 0 to 1, not {k1} and {b}.")
        counts = [Counter(terms(text)) for text in each_text(passages)]
        if not any(counts):
            raise InputError("The passages have no words to index.")
        self.id_of: dict[str, int] = {}
        rows = [self.id_of.setdefault(w, len(self.id_of)) for c in counts for w in c]
        columns = np.repeat(np.arange(len(counts)), [len(c) for c in counts])
        f = np.array([times for c in counts for times in c.values()])
        lengths, n = np.array([c.total() for c in counts]), np.bincount(rows)
        idf = np.log(1 + (len(counts) - n + 0.5) / (n + 0.5))
        damping = k1 * (1 - b + b * lengths / lengths.mean())
        weights = (idf[rows] * f / (f + damping[columns])).astype(np.float32)
        self.weights = sparse.csr_array(
            (weights, (rows, columns)), shape=(len(n), len(counts))
        )

    def scores(self, queries: str | Iterable[str]) -> np.ndarray:
        """(queries, passages): every passage's score for each query."""
        ids = [
            [self.id_of[word] for word in terms(text) if word in self.id_of]
            for text in each_text(queries)
        ]
        words = np.array([i for row in ids for i in row], np.int64)
        asked = sparse.csr_array(
            (np.ones(len(words), np.float32), words, np.cumsum([0, *map(len, ids)])),
            shape=(len(ids), len(self.id_of)),
        )
        return np.asarray((asked @ self.weights).toarray())

    def search(self, queries: str | Iterable[str], k: int = 10) -> Hits:
        """The best k for each query. A passage that shares no word is not a hit."""
        if not (texts := list(each_text(queries))):
            raise InputError("There is no query to search for.")
        hits = join(
            best_of([torch.from_numpy(self.scores(texts[start : start + 256]))], k)
            for start in range(0, len(texts), 256)
        )
        hits.ids[hits.scores == 0] = -1
        return hits
