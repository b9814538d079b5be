"""A user's text, made fit to compare and safe to show."""

import unicodedata


def plain(text: str) -> str:
    """Text to compare: without case, accents, or spare spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.casefold())
        text = "".join(c for c in letters if not unicodedata.combining(c))
    return " ".join(text.casefold().split())


def harmless(text: object, keep: str = "\n\t") -> str:
    """With whatever could act on a terminal spelt out."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) == "Cc" and c not in keep else c
        for c in str(text)
    )
