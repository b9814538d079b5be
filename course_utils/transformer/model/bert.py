"""BERT: a transformer that looks both ways, with the two heads that pretrain it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from course_utils.tokenization import WordPiece
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.stack import Transformer, start_small


class Bert(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.body = Transformer(config)
        d = config.width
        self.transform = nn.Sequential(
            nn.Linear(d, d), nn.GELU(config.gelu), nn.LayerNorm(d, config.epsilon)
        )
        self.bias = nn.Parameter(torch.zeros(config.vocab_size))
        self.pooler = nn.Linear(d, d)
        self.next_sentence = nn.Linear(d, 2)
        self.apply(start_small)

    def forward(
        self, ids: Tensor, mask: Tensor | None, segments: Tensor | None, chosen: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Scores for the token at each chosen place, and for "follows" and "does not".

        Their shapes are (chosen places, vocab_size) and (batch, 2).
        """
        h = self.body(ids, mask, segments)
        table = self.body.tokens.weight  # tied: it scores the tokens too
        tokens = linear(self.transform(h[chosen]), table, self.bias)
        return tokens, self.next_sentence(self.pooler(h[:, 0]).tanh())


def frame(
    tokenizer: WordPiece, first: Sequence[int], second: Sequence[int] | None = None
) -> tuple[list[int], list[int]]:
    """The ids of [CLS] first [SEP] second [SEP], and the segment of each."""
    start, end = tokenizer.id_of["[CLS]"], tokenizer.id_of["[SEP]"]
    a, b = [start, *first, end], [] if second is None else [*second, end]
    return a + b, [0] * len(a) + [1] * len(b)


@torch.no_grad()
def fill_blanks(
    model: Bert, tokenizer: WordPiece, text: str, k: int = 3
) -> list[dict[str, float]]:
    """For each [MASK] in the text, the k likeliest tokens and their probabilities."""
    if tokenizer.vocab_size != model.body.config.vocab_size:
        raise ValueError(f"{tokenizer} is not the tokenizer of this model.")
    framed, _ = frame(tokenizer, tokenizer.encode(text, allowed_special=["[MASK]"]))
    ids = torch.tensor([framed], device=model.bias.device)
    blanks = ids == tokenizer.id_of["[MASK]"]
    if not blanks.any():
        raise ValueError("The text has no [MASK] to fill in.")
    chances, best = model(ids, None, None, blanks)[0].softmax(-1).topk(k)
    return [
        {tokenizer.token_of[i]: p for i, p in zip(row, its, strict=True)}
        for row, its in zip(best.tolist(), chances.tolist(), strict=True)
    ]
