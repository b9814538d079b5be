"""Scoring a BERT on held-out text, beside a model that ignores its context."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from course_utils.support.randomness import (
    Seed,
)
from course_utils.support.training import torch_generator
from course_utils.tokenization import WordPiece
from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.last_block_shortcut import reading_only
from course_utils.transformer.pretraining.examples import (
    Documents,
    MaskedBatch,
    draw_examples,
)
from course_utils.transformer.pretraining.masking import IGNORE


@dataclass(frozen=True)
class Scores:
    """How well a model does on held-out examples."""

    loss: float  # nats, for each hidden token
    tokens_right: float
    order_right: float  # next sentence prediction; chance is a half


def draw_test(
    documents: Documents,
    tokenizer: WordPiece,
    count: int,
    length: int,
    rate: float = 0.15,
) -> MaskedBatch:
    """Examples in which *every* chosen token is [MASK].

    Were some left in view, as in training, a model could beat the unigram baseline
    by copying them, with no use of the context.
    """
    test = draw_examples(documents, tokenizer, count, length, 2**40, rate)
    hidden = test.ids.masked_fill(test.labels != IGNORE, tokenizer.id_of["[MASK]"])
    return replace(test, ids=hidden)


def shuffle_context(
    test: MaskedBatch, tokenizer: WordPiece, seed: Seed = 0
) -> MaskedBatch:
    """Each example's visible words in a random order. Blanks and markers stay put."""
    ids, generator = test.ids.clone(), torch_generator(seed)
    special = torch.tensor([*tokenizer.special_tokens.values()])
    for row in ids:
        (places,) = torch.where(~torch.isin(row, special))
        row[places] = row[places[torch.randperm(len(places), generator=generator)]]
    return replace(test, ids=ids)


def unigram_log_chances(documents: Documents, vocab_size: int) -> Tensor:
    counts = torch.from_numpy(documents.ids).bincount(minlength=vocab_size) + 1
    return (counts / counts.sum()).log()


def score_unigram(training: Documents, test: MaskedBatch, vocab_size: int) -> Scores:
    """The baseline: guess by how common each token is; toss a coin for the order."""
    log_p = unigram_log_chances(training, vocab_size)
    labels = test.labels[test.labels != IGNORE]
    right = (labels == log_p.argmax()).float().mean()
    return Scores(-log_p[labels].mean().item(), right.item(), 0.5)


@torch.no_grad()
def score_bert(model: Bert, test: MaskedBatch) -> Scores:
    """The model's scores on the examples of `draw_test`, with dropout off."""
    was_training = model.training
    model.eval()
    loss = tokens_right = order_right = 0.0
    rows = max(1, 2_048 // test.ids.shape[1])
    for start in range(0, len(test.ids), rows):
        part = test.take(slice(start, start + rows), model.bias.device)
        chosen = part.labels != IGNORE
        with reading_only(model, chosen):
            tokens, order = model(part.ids, part.mask, part.segments, chosen)
        loss += cross_entropy(tokens, part.labels[chosen], reduction="sum").item()
        tokens_right += (tokens.argmax(-1) == part.labels[chosen]).sum().item()
        order_right += (order.argmax(-1) == part.order).sum().item()
    model.train(was_training)
    blanks = int((test.labels != IGNORE).sum())
    return Scores(loss / blanks, tokens_right / blanks, order_right / len(test.ids))
