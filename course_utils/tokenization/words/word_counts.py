"""What counting words says about the vocabulary that a text needs."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate


def vocabulary_growth(words: Iterable[str]) -> dict[int, int]:
    """Words read so far -> distinct words among them, at each doubling and the end."""
    seen: set[str] = set()
    growth = {}
    read = 0
    for read, word in enumerate(words, start=1):
        seen.add(word)
        if read.bit_count() == 1:
            growth[read] = len(seen)
    return growth | {read: len(seen)}


def unknown_rates(
    training: Counter[str], test: Counter[str], sizes: Iterable[int]
) -> dict[int, float]:
    """Size -> share of `test` that the `size` commonest training words miss."""
    sizes = list(sizes)
    total = test.total()
    if not total:
        raise ValueError("The test text has no words, so it has no unknown rate.")
    if min(sizes, default=0) < 0:
        raise ValueError(f"A vocabulary cannot have {min(sizes)} words.")
    known = [0, *accumulate(test[word] for word, _ in training.most_common())]
    return {size: 1 - known[min(size, len(training))] / total for size in sizes}
