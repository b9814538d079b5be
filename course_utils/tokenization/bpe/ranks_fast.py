"""`ranks.merge_by_rank` for a whole text at once, compiled by Numba.

Tokens are looked up in place, in a hash table made of plain arrays, so no `bytes`
object is ever built. Most tokens have at most eight bytes, which are hashed and
compared as one number. And in a long piece the pairs that could merge wait in a heap,
so that n bytes take n log n steps, not n squared.
"""

import heapq
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from course_utils.support.jit import inlined, jit
from course_utils.tokenization.bpe.pieces_fast import (
    END,
    SCANNERS,
    Bytes,
    character_classes,
    piece_end,
)
from course_utils.tokenization.pieces import split_pieces, utf8
from course_utils.tokenization.streaming import UNSETTLED

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# The slots, where each one's token starts in the spelling, that, and ranks of two.
Table = tuple[Longs, Longs, bytes, Ints]
instruction: Callable[..., Any] = intrinsic

NONE = 2**31 - 1  # the rank of what is not a token: worse than any other
SHORT = 256  # up to this many bytes, looking at every pair is quicker than a heap
CLOSE = bytes([END] * 8)  # so that eight bytes can be read from any place in a text
ALREADY_CUT = -1  # in place of a scanner: the regex has cut, and END closes each piece
# A slot holds a token's first eight bytes, then its length << 32 | its rank.
HEAD, REST = range(2)
MIXER = 0x2545F4914F6CDD1D  # odd, with its bits well spread


class RankTable:
    """All tokens spelt end to end, and a hash table of them."""

    def __init__(self, ranks: Mapping[bytes, int], pattern: str) -> None:
        self.pattern, self.scanner = pattern, SCANNERS.get(pattern, ALREADY_CUT)
        lengths = np.array([len(token) for token in ranks], np.int64)
        size, spelling = 2 << len(ranks).bit_length(), b"".join([*ranks, CLOSE])
        slots, starts = np.zeros((size, 2), np.int64), np.zeros(size, np.int64)
        of_two = np.full(1 << 16, NONE, np.int32)  # with these all merging begins
        ids = np.array(list(ranks.values()), np.int64)
        self.table = slots, starts, spelling, of_two
        self.classes = character_classes()
        _fill(self.table, lengths, ids)

    def encode(self, text: str) -> list[int]:
        """The ids of a whole text."""
        if self.scanner == ALREADY_CUT:
            pieces = split_pieces(text, self.pattern)
            data = b"".join(piece.encode() + CLOSE[:1] for piece in pieces if piece)
        else:
            data = utf8(text)
        ids = _encode(self.table, self.classes, self.scanner, data + CLOSE, len(data))
        return ids.tolist()  # type: ignore[no-any-return]

    def settle(self, text: str) -> tuple[list[int], str]:
        """The ids of what no later text can change, and the text that is left."""
        data = utf8(text) + CLOSE
        stop = _settled(self.classes, self.scanner, data)
        ids = _encode(self.table, self.classes, self.scanner, data, stop)
        return ids.tolist(), data[stop : -len(CLOSE)].decode()


