"""The loop that pretrains a BERT, in a notebook and under `course pretrain` alike.

A step's examples and dropout depend only on the seed and the step's number. So a run
can stop and go on to the same result, and several processes can each take a share of
the same batch.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, Self

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.parallel import DistributedDataParallel
from torch.optim.lr_scheduler import LambdaLR

from course_utils.data.trained import in_place
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.progress import Progress, no_progress
from course_utils.support.training import Ramps, seeded
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.inputs import check_length
from course_utils.transformer.model.last_block_shortcut import reading_only
from course_utils.transformer.pretraining.examples import (
    SHORTEST,
    Documents,
    MaskedBatch,
    draw_examples,
)
from course_utils.transformer.pretraining.masking import IGNORE
from course_utils.transformer.pretraining.scoring import Scores, score_bert

PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a BERT is pretrained: for how long, on what batches, and how fast."""

    steps: int = 1_200
    batch_size: int = 32  # over all processes together
    length: int = 32
    learning_rate: float = 2e-3
    mask_rate: float = 0.15
    seed: int = 0  # a number, since it is stored with the run

    def __post_init__(self) -> None:
        check_counts(steps=self.steps, batch_size=self.batch_size)
        check_counts(SHORTEST, length=self.length)
        if not 0 < self.mask_rate <= 1:
            raise InputError(
                f"The mask rate is a share, such as 0.15, not {self.mask_rate}."
            )
        if not 0 < self.learning_rate < math.inf:
            raise InputError(f"learning_rate must be above 0: {self.learning_rate}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"seed must be from 0 to 2³¹ - 1, not {self.seed}.")

    def rate_at(self, step: int) -> float:
        """The learning rate: it warms up for a twentieth of the steps, holds, and then
        falls to zero over the second half.

        >>> recipe = Recipe(steps=100, learning_rate=1.0)
        >>> [recipe.rate_at(step) for step in (0, 4, 50, 75, 99)]
        [0.2, 1.0, 1.0, 0.5, 0.02]
        """
        ramps = Ramps(self.steps, warm_up=self.steps / 20, decay=self.steps / 2)
        return self.learning_rate * ramps.share(step)


def summed_losses(
    model: Callable[..., tuple[Tensor, Tensor]], batch: MaskedBatch
) -> tuple[Tensor, Tensor]:
    """The cross-entropy at the chosen tokens, and that of NSP."""
    chosen = batch.labels != IGNORE  # (batch, length)
    true_ids = batch.labels[chosen]  # (chosen places,)
    true_order = batch.order  # (batch,): 0 if B follows A, and 1 if not
    token_logits, order_logits = model(batch.ids, batch.mask, batch.segments, chosen)
    token_loss = cross_entropy(token_logits.float(), true_ids, reduction="sum")
    order_loss = cross_entropy(order_logits.float(), true_order, reduction="sum")
    return token_loss, order_loss


@dataclass
class Run:
    """A model in training, with all that its next step depends on."""

    model: Bert
    recipe: Recipe
    precision: str = "auto"
    step: int = 0  # the number taken so far
    device: torch.device = field(default_factory=best_device)

    def __post_init__(self) -> None:
        check_length(self.model.body.config, self.recipe.length)
        self.dtype = _dtype_for(self.precision, self.device)
        weights = list(self.model.to(self.device).requires_grad_().parameters())
        self.optimiser = torch.optim.AdamW(
            [
                {"params": [w for w in weights if w.ndim > 1], "weight_decay": 0.01},
                {"params": [w for w in weights if w.ndim == 1], "weight_decay": 0.0},
            ],
            lr=self.recipe.learning_rate,
            betas=(0.9, 0.98),
            fused=True,
        )
        # float16 would round small gradients to zero, so the loss is scaled up first.
        in_float16 = self.dtype == torch.float16
        self.scaler = torch.GradScaler(self.device.type, enabled=in_float16)

    def train(self, documents: Documents, tokenizer: WordPiece) -> Iterator[int]:
        """Take the remaining steps, yielding the count after each."""
        recipe, rank, processes = self.recipe, 0, 1
        model: torch.nn.Module = self.model.train()
        if distributed.is_available() and distributed.is_initialized():
            rank, processes = distributed.get_rank(), distributed.get_world_size()
            model = DistributedDataParallel(model)  # averages the processes' gradients
        start, full = self.step, recipe.learning_rate
        scheduler = LambdaLR(self.optimiser, lambda n: recipe.rate_at(start + n) / full)
        while self.step < recipe.steps:
            seed = [recipe.seed, self.step]
            batch = draw_examples(
                documents,
                tokenizer,
                recipe.batch_size,
                recipe.length,
                np.random.default_rng(seed),
                recipe.mask_rate,
            )
            mixed = self.dtype != torch.float32
            with (
                seeded(hash((*seed, rank)), self.device),
                torch.autocast(self.device.type, self.dtype, enabled=mixed),
            ):
                share = batch.take(slice(rank, None, processes), self.device)
                with reading_only(self.model, share.labels != IGNORE):
                    tokens, order = summed_losses(model, share)
            blanks = max(1, int((batch.labels != IGNORE).sum()))
            self._descend(processes * (tokens / blanks + order / recipe.batch_size))
            scheduler.step()
            self.step += 1
            yield self.step

    def _descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimiser)
        size = torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        if not size.isfinite() and not self.scaler.is_enabled():
            raise InputError(
                f"Training blew up at step {self.step:,}. Lower the learning rate."
            )
        self.scaler.step(self.optimiser)
        self.scaler.update()


class _Curve(list[tuple[int, Scores]]):
    """What `pretrain` returns, in a form that `cached` can keep."""

    def _saved_form(self) -> dict[str, object]:
        return {"rows": [[step, *astuple(scores)] for step, scores in self]}

    @classmethod
    def _from_saved_form(cls, rows: list[Any]) -> Self:
        return cls((step, Scores(*scores)) for step, *scores in rows)


@in_place
def pretrain(
    model: Bert,
    documents: Documents,
    tokenizer: WordPiece,
    recipe: Recipe,
    test: MaskedBatch,
    *,
    every: int = 200,
    stop: int | None = None,
    progress: Progress = no_progress,
) -> list[tuple[int, Scores]]:
    """Train in place, up to `stop` if given. Returns the test's scores on the way."""
    check_counts(every=every, stop=recipe.steps if stop is None else stop)
    last = min(stop or recipe.steps, recipe.steps)
    run = Run(model, recipe)
    curve = _Curve([(0, score_bert(model, test))])
    for step in run.train(documents, tokenizer):
        if step % every == 0 or step == last:
            curve.append((step, score_bert(model, test)))
        progress(step, last)
        if step == last:
            break
    model.cpu().eval()
    return curve


def _dtype_for(precision: str, device: torch.device) -> torch.dtype:
    if precision not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}.")
    if precision != "auto":
        return getattr(torch, precision)
    if device.type != "cuda":
        return torch.float32
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16
