"""Learning a Unigram vocabulary: start with far too many tokens, and prune."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import regex

from course_utils.support.checks import InputError, each_text
from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization.pieces import valid_unicode
from course_utils.tokenization.unigram.segmentations import (
    LONGEST_TOKEN,
    lattice,
    viterbi,
)
from course_utils.tokenization.unigram.unigram_tokenizer import (
    SPACE,
    SPECIAL_TOKENS,
    Unigram,
    mark_spaces,
)

SEEDS_PER_TOKEN = 10
KEEP = 0.75  # of the tokens, at each pruning
EM_STEPS = 2  # between prunings
LEAST_COUNT = 1e-3  # so that a letter that is never needed alone stays possible

# No token mixes letters, digits and punctuation.
_WORD = regex.compile(r"▁?[\p{L}\p{M}]+|▁?\p{N}+|▁?[^▁\p{L}\p{M}\p{N}]+")


def removal_cost(token: str, count: float, log_p: Mapping[str, float]) -> float:
    """About how much log probability is lost if `token` must be spelt out.

    >>> removal_cost("ab", 10, {"a": -2, "b": -2, "ab": -3})
    10
    """
    inside = {part: log_p[part] for _, _, part in lattice(token, log_p)}
    inside.pop(token, None)
    spelling = viterbi(token, inside)  # the best way to do without it
    without = sum(log_p[part] for part in spelling)
    return count * (log_p[token] - without)


def train_unigram(
    texts: Iterable[str], vocab_size: int, *, progress: Progress = no_progress
) -> Unigram:
    """Alternate EM and pruning down to `vocab_size`. Every character is kept."""
    from course_utils.tokenization.unigram.segmentations_fast import (
        edge_counts,  # imports Numba
    )

    words: Counter[str] = Counter()
    for text in each_text(texts):
        words.update(_WORD.findall(mark_spaces(valid_unicode(text)), concurrent=False))
    if not words:
        raise InputError("There is no text to train on.")
    letters = sorted({SPACE}.union(*words))
    room = vocab_size - len(SPECIAL_TOKENS) - len(letters)
    if room < 0:
        raise InputError(
            f"vocab_size must be at least {vocab_size - room} for this text."
        )

    seeds = _seeds(words, SEEDS_PER_TOKEN * room)
    tokens = list(seeds)
    counts = np.array(list(seeds.values()), float)
    edges = _edges(words, {token: i for i, token in enumerate(tokens)})
    longer = [i for i, token in enumerate(tokens) if len(token) > 1]
    alive = np.ones(len(tokens), bool)
    to_prune = max(len(longer) - room, 0)
    while True:
        for _ in range(EM_STEPS):
            counts = edge_counts(edges, np.log(counts / counts.sum()))
            counts = np.maximum(counts, LEAST_COUNT)
        total = counts[alive].sum()
        log_p = {tokens[i]: math.log(counts[i] / total) for i in np.flatnonzero(alive)}
        progress(to_prune - max(len(longer) - room, 0), to_prune)
        if len(longer) <= room:
            return Unigram(dict(sorted(log_p.items(), key=lambda item: -item[1])))
        longer.sort(key=lambda i: -removal_cost(tokens[i], counts[i], log_p))
        kept = max(room, int(KEEP * len(longer)))
        alive[longer[kept:]] = False
        longer, edges = longer[:kept], edges[alive[edges[:, 2]]]


def _seeds(words: Counter[str], most: int) -> dict[str, int]:
    """Counts of each letter, and of the repeated substrings that cover most text."""
    counts: Counter[str] = Counter()
    for word, frequency in words.items():
        for start in range(len(word)):
            for end in range(start + 1, min(start + LONGEST_TOKEN, len(word)) + 1):
                counts[word[start:end]] += frequency
    repeated = [token for token, n in counts.items() if len(token) > 1 and n > 1]
    repeated.sort(key=lambda token: -counts[token] * len(token))
    letters = [token for token in counts if len(token) == 1]
    return {token: counts[token] for token in letters + repeated[:most]}


def _edges(words: Counter[str], id_of: Mapping[str, int]) -> np.ndarray:
    """The lattices of all words, laid end to end."""
    numbers: list[int] = []
    offset = 0
    for word, frequency in words.items():
        for start, end, token in lattice(word, id_of):
            numbers += offset + start, offset + end, id_of[token], frequency
        offset += len(word)
    return np.array(numbers, np.int32).reshape(-1, 4)
