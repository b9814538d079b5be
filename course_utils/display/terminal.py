"""Tokens and counts in a terminal. No text of the user's can act as a control code."""

import os
from collections.abc import Sequence
from itertools import cycle

from course_utils.display.tokens import Token, visible
from course_utils.support.texts import aligned
from course_utils.tokenization.costs.file_counts import Count

BACKGROUNDS = (153, 223, 158, 225)  # pale blue, orange, green and pink


def coloured(tokens: Sequence[Token]) -> str:
    """Each token on a colour of its own, or between bars if NO_COLOR is set."""
    parts = []
    for token, colour in zip(map(visible, tokens), cycle(BACKGROUNDS)):
        plain = os.environ.get("NO_COLOR")
        parts.append(f"{token}|" if plain else f"\x1b[30;48;5;{colour}m{token}\x1b[0m")
        if token.endswith("↵"):
            parts.append("\n")
    return "".join(parts)


def count_table(counts: Sequence[Count]) -> str:
    rows = [["file", "tokenizer", "tokens", "bytes/token", "cost"]]
    for count in counts:
        names = [
            n if n.isprintable() else ascii(n) for n in (count.file, count.tokenizer)
        ]
        density = (
            "-" if count.bytes_per_token is None else f"{count.bytes_per_token:.2f}"
        )
        rows.append([*names, str(count.tokens), density, f"{count.cost or 0:.6f}"])
    if all(count.cost is None for count in counts):
        rows = [row[:-1] for row in rows]
    return aligned(rows, left=2)
