"""A small ELMo: one LSTM language model reading each way, joined layer by layer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from course_utils.data.trained import in_place
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
)
from course_utils.support.training import Ramps, torch_generator


class Elmo(nn.Module):
    """The two directions share their tables, and never see each other's states."""

    def __init__(self, vocab_size: int, width: int = 96, layers: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocab_size, width)
        self.rightward = _lstms(width, layers)
        self.leftward = _lstms(width, layers)
        self.output = nn.Linear(width, vocab_size)

    def hidden_states(self, ids: Tensor, mask: Tensor | None = None) -> list[Tensor]:
        """The embeddings and each layer, as (batch, length, rightward + leftward).

        Padding must be on the right.
        """
        x = self.tokens(ids)  # (batch, length, width)
        right, left = x, _mirrored(x, mask)
        states = [torch.cat([x, x], dim=-1)]
        for layer in range(len(self.rightward)):
            new_right, _ = self.rightward[layer](right)
            new_left, _ = self.leftward[layer](left)
            if layer == 0:
                right, left = new_right, new_left
            else:  # a residual
                right, left = right + new_right, left + new_left
            states.append(torch.cat([right, _mirrored(left, mask)], dim=-1))
        return states

    def forward(self, ids: Tensor) -> Tensor:
        """The mean loss of guessing each token from its left, and from its right."""
        right, left = self.hidden_states(ids)[-1].chunk(2, dim=-1)
        guessers = torch.cat([right[:, :-1], left[:, 1:]]).flatten(0, 1)
        targets = torch.cat([ids[:, 1:], ids[:, :-1]]).flatten()
        return cross_entropy(self.output(guessers), targets)


def _lstms(width: int, layers: int) -> nn.ModuleList:
    return nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(layers))


def _mirrored(x: Tensor, mask: Tensor | None) -> Tensor:
    """Each text reversed within its own length, so that padding still comes last."""
    if mask is None:
        return x.flip(1)
    places = torch.arange(x.shape[1], device=x.device)  # (length,)
    last = mask.sum(dim=1, keepdim=True) - 1  # (batch, 1)
    source = torch.where(places <= last, last - places, places)  # (batch, length)
    return x.take_along_dim(source[..., None], dim=1)


@in_place
def train_elmo(
    model: Elmo,
    ids: Tensor,
    steps: int = 1_000,
    *,
    length: int = 20,
    seed: Seed = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train in place on stretches of one long row of ids. Returns the losses."""
    check_counts(steps=steps)
    check_counts(2, length=length)
    if len(ids) < length:
        raise InputError(f"The text has {len(ids)} tokens, and {length} are needed.")
    device, generator = best_device(), torch_generator(seed)
    optimiser = torch.optim.Adam(
        model.to(device).train().parameters(), 0.02, fused=True
    )
    scheduler = Ramps(steps, decay=steps / 2).scheduler(optimiser)
    stretches, losses = ids.unfold(0, length, 1), []
    for step in range(steps):
        batch = stretches[torch.randint(len(stretches), (32,), generator=generator)]
        loss = model(batch.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        scheduler.step()
        losses.append(loss.item())
        progress(step + 1, steps)
    model.cpu().eval()
    return losses
