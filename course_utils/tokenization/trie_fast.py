"""A trie of tokens in one array, to find all that start at a place in one walk."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from course_utils.support.jit import inlined, jit

Ints = NDArray[np.int32]

# A node. Its child for a byte is at BASE + byte, if that names it as its PARENT.
BASE, PARENT, TOKEN = range(3)
ROOT, NOWHERE = 0, -1


def make_trie(id_of: Mapping[bytes, int]) -> Ints:
    """A "double array": each node's children fill the gaps between those of others."""
    tokens = sorted(id_of)
    starts = np.cumsum([0, *map(len, tokens)])
    ids = np.array([id_of[token] for token in tokens], np.int32)
    size = 2 * int(starts[-1]) + 1_024
    while not (used := _pack(trie := _empty(size), b"".join(tokens), starts, ids)):
        size *= 2
    return trie[:used].copy()


def _empty(size: int) -> Ints:
    return np.full((size, 3), NOWHERE, np.int32)


@inlined
def child(trie: Ints, node: int, byte: int) -> int:
    # A signed index would be tested for counting from the end.
    place = trie[np.uintp(node), BASE] + byte
    return place if trie[np.uintp(place), PARENT] == node else NOWHERE


@jit()
def _pack(trie: Ints, spelling: bytes, starts: NDArray[np.int64], ids: Ints) -> int:
    """How many rows a walk can reach, or 0 if there are too few."""
    waiting = [(ROOT, 0, 0, len(ids))]  # a node, its depth, and the tokens it begins
    children, highest = np.empty(256, np.int64), 1  # the first token below each child
    while waiting:
        node, depth, first, last = waiting.pop()
        if first < last and starts[first + 1] - starts[first] == depth:
            trie[node, TOKEN], first = ids[first], first + 1
        count, byte = 0, -1
        for n in range(first, last):
            if spelling[starts[n] + depth] != byte:
                byte, children[count], count = spelling[starts[n] + depth], n, count + 1
        base, fitted = max(highest - 64, 1), 0  # older gaps are not worth a search
        while fitted < count:
            if base + 256 > len(trie):
                return 0
            fitted += 1
            if trie[base + spelling[starts[children[fitted - 1]] + depth], PARENT] >= 0:
                base, fitted = base + 1, 0
        trie[node, BASE], highest = base, max(highest, base)
        for n in range(count - 1, -1, -1):
            place = base + spelling[starts[children[n]] + depth]
            trie[place, PARENT] = node
            waiting.append((place, depth + 1, children[n], last))
            last = children[n]
    return highest + 256
