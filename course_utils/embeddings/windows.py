"""Examples for next-token prediction, cut from one long row of ids."""

import operator
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from course_utils.support.checks import InputError, check_counts


class Windows(Dataset[tuple[Tensor, Tensor]]):
    """Each item is `length` ids, and as their targets the same ids one step on.

    >>> Windows([10, 11, 12, 13, 14], length=2)[1]
    (tensor([12, 13]), tensor([13, 14]))
    """

    def __init__(
        self, ids: Sequence[int] | Tensor, length: int, stride: int | None = None
    ) -> None:
        self.length = length
        self.stride = length if stride is None else stride  # from start to start
        self.ids = _checked(ids, self.length, self.stride)  # (tokens,)

    def __len__(self) -> int:
        last_start = len(self.ids) - self.length - 1  # leaves room for a target
        return last_start // self.stride + 1

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        start = _counted_from_zero(index, len(self)) * self.stride
        window = self.ids[start : start + self.length + 1]  # a view, not a copy
        inputs, targets = window[:-1], window[1:]  # each (length,)
        return inputs, targets


def _checked(ids: Sequence[int] | Tensor, length: int, stride: int) -> Tensor:
    check_counts(length=length, stride=stride)
    if not isinstance(ids, Tensor):
        row = np.asarray(ids)
        if row.size and row.dtype.kind not in "iu":
            raise TypeError("Expected whole-number ids. Encode the text first.")
        ids = torch.as_tensor(row.astype(np.int64, copy=False))
    if ids.ndim != 1 or ids.is_floating_point():
        raise TypeError(f"Expected one flat row of whole-number ids, not {ids.shape}.")
    if len(ids) <= length:
        raise InputError(
            f"The text is too short: a window of {length} needs {length + 1} tokens, "
            f"counting its last target, and there are {len(ids)}."
        )
    return ids.long()


def _counted_from_zero(index: int, count: int) -> int:
    if not -count <= operator.index(index) < count:
        raise IndexError(f"There is no window {index}: there are {count}.")
    return operator.index(index) % count
