"""Probes: how much of a label can one matrix read from frozen vectors?"""

from collections.abc import Hashable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, layer_norm, one_hot

from course_utils.support.checks import InputError
from course_utils.support.randomness import (
    Seed,
    python_generator,
)
from course_utils.support.renamed import formerly
from course_utils.support.training import torch_generator

Labels = Sequence[Hashable]


@formerly(alpha="caution")
def fit_linear(X: Tensor, y: Tensor, alpha: float = 1.0) -> Tensor:
    """The W that brings X @ W nearest to the labels, with its size penalised.

    This is ridge regression. It has a formula, so no training can go wrong.

    >>> fit_linear(torch.eye(2), torch.tensor([1, 0]), alpha=0).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    width = X.shape[1]  # X is (rows, width)
    Y = one_hot(y).to(X.dtype)  # (rows, labels): 1 for the right label, else 0
    # Scaled by the width, so that one alpha suits narrow and wide vectors.
    penalty = alpha * width * torch.eye(width)  # (width, width)
    # solve(A, B) finds the W for which A @ W equals B.
    return torch.linalg.solve(X.T @ X + penalty, X.T @ Y)  # (width, labels)


def probe(X: Tensor, labels: Labels, groups: Labels | None = None) -> float:
    """The share of rows labelled rightly by a probe that was not fitted on them.

    Rows of one group, such as the uses of one word, are always held out together.
    """
    y = _numbered(labels)
    return sum(_right(X, y, held) for held in _folds(len(X), labels, groups)) / len(X)


def mix_layers(states: Tensor, weights: Tensor) -> Tensor:
    """ELMo's mix: a mean of the layers, with shares that a task learns.

    >>> mix_layers(torch.tensor([[[2.0]], [[4.0]]]), weights=torch.zeros(2))
    tensor([[3.]])
    """
    shares = weights.softmax(dim=0)  # (layers,), adding up to 1
    weighted = shares[:, None, None] * states  # (layers, rows, width)
    return weighted.sum(dim=0)  # (rows, width)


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


def control_labels(words: Labels, labels: Labels, seed: Seed = 0) -> list[Hashable]:
    """Nonsense in the same proportions: each word always gets one label, at random.

    >>> labels = control_labels(["cat", "ran", "cat"], ["noun", "verb", "noun"])
    >>> labels[0] == labels[2]
    True
    """
    generator = python_generator(seed)
    drawn = {word: generator.choice(labels) for word in words}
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
        raise InputError(f"{count} rows need as many labels, and as many groups.")
    if len(group.unique()) < 5:
        raise InputError("A probe needs at least five groups, to hold out in turn.")
    fold = torch.randperm(int(group.max()) + 1, generator=torch_generator(0))[group] % 5
    return (fold == n for n in range(5))
