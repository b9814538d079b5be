"""From documents to sentences of words, and from those to one array of ids."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from random import Random
from sys import intern

import numpy as np
import regex
from numpy.typing import NDArray

from course_utils.data.corpus import Selection, load_corpus
from course_utils.support.checks import InputError, each_text
from course_utils.support.sentence_ends import cut_sentences

Ids = NDArray[np.int32]
Sentences = Iterable[Iterable[str]]

BREAK = -1  # stands between two sentences in an array of ids
BLOCK = 1 << 16

_WORD = regex.compile(r"[\p{L}\p{N}][^\W_]*(?:'[^\W_]+)*")


def split_sentences(documents: str | Iterable[str]) -> list[list[str]]:
    """Each sentence as a list of its words, in lower case and without punctuation.

    >>> split_sentences("It's late. Go home!")
    [["it's", 'late'], ['go', 'home']]
    """
    sentences = []
    for document in each_text(documents):
        text = unicodedata.normalize("NFC", document.lower()).replace("’", "'")
        for sentence in cut_sentences(text):
            if words := _WORD.findall(sentence):
                sentences.append(list(map(intern, words)))  # one copy of each word
    return sentences


def load_sentences(
    sources: Selection | Iterable[Selection] | None = None,
) -> list[list[str]]:
    """The sentences of `load_corpus(sources)`, shuffled, always in the same way.

    Left in order, the last source would have the last word on every vector.
    """
    if isinstance(sources, str) and ("\n" in sources or len(sources) > 1_000):
        raise InputError("This looks like text, not a path. Use `split_sentences`.")
    sentences = split_sentences(load_corpus(sources))
    Random(0).shuffle(sentences)
    return sentences


@dataclass(frozen=True)
class NumberedText:
    """A text as ids, with BREAK after each sentence. Id 0 is the commonest word."""

    words: list[str]  # (V,)
    counts: NDArray[np.int64]  # (V,)
    ids: Ids  # (tokens + sentences,)


def number_words(sentences: Sentences, min_count: int = 5) -> NumberedText:
    """Number the words met at least `min_count` times, and drop the rest.

    The sentences are read once and kept at four bytes a word, so they may be a
    generator over more text than would fit in memory as strings.

    >>> text = number_words([["be", "to"], ["to"]], min_count=1)
    >>> text.words, text.ids.tolist()
    (['to', 'be'], [1, 0, -1, 0, -1])
    """
    first_met: defaultdict[str, int] = defaultdict(count(1).__next__)
    stream = array("i")
    for sentence in [sentences] if isinstance(sentences, str) else sentences:
        if isinstance(sentence, str | bytes):
            raise TypeError(
                "Each sentence must be a list of words, not a string. "
                "`split_sentences(text)` and `load_sentences(path)` make such lists."
            )
        stream.fromlist([*map(first_met.__getitem__, sentence), 0])
    if not first_met:
        raise InputError("The corpus is empty: it has no words to learn from.")
    if odd := [word for word in first_met if not isinstance(word, str)]:
        raise TypeError(f"Each word must be a str, but one is {odd[0]!r}.")

    ids = np.frombuffer(stream, np.int32)
    counts = np.zeros(len(first_met) + 1, np.int64)
    np.add.at(counts, ids, 1)
    counts[0] = 0  # the ends of sentences
    order = np.argsort(-counts, kind="stable")
    order = order[counts[order] >= max(min_count, 1)]
    if not len(order):
        raise InputError(
            f"No word occurs {min_count} times; the commonest occurs {counts.max()}. "
            "Use more text, or a lower min_count."
        )
    spellings = ["", *first_met]
    return NumberedText(
        [spellings[i] for i in order], counts[order], _renumber(ids, order, len(counts))
    )


def _renumber(ids: Ids, order: NDArray[np.intp], size: int) -> Ids:
    """Give `order[n]` the id n and drop other words, in place, a block at a time."""
    dropped = -2
    new_id = np.full(size, dropped, np.int32)
    new_id[0], new_id[order] = BREAK, np.arange(len(order))
    end = 0
    for start in range(0, len(ids), BLOCK):
        block = new_id[ids[start : start + BLOCK]]
        block = block[block != dropped]
        ids[end : end + len(block)] = block
        end += len(block)
    return ids[:end]
