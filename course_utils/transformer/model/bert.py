"""BERT: a transformer that looks both ways, with the two heads that pretrain it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from course_utils.support.checks import InputError
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.inputs import check_length
from course_utils.transformer.model.transformer import Transformer, init_weights


class Bert(nn.Module):
    """A transformer with the two heads that pretrain it."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.body = Transformer(config)
        # The head that guesses masked tokens.
        self.transform = nn.Sequential(
            nn.Linear(config.width, config.width),
            nn.GELU(config.gelu),
            nn.LayerNorm(config.width, config.epsilon),
        )
        self.bias = nn.Parameter(torch.zeros(config.vocab_size))
        # The head for next sentence prediction.
        self.pooler = nn.Linear(config.width, config.width)
        self.next_sentence = nn.Linear(config.width, 2)
        self.apply(init_weights)

    def forward(
        self, ids: Tensor, mask: Tensor | None, segments: Tensor | None, chosen: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits for the token at each chosen place, and for "follows" or not."""
        h = self.body(ids, mask, segments)  # (batch, length, width)

        blanks = self.transform(h[chosen])  # (chosen places, width)
        table = self.body.tokens.weight  # (vocab_size, width): tied to the input's
        token_logits = linear(blanks, table, self.bias)  # (chosen places, vocab_size)

        first = h[:, 0]  # (batch, width): the vector at [CLS]
        pooled = torch.tanh(self.pooler(first))  # (batch, width)
        order_logits = self.next_sentence(pooled)  # (batch, 2)
        return token_logits, order_logits


def frame(
    tokenizer: WordPiece, first: Sequence[int], second: Sequence[int] | None = None
) -> tuple[list[int], list[int]]:
    """The ids of [CLS] first [SEP] second [SEP], and the segment of each.

    >>> tokenizer = WordPiece(["[UNK]", "[CLS]", "[SEP]"], lowercase=True)
    >>> frame(tokenizer, [7, 8], [9])
    ([1, 7, 8, 2, 9, 2], [0, 0, 0, 0, 1, 1])
    """
    start, end = tokenizer.id_of["[CLS]"], tokenizer.id_of["[SEP]"]
    a = [start, *first, end]
    b = [] if second is None else [*second, end]
    return a + b, [0] * len(a) + [1] * len(b)


@torch.no_grad()
def fill_blanks(
    model: Bert, tokenizer: WordPiece, text: str, k: int = 3
) -> list[dict[str, float]]:
    """For each [MASK] in the text, the k likeliest tokens and their probabilities."""
    if tokenizer.vocab_size != model.body.config.vocab_size:
        raise InputError(f"{tokenizer} is not the tokenizer of this model.")
    framed, _ = frame(tokenizer, tokenizer.encode(text, allowed_special=["[MASK]"]))
    check_length(model.body.config, len(framed))
    ids = torch.tensor([framed], device=model.bias.device)
    blanks = ids == tokenizer.id_of["[MASK]"]
    if not blanks.any():
        raise InputError("The text has no [MASK] to fill in.")
    chances, best = model(ids, None, None, blanks)[0].softmax(-1).topk(k)
    return [
        {tokenizer.token_of[i]: p for i, p in zip(row, its, strict=True)}
        for row, its in zip(best.tolist(), chances.tolist(), strict=True)
    ]
