"""The choices that make one transformer differ from another."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from course_utils.support.checks import InputError, check_counts
from course_utils.support.limits import MOST_LAYERS, MOST_WEIGHTS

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
        check_counts(0, segments=self.segments)
        for name in ("rope_base", "rope_scale", "epsilon", "dropout"):
            if not isinstance(value := getattr(self, name), Real):
                raise InputError(f"{name} must be a number, not {value!r}.")
        if self.layers > MOST_LAYERS or self.weights > MOST_WEIGHTS:
            raise InputError(
                f"A model of {self.layers:,} layers and {self.weights:,} weights is "
                f"past the limit: {MOST_LAYERS:,} layers, and {MOST_WEIGHTS:,} weights."
            )
        if self.width % self.heads:
            raise InputError(
                f"A width of {self.width} cannot be shared by {self.heads} heads."
            )
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be in [0, 1), not {self.dropout}.")
        if self.positions not in get_args(Positions):
            known = ", ".join(get_args(Positions))
            raise InputError(f"Unknown positions {self.positions!r}. Known: {known}.")
        if self.positions == "rope" and self.width // self.heads % 2:
            raise InputError("RoPE turns pairs, so each head's width must be even.")

    @property
    def weights(self) -> int:
        """How many the tables and matrices hold. Biases add very little to that."""
        places = self.max_length if self.positions == "learned" else 0
        tables = (self.vocab_size + places + self.segments) * self.width
        return tables + self.layers * (4 * self.width + 2 * self.inner) * self.width
