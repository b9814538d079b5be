"""Three formulas that tell a transformer where its tokens are."""

import math
from typing import Literal

import torch
from torch import Tensor

Pairing = Literal["half", "interleaved"]


def frequencies(dim: int, base: float = 10_000) -> Tensor:
    """dim / 2 speeds, in radians a position, falling from 1 to nearly 1 / base."""
    if dim < 2 or dim % 2:
        raise ValueError(f"The numbers go in pairs, so dim must be even, not {dim}.")
    return 1 / base ** (torch.arange(0, dim, 2) / dim)


def sinusoids(length: int, dim: int, base: float = 10_000) -> Tensor:
    """(length, dim): for each speed, the sine and then the cosine of the angle."""
    angles = torch.arange(length)[:, None] * frequencies(dim, base)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def rope(
    x: Tensor, positions: Tensor, base: float = 10_000, pairing: Pairing = "half"
) -> Tensor:
    """Turn each pair of numbers in x (..., length, dim) by position times speed."""
    angles = positions[..., None] * frequencies(x.shape[-1], base).to(x.device)
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    if pairing == "half":  # number i goes with number i + dim / 2
        a, b = x.chunk(2, dim=-1)
        return torch.cat([a * cos - b * sin, a * sin + b * cos], dim=-1)
    if pairing == "interleaved":  # number 2i goes with number 2i + 1
        a, b = x[..., 0::2], x[..., 1::2]
        return torch.stack([a * cos - b * sin, a * sin + b * cos], dim=-1).flatten(-2)
    raise ValueError(f"pairing must be 'half' or 'interleaved', not {pairing!r}.")


def half_order(dim: int) -> Tensor:
    """The order of columns that moves interleaved pairs to their half-split places."""
    return torch.cat([torch.arange(0, dim, 2), torch.arange(1, dim, 2)])


def stretched_base(base: float, factor: float, dim: int) -> float:
    """A base that slows the slowest pair by `factor`, and the fastest not at all."""
    if dim < 4:
        raise ValueError(f"That takes at least two pairs, so dim cannot be {dim}.")
    return float(base * factor ** (dim / (dim - 2)))


def alibi_slopes(heads: int) -> Tensor:
    """For 8 heads: 1/2, 1/4, ... 1/256."""
    whole = 2 ** int(math.log2(heads))
    powers = torch.arange(1, whole + 1)
    between = torch.arange(heads - whole) + 0.5  # for heads beyond a power of two
    return torch.exp2(-8 * torch.cat([powers, between]) / whole)


def alibi(length: int, heads: int) -> Tensor:
    """(heads, length, length): what to add to each score for the distance it spans."""
    places = torch.arange(length)
    return -alibi_slopes(heads)[:, None, None] * (places[:, None] - places).abs()
