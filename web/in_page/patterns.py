r"""What `import regex` gives in the page, for which the real package has no build.

It is Python's `re`, with each named class written out as the code points that the real
`regex` gives it. That adds \p{L} and its kin, and settles the few characters on which
the two packages' \w and \s disagree.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from types import GenericAlias
from typing import Any

# By name, such as \w, the ranges of its code points. The build reads them off `regex`.
CLASSES: dict[str, list[tuple[int, int]]] = {}

ELSEWHERE = (
    "In this page `regex` is Python's `re` with classes such as \\p{L} added, which is "
    "all that the exercises need. For the rest of `regex`, use Colab."
)
PART = re.compile(r"\\[pP](?:\{[^}]*\}|\w)|\\.|\[:\w+:\]|\[\^?\]?|.", re.S)
EDGE = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))"
NO_EDGE = r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))"


def translate(pattern: str, only_ascii: bool = False) -> str:
    """The same pattern, for `re`."""
    parts, in_set = [], False
    for part in PART.findall(pattern):
        is_short = re.fullmatch(r"\\[wsd]", part, re.I) and not only_ascii
        if is_short or part[:2] in (r"\p", r"\P") or (in_set and part[:2] == "[:"):
            part = _members(part) if in_set else f"[{_members(part)}]"
        elif part in (r"\b", r"\B") and not in_set and not only_ascii:
            part = translate(EDGE if part == r"\b" else NO_EDGE)
        elif part[0] == "[" or part == "]":
            part = f"\\{part}" if in_set and part[0] == "[" else part
            in_set = not part.endswith("]") or (not in_set and part in ("[]", "[^]"))
        parts.append(part)
    return "".join(parts)


@cache
def _members(name: str) -> str:
    """What stands between the brackets of a set that has this class's characters."""
    key = re.sub(r"^\\p(\w)$", r"\\p{\1}", name.lower()).replace("^", "")
    if key not in CLASSES:
        raise re.error(f"unknown property {name}")
    edges = [edge for span in CLASSES[key] for edge in span]
    if name[1].isupper() != ("^" in name):
        edges = [0, *edges, sys.maxunicode + 1]
    return "".join(
        f"{re.escape(chr(start))}-{re.escape(chr(stop - 1))}"
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
        if start < stop
    )


class Pattern:
    """Compiled only once it is used: the package has many that no answer needs."""

    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, pattern: Any, flags: int = 0) -> None:
        self.pattern, self._flags = getattr(pattern, "pattern", pattern), flags
        self._flags |= getattr(pattern, "_flags", 0)

    def __getattr__(self, name: str) -> Any:
        member = getattr(_compiled(self.pattern, self._flags), name)
        return partial(_call, member) if callable(member) else member


@cache
def _compiled(pattern: Any, flags: int) -> re.Pattern[Any]:
    try:
        if isinstance(pattern, str):
            only_ascii = bool(flags & re.ASCII or re.match(r"\(\?[a-z]*a", pattern))
            pattern = translate(pattern, only_ascii)
        return re.compile(pattern, flags)
    except re.error as error:  # whose place would be in the translation
        raise re.error(f"{error.msg}. {ELSEWHERE}") from None


def _call(method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    options.pop("concurrent", None)  # there is one thread here
    if "overlapped" in options or "partial" in options:
        raise TypeError(ELSEWHERE)
    return method(*arguments, **options)


def _function(name: str, flags_at: int) -> Callable[..., Any]:
    def function(pattern: Any, *arguments: Any, flags: int = 0, **options: Any) -> Any:
        compiled = Pattern(pattern, flags | sum(arguments[flags_at : flags_at + 1]))
        return getattr(compiled, name)(*arguments[:flags_at], **options)

    return function


compile = Pattern
findall, finditer = _function("findall", 1), _function("finditer", 1)
match, fullmatch = _function("match", 1), _function("fullmatch", 1)
search, split = _function("search", 1), _function("split", 2)
sub, subn = _function("sub", 3), _function("subn", 3)


def __getattr__(name: str) -> Any:
    """The flags, `escape` and `error` are those of `re`."""
    if name.startswith("_") or not hasattr(re, name):
        raise AttributeError(f"There is no `regex.{name}` here. {ELSEWHERE}")
    return getattr(re, name)
