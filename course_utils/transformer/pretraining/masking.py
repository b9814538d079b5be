"""Masked language modelling: hide some tokens, and charge only for those."""

import torch
from torch import Tensor

from course_utils.tokenization import WordPiece

IGNORE = -100  # a label that cross_entropy passes over


def mask_tokens(
    ids: Tensor, tokenizer: WordPiece, dice: torch.Generator, rate: float = 0.15
) -> tuple[Tensor, Tensor]:
    """What the model sees, and the labels: the true id where chosen, else IGNORE.

    Of the chosen tokens 80% become [MASK], 10% a random token, and 10% stay.
    """
    special = torch.tensor([*tokenizer.special_tokens.values()])  # [PAD] is one
    chosen = torch.rand(ids.shape, generator=dice) < rate
    chosen &= ~torch.isin(ids, special)

    every = torch.arange(tokenizer.vocab_size)
    ordinary = every[~torch.isin(every, special)]
    swaps = ordinary[torch.randint(len(ordinary), ids.shape, generator=dice)]

    fate = torch.rand(ids.shape, generator=dice)
    seen = torch.where(chosen & (fate < 0.9), swaps, ids)
    seen[chosen & (fate < 0.8)] = tokenizer.id_of["[MASK]"]
    return seen, torch.where(chosen, ids, IGNORE)
