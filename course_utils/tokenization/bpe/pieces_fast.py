"""`pieces.split_pieces` for the three `PATTERNS`, as one pass over UTF-8.

A regex tries each alternative in turn, and backs up when one fails. Here the class of
a piece's first character or two says which alternative will win. What a letter or a
digit is, we still ask the `regex` package, so the two cannot disagree on that.
"""

import sys
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from course_utils.support.jit import inlined
from course_utils.tokenization.pieces import _LOWER, _UPPER, PATTERNS

Bytes = NDArray[np.uint8]

GPT2, CL100K, O200K = range(3)
SCANNERS = {
    PATTERNS["gpt2"]: GPT2,
    PATTERNS["cl100k_base"]: CL100K,
    PATTERNS["o200k_base"]: O200K,
}
# This byte closes the text, and has no class, so every run stops there. UTF-8 lacks it.
END = 0xFF
LETTER, DIGIT, SPACE, SYMBOL, UPPER, LOWER, LINE_END, SLASH = (1 << n for n in range(8))
CLASSES = {
    LETTER: r"\p{L}",
    DIGIT: r"\p{N}",
    SPACE: r"\s",
    SYMBOL: r"[^\s\p{L}\p{N}]",
    UPPER: _UPPER,
    LOWER: _LOWER,
    LINE_END: r"[\r\n]",
    SLASH: "/",
}
BLANK, APOSTROPHE = b" '"
S, T, M, D, R, V, L, E = b"stmdrvle"


@cache
def character_classes() -> Bytes:
    """For each code point, a bit for each of the `CLASSES` that it is in."""
    points = np.arange(sys.maxunicode + 1, dtype="<u4")
    every = points.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.zeros(len(every), np.uint8)
    for bit, pattern in CLASSES.items():
        for run in regex.finditer(f"{pattern}+", every):
            classes[run.start() : run.end()] |= bit
    return classes


@inlined
def _read(classes: Bytes, data: bytes, at: int) -> tuple[int, int]:
    """The class of the character that starts here, and where the next one starts."""
    i = np.uintp(at)  # a signed index would be tested for counting from the end
    lead = data[i]
    if lead < 0x80:
        return classes[lead], at + 1
    if lead == END:
        return np.uint8(0), at  # type: ignore[return-value]
    second = data[at + 1] & 0x3F
    if lead < 0xE0:
        return classes[(lead & 0x1F) << 6 | second], at + 2
    two = second << 6 | data[at + 2] & 0x3F
    if lead < 0xF0:
        return classes[(lead & 0x0F) << 12 | two], at + 3
    return classes[(lead & 0x07) << 18 | two << 6 | data[at + 3] & 0x3F], at + 4


@inlined
def _run(classes: Bytes, data: bytes, at: int, wanted: int) -> int:
    """Where a run of characters of a `wanted` class ends."""
    while True:
        kind, following = _read(classes, data, at)
        if not kind & wanted:
            return at
        at = following


@inlined
def _contraction(data: bytes, at: int, any_case: bool) -> int:
    """Past an 's, 'll or the like, if one starts here."""
    if data[at] != APOSTROPHE:
        return at
    small = 0x20 if any_case else 0
    a = data[at + 1] | small
    if a in (S, T, M, D):
        return at + 2
    if a in (R, V, L) and data[at + 2] | small == (L if a == L else E):
        return at + 3
    is_long_s = any_case and data[at + 1] == 0xC5 and data[at + 2] == 0xBF  # ſ
    return at + 3 if is_long_s else at


@inlined
def _cased_word(classes: Bytes, data: bytes, start: int) -> tuple[int, int]:
    """Where UPPER*LOWER+ ends, and where UPPER+ does. `start` stands for no match."""
    at = after_lower = start
    while True:
        kind, following = _read(classes, data, at)
        if not kind & UPPER:
            break
        at = following
        if kind & LOWER:  # it is both: the place that a regex would back up to
            after_lower = at
    return (_run(classes, data, following, LOWER) if kind & LOWER else after_lower), at


@inlined
def _white_space(scanner: int, classes: Bytes, data: bytes, start: int) -> int:
    at = last = after_line = start
    while True:
        kind, following = _read(classes, data, at)
        if not kind & SPACE:
            break
        last, at = at, following
        if kind & LINE_END:
            after_line = at
    ends_the_text = data[at] == END
    stops_at_a_line = scanner == O200K or (scanner == CL100K and not ends_the_text)
    if stops_at_a_line and after_line > start:
        return after_line
    return at if ends_the_text or last == start else last  # a word takes the last


@inlined
def piece_end(scanner: int, classes: Bytes, data: bytes, start: int) -> int:
    """Where the piece that starts here ends."""
    first, second = _read(classes, data, start)
    end = start if scanner == O200K else _contraction(data, start, scanner != GPT2)
    if end > start:
        return end
    unspaced = second if data[start] == BLANK else start
    if scanner == GPT2:
        kind, following = _read(classes, data, unspaced)
        wanted = kind & (LETTER | DIGIT | SYMBOL)
        if wanted:
            return _run(classes, data, following, wanted)
        return _white_space(scanner, classes, data, start)

    word = start if first & (LETTER | DIGIT | LINE_END) else second
    if scanner == CL100K:
        end = _run(classes, data, word, LETTER)
        if end > word:
            return end
    else:
        lower_end, upper_end = _cased_word(classes, data, word)
        if lower_end > word:
            return _contraction(data, lower_end, True)
        if first & LOWER:  # an accent could not lead a word, but is one by itself
            return _contraction(data, second, True)
        if upper_end > word:
            return _contraction(data, upper_end, True)
    if first & DIGIT:
        for _ in range(2):
            kind, following = _read(classes, data, second)
            if kind & DIGIT:
                second = following
        return second
    end = _run(classes, data, unspaced, SYMBOL)
    if end > unspaced:
        return _run(classes, data, end, LINE_END | (SLASH if scanner == O200K else 0))
    return _white_space(scanner, classes, data, start)
