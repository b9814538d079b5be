"""The merges of `learn_merges`, found without recounting the corpus.

A merge changes only the pairs beside it. So we keep every symbol in one long row,
remember where each pair stands, and visit only those places. A heap has the next
pair ready, ordered by count and then by first place, which is the tie rule.
"""

import heapq
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization.bpe.merges import Merge, Symbol, Word

Ints = NDArray[np.int64]
IdPair = tuple[int, int]
Entry = tuple[int, int, IdPair]  # minus the count, the first place, the pair

GAP = 0  # the id between two words, and at a place that a merge has absorbed


def learn_merges_fast(
    words: Mapping[Word[Symbol], int], steps: int, progress: Progress = no_progress
) -> list[Merge[Symbol]]:
    """Exactly `learn_merges(words, steps)`, for words that start as single letters."""
    symbol_of = dict(enumerate(dict.fromkeys(chain(*words)), start=GAP + 1))
    id_of: dict[object, int] = {None: GAP}
    id_of |= {symbol: i for i, symbol in symbol_of.items()}
    spelling = [None, *(symbol for word in words for symbol in (*word, None))]
    widths = [1, *(len(word) + 1 for word in words)]
    row = _Row(
        np.fromiter(map(id_of.__getitem__, spelling), np.int64),
        np.repeat([0, *words.values()], widths),
    )
    heap = sorted(map(row.entry, row.counts))
    merges: list[Merge[Symbol]] = []
    while heap and len(merges) < steps:
        negative_count, _, pair = heapq.heappop(heap)
        count = row.counts[pair]
        # Once made, a pair can only lose places. An old entry is thus too hopeful,
        # and needs mending only when it reaches the top.
        if count == -negative_count:
            progress(len(merges), steps)
            merges.append(Merge((symbol_of[pair[0]], symbol_of[pair[1]]), count))
            token = len(symbol_of) + 1
            symbol_of[token] = merges[-1].token
            for entry in row.merge(pair, token):
                heapq.heappush(heap, entry)
        elif count:
            heapq.heappush(heap, row.entry(pair))
    progress(len(merges), len(merges))
    return merges


class _Row:
    """All words end to end, as a linked list of ids, with an index of its pairs."""

    def __init__(self, ids: Ints, frequency: Ints) -> None:
        self.ids, self.frequency = ids, frequency  # of the word that each place is in
        self.before = np.arange(len(ids)) - 1
        self.after = np.arange(len(ids)) + 1
        self.counts: dict[IdPair, int] = {}
        self.places: dict[IdPair, Ints] = {}  # left to right; some may be out of date
        everywhere = np.flatnonzero((ids[:-1] != GAP) & (ids[1:] != GAP))
        keys = ids[everywhere] * len(ids) + ids[everywhere + 1]
        for key, places, count in self._group(everywhere, keys):
            self._add(divmod(key, len(ids)), places, count)

    def entry(self, pair: IdPair) -> Entry:
        return -self.counts[pair], self._find(pair).item(0), pair

    def merge(self, pair: IdPair, token: int) -> Iterator[Entry]:
        """Join `pair` wherever it stands, and yield an entry for each pair created."""
        ids, before, after = self.ids, self.before, self.after
        left, right = pair
        i = self._find(pair) if left != right else self._without_overlaps(pair)
        j = after[i]
        k = after[j]  # the places i j k become i k
        on_the_right = ids[k]
        ids[i], ids[j], after[i], before[k] = token, GAP, k, i
        # The right side goes first: in "abab", (ab, a) is made before it is unmade.
        for other, places, count in self._group(i, on_the_right):
            self.counts[right, other] -= count
            yield self._add((token, other), places, count)
        for other, places, count in self._group(before[i], ids[before[i]]):
            self.counts[other, left] -= count
            yield self._add((other, token), places, count)

    def _add(self, pair: IdPair, places: Ints, count: int) -> Entry:
        self.counts[pair], self.places[pair] = count, places
        return -count, places.item(0), pair

    def _find(self, pair: IdPair) -> Ints:
        """The places where `pair` still stands."""
        i = self.places[pair]
        still: Ints = i[(self.ids[i] == pair[0]) & (self.ids[self.after[i]] == pair[1])]
        return still

    def _without_overlaps(self, pair: IdPair) -> Ints:
        """In "aaa" the pair stands twice, but only the left one can be joined."""
        kept: list[int] = []
        for place in self._find(pair).tolist():
            if not kept or self.after[kept[-1]] != place:
                kept.append(place)
        return np.array(kept)

    def _group(self, places: Ints, keys: Ints) -> Iterator[tuple[int, Ints, int]]:
        """Each key but GAP, with its places and the sum of their frequencies."""
        order = keys.argsort(kind="stable")
        places, keys = places[order], keys[order]
        ends = (keys[1:] != keys[:-1]).nonzero()[0] + 1
        running_total = self.frequency[places].cumsum()
        start = counted = 0
        for end in [*ends.tolist(), len(keys)]:
            if end > start:
                key, total = keys.item(start), running_total.item(end - 1)
                if key != GAP:
                    yield key, places[start:end], total - counted
                start, counted = end, total
