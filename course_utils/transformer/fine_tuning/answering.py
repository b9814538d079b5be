"""Answering a question with a span of a passage, and scoring that as SQuAD does."""

import re
import string
from collections import Counter

import torch
from torch import Tensor

from course_utils.support.checks import InputError
from course_utils.tokenization import WordPiece
from course_utils.transformer.fine_tuning.loop import Example, run_head
from course_utils.transformer.model.bert import frame
from course_utils.transformer.model.heads import SpanFinder


def best_span(starts: Tensor, ends: Tensor, longest: int = 30) -> tuple[int, int]:
    """The first and last place of the span with the highest total of logits.

    >>> best_span(torch.tensor([1, 0, 5]), torch.tensor([3, 4, 1]))
    (2, 2)
    """
    start_logits, end_logits = starts.tolist(), ends.tolist()  # one for each place
    length = len(end_logits)
    totals = {}
    for first in range(length):
        for last in range(first, min(first + longest, length)):  # never backwards
            totals[first, last] = start_logits[first] + end_logits[last]
    return max(totals, key=lambda span: totals[span])


@torch.no_grad()
def find_answer(
    model: SpanFinder, tokenizer: WordPiece, question: str, passage: str
) -> str:
    """The passage's own words. There is an answer even to a foolish question."""
    asked, read = tokenizer.encode(question), tokenizer.align(passage)
    if not asked or not read.ids:
        raise InputError("The question and the passage must each hold a word.")
    logits = run_head(model, [Example(*frame(tokenizer, asked, read.ids))])[0]
    starts, ends = logits[:, len(asked) + 2 : -1]  # the passage's places alone
    first, last = best_span(starts, ends)
    return passage[read.offsets[first][0] : read.offsets[last][1]]


def exact_match(found: str, answer: str) -> bool:
    """Whether two answers are the same, but for case, punctuation and articles.

    >>> exact_match("The harbour.", "harbour")
    True
    """
    return _words(found) == _words(answer)


def overlap_f1(found: str, answer: str) -> float:
    """Twice the words that the two share, over the words of both.

    >>> overlap_f1("the old stone harbour", "harbour")
    0.5
    """
    ours, theirs = Counter(_words(found)), Counter(_words(answer))
    both = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / both if both else 1.0


def _words(text: str) -> list[str]:
    """Without case, punctuation or articles."""
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()
