"""What the inputs that an answer fails on have in common, and the others lack."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from course_utils.grading.question import Case, Mistake

CHANCE = 0.04  # at most, that as many failures would share the trait by luck


def _parts(value: Any) -> Iterator[Any]:
    """A value and everything inside it."""
    yield value
    if isinstance(value, dict):
        value = [list(value), list(value.values())]
    for item in value if isinstance(value, list | tuple) else ():
        yield from _parts(item)


def is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple | dict | str | bytes) and not value


def _has_ties(value: Any) -> bool:
    rows = [part for part in _parts(value) if isinstance(part, list | tuple)]
    masks = [row for row in rows if all(item in (0, 1) for item in row)]
    return any(len({*map(repr, row)}) < len(row) for row in rows if row not in masks)


def _numbers(value: Any) -> list[Any]:
    return [part for part in _parts(value) if type(part) in (int, float)]


def _is_whole(value: Any) -> bool:
    kinds = {*map(type, _numbers(value))}
    return isinstance(value, list) and kinds == {int}


# Each is a test of one argument.
TRAITS: dict[tuple[str, str], Callable[[Any], bool]] = {
    ("empty-input", "is empty. That case needs thought of its own"): is_empty,
    (
        "whole-numbers",
        "holds whole numbers. An array made from those cannot store a fraction, so "
        "make it with `dtype=float`",
    ): _is_whole,
    ("single-item", "has just one item"): lambda value: (
        isinstance(value, list | tuple | dict | str | bytes) and len(value) == 1
    ),
    ("several-items", "has more than one item"): lambda value: (
        isinstance(value, list | tuple | dict) and len(value) > 1
    ),
    ("ties", "has a tie, or the same item twice"): _has_ties,
    ("zero", "is 0, or holds a 0"): lambda value: 0 in _numbers(value),
    ("negative", "holds a negative number"): lambda value: any(
        number < 0 for number in _numbers(value)
    ),
    ("beyond-ascii", "has a character outside ASCII"): lambda value: any(
        isinstance(part, str | bytes) and not part.isascii() for part in _parts(value)
    ),
}
ARGUMENTS = ("the first", "the second", "the third", "the fourth", "the fifth")


def shared_trait(failed: Sequence[Case], tried: Sequence[Case]) -> Mistake | None:
    """The rarest trait of one argument that all the failures have, if not by luck."""
    found = []
    count = min(len(case.inputs) for case in tried)
    for place, which in enumerate(ARGUMENTS[:count] if count > 1 else ["its"] * count):
        for (name, words), test in TRAITS.items():
            if all(test(case.inputs[place]) for case in failed):
                share = sum(test(case.inputs[place]) for case in tried) / len(tried)
                if share < 0.8 and share ** len(failed) <= CHANCE:
                    advice = f"It is right except when {which} argument {words}."
                    found.append((share, Mistake(name, advice)))
    return min(found, key=lambda pair: pair[0])[1] if found else None
