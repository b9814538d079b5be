"""Cutting a text into pieces or words while it is still arriving.

The pieces at the end of a block may change when more text comes: `don`, `'`, `l`
may yet become `don`, `'ll`. So the last few are held back and cut again.
"""

from collections.abc import Iterable, Iterator

from course_utils.data import TextFileError
from course_utils.support.checks import each_text
from course_utils.support.limits import MOST_UNBROKEN
from course_utils.tokenization.pieces import split_pieces
from course_utils.tokenization.special import split_special

UNSETTLED = 3  # later text changes at most two pieces under our patterns; one is spare


def settled_pieces(
    blocks: Iterable[str], pattern: str, special: frozenset[str]
) -> Iterator[list[str]]:
    """`cut` of the joined blocks, in batches. `pattern` is one of `PATTERNS`."""
    longest_special = max(map(len, special), default=0)
    waiting: list[str] = []
    held = arrived = 0
    for block in blocks:
        waiting.append(block)
        arrived += len(block)
        # Waiting until the text has doubled keeps one huge piece from being rescanned
        # at every block. Nor do we cut between the halves of a surrogate pair.
        if arrived <= held or not block or "\ud800" <= block[-1] <= "\udbff":
            continue
        pieces = cut("".join(waiting), pattern, special)
        settled, tail = len(pieces), 0
        while settled and tail < longest_special:  # one may have begun here
            settled -= 1
            tail += len(pieces[settled])
        settled = max(settled - UNSETTLED, 0)
        yield pieces[:settled]
        waiting = pieces[settled:]
        held, arrived = sum(map(len, waiting)), 0
    yield cut("".join(waiting), pattern, special)


def cut(text: str, pattern: str, special: frozenset[str]) -> list[str]:
    """The pieces of a whole text, where each of the `special` tokens is one piece."""
    if not special:
        return split_pieces(text, pattern)
    pieces = []
    for part in split_special(text, special):
        pieces += [part] if part in special else split_pieces(part, pattern)
    return pieces


def whole_words(blocks: Iterable[str]) -> Iterator[str]:
    """The same text in other blocks, each cut just before a space or a line end.

    >>> list(whole_words(["to b", "e or", " not"]))
    ['to', ' be', ' or', ' not']
    """
    held = ""
    for block in each_text(blocks):
        if (gap := max(block.rfind(" "), block.rfind("\n"))) >= 0:
            yield held + block[:gap]
            held = block[gap:]
        elif len(held := held + block) > MOST_UNBROKEN:
            raise TextFileError(
                f"The text has over {MOST_UNBROKEN:,} characters with no space or line "
                "end among them, which is the limit. Break it into lines."
            )
    yield held
