"""What the same message costs in another language, and how sure we can be of it."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass

import numpy as np

from course_utils.support.checks import InputError
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)

RESAMPLES = 2000


@dataclass(frozen=True)
class Premium:
    """Tokens in a translation for each token in English, with a 95% interval."""

    ratio: float
    low: float
    high: float


def token_premium(
    pairs: Sequence[tuple[str, str]], encode: Callable[[str], Sized], seed: Seed = 0
) -> Premium:
    """The premium over (English, translation) pairs, with its interval.

    >>> pairs = [("yes", "oui"), ("please", "je vous prie")]
    >>> token_premium(pairs, str.split)
    Premium(ratio=2.0, low=1.0, high=3.0)
    """
    english = np.array([len(encode(text)) for text, _ in pairs])  # (n,)
    translated = np.array([len(encode(text)) for _, text in pairs])  # (n,)
    if not pairs or not english.all():
        raise InputError("A premium needs pairs, each with some English text.")
    ratio = translated.sum() / english.sum()

    # The bootstrap: each of the 2,000 rows of `picks` is a new sample.
    n = len(pairs)
    picks = numpy_generator(seed).integers(n, size=(RESAMPLES, n))
    ratios = translated[picks].sum(axis=1) / english[picks].sum(axis=1)
    low, high = np.quantile(ratios, [0.025, 0.975])  # the middle 95%
    return Premium(float(ratio), float(low), float(high))
