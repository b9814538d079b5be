"""The step of `word2vec_step`, compiled by Numba. A test holds the two equal.

A window's few vectors are copied to scratch arrays, where they stay in the
processor's nearest cache while every input meets every output. Threads share the
tables with no lock: two windows seldom touch one row at the same moment, and when
they do, all that is lost is one small step.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from course_utils.embeddings.rows_fast import (
    add_row,
    clear_row,
    copy_row,
    dot_rows,
    kernel,
    prefetch_row,
)
from course_utils.embeddings.sampling import Batch
from course_utils.embeddings.sentences import BREAK, Ids
from course_utils.embeddings.vector_files import Table
from course_utils.support.jit import jit

ONE = np.float32(1)
AHEAD = 6  # the next word to come into a window of the usual reach
MOST_LOGIT = np.float32(40)  # a larger one could overflow exp, and changes no step


@kernel
def find_neighbours(ids: Ids, place: int, reach: int, found: Ids) -> int:
    """Write the places of a word's neighbours into `found`, and return their number."""
    n = 0
    if ids[place] == BREAK:
        return n
    for side in (-1, 1):
        for distance in range(1, reach + 1):
            other = place + side * distance
            if not 0 <= other < len(ids) or ids[other] == BREAK:
                break
            found[n] = other
            n += 1
    return n


@kernel
def gather_outputs(
    outputs: Table, centre: int, noise: Ids, rows: Ids, u: Table, dim: int
) -> int:
    """Copy the vectors of the true word and its noise to u, and their ids to rows."""
    rows[0], m = centre, 1
    for word in noise:
        if word != centre:
            rows[m] = word
            m += 1
    for j in range(m):
        copy_row(u, j, outputs, rows[j], dim)
    return m


@kernel
def measure_errors(
    v: Table, n: int, u: Table, m: int, rate: Any, deltas: Table, dim: int
) -> float:
    """Set deltas[i, j] to -rate times the error of v[i] on u[j]. Returns the loss."""
    for i in range(n):
        for j in range(m):
            deltas[i, j] = min(max(dot_rows(v, i, u, j, dim), -MOST_LOGIT), MOST_LOGIT)
    loss, product = 0.0, 1.0
    for i in range(n):
        for j in range(m):
            sign = -ONE if j else ONE
            right = ONE / (ONE + np.exp(-sign * deltas[i, j]))
            deltas[i, j] = sign * rate * (ONE - right)
            product *= right  # one logarithm then serves for many guesses
            if product < 1e-200:
                loss, product = loss - math.log(product), 1.0
    return loss - math.log(product)


@kernel
def apply_errors(
    v: Table,
    n: int,
    u: Table,
    m: int,
    deltas: Table,
    outputs: Table,
    rows: Ids,
    dim: int,
) -> None:
    """Move the outputs, and replace each v[i] by the step that it should take."""
    for j in range(m):
        for i in range(n):
            add_row(outputs, rows[j], deltas[i, j], v, i, dim)
    for i in range(n):
        clear_row(v, i, dim)
        for j in range(m):
            add_row(v, i, deltas[i, j], u, j, dim)


@cache
def _compile(dim: int) -> Callable[..., tuple[float, int]]:
    """The loop for one width. Knowing it, the compiler unrolls every inner loop."""

    @jit(fastmath=True, error_model="numpy")
    def learn(
        ids: Ids,
        reach: Ids,
        noise: Ids,
        rates: Table,
        inputs: Table,
        outputs: Table,
        cbow: bool,
    ) -> tuple[float, int]:
        most, candidates = 2 * reach.max(), noise.shape[1] + 1
        found, rows = np.empty(most, np.int32), np.empty(candidates, np.int32)
        v = np.empty((most, dim), np.float32)
        u = np.empty((candidates, dim), np.float32)
        deltas = np.empty((most, candidates), np.float32)
        loss, guesses = 0.0, 0
        for place in range(len(ids)):
            if place + AHEAD < len(ids):  # the rows that the next windows will need
                for word in noise[place + 1]:
                    prefetch_row(outputs, word, dim)
                prefetch_row(outputs, max(ids[place + 1], 0), dim)
                prefetch_row(inputs, max(ids[place + AHEAD], 0), dim)
            neighbours = find_neighbours(ids, place, reach[place], found)
            if not neighbours:
                continue
            if cbow:
                n, share = 1, ONE / np.float32(neighbours)
                clear_row(v, 0, dim)
                for i in range(neighbours):
                    add_row(v, 0, share, inputs, ids[found[i]], dim)
            else:
                n, share = neighbours, ONE
                for i in range(neighbours):
                    copy_row(v, i, inputs, ids[found[i]], dim)
            m = gather_outputs(outputs, ids[place], noise[place], rows, u, dim)
            loss += measure_errors(v, n, u, m, rates[place], deltas, dim)
            guesses += n
            apply_errors(v, n, u, m, deltas, outputs, rows, dim)
            for i in range(neighbours):
                add_row(inputs, ids[found[i]], share, v, 0 if cbow else i, dim)
        return loss, guesses

    return learn


def learn_fast(
    batch: Batch, inputs: Table, outputs: Table, cbow: bool
) -> tuple[float, int]:
    """Update both tables in place. Returns the loss and the number of guesses."""
    if not len(batch.ids):
        return 0.0, 0
    return _compile(inputs.shape[1])(
        batch.ids, batch.reach, batch.noise, batch.rates, inputs, outputs, cbow
    )
