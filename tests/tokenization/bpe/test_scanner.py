"""The scanner cuts where the regex does, and the compiled merges are the plain ones."""

import random
import sys
from itertools import product

import pytest

from course_utils.tokenization import (
    PATTERNS,
    ByteBPE,
    merge_by_rank,
    split_pieces,
)
from course_utils.tokenization.bpe.pieces_fast import (
    SCANNERS,
    character_classes,
    piece_end,
)
from course_utils.tokenization.bpe.ranks_fast import CLOSE, SHORT
from course_utils.tokenization.pieces import utf8
from tests.tokenization.texts import EDGE_CASES, random_texts


def scanned(text, pattern):
    data, start, pieces = utf8(text) + CLOSE, 0, []
    while start < len(data) - len(CLOSE):
        end = piece_end(SCANNERS[pattern], character_classes(), data, start)
        assert end > start
        pieces.append(data[start:end].decode())
        start = end
    return pieces


def hold_to_the_regex(texts, name):
    for text in texts:
        expected = split_pieces(text, PATTERNS[name])
        assert scanned(text, PATTERNS[name]) == expected, ascii(text)


def test_on_random_texts(name):
    hold_to_the_regex([*EDGE_CASES.values(), *random_texts(10_000, seed=21)], name)


def test_on_every_short_text_with_a_character_of_each_class(name):
    hold_to_the_regex(map("".join, product("lL中\u0301' \t\n1/!", repeat=4)), name)


def test_on_every_letter_that_could_end_a_contraction(name):
    letters = [chr(n) for n in [*range(0x180), 0x1E97, 0x1E9E, 0x212A]]
    forms = ["a'{}", "a'r{}", "a'{}e", "a'L{}", "'{}l"]
    hold_to_the_regex((form.format(c) for form in forms for c in letters), name)


def test_on_characters_from_all_of_unicode_assigned_or_not(name):
    points = range(0, sys.maxunicode + 1, 97)
    hold_to_the_regex((f"a{chr(n)}A {chr(n)}1{chr(n)}" for n in points), name)


@pytest.mark.parametrize("seed", range(5))
def test_any_table_merges_as_the_plain_code_does(seed):
    """With tokens that share their first eight bytes, and zeros that look like none."""
    rng = random.Random(seed)

    def draw(length):
        return "".join(rng.choices("a\0b", [6, 2, 1], k=length))

    tokens = {draw(rng.randrange(2, 20)).encode() for _ in range(3_000)}
    tokens = sorted(tokens | {bytes([value]) for value in range(256)})
    ranks = {token: n for n, token in enumerate(rng.sample(tokens, len(tokens)))}
    tokenizer = ByteBPE(ranks, r"(?s).+")
    for length in [*range(20, 40), SHORT - 1, SHORT, SHORT + 1, 3 * SHORT]:
        text = draw(length)
        assert tokenizer.tokenize(text) == merge_by_rank(text.encode(), ranks)
