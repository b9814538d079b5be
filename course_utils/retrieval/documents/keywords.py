"""BM25 as an index stores it: for each word, its passages and what it adds to each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
import regex
import snowballstemmer
from numpy.typing import NDArray

from course_utils.retrieval.words import code_terms, terms
from course_utils.support.texts import plain

Posting = tuple[NDArray[np.int32], NDArray[np.float32]]

# Questions are full of these and documents are not, so BM25 would take them for clues.
STOP_WORDS = frozenset(
    terms(
        "a an the this that these those and or but if then so as of to in on at by for "
        "with from into about is are was were be been am do does did has have had can "
        "could should would will i me my we our you your he his she her it its they "
        "their there what which who whom when where why how"
    )
)
# These put no space between words, so each character is a term.
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]")
LONGEST = 64


def keywords(text: str) -> list[str]:
    """English stems, with no accents or stop words. A name in code counts in parts too.

    >>> keywords("How is getUser mending cafés?")
    ['getus', 'get', 'user', 'mend', 'cafe']
    """
    words = code_terms(text if text.isascii() else UNSPACED.sub(r" \g<0> ", text))
    return [stem for word in words for stem in _stems(word[:LONGEST])]


def make_postings(texts: Sequence[str]) -> dict[str, Posting]:
    from course_utils.retrieval.bm25 import BM25  # imports torch

    stemmed = [" ".join(keywords(text)) for text in texts]
    if not any(stemmed):
        return {}
    index = BM25(stemmed)
    ends = index.weights.indptr[1:-1]
    ids = np.split(index.weights.indices.astype(np.int32), ends)
    postings = zip(ids, np.split(index.weights.data, ends), strict=True)
    return dict(zip(index.id_of, postings, strict=True))


def best_by_keywords(
    words: Iterable[str], postings: Mapping[str, Posting], k: int
) -> dict[int, float]:
    """Passage -> score, best first."""
    scores: defaultdict[int, float] = defaultdict(float)
    for ids, weights in filter(None, map(postings.get, words)):
        for n, weight in zip(ids.tolist(), weights.tolist(), strict=True):
            scores[n] += weight
    return {n: scores[n] for n in sorted(scores, key=lambda n: (-scores[n], n))[:k]}


@lru_cache(maxsize=1 << 17)
def _stems(word: str) -> list[str]:
    if word in STOP_WORDS:
        return []
    stemmer = snowballstemmer.stemmer("english")  # one each, since it keeps state
    return stemmer.stemWords(terms(plain(word)))
