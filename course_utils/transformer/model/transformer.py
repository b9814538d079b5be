"""The transformer: embeddings, then a stack of blocks. BERT and GPT-2 are both this."""

import torch
from torch import Tensor, nn

from course_utils.support.cores import keep_no_kernels
from course_utils.transformer.model.block import Block
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.inputs import Rows, checked_inputs
from course_utils.transformer.model.positions import alibi, sinusoids

INIT_STD = 0.02


class Transformer(nn.Module):
    """Embeddings, then a stack of blocks: the body of BERT, and of GPT-2.

    >>> model = Transformer(Config(vocab_size=100, width=16))
    >>> model([[5, 6, 7]]).shape  # one text of three tokens
    torch.Size([1, 3, 16])
    """

    def __init__(self, config: Config) -> None:
        super().__init__()
        keep_no_kernels()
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
        self.apply(init_weights)

    def embed(self, ids: Tensor, segments: Tensor | None = None) -> Tensor:
        """Token plus segment plus position."""
        config, length = self.config, ids.shape[1]
        x = self.tokens(ids)
        if config.segments:
            x = x + self.segments(ids * 0 if segments is None else segments)
        if config.positions == "learned":
            x = x + self.positions.weight[:length]
        if config.positions == "sinusoids":  # scaled, or they would drown the tokens
            x = x + INIT_STD * sinusoids(length, config.width).to(x)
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
        ids: Rows,
        mask: Rows | None = None,
        segments: Rows | None = None,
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
        self, ids: Rows, mask: Rows | None = None, segments: Rows | None = None
    ) -> Tensor:
        """The last of the `hidden_states`."""
        return self.hidden_states(ids, mask, segments)[-1]


def init_weights(layer: nn.Module) -> None:
    """Small random weights and no offsets, as BERT and GPT-2 both begin."""
    if isinstance(layer, nn.Linear | nn.Embedding) and not layer.weight.is_meta:
        nn.init.normal_(layer.weight, std=INIT_STD)
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            nn.init.zeros_(layer.bias)
