"""Plain data: all that passes between a student's function and the judge."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Number
from types import GenericAlias, UnionType
from typing import Any, Union, get_args, get_origin

SCALARS: tuple[type[Any], ...] = (bool, int, float, str, bytes)
MOST_ITEMS = 4_000_000  # and characters, in all the results of one answer


class TooLarge(Exception):
    """The results go on and on, as `itertools.cycle` does."""


class Room:
    """How many more items and characters may be copied."""

    def __init__(self) -> None:
        self.left = MOST_ITEMS

    def take(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise TooLarge(f"stopped, as its results came to over {MOST_ITEMS:,} items")


def to_plain(value: Any, room: Room | None = None) -> Any:
    """The same value in built-in types: a Counter as a dict, an array as a list."""
    room = room or Room()
    if value is None:
        return None
    if hasattr(value, "tolist"):  # NumPy and torch
        if math.prod(getattr(value, "shape", ())) > room.left:
            room.take(MOST_ITEMS + 1)
        return to_plain(value.tolist(), room)
    if isinstance(value, str | bytes | bytearray):
        room.take(len(value))
        return str(value) if isinstance(value, str) else bytes(value)
    for scalar in (bool, int, float):
        if isinstance(value, scalar):
            return scalar(value)
    if isinstance(value, Number) and hasattr(value, "__float__"):  # such as a Fraction
        return float(value)
    if isinstance(value, Mapping):
        return dict(to_plain(value.items(), room))
    if not isinstance(value, Iterable):
        raise TypeError(f"the result holds a {type(value).__name__}, which is not data")
    items = list(islice(value, room.left + 1))
    room.take(len(items))
    if not set(map(type, items)) <= {bool, int, float}:
        items = [to_plain(item, room) for item in items]
    if isinstance(value, tuple):
        return tuple(items)
    return set(items) if isinstance(value, set | frozenset) else items


def size(value: Any) -> int:
    """The number of items and characters in plain data."""
    room = Room()
    to_plain(value, room)
    return MOST_ITEMS - room.left


def close(got: Any, expected: Any, within: float = 1e-4) -> bool:
    """Equality of plain data, with floats as near as 32-bit arithmetic leaves them.

    >>> close([(0.33333, "a")], [[1 / 3, "a"]]), close(100_001, 100_000)
    (True, False)
    """
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(
            close(a, b, within) for a, b in zip(got, expected, strict=True)
        )
    if isinstance(expected, dict) and isinstance(got, dict):
        return got.keys() == expected.keys() and all(
            close(got[key], expected[key], within) for key in got
        )
    if isinstance(expected, float) and isinstance(got, int | float):
        if not math.isfinite(expected):
            return repr(got) == repr(expected)
        margin = within * (1 + abs(expected))
        return expected - margin <= got <= expected + margin
    if isinstance(expected, int) and isinstance(got, float):
        return abs(got - expected) <= within
    return bool(got == expected)


def rounded(value: Any, digits: int = 7) -> Any:
    """Plain data without the digits that only rounding put there."""
    if isinstance(value, float):
        return float(f"{round(value, 12):.{digits}g}") + 0  # adding 0 mends -0.0
    if isinstance(value, list | tuple):
        return type(value)(rounded(item, digits) for item in value)
    if isinstance(value, dict):
        return {key: rounded(item, digits) for key, item in value.items()}
    return value


def conform(value: Any, shape: Any) -> Any:
    """`value` as the type `shape`, or TypeError. A tuple may stand for a list."""
    origin, parts = get_origin(shape), get_args(shape)
    if shape is Any:
        return value
    if origin in (UnionType, Union):  # X | None
        return None if value is None else conform(value, parts[0])
    if origin is list and isinstance(value, list | tuple):
        return [conform(item, parts[0]) for item in value]
    if origin is tuple and parts[-1] is ...:
        if not isinstance(value, tuple):  # asked for because it must serve as a key
            raise TypeError("not a tuple")
        return tuple(conform(value, GenericAlias(list, parts[0])))
    if origin is tuple and isinstance(value, list | tuple) and len(value) == len(parts):
        return tuple(map(conform, value, parts))
    if origin is set and isinstance(value, set):
        return {conform(item, parts[0]) for item in value}
    if origin is dict and isinstance(value, dict):
        return {conform(k, parts[0]): conform(v, parts[1]) for k, v in value.items()}
    if type(value) is shape or (shape is float and type(value) is int):
        return value
    if shape is int and type(value) in (float, bool) and value % 1 == 0:
        return int(value)
    raise TypeError(f"not a {shape}")
