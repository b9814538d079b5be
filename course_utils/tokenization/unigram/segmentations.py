"""All the ways to cut a word into tokens, and three things to do with them.

The places between letters are numbered 0 to n. Each token that occurs in the word is
an edge from one place to another, and a segmentation is a path from 0 to n. Its
probability is the product of its tokens', so its log probability is their sum.
"""

import math
from collections import defaultdict
from collections.abc import Container, Mapping
from random import Random

from numpy import logaddexp

Edge = tuple[int, int, str]  # start, end, token
LONGEST_TOKEN = 16  # characters


def lattice(word: str, vocabulary: Container[str]) -> list[Edge]:
    """Every token in the word, in the order of where they start."""
    return [
        (start, end, token)
        for start in range(len(word))
        for end in range(start + 1, min(start + LONGEST_TOKEN, len(word)) + 1)
        if (token := word[start:end]) in vocabulary
    ]


def viterbi(word: str, log_p: Mapping[str, float]) -> list[str]:
    """The most probable segmentation."""
    best = [0.0] + [-math.inf] * len(word)  # of any path from 0 to each place
    last = [""] * (len(word) + 1)  # the last token of that path
    for start, end, token in lattice(word, log_p):
        if best[start] + log_p[token] > best[end]:
            best[end], last[end] = best[start] + log_p[token], token
    _require_path(word, best)
    tokens, place = [], len(word)
    while place:
        tokens.append(last[place])
        place -= len(last[place])
    return tokens[::-1]


def forward(word: str, log_p: Mapping[str, float]) -> list[float]:
    """For each place, the log of the total probability of all paths from 0 to it."""
    total = [0.0] + [-math.inf] * len(word)
    for start, end, token in lattice(word, log_p):
        total[end] = logaddexp(total[end], total[start] + log_p[token])
    _require_path(word, total)
    return total


def expected_counts(word: str, log_p: Mapping[str, float]) -> dict[str, float]:
    """How often each token is used, averaged over all paths by their probability."""
    before = forward(word, log_p)
    after = [-math.inf] * len(word) + [0.0]  # the same, from each place to the end
    counts: dict[str, float] = defaultdict(float)
    for start, end, token in reversed(lattice(word, log_p)):
        after[start] = logaddexp(after[start], log_p[token] + after[end])
        counts[token] += math.exp(
            before[start] + log_p[token] + after[end] - before[-1]
        )
    return dict(counts)


def sample_segmentation(
    word: str, log_p: Mapping[str, float], rng: Random, alpha: float = 1.0
) -> list[str]:
    """A segmentation drawn in proportion to its probability to the power `alpha`."""
    edges = lattice(word, log_p)
    scaled = {token: alpha * log_p[token] for _, _, token in edges}
    total = forward(word, scaled)
    tokens, place = [], len(word)
    while place:  # from the end, each last token by the share of the paths it closes
        options = [(start, token) for start, end, token in edges if end == place]
        shares = [math.exp(total[s] + scaled[t] - total[place]) for s, t in options]
        ((place, token),) = rng.choices(options, shares)
        tokens.append(token)
    return tokens[::-1]


def _require_path(word: str, reached: list[float]) -> None:
    if reached[-1] == -math.inf:
        raise ValueError(f"{word!r} cannot be spelt with these tokens.")