@instruction
def _eight(typing: Any, data: Any, at: Any) -> Any:
    """Eight bytes from any place, as one number, with the first byte lowest."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(data)(context, builder, arguments[0]).data
        address = builder.gep(first, [arguments[1]])
        whole = builder.bitcast(address, ir.IntType(64).as_pointer())
        return builder.load(whole, align=1)

    return types.int64(data, types.intp), write


@inlined
def _word(data: bytes, start: int, end: int) -> int:
    """Up to eight bytes of `data[start:end]`, as one number."""
    return _eight(data, start) << 8 * max(8 - (end - start), 0)  # type: ignore[no-any-return]


@inlined
def _find(table: Table, data: bytes, start: int, end: int) -> int:
    """The slot that holds `data[start:end]`, or the empty one where it would go."""
    slots, starts, spelling, _ = table
    head, length = _word(data, start, end), end - start
    code = head + length
    for at in range(start + 8, end, 8):
        code = (code ^ code >> 32) * MIXER + _word(data, at, end)
    slot = (code ^ code >> 32) * MIXER >> 36
    while True:
        slot &= len(slots) - 1
        if not slots[slot, REST]:
            return slot
        if slots[slot, HEAD] == head and slots[slot, REST] >> 32 == length:
            at = 8
            while at < length and _word(data, start + at, end) == _word(
                spelling, starts[slot] + at, starts[slot] + length
            ):
                at += 8
            if at >= length:
                return slot
        slot += 1


@jit()
def _fill(table: Table, lengths: Longs, ranks: Longs) -> None:
    slots, starts, spelling, of_two = table
    start = 0
    for n, length in enumerate(lengths):
        slot = _find(table, spelling, start, start + length)
        slots[slot, HEAD] = _word(spelling, start, start + length)
        slots[slot, REST], starts[slot] = length << 32 | ranks[n], start
        if length == 2:
            of_two[spelling[start] << 8 | spelling[start + 1]] = ranks[n]
        start += length


@inlined
def _rank(table: Table, data: bytes, start: int, end: int) -> int:
    rest = table[0][_find(table, data, start, end), REST]
    return rest & NONE if rest else NONE


@jit(_nrt=False)
def _merge_short(
    table: Table,
    data: bytes,
    start: int,
    end: int,
    after: Longs,
    before: Longs,
    options: Longs,
) -> None:
    """Leave in `after` where each part ends, counting from `start`."""
    n, of_two = end - start, table[3]
    for part in range(n):  # a part is known by the place where it starts
        after[part], before[part] = part + 1, part - 1
        options[part] = of_two[data[start + part] << 8 | data[start + part + 1]]
        options[part] = options[part] << 32 | part  # so the leftmost wins a tie
    options[n - 1] = NONE << 32
    while True:
        best = NONE << 32
        for part in range(n):
            best = min(best, options[part])
        if best >> 32 == NONE:
            return
        part = best & NONE
        options[after[part]] = options[part] = NONE << 32
        stop = after[part] = after[after[part]]
        if stop < n:
            before[stop] = part
            rank = _rank(table, data, start + part, start + after[stop])
            options[part] = rank << 32 | part
        if part:
            left = before[part]
            rank = _rank(table, data, start + left, start + stop)
            options[left] = rank << 32 | left


@jit()
def _merge_long(table: Table, data: bytes, start: int, end: int) -> Longs:
    """As `_merge_short`, with the options in a heap."""
    n = end - start
    after, before = np.arange(1, n + 2), np.arange(-1, n)
    pair_rank = np.full(n, NONE, np.int64)  # of a part joined with the next one
    heap = [0][:0]  # empty, but Numba sees that it is for integers

    def offer(part: int) -> None:
        pair_rank[part] = NONE
        if after[part] < n:
            stop = start + after[after[part]]
            pair_rank[part] = _rank(table, data, start + part, stop)
        if pair_rank[part] != NONE:
            heapq.heappush(heap, pair_rank[part] << 32 | part)

    for part in range(n):
        offer(part)
    while heap:
        option = heapq.heappop(heap)
        part = option & 0xFFFFFFFF
        if pair_rank[part] == option >> 32:  # or else a merge nearby has outdated it
            pair_rank[after[part]] = NONE
            after[part] = after[after[part]]
            before[after[part]] = part
            offer(part)
            if part:
                offer(before[part])
    return after


@jit()
def _encode(table: Table, classes: Bytes, scanner: int, data: bytes, stop: int) -> Ints:
    """The ids of the pieces that start before `stop`."""
    ids, count, start = np.empty(stop, np.int32), 0, 0
    room = np.empty((3, SHORT), np.int64)
    after, before, options = room[0], room[1], room[2]
    while start < stop:
        if scanner == ALREADY_CUT:
            end = start
            while data[end] != END:
                end += 1
        else:
            end = piece_end(scanner, classes, data, start)
        ids[count] = _rank(table, data, start, end)
        if ids[count] != NONE:  # most pieces are a token already
            count += 1
        else:
            if end - start <= SHORT:
                _merge_short(table, data, start, end, after, before, options)
                ends = after
            else:
                ends = _merge_long(table, data, start, end)
            at = start
            while at < end:
                following = start + ends[at - start]
                ids[count] = _rank(table, data, at, following)
                count, at = count + 1, following
        start = end + (scanner == ALREADY_CUT)
    return ids[:count]


@jit()
def _settled(classes: Bytes, scanner: int, data: bytes) -> int:
    """Where the last few pieces start."""
    latest, count, start = np.zeros(UNSETTLED, np.int64), 0, 0
    while data[start] != END:
        latest[count % UNSETTLED], count = start, count + 1
        start = piece_end(scanner, classes, data, start)
    return latest[count % UNSETTLED]  # type: ignore[no-any-return]
