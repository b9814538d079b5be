"""Special tokens: found in a text only when the caller asks for that."""

import re
from collections.abc import Collection, Iterable

from course_utils.support.checks import InputError

NO_TOKENS: frozenset[str] = frozenset()


def allowed_tokens(allowed: Iterable[str], known: Collection[str]) -> frozenset[str]:
    """What a caller means by "all", by one special token, or by several."""
    if isinstance(allowed, tuple) and not allowed:  # as in nearly every call
        return NO_TOKENS
    if isinstance(allowed, str):
        allowed = known if allowed == "all" else [allowed]
    allowed = frozenset(allowed)
    if unknown := allowed.difference(known):
        raise InputError(
            f"{min(unknown)!r} is not a special token of this tokenizer, "
            f"which has {', '.join(known) or 'none'}."
        )
    return allowed


def split_special(text: str, allowed: frozenset[str]) -> list[str]:
    """The allowed special tokens in `text`, and the stretches around them."""
    if not allowed:
        return [text]
    longest_first = sorted(allowed, key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, longest_first))})", text)
