"""Labels belong to words, and a model's answers to tokens. Going between the two."""

from collections.abc import Sequence

import torch

from course_utils.support.checks import InputError
from course_utils.tokenization import WordPiece
from course_utils.transformer.fine_tuning.loop import Example, run_head
from course_utils.transformer.model.bert import frame
from course_utils.transformer.model.heads import Tagger
from course_utils.transformer.pretraining.masking import IGNORE


def align_labels(
    tokenizer: WordPiece, words: Sequence[str], labels: Sequence[int]
) -> Example:
    """A word's label goes on its first token. Every other token gets IGNORE.

    >>> tokenizer = WordPiece(["[UNK]", "[CLS]", "[SEP]", "a", "##a"], lowercase=True)
    >>> align_labels(tokenizer, ["aa", "a"], [5, 6]).target
    [-100, 5, -100, 6, -100]
    """
    if isinstance(words, str) or len(words) != len(labels):
        raise InputError("Give a list of words, and a label for each.")
    ids, target = [], []
    for word, label in zip(words, labels, strict=True):
        tokens = tokenizer.encode(word) or [tokenizer.id_of["[UNK]"]]  # never none
        ids += tokens
        target += [label] + [IGNORE] * (len(tokens) - 1)
    ids, segments = frame(tokenizer, ids)  # adds [CLS] and [SEP] ...
    target = [IGNORE, *target, IGNORE]  # ... which have no label
    return Example(ids, segments, target)


@torch.no_grad()
def tag_words(model: Tagger, tokenizer: WordPiece, words: Sequence[str]) -> list[str]:
    """The label of each word, read from its first token."""
    example = align_labels(tokenizer, words, [0] * len(words))
    best = run_head(model, [example])[0].argmax(-1).cpu()
    return [model.labels[n] for n in best[torch.tensor(example.target) != IGNORE]]


def entities(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """(kind, start, stop) for each name: B-X begins one, I-X goes on, O is outside.

    >>> entities(["B-PER", "I-PER", "O", "B-LOC"])
    [('PER', 0, 2), ('LOC', 3, 4)]
    """
    found: list[tuple[str, int, int]] = []
    for place, tag in enumerate(tags):
        mark, _, kind = tag.partition("-")
        if mark == "I" and found and found[-1][0::2] == (kind, place):
            found[-1] = kind, found[-1][1], place + 1
        elif kind:
            found.append((kind, place, place + 1))
    return found
