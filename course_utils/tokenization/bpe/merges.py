"""Byte pair encoding, written to be read: count pairs, merge the commonest, repeat.

A word is a tuple of symbols. A symbol is a `str` in classic BPE and `bytes` in
byte-level BPE; the algorithm only needs to join two of them with `+`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

Symbol = TypeVar("Symbol", str, bytes)
Word = tuple[Symbol, ...]
Pair = tuple[Symbol, Symbol]


@dataclass(frozen=True)
class Merge(Generic[Symbol]):
    """A pair that became one token, and how often it occurred at that moment."""

    pair: Pair[Symbol]
    count: int

    @property
    def token(self) -> Symbol:
        """The two symbols, joined."""
        return self.pair[0] + self.pair[1]


def count_pairs(words: Mapping[Word[Symbol], int]) -> Counter[Pair[Symbol]]:
    """How often each two symbols are neighbours, in the order first met.

    >>> count_pairs({("a", "t"): 2, ("c", "a", "t"): 3})
    Counter({('a', 't'): 5, ('c', 'a'): 3})
    """
    counts: Counter[Pair[Symbol]] = Counter()
    for word, frequency in words.items():
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def merge_pair(word: Word[Symbol], pair: Pair[Symbol]) -> Word[Symbol]:
    """Join each occurrence of `pair`, working from left to right.

    >>> merge_pair(("c", "a", "t"), ("a", "t"))
    ('c', 'at')
    """
    merged = []
    i = 0
    while i < len(word):
        if word[i : i + 2] == pair:
            merged.append(word[i] + word[i + 1])
            i += 2
        else:
            merged.append(word[i])
            i += 1
    return tuple(merged)


def learn_merges(words: Mapping[Word[Symbol], int], steps: int) -> list[Merge[Symbol]]:
    """Merge the commonest pair `steps` times, or until no pair is left.

    >>> learn_merges({("a", "t"): 2, ("c", "a", "t"): 3}, steps=2)
    [Merge(pair=('a', 't'), count=5), Merge(pair=('c', 'at'), count=3)]
    """
    merges: list[Merge[Symbol]] = []
    while len(merges) < steps:
        counts = count_pairs(words)
        if not counts:
            break
        pair = max(counts, key=lambda pair: counts[pair])  # of equals, the first
        merges.append(Merge(pair, counts[pair]))
        words = {merge_pair(word, pair): n for word, n in words.items()}
    return merges


def apply_merges(word: Word[Symbol], pairs: Iterable[Pair[Symbol]]) -> Word[Symbol]:
    """Split a new word by replaying the merges in the order they were learnt.

    >>> apply_merges(("h", "a", "t"), [("a", "t"), ("c", "at")])
    ('h', 'at')
    """
    for pair in pairs:
        word = merge_pair(word, pair)
    return word
