"""What the same message costs in another language, and how sure we can be of it."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000


@dataclass(frozen=True)
class Premium:
    """Tokens in a translation for each token in English, with a 95% interval."""

    ratio: float
    low: float
    high: float


def token_premium(
    pairs: Sequence[tuple[str, str]], encode: Callable[[str], Sized], seed: int = 0
) -> Premium:
    """The premium over (English, translation) pairs, with a bootstrap interval."""
    counts = np.array([[len(encode(text)) for text in pair] for pair in pairs])
    if not pairs or not counts[:, 0].all():
        raise ValueError("A premium needs pairs, each with some English text.")
    english, translated = counts.T
    picks = np.random.default_rng(seed).integers(
        len(pairs), size=(RESAMPLES, len(pairs))
    )
    ratios = translated[picks].sum(axis=1) / english[picks].sum(axis=1)
    low, high = np.quantile(ratios, [0.025, 0.975])
    return Premium(float(translated.sum() / english.sum()), float(low), float(high))
