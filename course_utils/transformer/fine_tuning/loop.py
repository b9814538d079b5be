"""Training a head and the transformer under it. One loop serves every head."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from course_utils.data.trained import in_place
from course_utils.support.batches import batches_by_length
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.randomness import (
    Seed,
    as_number,
    python_generator,
)
from course_utils.support.training import Ramps, seeded
from course_utils.transformer.model.heads import Head
from course_utils.transformer.model.inputs import check_length, pad
from course_utils.transformer.model.last_block_shortcut import reading_only
from course_utils.transformer.model.transformer import Transformer
from course_utils.transformer.pretraining.masking import IGNORE


@dataclass(frozen=True)
class Example:
    """`target` is a label's number; or one for each token; or a start and an end."""

    ids: list[int]
    segments: list[int]
    target: int | list[int] = IGNORE


def run_head(model: Head, batch: Sequence[Example]) -> Tensor:
    """The head's logits for a batch. The last axis is the one to choose along."""
    _lengths(model.body, batch)
    device = model.body.tokens.weight.device
    ids, mask = pad([example.ids for example in batch])
    segments, _ = pad([example.segments for example in batch])
    has_segments = model.body.config.segments  # DistilBERT goes by [SEP] alone
    return model(ids.to(device), mask.to(device), segments if has_segments else None)


@in_place
def fine_tune(
    model: Head,
    examples: Sequence[Example],
    epochs: int = 1,
    *,
    learning_rate: float = 1e-4,
    batch_size: int = 16,
    seed: Seed = 0,
    progress: Progress = no_progress,
) -> list[float]:
    """Train every weight, in place. Returns the loss of each step."""
    check_counts(epochs=epochs, batch_size=batch_size)
    examples, seed, device = list(examples), as_number(seed), best_device()
    generator, lengths = python_generator(seed), _lengths(model.body, examples)
    batches = [
        b for _ in range(epochs) for b in _shuffled(lengths, batch_size, generator)
    ]
    model.to(device).requires_grad_().train()
    optimiser = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
    tenth = (len(batches) + 1) / 10
    scheduler = Ramps(len(batches), warm_up=tenth, decay=9 * tenth).scheduler(optimiser)
    losses: list[float] = []
    with seeded(seed, device):  # for dropout
        for rows in batches:
            logits, targets = _logits_and_targets(model, [examples[n] for n in rows])
            loss = cross_entropy(logits, targets)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            scheduler.step()
            losses.append(loss.item())
            progress(len(losses), len(batches))
    optimiser.zero_grad()
    model.cpu().eval()
    return losses


@torch.no_grad()
def accuracy(model: Head, examples: Sequence[Example]) -> float:
    """The share of the targets that the model chooses."""
    examples, right, asked = list(examples), 0, 0
    for rows in batches_by_length(_lengths(model.body, examples), rows=32):
        logits, targets = _logits_and_targets(model, [examples[n] for n in rows])
        right += int((logits.argmax(-1) == targets).sum())
        asked += int((targets != IGNORE).sum())
    return right / asked


@torch.no_grad()
def frozen_features(body: Transformer, examples: Sequence[Example]) -> Tensor:
    """(layers + 1, examples, width): each layer's mean over a text's own tokens."""
    batches = batches_by_length(_lengths(body, examples), rows=32)
    means = torch.empty(
        body.config.layers + 1,
        len(examples),
        body.config.width,
        dtype=body.tokens.weight.dtype,
    )
    for rows in batches:
        ids, mask = pad([examples[n].ids for n in rows])
        segments = pad([examples[n].segments for n in rows])[0]
        states = body.hidden_states(
            ids, mask, segments if body.config.segments else None
        )
        weights = mask / mask.sum(1, keepdim=True)
        means[:, rows] = (
            (torch.stack(states).cpu() * weights[..., None]).sum(2).to(means)
        )
    return means


def _lengths(body: Transformer, examples: Sequence[Example]) -> list[int]:
    if not (lengths := [len(example.ids) for example in examples]):
        raise InputError("There are no examples.")
    check_length(body.config, max(lengths))
    return lengths


def _shuffled(lengths: list[int], size: int, generator: Random) -> list[list[int]]:
    """Batches in a random order. Blurring the lengths makes each epoch's differ."""
    blurred = [length + 3 * generator.random() for length in lengths]
    batches = batches_by_length(blurred, rows=size)
    return generator.sample(batches, len(batches))


def _logits_and_targets(model: Head, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """(choices made, options) and (choices made,), whatever the head chooses."""
    with reading_only(model):
        logits = run_head(model, batch).flatten(0, -2)
    rows = [[e.target] if isinstance(e.target, int) else e.target for e in batch]
    targets = pad(rows, IGNORE)[0].flatten().to(logits.device)
    given, choices = targets[targets != IGNORE], logits.shape[-1]
    if len(targets) != len(logits):
        raise InputError(
            "The targets do not suit this head. A Classifier takes one number, a "
            "Tagger one for each token, and a SpanFinder two."
        )
    if not len(given) or given.min() < 0 or given.max() >= choices:
        raise InputError(f"A batch needs targets, each from 0 to {choices - 1}.")
    return logits, targets
