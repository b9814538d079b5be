"""Cutting bytes where the next one is hard to guess, with no vocabulary at all.

The Byte Latent Transformer guesses with a small neural network. Counting which byte
followed the last few is enough to show the idea.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from course_utils.support.checks import InputError, each_text


class ByteModel:
    """An n-gram model: it predicts a byte from up to `context` bytes before it."""

    def __init__(self, texts: Iterable[str], context: int = 4) -> None:
        if context < 0:
            raise InputError(f"A context cannot have {context} bytes.")
        self.context = context
        grams: Counter[bytes] = Counter()
        for data in map(str.encode, each_text(texts)):
            grams.update(data[max(i - context, 0) : i + 1] for i in range(len(data)))
        self._followers: dict[bytes, Counter[int]] = defaultdict(Counter)
        for gram, count in grams.items():
            for start in range(len(gram)):
                self._followers[gram[start:-1]][gram[-1]] += count

    def predict(self, before: bytes) -> NDArray[np.float64]:
        """The probability of each of the 256 bytes coming next.

        Each longer context refines the guess of the shorter one, and is trusted more
        the more often it was seen and the fewer different bytes followed it.
        """
        p = np.full(256, 1 / 256)
        for length in range(min(self.context, len(before)) + 1):
            if counts := self._followers.get(before[len(before) - length :]):
                p *= len(counts)
                p[list(counts)] += list(counts.values())
                p /= p.sum()
        return p

    def entropies(self, data: bytes) -> list[float]:
        """For each byte, how unsure the model was just before seeing it, in bits."""
        contexts = [data[max(i - self.context, 0) : i] for i in range(len(data))]
        known = {before: entropy(self.predict(before)) for before in set(contexts)}
        return [known[before] for before in contexts]


def entropy(p: NDArray[np.float64]) -> float:
    possible = p[p > 0]
    return float(-(possible * np.log2(possible)).sum())


def cut_patches(
    data: bytes, entropies: Sequence[float], threshold: float
) -> list[bytes]:
    """Start a new patch at each byte whose entropy is above `threshold`.

    >>> cut_patches(b"to be", [3, 1, 1, 3, 1], threshold=2)
    [b'to ', b'be']
    """
    if len(entropies) != len(data):
        raise InputError(f"There are {len(data)} bytes but {len(entropies)} entropies.")
    starts = [i for i, bits in enumerate(entropies) if i == 0 or bits > threshold]
    return [data[start:end] for start, end in pairwise([*starts, len(data)])]
