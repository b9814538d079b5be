"""fastText's step, compiled by Numba out of the parts of Word2Vec's.

Here the word in the middle is the input, so that its bag of rows is averaged once for
the whole window. As in the original program, every row of the bag takes the mean's
whole step: with only its share, a long word would learn more slowly than a short one.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from course_utils.embeddings.rows_fast import add_row, clear_row, copy_row
from course_utils.embeddings.sampling import Batch
from course_utils.embeddings.sentences import Ids
from course_utils.embeddings.vector_files import Table
from course_utils.embeddings.word2vec_step_fast import (
    ONE,
    apply_errors,
    find_neighbours,
    gather_outputs,
    measure_errors,
)
from course_utils.support.jit import jit

Starts = NDArray[np.int64]


def learn_bags(
    batch: Batch, starts: Starts, members: Ids, inputs: Table, outputs: Table
) -> tuple[float, int]:
    """Word i is the mean of the rows `members[starts[i] : starts[i + 1]]` of inputs."""
    if not len(batch.ids):
        return 0.0, 0
    drawn = (batch.ids, batch.reach, batch.noise, batch.rates)
    return _compile(inputs.shape[1])(drawn, starts, members, inputs, outputs)


@cache
def _compile(dim: int) -> Callable[..., tuple[float, int]]:
    @jit(fastmath=True, error_model="numpy")
    def learn(
        drawn: tuple[Ids, Ids, Ids, Table],
        starts: Starts,
        members: Ids,
        inputs: Table,
        outputs: Table,
    ) -> tuple[float, int]:
        ids, reach, noise, rates = drawn
        places = np.empty(2 * reach.max(), np.int32)
        rows = np.empty(noise.shape[1] + 1, np.int32)
        u = np.empty((len(rows), dim), np.float32)
        deltas = np.empty((1, len(rows)), np.float32)
        v = np.empty((1, dim), np.float32)
        mean, step = np.empty_like(v), np.empty_like(v)
        loss, guesses = 0.0, 0
        for place in range(len(ids)):
            neighbours = find_neighbours(ids, place, reach[place], places)
            if not neighbours:
                continue
            bag = members[starts[ids[place]] : starts[ids[place] + 1]]
            clear_row(mean, 0, dim)
            clear_row(step, 0, dim)
            for row in bag:
                add_row(mean, 0, ONE / np.float32(len(bag)), inputs, row, dim)
            for other in places[:neighbours]:
                m = gather_outputs(outputs, ids[other], noise[other], rows, u, dim)
                copy_row(v, 0, mean, 0, dim)
                loss += measure_errors(v, 1, u, m, rates[place], deltas, dim)
                apply_errors(v, 1, u, m, deltas, outputs, rows, dim)
                add_row(step, 0, ONE, v, 0, dim)
            for row in bag:
                add_row(inputs, row, ONE, step, 0, dim)
            guesses += neighbours
        return loss, guesses

    return learn
