"""The smallest model that trains an embedding table: from one token, guess the next."""

from dataclasses import dataclass, field
from itertools import chain, repeat

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

from course_utils.embeddings.windows import Windows
from course_utils.support.checks import check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress


class NextTokenModel(nn.Module):
    """Look a token up, transform its row, and score that against every token."""

    def __init__(self, vocab_size: int, dim: int, *, tied: bool = False) -> None:
        super().__init__()
        self.table = nn.Embedding(vocab_size, dim)
        self.body = nn.Sequential(nn.Linear(dim, 128), nn.ReLU(), nn.Linear(128, dim))
        self.output = nn.Linear(dim, vocab_size, bias=False)
        nn.init.normal_(self.table.weight, std=0.02)
        nn.init.normal_(self.output.weight, std=0.02)
        if tied:
            self.output.weight = self.table.weight

    def forward(self, ids: Tensor) -> Tensor:
        """(batch, length) ids -> (batch, length, vocab_size) scores."""
        scores: Tensor = self.output(self.body(self.table(ids)))
        return scores


@dataclass(frozen=True)
class History:
    """The loss of each step, and copies of the table from start to end."""

    losses: list[float] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)  # after which each copy was taken
    tables: list[np.ndarray] = field(default_factory=list)

    def copy_table(self, model: NextTokenModel) -> None:
        self.steps.append(len(self.losses))
        self.tables.append(model.table.weight.numpy(force=True).copy())


def train_next_token(
    model: NextTokenModel,
    windows: Windows,
    steps: int,
    *,
    batch_size: int = 32,
    learning_rate: float = 0.01,
    copies: int = 10,
    seed: int = 0,
    progress: Progress = no_progress,
) -> History:
    """Train `model` in place, with a learning rate that falls to zero."""
    check_counts(steps=steps, copies=copies)
    size = model.table.num_embeddings
    if not 0 <= windows.ids.min() <= windows.ids.max() < size:
        raise ValueError(f"The model has rows only for the ids 0 to {size - 1}.")
    device, history = best_device(), History()
    history.copy_table(model.to(device).train())
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    order = torch.Generator().manual_seed(seed)
    loader = DataLoader(windows, batch_size, shuffle=True, generator=order)
    batches = chain.from_iterable(repeat(loader))  # round and round
    for step in range(1, steps + 1):
        inputs, targets = (part.to(device) for part in next(batches))
        loss = _mean_loss(model, inputs, targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / steps)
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
    total = 0.0
    for inputs, targets in DataLoader(windows, max(1, 512 // windows.length)):
        scores = model(inputs).flatten(0, 1)
        total += cross_entropy(scores, targets.flatten(), reduction="sum").item()
    return total / (len(windows) * windows.length)
