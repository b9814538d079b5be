"""`ranks.merge_by_rank` for many pieces at once, compiled by Numba.

Two things make it fast. Tokens are looked up in place, in a hash table made of plain
arrays, so no `bytes` object is ever built. And in a long piece the pairs that could
merge wait in a heap, so that n bytes take n log n steps, not n squared.
"""

import heapq
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from course_utils.support.jit import jit

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]

END = 0xFF  # closes each piece: UTF-8 never uses this byte
NONE = 2**31 - 1  # the rank of what is not a token: worse than any other
SHORT = 48  # up to this many bytes, looking at every pair is quicker than a heap
START, LENGTH, RANK = range(3)  # a slot of the table: its token's place, and its rank


class RankTable:
    """All tokens spelt end to end, and a hash table of where each one stands."""

    def __init__(self, ranks: Mapping[bytes, int]) -> None:
        self.spelling = np.frombuffer(bytearray().join(ranks), np.uint8)
        lengths = np.array([len(token) for token in ranks])
        entries = [lengths.cumsum() - lengths, lengths, list(ranks.values())]
        self.slots = np.full((2 << len(ranks).bit_length(), 3), NONE, np.int32)
        _fill(self.slots, self.spelling, np.column_stack(entries).astype(np.int32))

    def encode(self, pieces: Sequence[str]) -> list[int]:
        """The ids of the pieces, one after another."""
        # "surrogateescape" writes U+DCFF as the byte END.
        data = bytearray("\udcff".join([*pieces, ""]), "utf-8", "surrogateescape")
        ids = _encode(self.slots, self.spelling, np.frombuffer(data, np.uint8))
        return ids.tolist()  # type: ignore[no-any-return]


# Without _nrt=False, counting references to the arrays takes longer than the search.
@jit(_nrt=False, forceinline=True)
def find(slots: Ints, spelling: Bytes, data: Bytes, start: int, end: int) -> int:
    """The slot that holds `data[start:end]`, or the empty one where it would go."""
    code = 0
    for i in range(start, end):
        code = ((code + data[i] + 1) * 16777619) & 0xFFFFFFFF
    slot = (code ^ (code >> 15)) & (len(slots) - 1)
    while slots[slot, RANK] != NONE:
        if slots[slot, LENGTH] == end - start:
            i, shift = start, slots[slot, START] - start
            while i < end and data[i] == spelling[i + shift]:
                i += 1
            if i == end:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jit(_nrt=False, forceinline=True)
def _lowest(values: NDArray[np.int64], start: int, end: int) -> int:
    """The place of the lowest value; of equals, the leftmost."""
    best = start
    for i in range(start + 1, end):
        if values[i] < values[best]:
            best = i
    return best


@jit("void(i4[:, ::1], u1[::1], i4[:, ::1])")
def _fill(slots: Ints, spelling: Bytes, entries: Ints) -> None:
    for start, length, rank in entries:
        slot = find(slots, spelling, spelling, start, start + length)
        slots[slot, START], slots[slot, LENGTH], slots[slot, RANK] = start, length, rank


@jit("i4[::1](i4[:, ::1], u1[::1], u1[::1])")
def _encode(slots: Ints, spelling: Bytes, data: Bytes) -> Ints:
    # A part is known by the place in `data` where it starts.
    after = np.arange(1, len(data) + 1)
    before = after - 2
    pair_rank = np.full(len(data), NONE, np.int64)  # of a part joined with the next one
    heap = [0][:0]  # empty, but Numba sees that it is for integers
    ids = np.empty(len(data), np.int32)
    count = 0

    def rank(start: int, end: int) -> int:
        return slots[find(slots, spelling, data, start, end), RANK]  # type: ignore[no-any-return]

    def offer(part: int, start: int, end: int) -> None:
        pair_rank[part] = rank(part, after[after[part]]) if after[part] < end else NONE
        if pair_rank[part] != NONE and end - start > SHORT:
            heapq.heappush(heap, pair_rank[part] << 32 | part)

    start = 0
    for end in range(len(data)):
        if data[end] != END:
            continue
        ids[count] = rank(start, end)
        if ids[count] != NONE:  # most pieces are a token already
            count += 1
        else:
            for part in range(start, end):
                offer(part, start, end)
            while end - start > 1:
                if heap:
                    option = heapq.heappop(heap)
                    part = option & 0xFFFFFFFF
                    if pair_rank[part] != option >> 32:  # outdated by a merge nearby
                        continue
                else:
                    part = _lowest(pair_rank, start, end)
                    if pair_rank[part] == NONE:
                        break
                pair_rank[after[part]] = NONE
                after[part] = after[after[part]]
                before[after[part]] = part
                offer(part, start, end)
                if part > start:
                    offer(before[part], start, end)
            while start < end:
                ids[count] = rank(start, after[start])
                count += 1
                start = after[start]
        start = end + 1
    return ids[:count]
