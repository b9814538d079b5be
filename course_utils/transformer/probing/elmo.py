"""A small ELMo: one LSTM language model reading each way, joined layer by layer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from course_utils.support.checks import check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress


class Elmo(nn.Module):
    """The two directions share their tables, and never see each other's states."""

    def __init__(self, vocab_size: int, width: int = 96, layers: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocab_size, width)
        self.rightward, self.leftward = (
            nn.ModuleList(
                nn.LSTM(width, width, batch_first=True) for _ in range(layers)
            )
            for _ in range(2)
        )
        self.output = nn.Linear(width, vocab_size)

    def hidden_states(self, ids: Tensor, mask: Tensor | None = None) -> list[Tensor]:
        """The embeddings and each layer, as (batch, length, rightward + leftward).

        Padding must be on the right.
        """
        places = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        last = places[:, -1:] if mask is None else mask.sum(1, keepdim=True) - 1
        # Reverse each text within its own length, so that padding is still read last.
        mirror = torch.where(places <= last, last - places, places)[..., None]
        x = self.tokens(ids)
        right, left = x, x.take_along_dim(mirror, 1)
        states = [torch.cat([x, x], -1)]
        for onward, backward in zip(self.rightward, self.leftward, strict=True):
            # Above the first layer, each adds to what it was given.
            keep = float(len(states) > 1)
            right = keep * right + onward(right)[0]
            left = keep * left + backward(left)[0]
            states.append(torch.cat([right, left.take_along_dim(mirror, 1)], -1))
        return states

    def forward(self, ids: Tensor) -> Tensor:
        """The mean loss of guessing each token from its left, and from its right."""
        right, left = self.hidden_states(ids)[-1].chunk(2, dim=-1)
        guessers = torch.cat([right[:, :-1], left[:, 1:]]).flatten(0, 1)
        targets = torch.cat([ids[:, 1:], ids[:, :-1]]).flatten()
        return cross_entropy(self.output(guessers), targets)


def train_elmo(
    model: Elmo,
    ids: Tensor,
    steps: int = 1_000,
    *,
    length: int = 20,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train in place on stretches of one long row of ids. Returns the losses."""
    check_counts(steps=steps, **{"length - 1": length - 1})
    if len(ids) < length:
        raise ValueError(f"The text has {len(ids)} tokens, and {length} are needed.")
    device, dice = best_device(), torch.Generator().manual_seed(seed)
    optimiser = torch.optim.Adam(model.to(device).train().parameters(), fused=True)
    stretches, losses = ids.unfold(0, length, 1), []
    for step in range(steps):
        batch = stretches[torch.randint(len(stretches), (32,), generator=dice)]
        loss = model(batch.to(device))
        optimiser.param_groups[0]["lr"] = 0.02 * min(1, 2 * (1 - step / steps))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        progress(step + 1, steps)
    model.cpu().eval()
    return losses
