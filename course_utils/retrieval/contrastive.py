"""Teaching an encoder to put a question near its passage, and far from the others."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from course_utils.retrieval.pooling import pool
from course_utils.support.checks import check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.transformer import Transformer, pad

Ids = Sequence[int]


def in_batch_loss(q: Tensor, p: Tensor, temperature: float = 0.05) -> Tensor:
    """Row i of `q` must pick row i of `p`. Every other row is a wrong choice."""
    cosines = normalize(q) @ normalize(p).T
    return cross_entropy(cosines / temperature, torch.arange(len(q), device=q.device))


def train_contrastive(
    body: Transformer,
    pairs: Sequence[tuple[Ids, Ids]],
    epochs: int = 3,
    *,
    batch_size: int = 128,
    learning_rate: float = 2e-3,
    temperature: float = 0.1,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train in place on (question, passage) ids. Returns the loss of each step.

    No passage should come twice: in one batch, it would be both right and wrong.
    """
    check_counts(epochs=epochs, batch_size=batch_size)
    if not 2 <= batch_size <= len(pairs):
        raise ValueError(
            f"A batch needs from 2 pairs to the {len(pairs)} given, not {batch_size}."
        )
    rng, device = Random(seed), best_device()
    steps = epochs * (len(pairs) // batch_size)
    optimiser = torch.optim.Adam(
        body.to(device).requires_grad_().train().parameters(), fused=True
    )

    def vectors(rows: Sequence[Ids]) -> Tensor:
        ids, mask = (part.to(device) for part in pad(rows))
        return pool(body(ids, mask), mask)

    losses: list[float] = []
    for _ in range(epochs):
        shuffled = rng.sample(pairs, len(pairs))
        for start in range(0, len(pairs) - batch_size + 1, batch_size):
            questions, passages = zip(
                *shuffled[start : start + batch_size], strict=True
            )
            loss = in_batch_loss(vectors(questions), vectors(passages), temperature)
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - len(losses) / steps)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
            progress(len(losses), steps)
    optimiser.zero_grad()
    body.cpu().eval()
    return losses
