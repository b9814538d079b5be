"""Cutting a long text into passages that a model can read whole."""

from collections.abc import Iterator

import regex

from course_utils.support.checks import check_counts
from course_utils.support.sentence_ends import SENTENCE_END
from course_utils.tokenization.base import Tokenizer

Span = tuple[int, int]  # text[start:stop]

# Where to cut, from the best place to the worst.
CUTS = [
    regex.compile(r"\n\s*\n"),  # between paragraphs
    SENTENCE_END,
    regex.compile(r"\n"),
    regex.compile(r"\s+"),
    regex.compile(r"(?s).{1,64}"),
    regex.compile(r"(?s)."),
]
LONGEST = 40  # characters for each token allowed; a huge word is one [UNK] to BERT


def chunk(text: str, tokenizer: Tokenizer, most: int = 128) -> list[Span]:
    """Spans of at most `most` tokens that cover the text, cut at natural places.

    >>> from course_utils.tokenization import WordPiece
    >>> chunk("a a. a a.", WordPiece(["[UNK]", "a", "."], lowercase=True), most=4)
    [(0, 4), (5, 9)]
    """
    check_counts(most=most)

    def pack(start: int, stop: int, level: int) -> Iterator[Span]:
        """Join neighbouring parts while they fit. Cut up a part that cannot."""
        ends = [cut.end() for cut in CUTS[level].finditer(text, start, stop)]
        begun, used = start, 0.0
        for end in [*ends, stop]:
            size = max(len(tokenizer.encode(text[start:end])), (end - start) / LONGEST)
            if used + size > most:
                yield begun, start
                begun, used = start, 0
            used += size
            if size > most and level + 1 < len(CUTS):
                yield from pack(start, end, level + 1)
                begun, used = end, 0
            start = end
        yield begun, stop

    return [
        (stop - len(text[start:stop].lstrip()), start + len(text[start:stop].rstrip()))
        for start, stop in pack(0, len(text), 0)
        if text[start:stop].strip()
    ]
