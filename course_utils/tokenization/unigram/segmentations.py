"""All the ways to cut a word into tokens, and three things to do with them.

The places between letters are numbered 0 to n. Each token that occurs in the word is
an edge from one place to another, and a segmentation is a path from 0 to n. Its
probability is the product of its tokens', so its log probability is their sum.
"""

import math
from collections import defaultdict
from collections.abc import Container, Mapping

from numpy import logaddexp

from course_utils.support.checks import InputError
from course_utils.support.randomness import (
    Seed,
    python_generator,
)
from course_utils.support.renamed import formerly

Edge = tuple[int, int, str]  # start, end, token
LONGEST_TOKEN = 16  # characters


def lattice(word: str, vocabulary: Container[str]) -> list[Edge]:
    """Every token in the word, in the order of where they start.

    >>> lattice("ab", {"a", "b", "ab"})
    [(0, 1, 'a'), (0, 2, 'ab'), (1, 2, 'b')]
    """
    return [
        (start, end, token)
        for start in range(len(word))
        for end in range(start + 1, min(start + LONGEST_TOKEN, len(word)) + 1)
        if (token := word[start:end]) in vocabulary
    ]


def viterbi(word: str, log_p: Mapping[str, float]) -> list[str]:
    """The most probable segmentation.

    >>> viterbi("abc", {"a": -1, "ab": -2, "bc": -2, "c": -3})
    ['a', 'bc']
    """
    best = [0.0] + [-math.inf] * len(word)  # the best score up to each place
    last = [""] * (len(word) + 1)  # the last token of that path
    for start, end, token in lattice(word, log_p):
        score = best[start] + log_p[token]
        if score > best[end]:
            best[end] = score
            last[end] = token
    _require_path(word, best)  # an error if the tokens cannot spell it

    tokens = []
    place = len(word)
    while place > 0:  # follow the winners back from the end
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
    """How often each token is used, over all paths, by their probability.

    >>> counts = expected_counts("ab", {"a": -1, "b": -1, "ab": -2})  # a tie
    >>> round(counts["ab"], 2)
    0.5
    """
    before = forward(word, log_p)  # all paths from the start to each place
    after = [-math.inf] * len(word) + [0.0]  # and from each place to the end
    total = before[-1]  # all paths through the word
    counts: dict[str, float] = defaultdict(float)
    for start, end, token in reversed(lattice(word, log_p)):
        after[start] = logaddexp(after[start], log_p[token] + after[end])
        through = before[start] + log_p[token] + after[end]  # those that use it
        counts[token] += math.exp(through - total)
    return dict(counts)


@formerly(seed="rng")
def sample_segmentation(
    word: str, log_p: Mapping[str, float], seed: Seed, alpha: float = 1.0
) -> list[str]:
    """A segmentation drawn in proportion to its probability to the power `alpha`.

    >>> sample_segmentation("ab", {"a": -50, "b": -50, "ab": -1}, seed=0)
    ['ab']
    """
    generator, edges = python_generator(seed), lattice(word, log_p)
    scaled = {token: alpha * log_p[token] for _, _, token in edges}
    total = forward(word, scaled)
    tokens, place = [], len(word)
    while place:  # from the end, each last token by the share of the paths it closes
        options = [(start, token) for start, end, token in edges if end == place]
        shares = [math.exp(total[s] + scaled[t] - total[place]) for s, t in options]
        ((place, token),) = generator.choices(options, shares)
        tokens.append(token)
    return tokens[::-1]


def _require_path(word: str, reached: list[float]) -> None:
    if reached[-1] == -math.inf:
        raise InputError(f"{word!r} cannot be spelt with these tokens.")
