"""Word2Vec's step in plain torch: one window at a time, with gradients by hand."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from course_utils.embeddings.sampling import Batch
from course_utils.embeddings.sentences import BREAK
from course_utils.embeddings.vector_files import Table
from course_utils.support.renamed import formerly


def window_loss(v: Tensor, u: Tensor) -> Tensor:
    """How badly inputs v (n, d) tell the true word from noise in u (1 + k, d).

    >>> window_loss(torch.zeros(1, 3), torch.ones(2, 3))  # two coin tosses
    tensor(1.3863)
    """
    scores = v @ u.T  # (n, 1 + k)
    true, noise = scores[:, 0], scores[:, 1:]
    return -logsigmoid(true).sum() - logsigmoid(-noise).sum()


def window_gradients(v: Tensor, u: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of `window_loss` with respect to v and to u.

    >>> window_gradients(torch.zeros(1, 2), torch.eye(2))[0]
    tensor([[-0.5000,  0.5000]])
    """
    guess = torch.sigmoid(v @ u.T)  # (n, 1 + k)
    truth = torch.zeros_like(guess)
    truth[:, 0] = 1  # the true word comes first
    delta = guess - truth  # the error
    grad_v = delta @ u  # (n, d)
    grad_u = delta.T @ v  # (1 + k, d)
    return grad_v, grad_u


def each_window(batch: Batch) -> Iterator[tuple[list[int], list[int], float]]:
    """For each word: its neighbours, itself and its noise, and the learning rate."""
    ids = batch.ids.tolist()
    for place, centre in enumerate(ids):
        reach = 0 if centre == BREAK else batch.reach[place]
        neighbours = []
        for side in (-1, 1):
            for other in range(place + side, place + side * (reach + 1), side):
                if not 0 <= other < len(ids) or ids[other] == BREAK:
                    break
                neighbours.append(ids[other])
        if neighbours:
            noise = [word for word in batch.noise[place].tolist() if word != centre]
            yield neighbours, [centre, *noise], float(batch.rates[place])


@formerly(batch="lesson")
def learn_plain(
    batch: Batch, inputs: Table, outputs: Table, cbow: bool
) -> tuple[float, int]:
    """Update both tables in place. Returns the loss and the number of guesses."""
    W_in = torch.from_numpy(inputs)  # (words, d)
    W_out = torch.from_numpy(outputs)  # (words, d)
    loss, guesses = 0.0, 0
    for neighbours, candidates, rate in each_window(batch):
        v = W_in[neighbours]  # (n, d)
        u = W_out[candidates]  # (1 + k, d)
        if cbow:
            v = v.mean(dim=0, keepdim=True)  # (1, d): they make one guess together
        loss += float(window_loss(v, u))
        guesses += len(v)

        grad_v, grad_u = window_gradients(v, u)
        if cbow:  # each neighbour had an equal share in the mean
            n = len(neighbours)
            grad_v = grad_v.expand(n, -1) / n  # (n, d)
        # Add -rate times its gradient to each listed row. With a plain `-=`,
        # a word that is listed twice would move only once.
        W_in.index_add_(0, torch.tensor(neighbours), grad_v, alpha=-rate)
        W_out.index_add_(0, torch.tensor(candidates), grad_u, alpha=-rate)
    return loss, guesses
