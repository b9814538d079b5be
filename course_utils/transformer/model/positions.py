"""Three formulas that tell a transformer where its tokens are."""

import math
from typing import Literal

import torch
from torch import Tensor

from course_utils.support.checks import InputError

Pairing = Literal["half", "interleaved"]


def frequencies(dim: int, base: float = 10_000) -> Tensor:
    """dim / 2 speeds, in radians a position, from 1 down toward 1 / base.

    >>> frequencies(4)
    tensor([1.0000, 0.0100])
    """
    if dim < 2 or dim % 2:
        raise InputError(f"The numbers go in pairs, so dim must be even, not {dim}.")
    i = torch.arange(dim // 2)
    return 1 / base ** (2 * i / dim)  # (dim / 2,)


def sinusoids(length: int, dim: int, base: float = 10_000) -> Tensor:
    """For each position and speed, the sine and then the cosine of the angle.

    >>> sinusoids(2, 2)
    tensor([[0.0000, 1.0000],
            [0.8415, 0.5403]])
    """
    m = torch.arange(length)[:, None]  # (length, 1)
    theta = frequencies(dim, base)  # (dim / 2,)
    angles = m * theta  # (length, dim / 2)
    table = torch.empty(length, dim)
    table[:, 0::2] = angles.sin()  # the even columns
    table[:, 1::2] = angles.cos()  # the odd columns
    return table  # (length, dim)


def rope(
    x: Tensor, positions: Tensor, base: float = 10_000, pairing: Pairing = "half"
) -> Tensor:
    """Turn each pair of numbers in x (..., length, dim) by position times speed.

    >>> rope(torch.tensor([[1.0, 0.0]]), torch.tensor([1]))  # by one radian
    tensor([[0.5403, 0.8415]])
    """
    dim = x.shape[-1]
    theta = frequencies(dim, base).to(x.device)  # (dim / 2,)
    angles = positions[..., None] * theta  # (length, dim / 2)
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)

    if pairing == "half":  # number i goes with number i + dim / 2
        a, b = x.chunk(2, dim=-1)  # each (..., length, dim / 2)
    elif pairing == "interleaved":  # number 2i goes with number 2i + 1
        a, b = x[..., 0::2], x[..., 1::2]
    else:
        raise InputError(f"pairing must be 'half' or 'interleaved', not {pairing!r}.")
    turned = [a * cos - b * sin, a * sin + b * cos]

    if pairing == "half":  # put each number back where it came from
        return torch.cat(turned, dim=-1)  # (..., length, dim)
    pairs = torch.stack(turned, dim=-1)  # (..., length, dim / 2, 2)
    return pairs.flatten(-2)  # (..., length, dim)


def half_order(dim: int) -> Tensor:
    """The order of columns that moves interleaved pairs to their half-split places.

    >>> half_order(6).tolist()
    [0, 2, 4, 1, 3, 5]
    """
    return torch.cat([torch.arange(0, dim, 2), torch.arange(1, dim, 2)])


def stretched_base(base: float, factor: float, dim: int) -> float:
    """A base that slows the slowest pair by `factor`, and the fastest not at all.

    >>> stretched_base(100, factor=2, dim=4)
    400.0
    """
    if dim < 4:
        raise InputError(f"That takes at least two pairs, so dim cannot be {dim}.")
    return float(base * factor ** (dim / (dim - 2)))


def alibi_slopes(heads: int) -> Tensor:
    """How steeply each head's penalty grows with distance.

    >>> (1 / alibi_slopes(4)).tolist()
    [4.0, 16.0, 64.0, 256.0]
    """
    whole = 2 ** int(math.log2(heads))
    powers = torch.arange(1, whole + 1)
    between = torch.arange(heads - whole) + 0.5  # for heads beyond a power of two
    return torch.exp2(-8 * torch.cat([powers, between]) / whole)


def alibi(length: int, heads: int) -> Tensor:
    """(heads, length, length): what to add to each score for the distance it spans.

    >>> (-256 * alibi(3, heads=1)).int().tolist()
    [[[0, 1, 2], [1, 0, 1], [2, 1, 0]]]
    """
    places = torch.arange(length)
    return -alibi_slopes(heads)[:, None, None] * (places[:, None] - places).abs()
