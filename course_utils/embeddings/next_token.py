"""The smallest model that trains an embedding table: from one token, guess the next."""

from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

from course_utils.data.trained import in_place
from course_utils.embeddings.windows import Windows
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    as_number,
)
from course_utils.support.training import Ramps, seeded, torch_generator


class NextTokenModel(nn.Module):
    """Look a token up, transform its row, and score that against every token."""

    def __init__(self, vocab_size: int, dim: int, *, tied: bool = False) -> None:
        super().__init__()
        self.table = nn.Embedding(vocab_size, dim)
        self.body = nn.Sequential(
            nn.Linear(dim, 128),
            nn.ReLU(),
            nn.Linear(128, dim),
        )
        self.output = nn.Linear(dim, vocab_size, bias=False)
        nn.init.normal_(self.table.weight, std=0.02)
        nn.init.normal_(self.output.weight, std=0.02)
        if tied:  # one table serves at both ends
            self.output.weight = self.table.weight

    def forward(self, ids: Tensor) -> Tensor:
        """For each of the ids (batch, length), a logit for every next token."""
        x = self.table(ids)  # (batch, length, dim)
        x = self.body(x)  # (batch, length, dim)
        return self.output(x)  # (batch, length, vocab_size)


@dataclass(frozen=True)
class History:
    """The loss of each step, and copies of the table from start to end."""

    losses: list[float] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)  # after which each copy was taken
    tables: list[np.ndarray] = field(default_factory=list)

    def copy_table(self, model: NextTokenModel) -> None:
        """Add the model's table, as it is now."""
        self.steps.append(len(self.losses))
        self.tables.append(model.table.weight.numpy(force=True).copy())

    def _saved_form(self) -> dict[str, object]:
        return vars(self) | {"tables": np.stack(self.tables)}

    @classmethod
    def _from_saved_form(cls, tables: np.ndarray, **rest: Any) -> Self:
        return cls(tables=list(tables), **rest)


@in_place
def train_next_token(
    model: NextTokenModel,
    windows: Windows,
    steps: int,
    *,
    batch_size: int = 32,
    learning_rate: float = 0.01,
    copies: int = 10,
    seed: Seed = 0,
    progress: Progress = no_progress,
) -> History:
    """Train `model` in place, with a learning rate that falls to zero."""
    check_counts(steps=steps, copies=copies)
    size = model.table.num_embeddings
    if not 0 <= windows.ids.min() <= windows.ids.max() < size:
        raise InputError(f"The model has rows only for the ids 0 to {size - 1}.")
    device, history = best_device(), History()
    history.copy_table(model.to(device).train())
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    scheduler, seed = Ramps(steps).scheduler(optimiser), as_number(seed)
    loader = DataLoader(
        windows, batch_size, shuffle=True, generator=torch_generator(seed)
    )
    batches = chain.from_iterable(repeat(loader))  # round and round
    with seeded(seed, device):
        for step in range(1, steps + 1):
            inputs, targets = (part.to(device) for part in next(batches))
            loss = _mean_loss(model, inputs, targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            scheduler.step()
            history.losses.append(loss.item())
            if step * copies % steps < copies:
                history.copy_table(model)
            progress(step, steps)
    model.cpu().eval()
    return history


def _mean_loss(model: NextTokenModel, inputs: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy. A token that comes several times need be scored only once."""
    if type(model) is not NextTokenModel:  # a subclass may look at the context
        return cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
    distinct, which = inputs.unique(return_inverse=True)
    log_p: Tensor = model(distinct).log_softmax(dim=-1)  # (distinct, vocab_size)
    return -log_p[which, targets].mean()


@torch.no_grad()
def held_out_loss(model: nn.Module, windows: Windows) -> float:
    """The mean cross-entropy of the model's guesses, in nats."""
    total, rows = 0.0, max(1, 512 // windows.length)
    # With no generator of its own, a loader draws from the global one.
    for inputs, targets in DataLoader(windows, rows, generator=torch_generator(0)):
        logits = model(inputs).flatten(0, 1)
        total += cross_entropy(logits, targets.flatten(), reduction="sum").item()
    return total / (len(windows) * windows.length)
