"""What BERT's relatives choose to hide: whole words, spans, or nothing at all."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from course_utils.support.checks import InputError, check_chances
from course_utils.support.randomness import (
    Seed,
    numpy_generator,
)
from course_utils.support.renamed import formerly
from course_utils.support.training import torch_generator
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert, frame
from course_utils.transformer.pretraining.masking import IGNORE, mask_tokens


def fill_rows(ids: Tensor, tokenizer: WordPiece, length: int) -> Tensor:
    """RoBERTa's examples: one run of text to a row, with no pair and no padding.

    >>> tokenizer = WordPiece(["[UNK]", "[CLS]", "[SEP]", "a", "##a"], lowercase=True)
    >>> fill_rows(torch.tensor([3, 4, 4, 3]), tokenizer, length=4).tolist()
    [[1, 3, 4, 2], [1, 4, 3, 2]]
    """
    if not 2 < length <= len(ids) + 2:
        raise InputError(f"{len(ids)} tokens cannot fill a row of {length}.")
    runs = ids.unfold(0, length - 2, length - 2).tolist()
    return torch.tensor([frame(tokenizer, run)[0] for run in runs])


@formerly(seed="rng")
def choose_groups(groups: Sequence[int], rate: float, seed: Seed) -> Tensor:
    """ERNIE: choose whole words or names. `groups` numbers each token's own.

    >>> choose_groups([0, 0, 1, 2, 2], rate=0.5, seed=0).tolist()
    [False, False, True, True, True]
    """
    # The distinct numbers, and for each token which of those it has.
    distinct, group_of_token = np.unique(groups, return_inverse=True)
    draws = numpy_generator(seed).random(len(distinct))  # one for each group
    group_is_chosen = draws < rate  # (groups,)
    return torch.from_numpy(group_is_chosen[group_of_token])  # (tokens,)


def span_length(generator: np.random.Generator) -> int:
    """Grow a span, stopping with chance 0.2 at each word. None is longer than ten."""
    while (length := int(generator.geometric(0.2))) > 10:
        pass
    return length


@formerly(seed="rng")
def choose_spans(words: int, rate: float, seed: Seed) -> Tensor:
    """SpanBERT: runs of words, until exactly `rate` of them are chosen.

    >>> int(choose_spans(20, rate=0.25, seed=0).sum())
    5
    """
    check_chances(rate=rate)
    generator = numpy_generator(seed)
    chosen = torch.zeros(words, dtype=torch.bool)
    while left := round(rate * words) - int(chosen.sum()):
        length = min(span_length(generator), left)
        start = generator.integers(words - length + 1)
        chosen[start : start + length] = True
    return chosen


def boundary_inputs(h: Tensor, chosen: Tensor, places: Tensor) -> Tensor:
    """SpanBERT: the three vectors from which each chosen token must be guessed.

    They are the hidden states h (length, width) just before and just after its
    span, and the row of `places` for how far into the span it is.

    >>> h = torch.tensor([[10], [11], [12], [13]])
    >>> chosen = torch.tensor([False, True, True, False])
    >>> boundary_inputs(h, chosen, places=torch.tensor([[0], [1]])).tolist()
    [[10, 13, 0], [10, 13, 1]]
    """
    if chosen[0] or chosen[-1]:
        raise InputError("A span needs a token on each side, such as [CLS] and [SEP].")
    lefts, rights, offsets = [], [], []
    for place in chosen.nonzero().flatten().tolist():
        left = right = place
        while chosen[left]:  # walk out of the span, to the left ...
            left -= 1
        while chosen[right]:  # ... and to the right
            right += 1
        lefts.append(left)
        rights.append(right)
        offsets.append(place - left - 1)  # 0 for the span's first token
    parts = [h[lefts], h[rights], places[offsets]]  # a row for each chosen token
    return torch.cat(parts, dim=-1)  # (chosen, the three widths together)


def translation_input(
    tokenizer: WordPiece, text: str, translation: str
) -> tuple[list[int], list[int], list[int]]:
    """XLM: the ids of both, the language of each, and positions that start again.

    >>> tokenizer = WordPiece(["[UNK]", "[CLS]", "[SEP]", "a", "##a"], lowercase=True)
    >>> translation_input(tokenizer, "a", "aa")
    ([1, 3, 2, 3, 4, 2], [0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2])
    """
    ids, languages = frame(tokenizer, *map(tokenizer.encode, (text, translation)))
    return ids, languages, [*range(languages.count(0)), *range(languages.count(1))]


@formerly(seed="dice")
@torch.no_grad()
def replace_tokens(
    generator: Bert,
    tokenizer: WordPiece,
    ids: Tensor,
    seed: Seed,
    rate: float = 0.15,
) -> tuple[Tensor, Tensor]:
    """ELECTRA: a text with blanks filled by sampling, and which tokens are fake."""
    rng = torch_generator(seed)  # of random numbers; `generator` is the model
    _, labels = mask_tokens(ids, tokenizer, rng, rate)  # only to choose places
    chosen = labels != IGNORE  # (batch, length)
    blanked = ids.masked_fill(chosen, tokenizer.id_of["[MASK]"])
    mask = ids != tokenizer.id_of["[PAD]"]

    logits, _ = generator(blanked, mask, None, chosen)  # (chosen, vocab_size)
    probabilities = logits.softmax(dim=-1)
    guesses = torch.multinomial(probabilities, 1, generator=rng)  # (chosen, 1)

    seen = ids.clone()
    seen[chosen] = guesses[:, 0]
    is_fake = seen != ids  # a lucky guess is no fake
    return seen, is_fake
