"""Making a batch for a transformer, and checking one that a caller has made."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from course_utils.support.checks import InputError
from course_utils.transformer.model.config import Config

Rows = Tensor | np.ndarray | Sequence[Sequence[int]]


def pad(rows: Sequence[Sequence[int]], fill: int = 0) -> tuple[Tensor, Tensor]:
    """Rows of unequal lengths as one tensor, and a mask that is False on the rest.

    >>> ids, mask = pad([[5, 6], [7]])
    >>> ids.tolist(), mask.tolist()
    ([[5, 6], [7, 0]], [[True, True], [True, False]])
    """
    if not rows:
        raise InputError("A batch needs at least one row.")
    lengths = torch.tensor([len(row) for row in rows])
    longest = int(lengths.max())
    ids = torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows])
    return ids.long(), torch.arange(longest) < lengths[:, None]


def check_length(config: Config, longest: int, other_way: str = "") -> None:
    if config.positions == "learned" and longest > config.max_length:
        raise InputError(
            f"A text has {longest:,} tokens, and this model has positions for "
            f"{config.max_length:,}, counting any [CLS] and [SEP]. Split the text or "
            f"shorten it{other_way}."
        )


def checked_inputs(
    config: Config,
    device: torch.device,
    ids: Rows,
    mask: Rows | None,
    segments: Rows | None,
    truncate: bool,
) -> tuple[Tensor, Tensor, Tensor | None]:
    ids = _table("ids", ids, config.vocab_size, device)
    mask = torch.ones_like(ids) if mask is None else _table("mask", mask, 2, device)
    if segments is not None:
        segments = _table("segments", segments, max(config.segments, 1), device)
    for name, other in (("mask", mask), ("segments", segments)):
        if other is not None and other.shape != ids.shape:
            shapes = f"{tuple(other.shape)}, but the ids have {tuple(ids.shape)}"
            raise InputError(f"`{name}` has the shape {shapes}.")
    if not truncate:
        check_length(
            config, ids.shape[1], ", or call `hidden_states` with truncate=True"
        )
    most = config.max_length if config.positions == "learned" else None
    segments = None if segments is None else segments[:, :most]
    return ids[:, :most], mask[:, :most].bool(), segments


def _table(name: str, values: Rows, limit: int, device: torch.device) -> Tensor:
    try:
        table = torch.as_tensor(values, device=device)
    except (TypeError, ValueError):
        raise InputError(
            f"`{name}` must be rows of whole numbers, all of one length. Encode each "
            "text, and use `pad` to even out the rows."
        ) from None
    if table.ndim != 2 or not table.numel():
        raise InputError(
            f"`{name}` must have the shape (batch, length), with neither 0, not "
            f"{tuple(table.shape)}. For one text, put its list in another."
        )
    whole = table.long()
    wrong = (whole != table) | (whole < 0) | (whole >= limit)
    if wrong.any():
        raise InputError(
            f"`{name}` holds {table[wrong][0].item()}, but this model takes whole "
            f"numbers from 0 to {limit - 1:,}."
        )
    return whole
