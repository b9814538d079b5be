"""Training Word2Vec: number the words, start two tables, and deal out the batches."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from course_utils.embeddings.sampling import (
    Batch,
    draw_batch,
    keep_chances,
    noise_chances,
)
from course_utils.embeddings.sentences import NumberedText, Sentences, number_words
from course_utils.embeddings.vector_files import Table
from course_utils.embeddings.vectors import WordVectors
from course_utils.embeddings.word2vec_step import learn_plain
from course_utils.embeddings.word2vec_step_fast import learn_fast
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import training_threads
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    as_number,
)

Learn = Callable[[Batch], tuple[float, int]]  # -> summed loss, number of guesses

TRAINERS = {"fast": learn_fast, "plain": learn_plain}
BATCH_SIZE = 1 << 16  # words; drawing a batch also takes a pass over the vocabulary


class Word2Vec(WordVectors):
    """Trained vectors. `table` holds the input vectors, which are the ones saved."""

    def __init__(self, text: NumberedText, inputs: Table, outputs: Table) -> None:
        super().__init__(text.words, inputs)
        self.outputs = outputs  # (words, dim)
        self.counts = text.counts  # of each word in the corpus
        self.losses: list[float] = []  # the mean loss of each batch, in order
        self.guesses = 0  # in all of training, each among a true word and its noise
        self.watched: list[dict[str, list[str]]] = []  # at the start, then each epoch

    def look_at(self, words: Iterable[str]) -> None:
        """Add these words' present neighbours to `watched`."""
        self.watched.append({word: list(self.nearest(word)) for word in words})

    @classmethod
    def _from_saved_form(cls, words: list[str], table: Table, **rest: Any) -> Self:
        text = NumberedText(words, rest["counts"], ids=np.empty(0, np.int32))
        vectors = cls(text, table, rest["outputs"])
        vectors.losses, vectors.guesses = rest["losses"], rest["guesses"]
        vectors.watched = rest["watched"]
        return vectors


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How a text is turned into batches, and how many threads take them."""

    window: int
    negatives: int
    epochs: int
    subsample: float
    noise_power: float
    learning_rate: float
    seed: int
    threads: int | None

    def __post_init__(self) -> None:
        check_counts(window=self.window, negatives=self.negatives, epochs=self.epochs)
        check_counts(threads=1 if self.threads is None else self.threads)
        if not 0 <= self.subsample < 1:
            raise InputError(f"subsample must be in [0, 1), not {self.subsample}.")
        if not 0 < self.learning_rate < math.inf:
            raise InputError(f"learning_rate must be above 0: {self.learning_rate}.")


def train_word2vec(
    sentences: Sentences,
    dim: int = 96,
    window: int = 5,
    negatives: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    subsample: float = 1e-4,
    *,
    cbow: bool = False,
    noise_power: float = 0.75,
    learning_rate: float | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    trainer: Literal["fast", "plain"] = "fast",
    watch: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Word2Vec:
    """Skip-gram, or CBOW, with negative sampling. Each sentence is a list of words.

    With `threads=1` a seed gives the same vectors every time. The neighbours of the
    words in `watch` are noted as they form.
    """
    check_counts(dim=dim, min_count=min_count)
    watch = [watch] if isinstance(watch, str) else watch
    if learning_rate is None:  # in CBOW a word gets only a share of each step
        learning_rate = 0.15 if cbow else 0.025
    schedule = Schedule(
        window=window,
        negatives=negatives,
        epochs=epochs,
        subsample=subsample,
        noise_power=noise_power,
        learning_rate=learning_rate,
        seed=as_number(seed),
        threads=threads,
    )
    if trainer not in TRAINERS:
        raise InputError(f"trainer must be 'fast' or 'plain', not {trainer!r}.")
    text = number_words(sentences, min_count)
    inputs, outputs = start_tables(len(text.words), len(text.words), dim, schedule.seed)
    vectors = Word2Vec(text, inputs, outputs)
    vectors.look_at(watch)
    step = partial(TRAINERS[trainer], inputs=inputs, outputs=outputs, cbow=cbow)
    for epoch in range(epochs):
        for loss, guesses in run_epoch(text, step, schedule, epoch, progress):
            vectors.losses.append(loss / guesses)
            vectors.guesses += guesses
        check_finite(inputs, learning_rate)
        vectors.look_at(watch)
    return vectors


def start_tables(inputs: int, outputs: int, dim: int, seed: int) -> tuple[Table, Table]:
    """Small random inputs, and outputs of zero: every first guess is an even chance."""
    W_in, W_out = _aligned_zeros(inputs, dim), _aligned_zeros(outputs, dim)
    np.random.default_rng(seed).random(dtype=np.float32, out=W_in)
    W_in -= 0.5
    W_in *= 2 / dim
    return W_in, W_out


def run_epoch(
    text: NumberedText, learn: Learn, schedule: Schedule, epoch: int, progress: Progress
) -> list[tuple[float, int]]:
    """One pass over the text, and the summed loss and the guesses of each batch.

    The learning rate falls to zero over all the passes.
    """
    keep = keep_chances(text.counts, schedule.subsample)
    noise = noise_chances(text.counts, schedule.noise_power)
    count = math.ceil(len(text.ids) / max(BATCH_SIZE, len(text.words)))
    stretches, total = np.array_split(text.ids, count), count * schedule.epochs

    def take(number: int) -> tuple[float, int]:
        rate = schedule.learning_rate
        batch = draw_batch(
            stretches[number % count],
            keep,
            noise,
            window=schedule.window,
            negatives=schedule.negatives,
            rates=(rate * (1 - number / total), rate * (1 - (number + 1) / total)),
            generator=np.random.default_rng([schedule.seed, number + 1]),
        )
        return learn(batch)

    losses = []
    numbers = range(epoch * count, (epoch + 1) * count)
    pool = ThreadPoolExecutor(schedule.threads or training_threads())
    try:
        for number, (loss, guesses) in zip(
            numbers, pool.map(take, numbers), strict=True
        ):
            losses += [(loss, guesses)] if guesses else []
            progress(number + 1, total)
    finally:
        pool.shutdown(cancel_futures=True)  # so that the stop button works at once
    if not losses:
        raise InputError(
            "No two words were left side by side to learn from. Use more text or "
            "longer sentences, a lower min_count, or subsample=0."
        )
    if epoch == 0 and (kept := keep @ text.counts / text.counts.sum()) < 0.2:
        warnings.warn(
            f"Subsampling keeps only {kept:.0%} of this text, so the vectors may be "
            "noise. For a small text, try subsample=0 and more epochs.",
            stacklevel=3,
        )
    return losses


def check_finite(table: Table, learning_rate: float) -> None:
    if not max(table.max(), -table.min()) < 1e6:
        raise InputError(
            f"Training blew up: the learning rate, {learning_rate}, is too high here."
        )


def _aligned_zeros(rows: int, dim: int) -> Table:
    """A table that starts on a cache line, so that threads share fewer lines."""
    room = np.zeros(rows * dim + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + rows * dim].reshape(rows, dim)
