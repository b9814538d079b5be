"""Cutting a text into the words that keyword search counts."""

import regex

from course_utils.support.checks import check_text

WORD = regex.compile(r"\w+")
JOINT = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu})")  # in snake_case, and in camelCase


def terms(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation.

    >>> terms("Tides, today!")
    ['tides', 'today']
    """
    return WORD.findall(check_text(text).lower())


def code_terms(text: str) -> list[str]:
    """As `terms`, but a name in code counts both whole and as its parts.

    >>> code_terms("get_user(HttpRequest)")
    ['get_user', 'get', 'user', 'httprequest', 'http', 'request']
    """
    found: list[str] = []
    for name in WORD.findall(check_text(text)):
        parts = terms(JOINT.sub(" ", name))
        found += parts if parts == [name.lower()] else [name.lower(), *parts]
    return found
