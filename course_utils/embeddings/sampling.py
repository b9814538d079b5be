"""Word2Vec's random choices: which words to keep, how far to look, and what noise.

Every random choice of training is made here, so two trainers that are given the same
batches can be compared number for number.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from course_utils.embeddings.sentences import Ids

Counts = NDArray[np.int64]
Chances = NDArray[np.float64]


def keep_chances(counts: Counts, subsample: float) -> Chances:
    """The chance that an occurrence of each word is kept. With 0, all are.

    >>> keep_chances(np.array([99, 1]), subsample=0.01).round(2).tolist()
    [0.11, 1.0]
    """
    ratio = subsample / (counts / counts.sum())
    return np.minimum(np.sqrt(ratio) + ratio, 1) if subsample else np.ones(len(counts))


def noise_chances(counts: Counts, power: float = 0.75) -> Chances:
    """The chance that each word is drawn as a negative.

    >>> noise_chances(np.array([81, 1])).round(2).tolist()
    [0.96, 0.04]
    """
    weights = counts.astype(np.float64) ** power
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Batch:
    """A stretch of text, and what was drawn for each of its places."""

    ids: Ids  # (n,) the words that were kept, and the breaks between sentences
    reach: Ids  # (n,) how many words to look at on each side
    noise: Ids  # (n, negatives)
    rates: NDArray[np.float32]  # (n,) the learning rate


def draw_batch(
    ids: Ids,
    keep: Chances,
    noise: Chances,
    *,
    window: int,
    negatives: int,
    rates: tuple[float, float],
    generator: np.random.Generator,
) -> Batch:
    kept = ids[(generator.random(len(ids)) < keep[ids]) | (ids < 0)]
    n = len(kept)
    # Drawing how often each word comes and then shuffling is the same as drawing the
    # words one by one, and several times faster.
    times = generator.multinomial(n * negatives, noise)
    drawn = np.repeat(np.arange(len(noise)), times)
    generator.shuffle(drawn)
    return Batch(
        ids=kept,
        reach=generator.integers(1, window, n, np.int32, endpoint=True),
        noise=drawn.astype(np.int32).reshape(n, negatives),
        rates=np.linspace(*rates, n, endpoint=False, dtype=np.float32),
    )
