"""Training a head and the transformer under it. One loop serves every head."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from course_utils.support.checks import check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.transformer.model.heads import Head
from course_utils.transformer.model.inputs import pad
from course_utils.transformer.model.shortcut import reading_only
from course_utils.transformer.model.stack import Transformer
from course_utils.transformer.pretraining.masking import IGNORE


@dataclass(frozen=True)
class Example:
    """`target` is a label's number; or one for each token; or a start and an end."""

    ids: list[int]
    segments: list[int]
    target: int | list[int] = IGNORE


def run_head(model: Head, batch: Sequence[Example]) -> Tensor:
    """The head's scores for a batch. The last axis is the one to choose along."""
    device = model.body.tokens.weight.device
    ids, mask = pad([example.ids for example in batch])
    segments, _ = pad([example.segments for example in batch])
    has_segments = model.body.config.segments  # DistilBERT goes by [SEP] alone
    return model(ids.to(device), mask.to(device), segments if has_segments else None)


def fine_tune(
    model: Head,
    examples: Sequence[Example],
    epochs: int = 1,
    *,
    learning_rate: float = 1e-4,
    batch_size: int = 16,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train every weight, in place. Returns the loss of each step."""
    check_counts(
        epochs=epochs, batch_size=batch_size, **{"len(examples)": len(examples)}
    )
    rng = Random(seed)
    torch.manual_seed(seed)
    batches = [b for _ in range(epochs) for b in _batches(examples, batch_size, rng)]
    model.to(best_device()).requires_grad_().train()
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    losses = []
    for step, batch in enumerate(batches, start=1):
        done = step / (len(batches) + 1)  # warm up over a tenth, then fall to zero
        optimiser.param_groups[0]["lr"] = learning_rate * min(
            10 * done, (1 - done) / 0.9
        )
        with reading_only(model):
            scores = run_head(model, batch)
        loss = cross_entropy(scores.flatten(0, -2), _targets(batch, scores))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        progress(step, len(batches))
    optimiser.zero_grad()
    model.cpu().eval()
    return losses


@torch.no_grad()
def accuracy(model: Head, examples: Sequence[Example]) -> float:
    """The share of the targets that the model chooses."""
    check_counts(**{"len(examples)": len(examples)})
    right = asked = 0
    for batch in _batches(examples, 32, Random(0)):
        with reading_only(model):
            scores = run_head(model, batch)
        targets = _targets(batch, scores)
        right += int((scores.argmax(-1).flatten() == targets).sum())
        asked += int((targets != IGNORE).sum())
    return right / asked


@torch.no_grad()
def frozen_features(body: Transformer, examples: Sequence[Example]) -> Tensor:
    """(layers + 1, examples, width): each layer's mean over a text's own tokens."""
    order = torch.tensor([len(example.ids) for example in examples]).argsort()
    means = []
    for rows in order.split(32):
        ids, mask = pad([examples[n].ids for n in rows])
        segments = pad([examples[n].segments for n in rows])[0]
        states = body.hidden_states(
            ids, mask, segments if body.config.segments else None
        )
        weights = mask / mask.sum(1, keepdim=True)
        means.append((torch.stack(states).cpu() * weights[..., None]).sum(2))
    return torch.cat(means, dim=1)[:, order.argsort()]


def _batches(
    examples: Sequence[Example], size: int, rng: Random
) -> list[list[Example]]:
    """In a random order, but each of texts of about one length, to save on padding."""
    alike = sorted(examples, key=lambda example: len(example.ids) + 3 * rng.random())
    batches = [alike[start : start + size] for start in range(0, len(alike), size)]
    return rng.sample(batches, len(batches))


def _targets(batch: Sequence[Example], scores: Tensor) -> Tensor:
    rows = [[e.target] if isinstance(e.target, int) else e.target for e in batch]
    targets = pad(rows, IGNORE)[0].flatten().to(scores.device)
    given, choices = targets[targets != IGNORE], scores.shape[-1]
    if len(targets) != scores[..., 0].numel():
        raise ValueError(
            "The targets do not suit this head. A Classifier takes one number, a "
            "Tagger one for each token, and a SpanFinder two."
        )
    if not len(given) or given.min() < 0 or given.max() >= choices:
        raise ValueError(f"A batch needs targets, each from 0 to {choices - 1}.")
    return targets
