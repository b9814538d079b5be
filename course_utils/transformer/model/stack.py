"""The transformer: embeddings, then a stack of blocks. BERT and GPT-2 are both this."""

import os

import torch
from torch import Tensor, nn

from course_utils.transformer.model.attention import SelfAttention
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.inputs import Batch, checked_inputs
from course_utils.transformer.model.positions import alibi, sinusoids

# On a CPU, torch keeps compiled code for each shape of batch that it meets. With texts
# of many lengths, that pins down hundreds of MB and saves no time.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")


class Block(nn.Module):
    """Tokens exchange information, and then each works on its own."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.norm_first = config.norm_first
        self.attention = SelfAttention(config)
        self.feed_forward = nn.Sequential(
            nn.Linear(config.width, config.inner),
            nn.GELU(config.gelu),
            nn.Linear(config.inner, config.width),
        )
        self.norm_1 = nn.LayerNorm(config.width, config.epsilon)
        self.norm_2 = nn.LayerNorm(config.width, config.epsilon)
        self.drop = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        if self.norm_first:  # GPT-2
            x = x + self.drop(self.attention(self.norm_1(x), bias))
            x = x + self.drop(self.feed_forward(self.norm_2(x)))
        else:  # BERT
            x = self.norm_1(x + self.drop(self.attention(x, bias)))
            x = self.norm_2(x + self.drop(self.feed_forward(x)))
        return x


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.tokens = nn.Embedding(config.vocab_size, config.width)
        if config.positions == "learned":
            self.positions = nn.Embedding(config.max_length, config.width)
        if config.segments:
            self.segments = nn.Embedding(config.segments, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        # BERT's comes before the first block, and GPT-2's after the last.
        self.norm = nn.LayerNorm(config.width, config.epsilon)
        self.drop = nn.Dropout(config.dropout)
        self.apply(start_small)

    def embed(self, ids: Tensor, segments: Tensor | None = None) -> Tensor:
        """Token plus segment plus position."""
        config, length = self.config, ids.shape[1]
        x = self.tokens(ids)
        if config.segments:
            x = x + self.segments(ids * 0 if segments is None else segments)
        if config.positions == "learned":
            x = x + self.positions.weight[:length]
        if config.positions == "sinusoids":  # scaled, or they would drown the tokens
            x = x + START_SIZE * sinusoids(length, config.width).to(x)
        return self.drop(x if config.norm_first else self.norm(x))

    def score_bias(self, mask: Tensor) -> Tensor | None:
        """What is added to attention's scores: a huge penalty where it may not look."""
        config, length = self.config, mask.shape[1]
        if not config.causal and config.positions != "alibi" and mask.all():
            return None
        allowed = mask[:, None, None, :]  # (batch, heads, queries, keys)
        if config.causal:
            allowed = allowed.expand(-1, 1, length, length).tril()
        bias = (
            alibi(length, config.heads)
            if config.positions == "alibi"
            else torch.zeros(1)
        )
        if self.tokens.weight.dtype == torch.float64:
            bias = bias.double()  # or the fused attention misreads it, on some CPUs
        # Not -inf: padding with nothing to look at would get NaN, and spread it.
        return torch.where(allowed, bias.to(mask.device), -1e30)

    def hidden_states(
        self,
        ids: Batch,
        mask: Batch | None = None,
        segments: Batch | None = None,
        *,
        truncate: bool = False,
    ) -> list[Tensor]:
        """The embeddings, then each layer's output, all (batch, length, width).

        `mask` is 1 for a token and 0 for padding. Input beyond a learned table of
        positions is refused, unless `truncate` asks for it to be cut off.
        """
        ids, mask, segments = checked_inputs(
            self.config, self.tokens.weight.device, ids, mask, segments, truncate
        )
        states, bias = [self.embed(ids, segments)], self.score_bias(mask)
        for block in self.blocks:
            states.append(block(states[-1], bias))
        if self.config.norm_first:
            states[-1] = self.norm(states[-1])
        return states

    def forward(
        self, ids: Batch, mask: Batch | None = None, segments: Batch | None = None
    ) -> Tensor:
        return self.hidden_states(ids, mask, segments)[-1]


START_SIZE = 0.02


def start_small(layer: nn.Module) -> None:
    """Small random weights and no offsets, as BERT and GPT-2 both begin."""
    if isinstance(layer, nn.Linear | nn.Embedding) and not layer.weight.is_meta:
        nn.init.normal_(layer.weight, std=START_SIZE)
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            nn.init.zeros_(layer.bias)
