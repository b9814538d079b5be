"""What BERT does to text before WordPiece sees it: normalise, then cut into words.

The reference is Hugging Face's `tokenizers`; docs/tokenizers.md gives the scope.
"""

import string
import unicodedata
from collections.abc import Callable

CHINESE = (
    *((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF)),
    *((0x2A700, 0x2B81F), (0x2B920, 0x2CEAF), (0x2F800, 0x2FA1F)),
)


def clean(character: str) -> str:
    """Delete what is invisible, and set each Chinese character apart as a word."""
    category = unicodedata.category(character)
    if character in "\t\n\r" or category.startswith("Z"):
        return " "
    if category in ("Cc", "Cf", "Co", "Cs") or character == "\ufffd":
        return ""
    if any(first <= ord(character) <= last for first, last in CHINESE):
        return f" {character} "
    return character


def uncase(character: str) -> str:
    """Drop an accent that NFD has taken off its letter, and lower-case the rest."""
    return "" if unicodedata.category(character) == "Mn" else character.lower()


def set_apart(character: str) -> str:
    """Make each punctuation mark a word of its own."""
    is_mark = (
        character in string.punctuation or unicodedata.category(character)[0] == "P"
    )
    return f" {character} " if is_mark else character


class _Rule(dict[int, str]):
    """A rule for one character, as a table for `str.translate` that fills itself."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self.rule(chr(code_point))
        return self[code_point]


_CLEAN, _UNCASE, _SET_APART = _Rule(clean), _Rule(uncase), _Rule(set_apart)


def bert_normalize(text: str, lowercase: bool) -> str:
    """The text as BERT reads it. Its words are `split()` of the result.

    >>> bert_normalize("Café, 猫!", lowercase=True).split()
    ['cafe', ',', '猫', '!']
    """
    text = text.translate(_CLEAN)
    if lowercase:
        text = unicodedata.normalize("NFD", text).translate(_UNCASE)
    return text.translate(_SET_APART)
