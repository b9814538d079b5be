"""Teaching an encoder to put a question near its passage, and far from the others."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from course_utils.data.trained import in_place
from course_utils.retrieval.pooling import pool
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    as_number,
    python_generator,
)
from course_utils.support.training import Ramps, seeded
from course_utils.transformer import Transformer, pad
from course_utils.transformer.model.inputs import check_length

Ids = Sequence[int]


def in_batch_loss(q: Tensor, p: Tensor, temperature: float = 0.05) -> Tensor:
    """Row i of q must pick row i of p. Both are (batch, width).

    >>> in_batch_loss(torch.ones(2, 3), torch.ones(2, 3))  # a coin toss: log 2
    tensor(0.6931)
    """
    cosines = normalize(q) @ normalize(p).T  # (batch, batch)
    logits = cosines / temperature
    targets = torch.arange(len(q), device=q.device)  # the diagonal
    return cross_entropy(logits, targets)


@in_place
def train_contrastive(
    body: Transformer,
    pairs: Sequence[tuple[Ids, Ids]],
    epochs: int = 3,
    *,
    batch_size: int = 128,
    learning_rate: float = 2e-3,
    temperature: float = 0.1,
    seed: Seed = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train in place on (question, passage) ids. Returns the loss of each step.

    No passage should come twice: in one batch, it would be both right and wrong.
    """
    check_counts(epochs=epochs, batch_size=batch_size)
    if not 2 <= batch_size <= len(pairs):
        raise InputError(
            f"A batch needs from 2 pairs to the {len(pairs)} given, not {batch_size}."
        )
    check_length(body.config, max(len(ids) for pair in pairs for ids in pair))
    seed, device = as_number(seed), best_device()
    generator, whole = python_generator(seed), len(pairs) // batch_size
    orders = [generator.sample(pairs, len(pairs)) for _ in range(epochs)]
    batches = [
        o[n * batch_size : (n + 1) * batch_size] for o in orders for n in range(whole)
    ]
    body.to(device).requires_grad_().train()
    optimiser = torch.optim.Adam(body.parameters(), learning_rate, fused=True)
    scheduler = Ramps(len(batches)).scheduler(optimiser)

    def vectors(rows: Sequence[Ids]) -> Tensor:
        ids, mask = (part.to(device) for part in pad(rows))
        return pool(body(ids, mask), mask)

    losses: list[float] = []
    with seeded(seed, device):  # for dropout
        for batch in batches:
            questions, passages = zip(*batch, strict=True)
            loss = in_batch_loss(vectors(questions), vectors(passages), temperature)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            scheduler.step()
            losses.append(loss.item())
            progress(len(losses), len(batches))
    optimiser.zero_grad()
    body.cpu().eval()
    return losses
