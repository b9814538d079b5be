"""Attention: each token takes a weighted mean of what the others have to offer."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from course_utils.transformer.model.config import Config
from course_utils.transformer.model.positions import rope


def attention_weights(q: Tensor, k: Tensor, bias: Tensor | None = None) -> Tensor:
    """(..., queries, keys): how much each query takes from each key. Rows sum to 1."""
    scores = q @ k.mT / math.sqrt(q.shape[-1])
    return (scores if bias is None else scores + bias).softmax(dim=-1)


def attend(q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None) -> Tensor:
    """For each query, the mean of the values, weighted by how well their keys fit."""
    return attention_weights(q, k, bias) @ v


class SelfAttention(nn.Module):
    """Several heads side by side, each attending with its own slice of the width."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width)
        self.value = nn.Linear(config.width, config.width)
        self.output = nn.Linear(config.width, config.width)

    def project(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(batch, length, width) -> q, k, v, each (batch, heads, length, its slice)."""
        q, k, v = (
            layer(x).unflatten(-1, (self.config.heads, -1)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        if self.config.positions == "rope":
            places = torch.arange(x.shape[1], device=x.device) / self.config.rope_scale
            q, k = (rope(part, places, self.config.rope_base) for part in (q, k))
        return q, k, v

    def forward(self, x: Tensor, bias: Tensor | None) -> Tensor:
        # PyTorch's own `attend`, which gives the same without storing the weights.
        mixed = scaled_dot_product_attention(*self.project(x), bias)
        return self.output(mixed.transpose(1, 2).flatten(2))
