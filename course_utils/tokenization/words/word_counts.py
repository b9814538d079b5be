"""What counting words says about the vocabulary that a text needs."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from course_utils.support.checks import InputError


def vocabulary_growth(words: Iterable[str]) -> dict[int, int]:
    """Words read so far -> distinct words among them, at each doubling and the end.

    >>> vocabulary_growth(["to", "be", "or", "not", "to", "be"])
    {1: 1, 2: 2, 4: 4, 6: 4}
    """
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
    """Size -> share of `test` that the `size` commonest training words miss.

    >>> unknown_rates(Counter(to=2, be=1), Counter(to=2, be=1, me=1), [1, 2])
    {1: 0.5, 2: 0.25}
    """
    sizes = list(sizes)
    total = test.total()
    if not total:
        raise InputError("The test text has no words, so it has no unknown rate.")
    if min(sizes, default=0) < 0:
        raise InputError(f"A vocabulary cannot have {min(sizes)} words.")
    known = [0, *accumulate(test[word] for word, _ in training.most_common())]
    return {size: 1 - known[min(size, len(training))] / total for size in sizes}
