"""GloVe: fit dot products to the logarithms of the neighbour counts."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from course_utils.embeddings.counting import count_neighbours
from course_utils.embeddings.sentences import Ids, Sentences, number_words
from course_utils.embeddings.vector_files import Table
from course_utils.embeddings.vectors import WordVectors
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import training_threads
from course_utils.support.jit import jit
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)


def train_glove(
    sentences: Sentences,
    dim: int = 96,
    window: int = 10,
    epochs: int = 10,
    min_count: int = 5,
    *,
    cap: float = 10,
    learning_rate: float = 0.15,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> WordVectors:
    """Each word's vector is the sum of its two, as in the paper.

    Pairs counted `cap` times or more get the full weight. The paper has 100, for a far
    larger corpus.
    """
    threads = training_threads() if threads is None else threads
    check_counts(dim=dim, epochs=epochs, min_count=min_count, threads=threads)
    if not (cap > 0 and learning_rate > 0):
        raise InputError("cap and learning_rate must be above 0.")
    text = number_words(sentences, min_count)
    pairs = count_neighbours(text, window, fade=True).tocoo()
    if not pairs.nnz:
        raise InputError("No two words stand side by side. Use longer sentences.")
    generator = numpy_generator(seed)
    order = generator.permutation(pairs.nnz)
    shares = [
        np.array_split(a[order], threads) for a in (pairs.row, pairs.col, pairs.data)
    ]
    del pairs, order
    # Inputs, then outputs. The last column of each holds the offsets.
    tables = (generator.random((2, len(text.words), dim + 1), np.float32) - 0.5) / dim
    learn = partial(fit_counts, tables, np.ones_like(tables), cap, learning_rate)
    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(1, epochs + 1):
            list(pool.map(learn, *shares))
            progress(epoch, epochs)
    return WordVectors(text.words, tables.sum(0)[:, :dim])


@jit(fastmath=True, error_model="numpy")
def fit_counts(
    tables: Table,
    squares: Table,
    cap: float,
    rate: float,
    words: Ids,
    contexts: Ids,
    counts: Table,
) -> None:
    """For each pair, one AdaGrad step on weight * (v·u + a + b - ln count)² / 2."""
    dim, size = tables.shape[2] - 1, np.float32(rate)
    for n in range(len(counts)):
        v, u = tables[0, words[n]], tables[1, contexts[n]]
        v_squares, u_squares = squares[0, words[n]], squares[1, contexts[n]]
        miss = v[dim] + u[dim] - np.log(counts[n])
        for k in range(dim):
            miss += v[k] * u[k]
        error = np.float32(min(counts[n] / cap, 1) ** 0.75) * miss
        for k in range(dim):
            grad_v, grad_u = error * u[k], error * v[k]
            v_squares[k] += grad_v * grad_v
            u_squares[k] += grad_u * grad_u
            v[k] -= size * grad_v / np.sqrt(v_squares[k])
            u[k] -= size * grad_u / np.sqrt(u_squares[k])
        v_squares[dim] += error * error
        u_squares[dim] += error * error
        v[dim] -= size * error / np.sqrt(v_squares[dim])
        u[dim] -= size * error / np.sqrt(u_squares[dim])
