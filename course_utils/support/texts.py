"""A user's text, made fit to compare and safe to show."""

import re
import unicodedata
from collections.abc import Sequence

ACTIVE = ("Cc", "Zl", "Zp")  # control codes, and the other two that end a line
PASSWORD = re.compile(
    r"(?i)((?::/+|postgres\w*/+|(?<!\S))\w+:(?![/\s\\]))[^\n]*(?=@)|(password\s*=\s*)(?:'.*'|\S+)"
)


def plain(text: str) -> str:
    """Text to compare: without case, accents, or spare spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.casefold())
        text = "".join(c for c in letters if not unicodedata.combining(c))
    return " ".join(text.casefold().split())


def harmless(text: object, keep: str = "\n\t") -> str:
    """With whatever could act on a terminal spelt out."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ACTIVE and c not in keep else c
        for c in str(text)
    )


def without_passwords(text: object) -> str:
    """For a message that may quote a database's address, given in the wrong place.

    >>> without_passwords("postgresql://pat:secret@host/notes")
    'postgresql://pat:***@host/notes'
    """
    return PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", str(text))


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """A table for a terminal. The first `left` columns are set left, the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if n < left else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
