"""fastText: skip-gram in which a word is the mean of its own row and its pieces'."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from course_utils.embeddings.fasttext_step_fast import learn_bags
from course_utils.embeddings.sentences import Sentences, number_words
from course_utils.embeddings.vector_files import Table
from course_utils.embeddings.vectors import Vector, WordVectors
from course_utils.embeddings.word2vec import (
    Schedule,
    check_finite,
    run_epoch,
    start_tables,
)
from course_utils.support.checks import check_counts
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    as_number,
)


def character_ngrams(word: str, shortest: int = 3, longest: int = 6) -> list[str]:
    """Every run of 3 to 6 characters, with < and > to mark the word's ends.

    >>> character_ngrams("cat")
    ['<ca', 'cat', 'at>', '<cat', 'cat>', '<cat>']
    """
    marked = f"<{word}>"
    sizes = range(shortest, longest + 1)
    return [marked[i : i + n] for n in sizes for i in range(len(marked) - n + 1)]


def ngram_rows(word: str, buckets: int) -> list[int]:
    """A row for each n-gram, chosen by the hash that fastText uses (FNV-1a)."""
    rows = []
    for ngram in character_ngrams(word):
        code = 2166136261
        for byte in memoryview(ngram.encode(errors="replace")).cast("b"):  # signed
            code = ((code ^ byte) * 16777619) % 2**32
        rows.append(code % buckets)
    return rows


class FastText(WordVectors):
    """Word vectors that also make one for an unknown word, out of its n-grams.

    `in`, `save` and the scores concern the known words alone.
    """

    def __init__(self, words: Iterable[str], table: Table, ngrams: Table) -> None:
        super().__init__(words, table)
        self.ngrams = ngrams  # (buckets, dim)

    def __getitem__(self, word: str) -> Vector:
        if isinstance(word, str) and word and word not in self:
            return np.asarray(self.ngrams[ngram_rows(word, len(self.ngrams))].mean(0))
        return super().__getitem__(word)


def train_fasttext(
    sentences: Sentences,
    dim: int = 96,
    window: int = 5,
    negatives: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    subsample: float = 1e-4,
    *,
    buckets: int = 300_000,
    learning_rate: float = 0.05,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> FastText:
    """As `train_word2vec`. The n-grams share `buckets` rows, by their hashes."""
    check_counts(dim=dim, min_count=min_count, buckets=buckets)
    schedule = Schedule(
        window=window,
        negatives=negatives,
        epochs=epochs,
        subsample=subsample,
        noise_power=0.75,
        learning_rate=learning_rate,
        seed=as_number(seed),
        threads=threads,
    )
    text = number_words(sentences, min_count)
    # The n-grams' rows come first in the table, and then each word's own.
    bags = [
        np.array([buckets + i, *ngram_rows(word, buckets)], np.int32)
        for i, word in enumerate(text.words)
    ]
    inputs, outputs = start_tables(buckets + len(bags), len(bags), dim, schedule.seed)
    step = partial(
        learn_bags,
        starts=np.cumsum([0, *map(len, bags)]),
        members=np.concatenate(bags),
        inputs=inputs,
        outputs=outputs,
    )
    for epoch in range(epochs):
        run_epoch(text, step, schedule, epoch, progress)
        check_finite(inputs, learning_rate)
    table = np.array([inputs[bag].mean(0) for bag in bags])
    return FastText(text.words, table, inputs[:buckets])
