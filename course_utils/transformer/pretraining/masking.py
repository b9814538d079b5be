"""Masked language modelling: hide some tokens, and charge only for those."""

import torch
from torch import Tensor

from course_utils.support.randomness import (
    Seed,
)
from course_utils.support.renamed import formerly
from course_utils.support.training import torch_generator
from course_utils.tokenization import WordPiece

IGNORE = -100  # a label that cross_entropy passes over


@formerly(seed="dice")
def mask_tokens(
    ids: Tensor, tokenizer: WordPiece, seed: Seed, rate: float = 0.15
) -> tuple[Tensor, Tensor]:
    """What the model sees, and the labels: the true id if chosen, else IGNORE."""
    generator = torch_generator(seed)
    special = torch.tensor(list(tokenizer.special_tokens.values()))  # [PAD] is one
    every = torch.arange(tokenizer.vocab_size)
    ordinary = every[~torch.isin(every, special)]

    # Choose the tokens to be guessed. From here on, all has the shape of `ids`.
    chosen = torch.rand(ids.shape, generator=generator) < rate
    chosen = chosen & ~torch.isin(ids, special)
    labels = torch.where(chosen, ids, IGNORE)

    # Of those, 80% become [MASK], 10% a random token, and 10% stay.
    picks = torch.randint(len(ordinary), ids.shape, generator=generator)
    draw = torch.rand(ids.shape, generator=generator)
    masked = chosen & (draw < 0.8)
    swapped = chosen & (draw >= 0.8) & (draw < 0.9)
    seen = torch.where(swapped, ordinary[picks], ids)
    seen[masked] = tokenizer.id_of["[MASK]"]
    return seen, labels
