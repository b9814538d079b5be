"""What BERT's relatives choose to hide: whole words, spans, or nothing at all."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert, frame
from course_utils.transformer.pretraining.masking import IGNORE, mask_tokens


def fill_rows(ids: Tensor, tokenizer: WordPiece, length: int) -> Tensor:
    """RoBERTa's examples: one run of text to a row, with no pair and no padding."""
    if not 2 < length <= len(ids) + 2:
        raise ValueError(f"{len(ids)} tokens cannot fill a row of {length}.")
    runs = ids.unfold(0, length - 2, length - 2).tolist()
    return torch.tensor([frame(tokenizer, run)[0] for run in runs])


def choose_groups(
    groups: Sequence[int], rate: float, rng: np.random.Generator
) -> Tensor:
    """ERNIE: tokens with one number, a word or a name, are chosen together or not."""
    numbers, which = np.unique(groups, return_inverse=True)
    return torch.from_numpy((rng.random(len(numbers)) < rate)[which])


def span_length(rng: np.random.Generator) -> int:
    """Grow a span, stopping with chance 0.2 at each word. None is longer than ten."""
    while (length := int(rng.geometric(0.2))) > 10:
        pass
    return length


def choose_spans(words: int, rate: float, rng: np.random.Generator) -> Tensor:
    """SpanBERT: runs of words, until exactly `rate` of them are chosen."""
    if not 0 <= rate <= 1:
        raise ValueError(f"rate must be from 0 to 1, not {rate}.")
    chosen = torch.zeros(words, dtype=torch.bool)
    while left := round(rate * words) - int(chosen.sum()):
        length = min(span_length(rng), left)
        start = rng.integers(words - length + 1)
        chosen[start : start + length] = True
    return chosen


def boundary_inputs(h: Tensor, chosen: Tensor, places: Tensor) -> Tensor:
    """SpanBERT's second guess at each chosen token uses only these three vectors.

    They are the hidden states h (length, width) just before and just after its span,
    and the row of `places` for how far into the span it is.
    """
    if chosen[0] or chosen[-1]:
        raise ValueError("A span needs a token on each side, such as [CLS] and [SEP].")
    (hidden,), (seen,) = torch.where(chosen), torch.where(~chosen)
    after = torch.searchsorted(seen, hidden)
    left, right = seen[after - 1], seen[after]
    return torch.cat([h[left], h[right], places[hidden - left - 1]], dim=-1)


def translation_input(
    tokenizer: WordPiece, text: str, translation: str
) -> tuple[list[int], list[int], list[int]]:
    """XLM: the ids of both, the language of each, and positions that start again."""
    ids, languages = frame(tokenizer, *map(tokenizer.encode, (text, translation)))
    return ids, languages, [*range(languages.count(0)), *range(languages.count(1))]


@torch.no_grad()
def replace_tokens(
    generator: Bert,
    tokenizer: WordPiece,
    ids: Tensor,
    dice: torch.Generator,
    rate: float = 0.15,
) -> tuple[Tensor, Tensor]:
    """ELECTRA: a text with blanks filled by sampling, and which tokens are fake."""
    chosen = mask_tokens(ids, tokenizer, dice, rate)[1] != IGNORE
    blanked = ids.masked_fill(chosen, tokenizer.id_of["[MASK]"])
    scores, _ = generator(blanked, ids != tokenizer.id_of["[PAD]"], None, chosen)
    seen = ids.clone()
    seen[chosen] = scores.softmax(-1).multinomial(1, generator=dice)[:, 0]
    return seen, seen != ids  # a lucky guess is no fake
