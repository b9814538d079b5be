"""The choices that make one transformer differ from another."""

from dataclasses import dataclass
from typing import Literal, get_args

from course_utils.support.checks import check_counts

Positions = Literal["none", "learned", "sinusoids", "rope", "alibi"]


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are BERT's choices, at a size that trains on a laptop."""

    vocab_size: int
    width: int = 128
    layers: int = 2
    heads: int = 4
    inner: int = 512  # the width inside the feed-forward layer
    max_length: int = 512  # the rows of a learned table of positions
    positions: Positions = "learned"
    rope_base: float = 10_000
    rope_scale: float = 1  # what RoPE divides each position by
    segments: int = 2  # 0 for no table of segments
    causal: bool = False  # whether a token sees only itself and what is to its left
    norm_first: bool = False  # normalise before each part of a block, or after it
    gelu: Literal["none", "tanh"] = "none"  # how the activation is approximated
    epsilon: float = 1e-12  # of layer normalisation
    dropout: float = 0.0

    def __post_init__(self) -> None:
        sizes = ("vocab_size", "width", "layers", "heads", "inner", "max_length")
        check_counts(**{name: getattr(self, name) for name in sizes})
        if self.width % self.heads:
            raise ValueError(
                f"A width of {self.width} cannot be shared by {self.heads} heads."
            )
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout must be in [0, 1), not {self.dropout}.")
        if self.positions not in get_args(Positions):
            known = ", ".join(get_args(Positions))
            raise ValueError(f"Unknown positions {self.positions!r}. Known: {known}.")
        if self.positions == "rope" and self.width // self.heads % 2:
            raise ValueError("RoPE turns pairs, so each head's width must be even.")
