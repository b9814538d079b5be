"""Probes: how much of a label can one matrix read from frozen vectors?"""

from collections.abc import Hashable, Iterator, Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, layer_norm, one_hot

Labels = Sequence[Hashable]


def fit_linear(X: Tensor, y: Tensor, caution: float = 1.0) -> Tensor:
    """The W that brings X @ W nearest to the one-hot labels, with its size penalised.

    This is ridge regression. It has a formula, so there is no training to go wrong.
    """
    wanted = one_hot(y).to(X.dtype)
    penalty = caution * X.shape[1] * torch.eye(X.shape[1])
    return torch.linalg.solve(X.T @ X + penalty, X.T @ wanted)


def probe(X: Tensor, labels: Labels, groups: Labels | None = None) -> float:
    """The share of rows labelled rightly by a probe that was not fitted on them.

    Rows of one group, such as the uses of one word, are always held out together.
    """
    y = _numbered(labels)
    return sum(_right(X, y, held) for held in _folds(len(X), labels, groups)) / len(X)


def mix_layers(states: Tensor, weights: Tensor) -> Tensor:
    """ELMo's mix of (layers, rows, width): a mean, with shares that a task learns."""
    return (weights.softmax(0)[:, None, None] * states).sum(0)


def probe_mix(
    states: Tensor, labels: Labels, groups: Labels | None = None
) -> tuple[float, list[float]]:
    """As `probe`, on a mix learnt without the held-out rows; and the mix's shares."""
    states, y = layer_norm(states, states.shape[-1:]), _numbered(labels)
    right, shares = 0, []
    for held in _folds(states.shape[1], labels, groups):
        weights = learn_mix(states[:, ~held], y[~held])
        right += _right(mix_layers(states, weights), y, held)
        shares.append(weights.softmax(0))
    return right / len(y), torch.stack(shares).mean(0).tolist()


def control_labels(words: Labels, labels: Labels) -> list[Hashable]:
    """Nonsense in the same proportions: each word always gets one label, at random."""
    rng = Random(0)
    drawn = {word: rng.choice(labels) for word in words}
    return [drawn[word] for word in words]


@torch.enable_grad()
def learn_mix(states: Tensor, y: Tensor) -> Tensor:
    """The weights for `mix_layers` that best let one matrix tell the labels y."""
    weights = torch.zeros(len(states), requires_grad=True)
    W = torch.zeros(states.shape[-1], int(y.max()) + 1, requires_grad=True)
    optimiser = torch.optim.Adam([weights, W], 0.03)
    for _ in range(100):
        loss = (
            cross_entropy(mix_layers(states, weights) @ W, y) + 0.05 * W.square().sum()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return weights.detach()


def _numbered(labels: Labels) -> Tensor:
    number = {label: n for n, label in enumerate(dict.fromkeys(labels))}
    return torch.tensor([number[label] for label in labels])


def _right(X: Tensor, y: Tensor, held: Tensor) -> int:
    """Fit on the other rows, with every column on one scale, and count the hits."""
    scaled = (X - X[~held].mean(0)) / (X[~held].std(0) + 1e-6)
    offset = torch.full((len(X), 1), 10.0)  # large, so that the penalty spares it
    Z = torch.cat([scaled, offset], dim=1)
    guesses = (Z[held] @ fit_linear(Z[~held], y[~held])).argmax(1)
    return int((guesses == y[held]).sum())


def _folds(count: int, labels: Labels, groups: Labels | None) -> Iterator[Tensor]:
    """Five masks of held-out rows, which between them cover each row once."""
    group = _numbered(range(count) if groups is None else groups)
    if not count == len(labels) == len(group):
        raise ValueError(f"{count} rows need as many labels, and as many groups.")
    if len(group.unique()) < 5:
        raise ValueError("A probe needs at least five groups, to hold out in turn.")
    dice = torch.Generator().manual_seed(0)
    fold = torch.randperm(int(group.max()) + 1, generator=dice)[group] % 5
    return (fold == n for n in range(5))
