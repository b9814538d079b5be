"""Cutting a text into pieces or words while it is still arriving.

The pieces at the end of a block may change when more text comes: `don`, `'`, `l`
may yet become `don`, `'ll`. So the last few are held back and cut again.
"""

from collections.abc import Callable, Iterable, Iterator

from course_utils.data import TextFileError
from course_utils.support.checks import each_text
from course_utils.support.limits import MOST_UNBROKEN

UNSETTLED = 3  # later text changes at most two pieces under our patterns; one is spare


def in_batches(
    blocks: Iterable[str],
    settle: Callable[[str], tuple[list[int], str]],
    finish: Callable[[str], list[int]],
) -> Iterator[list[int]]:
    """`settle` gives some ids and the text to hold back, and `finish` the last ids."""
    waiting: list[str] = []
    held = arrived = 0
    for block in blocks:
        waiting.append(block)
        arrived += len(block)
        # Waiting until the text has doubled keeps one huge piece from being rescanned
        # at every block. Nor do we cut between the halves of a surrogate pair.
        if arrived <= held or not block or "\ud800" <= block[-1] <= "\udbff":
            continue
        ids, rest = settle("".join(waiting))
        yield ids
        waiting, held, arrived = [rest], len(rest), 0
    yield finish("".join(waiting))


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
