"""A task that cannot be done without order: name the token a few places back."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from course_utils.data.trained import in_place
from course_utils.support.checks import check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
)
from course_utils.support.training import Ramps, torch_generator
from course_utils.transformer.model.config import Config, Positions
from course_utils.transformer.model.transformer import Transformer

SYMBOLS = 16
BACK = 3


class EchoModel(nn.Module):
    """A small left-to-right transformer that scores each symbol at each place."""

    def __init__(
        self, positions: Positions, rope_base: float = 100, rope_scale: float = 1
    ) -> None:
        super().__init__()
        self.body = Transformer(
            Config(
                vocab_size=SYMBOLS,
                width=64,
                inner=128,
                positions=positions,
                rope_base=rope_base,
                rope_scale=rope_scale,
                segments=0,
                causal=True,
                norm_first=True,
            )
        )
        self.head = nn.Linear(64, SYMBOLS)

    def forward(self, ids: Tensor) -> Tensor:
        """Logits for the places that have an answer: all but the first BACK."""
        return self.head(self.body(ids))[:, BACK:]


@in_place
def train_echo(
    model: EchoModel,
    length: int = 32,
    steps: int = 600,
    *,
    seed: Seed = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train in place, on new random symbols at every step. Returns the losses."""
    check_counts(steps=steps)
    check_counts(BACK + 1, length=length)
    device, generator = best_device(), torch_generator(seed)
    optimiser = torch.optim.Adam(model.to(device).train().parameters(), 5e-3)
    scheduler, losses = Ramps(steps, warm_up=30).scheduler(optimiser), []
    for step in range(steps):
        ids = torch.randint(SYMBOLS, (32, length), generator=generator).to(device)
        loss = cross_entropy(model(ids).mT, ids[:, :-BACK])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        scheduler.step()
        losses.append(loss.item())
        progress(step + 1, steps)
    model.cpu().eval()
    return losses


@torch.no_grad()
def echo_accuracy(model: EchoModel, length: int, texts: int = 200) -> dict[int, float]:
    """For each place in new texts of a length, the share of right answers."""
    ids = torch.randint(SYMBOLS, (texts, length), generator=torch_generator(2**31))
    right = model(ids).argmax(-1) == ids[:, :-BACK]
    return dict(enumerate(right.float().mean(0).tolist(), start=BACK))
