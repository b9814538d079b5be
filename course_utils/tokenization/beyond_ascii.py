"""Running a slow normaliser only where a text is not plain, visible ASCII."""

import re
from collections.abc import Callable

RUN = re.compile(r"([^ -~][^ -~]*)")  # found sooner than with a +
MOST_REMEMBERED = 1 << 16


class BeyondAscii:
    """Applies `rule` to each such run, and the letter before, which may take an accent.

    >>> BeyondAscii(str.upper)("un café noir")
    'un caFÉ noir'
    """

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule
        self._known: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        if text.isascii() and text.isprintable():
            return text
        parts = RUN.split(text)
        for n in range(1, len(parts), 2):
            parts[n - 1], run = parts[n - 1][:-1], parts[n - 1][-1:] + parts[n]
            parts[n] = self._known.get(run) or self._rule(run)
            if len(run) < 20 and len(self._known) < MOST_REMEMBERED:
                self._known[run] = parts[n]
        return "".join(parts)
