"""Cutting text into pieces before BPE sees it. No token ever crosses a cut.

Each pattern is a list of alternatives, and the first that fits wins. They have to cut
where OpenAI's tiktoken cuts, or the ids would differ.
"""

from functools import lru_cache

import regex

from course_utils.support.checks import InputError, check_text

_CONTRACTION = "(?:s|t|re|ve|m|ll|d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"  # one space or mark that a word takes along
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"  # scripts without case count as both
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SPACES = (r"\s+(?!\S)", r"\s+")  # white space, less the last if a word can take it

_ALTERNATIVES = {
    "gpt2": (
        f"'{_CONTRACTION}",
        r" ?\p{L}+",  # letters
        r" ?\p{N}+",  # digits
        r" ?[^\s\p{L}\p{N}]+",  # punctuation and symbols
        *_SPACES,
    ),
    "cl100k_base": (
        f"'(?i:{_CONTRACTION})",  # now in capitals too
        _LEAD + r"\p{L}+",
        r"\p{N}{1,3}",  # at most three digits
        r" ?[^\s\p{L}\p{N}]+[\r\n]*",
        r"\s++$",  # white space that ends the text
        r"\s*[\r\n]",  # white space that ends a line
        *_SPACES,
    ),
    "o200k_base": (
        f"{_LEAD}{_UPPER}*{_LOWER}+(?i:'{_CONTRACTION})?",  # cuts camelCase in two
        f"{_LEAD}{_UPPER}+{_LOWER}*(?i:'{_CONTRACTION})?",
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
        r"\s*[\r\n]+",
        *_SPACES,
    ),
}
PATTERNS = {name: "|".join(options) for name, options in _ALTERNATIVES.items()}


def split_pieces(text: str, pattern: str = PATTERNS["gpt2"]) -> list[str]:
    """The pieces of `text`. Joined, they are the text again.

    >>> split_pieces("I'll pay 25!")
    ['I', "'ll", ' pay', ' 25', '!']
    """
    text = valid_unicode(text)
    # By default `regex` lets other threads run at every match, which costs a third.
    pieces = compiled(pattern).findall(text, concurrent=False)
    if pattern not in PATTERNS.values() and "".join(pieces) != text:
        raise InputError(
            f"The pattern {pattern!r} skips a part of {text[:40]!r}, which would be "
            "lost. It must match every character."
        )
    return pieces


def valid_unicode(text: str) -> str:
    """Read half a surrogate pair, which UTF-8 cannot store, as U+FFFD."""
    if check_text(text).isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def utf8(text: str) -> bytes:
    """The bytes of `valid_unicode(text)`."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return valid_unicode(text).encode()


@lru_cache(maxsize=32)
def compiled(pattern: str) -> regex.Pattern[str]:
    try:
        result = regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"{pattern!r} is not a valid pattern: {error}.") from None
    if result.groups:
        raise InputError(f"{pattern!r} captures a group. Write (?:...) for (...).")
    return result
