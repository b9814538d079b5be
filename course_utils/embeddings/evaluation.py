"""Scoring word vectors on analogies, and against people's ratings of similarity.

The rules are gensim's, so that scores can be compared with published ones: case is
ignored, and a question with an unknown word is left out.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from course_utils.data import fetch, read_text
from course_utils.embeddings.vectors import WordVectors, unit
from course_utils.support.checks import InputError

Analogy = tuple[str, ...]  # a is to b as c is to d
Rating = tuple[str, str, float]

RATINGS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}


@dataclass(frozen=True)
class Score:
    """A result, and how much of the test the vocabulary allowed."""

    value: float
    asked: int
    skipped: int


def load_analogies() -> dict[str, list[Analogy]]:
    """The analogy questions of Mikolov and colleagues, by section, in lower case."""
    sections = {}
    text = read_text(fetch("word-tests") / "questions-words.txt").lower()
    for section in text.split(": ")[1:]:
        name, *lines = section.strip().split("\n")
        sections[name] = [tuple(line.split()) for line in lines]
    return sections


def load_ratings(name: str) -> list[Rating]:
    """Pairs of words with people's mean rating: "wordsim353" or "simlex999"."""
    if name not in RATINGS:
        raise InputError(f"Unknown ratings {name!r}. Known: {', '.join(RATINGS)}.")
    lines = read_text(fetch("word-tests") / RATINGS[name]).lower().split("\n")
    rows = [line.split("\t") for line in lines if line and line[0] != "#"]
    return [(a, b, float(rating)) for a, b, rating in rows]


def score_analogies(
    vectors: WordVectors,
    questions: Iterable[Analogy] | Mapping[str, Sequence[Analogy]] | None = None,
    *,
    top: int = 30_000,
    keep_inputs: bool = False,
) -> Score:
    """The share of questions whose d is the word nearest to b - a + c.

    Only the `top` commonest words count as known, or can be answers.
    """
    questions = load_analogies() if questions is None else questions
    if isinstance(questions, Mapping):
        questions = [question for part in questions.values() for question in part]
    table = unit(vectors.table[:top])
    id_of = _ids_ignoring_case(vectors.words[:top])
    # Each word stands for the commonest of its spellings.
    stands_for = np.array([id_of[word.upper()] for word in vectors.words[:top]])
    every = [[id_of.get(word.upper(), -1) for word in four] for four in questions]
    known = np.array([four for four in every if -1 not in four])
    if not len(known):
        raise InputError("No question has all four of its words in the vocabulary.")
    variants = np.flatnonzero(stands_for != np.arange(len(table)))
    right = 0
    for batch in np.array_split(known, len(known) // 256 + 1):
        a, b, c, d = batch.T
        cosines = (table[b] - table[a] + table[c]) @ table.T  # (batch, top)
        for given in () if keep_inputs else (a, b, c):
            cosines[np.arange(len(batch)), given] = -np.inf
            rows, columns = np.nonzero(given[:, None] == stands_for[variants])
            cosines[rows, variants[columns]] = -np.inf
        right += int((stands_for[cosines.argmax(1)] == d).sum())
    return Score(right / len(known), len(known), len(every) - len(known))


def score_similarity(vectors: WordVectors, ratings: str | Sequence[Rating]) -> Score:
    """Spearman's correlation between the cosines of pairs and people's ratings."""
    from scipy.stats import spearmanr  # slow to import

    ratings = load_ratings(ratings) if isinstance(ratings, str) else ratings
    id_of = _ids_ignoring_case(vectors.words)
    every = [(id_of.get(a.upper()), id_of.get(b.upper()), r) for a, b, r in ratings]
    known = [(a, b, r) for a, b, r in every if a is not None and b is not None]
    if len(known) < 2:
        raise InputError("Fewer than two pairs have both words in the vocabulary.")
    first, second, rated = map(list, zip(*known, strict=True))
    cosines = (unit(vectors.table[first]) * unit(vectors.table[second])).sum(1)
    correlation = spearmanr(cosines, rated).statistic
    return Score(float(correlation), len(known), len(every) - len(known))


def _ids_ignoring_case(words: Sequence[str]) -> dict[str, int]:
    return {word.upper(): i for i, word in reversed(list(enumerate(words)))}
