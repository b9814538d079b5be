"""The one way to find where sentences end."""

from itertools import pairwise

import regex

# A single line end is not among these, since many files wrap their lines.
_ALWAYS = r"|[。！？]|\n\s*\n"
SENTENCE_END = regex.compile(r"[.!?][\"'”)]*\s+" + _ALWAYS)
# A pretraining run draws its examples by this one, so a change would spoil resuming.
_CLEAR_END = regex.compile(r"[.!?][\"'”)]?\s+(?!\p{Ll})" + _ALWAYS)


def cut_sentences(text: str, *, cased: bool = False) -> list[str]:
    """The sentences, which joined are the text again.

    In a `cased` text, no sentence starts with a small letter.

    >>> cut_sentences("Dr. who? Him.")
    ['Dr. ', 'who? ', 'Him.']
    >>> cut_sentences("Dr. who? Him.", cased=True)
    ['Dr. who? ', 'Him.']
    """
    ends = (
        found.end() for found in (_CLEAR_END if cased else SENTENCE_END).finditer(text)
    )
    return [text[a:b] for a, b in pairwise([0, *ends, len(text)]) if a < b]
