"""Checks on a caller's arguments, which raise an error that names the fault."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import TypeVar

Token = TypeVar("Token")


class InputError(ValueError):
    """What a user gave cannot be used, and the message says why.

    A command prints the message alone. Any other error is a fault of ours, and keeps
    its traceback.
    """


def check_counts(least: int = 1, /, **settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(
                f"{name} must be a whole number from {least} up, not {value!r}."
            )


def check_chances(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 <= value <= 1:
            raise InputError(f"{name} is a probability, from 0 to 1, not {value}.")


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Expected text (a str), not {type(text).__name__}.")
    return text


def each_text(texts: str | Iterable[str]) -> Iterator[str]:
    """The documents of `texts`. A lone string is one document, not many letters."""
    return map(check_text, [texts] if isinstance(texts, str) else texts)


def look_up(ids: Iterable[int], tokens: Mapping[int, Token]) -> list[Token]:
    """The token of each id. NumPy's and torch's integers count as ids too."""
    try:
        return [tokens[operator.index(i)] for i in ids]
    except KeyError as error:
        (unknown,) = error.args
        gaps = "" if len(tokens) > max(tokens) else ", with some left unused"
        raise InputError(
            f"Id {unknown} is not in the vocabulary, whose ids run from "
            f"{min(tokens)} to {max(tokens)}{gaps}."
        ) from None
    except TypeError as error:
        raise TypeError(f"Expected a flat list of integer ids: {error}.") from None
