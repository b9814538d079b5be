"""What BERT's relatives let a token see: an earlier segment, or a shuffled past."""

from collections.abc import Sequence

import torch
from torch import Tensor

from course_utils.support.checks import InputError, check_counts
from course_utils.transformer.model.transformer import Transformer


def read_with_memory(
    model: Transformer, ids: Tensor, segment: int, memory: int
) -> Tensor:
    """Transformer-XL: read a segment at a time, and let each layer see its last inputs.

    Returns (batch, length, width). For brevity this redoes the remembered tokens'
    sums and throws them away; the real model computes only their keys and values.
    """
    check_counts(segment=segment)
    check_counts(0, memory=memory)
    if not model.config.causal or model.config.positions in ("learned", "sinusoids"):
        raise InputError("Memory needs a causal model that sees only offsets.")
    kept = [model.embed(ids[:, :0])] * len(model.blocks)
    outputs = []
    for part in ids.split(segment, dim=1):
        x = model.embed(part)
        for n, block in enumerate(model.blocks):
            both = torch.cat([kept[n], x], dim=1)
            kept[n] = both[:, max(0, both.shape[1] - memory) :].detach()  # no gradient
            bias = model.score_bias(torch.ones_like(both[..., 0], dtype=torch.bool))
            x = block(both, bias)[:, -part.shape[1] :]
        outputs.append(model.norm(x) if model.config.norm_first else x)
    return torch.cat(outputs, dim=1)


def permutation_masks(order: Sequence[int]) -> tuple[Tensor, Tensor]:
    """XLNet: whether place i may look at place j, when guessing in the given order.

    The first is for guessing a token, which must not see itself. The second is for
    the vector that it offers to later guesses, which does.

    >>> permutation_masks([2, 0, 1])[0].int().tolist()
    [[0, 0, 1], [1, 0, 1], [0, 0, 0]]
    """
    if sorted(order) != list(range(len(order))):
        raise InputError("The order must hold each place, from 0 up, exactly once.")
    turn = torch.tensor(order).argsort()  # when each place is guessed
    return turn[None, :] < turn[:, None], turn[None, :] <= turn[:, None]
