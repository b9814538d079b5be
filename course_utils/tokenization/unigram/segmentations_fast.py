"""The plain `viterbi` and `expected_counts`, compiled to run over a whole text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.support.jit import inlined, jit
from course_utils.tokenization.trie_fast import (
    NOWHERE,
    ROOT,
    TOKEN,
    Ints,
    child,
    make_trie,
)
from course_utils.tokenization.unigram.segmentations import LONGEST_TOKEN

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

UNKNOWN_PENALTY = 10  # an unknown character scores this far below the rarest token
RESTART = 100_000  # where SentencePiece sets its running score back to zero
MARGIN = 0.1  # below RESTART, rounding moves a token's rivals by less: 17 times 2 ** -8
BLANK, TAB, LINE_FEED, RETURN = b" \t\n\r"


class BestPath:
    """Viterbi over UTF-8, rounding exactly as SentencePiece does.

    It adds 32-bit scores along the whole text, so where two paths all but tie, the
    winner depends on what came before. Word by word, we would not get its ids.

    But every path passes between two bytes that no token joins. Most stretches between
    such places are one token, which beats any other cut of itself by more than rounding
    could undo. Those need no search.
    """

    def __init__(
        self, id_of: Mapping[str, int], scores: list[float], unknown: int, space: str
    ) -> None:
        # In here a blank stands for the `space` mark, which takes three bytes.
        tokens = {
            token.replace(space, " ").encode(): i
            for token, i in id_of.items()
            if " " not in token
        }
        self.space, trie, table = space, make_trie(tokens), np.array(scores, np.float32)
        table[unknown] = table.min() - np.float32(UNKNOWN_PENALTY)
        spelling = np.frombuffer(bytearray(b"\xff").join([*tokens, b""]), np.uint8)
        joined = np.zeros((256, 256), np.bool_)
        joined[spelling[:-1], spelling[1:]] = joined[:, 0x80:0xC0] = True
        ends, ids = np.flatnonzero(spelling == 0xFF), np.array([*tokens.values()], "i4")
        sure = _sure_winners(trie, table, unknown, spelling, ends, ids)
        self._model = trie, table, unknown, joined, sure

    def encode(self, text: str, score: float = 0.0) -> tuple[list[int], float]:
        """The ids of `mark_spaces(text)`, and the running score after them."""
        ids, score = _encode(
            *self._model, text.replace(self.space, " ").encode(), score
        )
        return ids.tolist(), score

    def encode_stream(self, stretches: Iterable[str]) -> Iterator[int]:
        """The ids of one text, with the score carried from each stretch to the next."""
        score = 0.0
        for text in stretches:
            ids, score = self.encode(text, score)
            yield from ids


@jit(
    "void(i4[:, ::1], f4[::1], i8, u1[::1], i8, i8, f4[::1], i4[::1], i4[::1])",
    _nrt=False,
)
def _viterbi(
    trie: Ints,
    scores: Singles,
    unknown: int,
    data: Bytes,
    start: int,
    stop: int,
    best: Singles,
    last: Ints,
    came_from: Ints,
) -> None:
    """From `best[start]`, the best score up to each place, and the step to it."""
    for place in range(start + 1, stop + 1):
        best[place], last[place], came_from[place] = -np.inf, unknown, place - 1
    furthest = start
    while start < stop:
        so_far, lead = best[start], data[start]
        if abs(so_far) > RESTART:
            for place in range(start, furthest + 1):
                best[place] -= so_far
            so_far = best[start]
        following = start + 1 + (lead >= 0x80) + (lead >= 0xE0) + (lead >= 0xF0)
        node = ROOT
        for end in range(start + 1, stop + 1):
            if node != NOWHERE:
                node = child(trie, node, data[np.uintp(end - 1)])
            token = NOWHERE if node == NOWHERE else trie[np.uintp(node), TOKEN]
            if end == following and token == NOWHERE:
                token = unknown
            if token != NOWHERE:
                furthest, at = max(furthest, end), np.uintp(end)
                total = so_far + scores[np.uintp(token)]
                if total > best[at]:
                    best[at], last[at], came_from[at] = total, token, start
            if node == NOWHERE and end >= following:
                break
        start = following


@jit()
def _sure_winners(
    trie: Ints,
    scores: Singles,
    unknown: int,
    spelling: Bytes,
    ends: NDArray[np.intp],
    ids: Ints,
) -> Flags:
    """Which tokens are still their own best cut, with MARGIN taken off their score."""
    sure, n, start = np.zeros(len(scores), np.bool_), len(spelling), 0
    best, steps = np.empty(n, np.float32), np.empty((2, n), np.int32)
    for i in range(len(ids)):
        token, end = ids[i], ends[i]
        own, best[start] = scores[token], 0
        scores[token] = own - MARGIN
        _viterbi(trie, scores, unknown, spelling, start, end, best, steps[0], steps[1])
        scores[token], sure[token], start = own, steps[0, end] == token, end + 1
    return sure


@inlined
def _mark_spaces(text: bytes, marked: Bytes) -> int:
    """One blank before each word, in place of any run of white space. The length."""
    marked[0], n, after_gap = BLANK, 1, True
    for byte in text:
        is_gap = (
            (byte == BLANK) | (byte == TAB) | (byte == LINE_FEED) | (byte == RETURN)
        )
        marked[np.uintp(n)] = BLANK if is_gap else byte
        n, after_gap = n + (not is_gap & after_gap), is_gap
    return n - after_gap


@jit()
def _encode(
    trie: Ints,
    scores: Singles,
    unknown: int,
    joined: Flags,
    sure: Flags,
    text: bytes,
    carried: float,
) -> tuple[Ints, Any]:
    room = len(text) + 2
    data, best = np.empty(room, np.uint8), np.empty(room, np.float32)
    steps, ids = np.empty((2, room), np.int32), np.empty(room, np.int32)
    last, came_from = steps[0], steps[1]
    n, start, count, score = _mark_spaces(text, data), 0, 0, np.float32(carried)
    # Above this, the score cannot reach RESTART within one token.
    no_restart = -RESTART - LONGEST_TOKEN * scores[unknown]
    while start < n:
        stop, node = start + 1, child(trie, ROOT, data[start])
        while stop < n and joined[data[np.uintp(stop - 1)], data[np.uintp(stop)]]:
            if node != NOWHERE:
                node = child(trie, node, data[np.uintp(stop)])
            stop += 1
        token = NOWHERE if node == NOWHERE else trie[node, TOKEN]
        if token != NOWHERE and sure[token] and score > no_restart:
            ids[count], count, score = token, count + 1, score + scores[token]
        else:
            best[start] = score
            _viterbi(trie, scores, unknown, data, start, stop, best, last, came_from)
            score, place, first = best[stop], stop, stop
            while place > start:  # backwards, into the part of `last` that is done with
                token, place = last[place], came_from[place]
                last[first], first = token, first - 1
            for place in range(first + 1, stop + 1):
                fuses = count > 0 and last[place] == unknown == ids[count - 1]
                if not fuses:
                    ids[count], count = last[place], count + 1
        start = stop
    return ids[:count], score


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
