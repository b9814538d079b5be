"""Word2Vec's step in plain torch: one window at a time, with gradients by hand."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import logsigmoid

from course_utils.embeddings.sampling import Lesson
from course_utils.embeddings.sentences import BREAK


def window_loss(v: Tensor, u: Tensor) -> Tensor:
    """How badly inputs v (n, d) tell the true word u[0] from the noise u[1:]."""
    scores = v @ u.T
    return -logsigmoid(scores[:, 0]).sum() - logsigmoid(-scores[:, 1:]).sum()


def window_gradients(v: Tensor, u: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of `window_loss` with respect to v and to u."""
    error = torch.sigmoid(v @ u.T)  # what was guessed ...
    error[:, 0] -= 1  # ... less what is true
    return error @ u, error.T @ v


def each_window(lesson: Lesson) -> Iterator[tuple[list[int], list[int], float]]:
    """For each word: its neighbours, itself and its noise, and the learning rate."""
    ids = lesson.ids.tolist()
    for place, centre in enumerate(ids):
        reach = 0 if centre == BREAK else lesson.reach[place]
        neighbours = []
        for side in (-1, 1):
            for other in range(place + side, place + side * (reach + 1), side):
                if not 0 <= other < len(ids) or ids[other] == BREAK:
                    break
                neighbours.append(ids[other])
        if neighbours:
            noise = [word for word in lesson.noise[place].tolist() if word != centre]
            yield neighbours, [centre, *noise], float(lesson.rates[place])


def learn_plain(
    lesson: Lesson,
    inputs: NDArray[np.float32],
    outputs: NDArray[np.float32],
    cbow: bool,
) -> tuple[float, int]:
    """Update both tables in place. Returns the loss and the number of guesses."""
    W_in, W_out = torch.from_numpy(inputs), torch.from_numpy(outputs)
    loss, guesses = 0.0, 0
    for neighbours, candidates, rate in each_window(lesson):
        v, u = W_in[neighbours], W_out[candidates]
        if cbow:
            v = v.mean(0, keepdim=True)
        loss, guesses = loss + float(window_loss(v, u)), guesses + len(v)
        grad_v, grad_u = window_gradients(v, u)
        if cbow:  # each neighbour had an equal share in the mean
            grad_v = grad_v.expand(len(neighbours), -1) / len(neighbours)
        # Not `W_in[neighbours] -= ...`, which would count a repeated word once.
        W_in.index_add_(0, torch.tensor(neighbours), grad_v, alpha=-rate)
        W_out.index_add_(0, torch.tensor(candidates), grad_u, alpha=-rate)
    return loss, guesses
