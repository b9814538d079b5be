"""The plain `viterbi` and `expected_counts`, compiled to run over a whole text."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from course_utils.support.jit import jit
from course_utils.tokenization.bpe.ranks_fast import (
    NONE,
    RANK,
    Bytes,
    Ints,
    RankTable,
    find,
)

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

PREFIX = NONE - 1  # not a token, but the start of one
UNKNOWN_PENALTY = 10  # an unknown character scores this far below the rarest token
RESTART = 100_000  # where SentencePiece sets its running score back to zero


class BestPath:
    """Viterbi over UTF-8, rounding exactly as SentencePiece does.

    It adds 32-bit scores along the whole text, so where two paths all but tie, the
    winner depends on what came before. Word by word, we would not get its ids.
    """

    def __init__(
        self, id_of: Mapping[str, int], scores: list[float], unknown: int
    ) -> None:
        tokens = {token.encode(): i for token, i in id_of.items()}
        prefixes = {token[:n]: PREFIX for token in tokens for n in range(1, len(token))}
        self.table, self.unknown = RankTable(prefixes | tokens), unknown
        self.scores = np.array(scores, np.float32)
        self.scores[unknown] = self.scores.min() - np.float32(UNKNOWN_PENALTY)

    def encode(self, stretches: Iterable[str]) -> Iterator[list[int]]:
        """The ids of each stretch of one text, with the score carried over."""
        table, score = self.table, np.zeros(1, np.float32)
        for text in stretches:
            data = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
            ids = _viterbi(
                table.slots, table.spelling, self.scores, self.unknown, data, score
            )
            yield ids.tolist()


@jit("i4[:](i4[:, ::1], u1[::1], f4[::1], i8, u1[::1], f4[::1])")
def _viterbi(
    slots: Ints,
    spelling: Bytes,
    scores: Singles,
    unknown: int,
    data: Bytes,
    score: Singles,
) -> Ints:
    n = len(data)
    best = np.full(n + 1, -np.inf, np.float32)
    came_from, last = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int32)
    best[0], start, furthest = score[0], 0, 0
    while start < n:
        if abs(best[start]) > RESTART:
            best[start : furthest + 1] -= best[start]
        lead = data[start]
        following = start + (
            1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
        )
        for end in range(following, n + 1):
            found = slots[find(slots, spelling, data, start, end), RANK]
            token = unknown if end == following and found >= PREFIX else found
            if token < PREFIX:
                furthest = max(furthest, end)
                if best[start] + scores[token] > best[end]:
                    best[end] = best[start] + scores[token]
                    came_from[end], last[end] = start, token
            if found == NONE:
                break
        start = following
    score[0], ids, count = best[n], np.empty(n, np.int32), 0
    while n:
        if not (count and last[n] == unknown == ids[count - 1]):  # unknowns fuse
            ids[count] = last[n]
            count += 1
        n = came_from[n]
    return ids[:count][::-1]


@jit("f8[::1](i4[:, ::1], f8[::1])")
def edge_counts(edges: Ints, log_p: Floats) -> Floats:
    """Expected counts in words laid end to end: each edge is start, end, id, weight."""
    places = edges[:, 1].max() + 1
    before, after = np.full(places, -np.inf), np.full(places, -np.inf)
    before[0] = after[-1] = 0.0
    for e in range(len(edges)):
        start, end, token = edges[e, 0], edges[e, 1], edges[e, 2]
        before[end] = np.logaddexp(before[end], before[start] + log_p[token])
    counts = np.zeros(len(log_p))
    for e in range(len(edges) - 1, -1, -1):
        start, end, token = edges[e, 0], edges[e, 1], edges[e, 2]
        onward = log_p[token] + after[end]
        after[start] = np.logaddexp(after[start], onward)
        counts[token] += edges[e, 3] * np.exp(before[start] + onward - before[-1])
    return counts
