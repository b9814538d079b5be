"""The block: attention, then a feed-forward layer, each with a residual around it."""

from torch import Tensor, nn

from course_utils.transformer.model.attention import SelfAttention
from course_utils.transformer.model.config import Config


class Block(nn.Module):
    """Tokens exchange information, and then each works on its own."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.norm_first = config.norm_first
        self.attention = SelfAttention(config)
        self.feed_forward = nn.Sequential(
            nn.Linear(config.width, config.inner),  # widen, usually four times
            nn.GELU(config.gelu),  # the activation function
            nn.Linear(config.inner, config.width),  # and narrow again
        )
        self.norm_1 = nn.LayerNorm(config.width, config.epsilon)
        self.norm_2 = nn.LayerNorm(config.width, config.epsilon)
        self.drop = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        """Each step takes and gives the shape (batch, length, width)."""
        if self.norm_first:  # GPT-2: normalise, work, add
            change = self.attention(self.norm_1(x), bias)
            x = x + self.drop(change)
            change = self.feed_forward(self.norm_2(x))
            x = x + self.drop(change)
        else:  # BERT: work, add, normalise
            change = self.attention(x, bias)
            x = self.norm_1(x + self.drop(change))
            change = self.feed_forward(x)
            x = self.norm_2(x + self.drop(change))
        return x
