"""Attention: each token takes a weighted mean of what the others have to offer."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from course_utils.transformer.model.config import Config
from course_utils.transformer.model.positions import rope


def attention_weights(q: Tensor, k: Tensor, bias: Tensor | None = None) -> Tensor:
    """How much each query takes from each key. Each row sums to 1.

    >>> attention_weights(torch.tensor([[2.0, 0.0]]), torch.eye(2))
    tensor([[0.8044, 0.1956]])
    """
    d = q.shape[-1]  # q is (..., queries, d), and k is (..., keys, d)
    scores = q @ k.mT / math.sqrt(d)  # (..., queries, keys)
    if bias is not None:
        scores = scores + bias
    return scores.softmax(dim=-1)  # (..., queries, keys)


def attend(q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None) -> Tensor:
    """For each query, the mean of the values, weighted by how their keys fit.

    >>> v = torch.tensor([[10.0], [20.0]])
    >>> attend(torch.zeros(1, 2), torch.eye(2), v)  # both keys fit alike
    tensor([[15.]])
    """
    weights = attention_weights(q, k, bias)  # (..., queries, keys)
    return weights @ v  # (..., queries, the width of a value)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """Cut the width into slices, and give each to a head.

    >>> split_heads(torch.zeros(1, 7, 768), heads=12).shape
    torch.Size([1, 12, 7, 64])
    """
    batch, length, width = x.shape
    x = x.reshape(batch, length, heads, width // heads)
    return x.transpose(1, 2)  # (batch, heads, length, head width)


def join_heads(x: Tensor) -> Tensor:
    """Lay the heads' slices end to end again.

    >>> join_heads(torch.zeros(1, 12, 7, 64)).shape
    torch.Size([1, 7, 768])
    """
    batch, heads, length, head_width = x.shape
    x = x.transpose(1, 2)  # (batch, length, heads, head width)
    return x.reshape(batch, length, heads * head_width)


class SelfAttention(nn.Module):
    """Several heads side by side, each attending with its slice of the width."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width)
        self.value = nn.Linear(config.width, config.width)
        self.output = nn.Linear(config.width, config.width)

    def project(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The queries, keys and values of x (batch, length, width)."""
        heads = self.config.heads
        q = split_heads(self.query(x), heads)  # (batch, heads, length, head width)
        k = split_heads(self.key(x), heads)
        v = split_heads(self.value(x), heads)
        if self.config.positions == "rope":  # chapter 8's; BERT does without
            positions = torch.arange(x.shape[1], device=x.device)
            positions = positions / self.config.rope_scale
            q = rope(q, positions, self.config.rope_base)
            k = rope(k, positions, self.config.rope_base)
        return q, k, v

    def forward(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """What each token gathers. `bias` is added to the scores."""
        q, k, v = self.project(x)
        # PyTorch's own `attend`, which gives the same without storing the weights.
        gathered = scaled_dot_product_attention(q, k, v, bias)  # the shape of v
        joined = join_heads(gathered)  # (batch, length, width)
        return self.output(joined)  # (batch, length, width)
