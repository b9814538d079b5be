"""Text that is hard on tokenizers."""

import random
import sys
import unicodedata
from functools import cache

from course_utils.tokenization import ByteBPE, split_pieces

EDGE_CASES = {
    "empty": "",
    "lone-surrogate": "a\ud800b",
    "surrogate-pair": "a\ud835\udc00b",
    "two-token-emoji": "🙂",
    "accent-nfc": "papá papa",
    "accent-nfd": "papa\u0301 papa",
    "control-characters": "a\0b\vc\x1cd\x85e\u200bf",
    "hundred-letters": "a" * 100,
    "emoji-inside-word": "cats🙂🙂 sleep",
    "byte-order-mark": "\ufeffHello",
    "greek-capitals": "ΟΔΟΣ",
    "next-line": "a\x85b",
    "hundred-and-one-letters": "a" * 101,
    "special-tokens": "a<|endoftext|>b [SEP] </s>",
    "blank-line": "a\n\nb",
    "trailing-space": "end \n  ",
    "contractions": "I'LL say it's he'ſ",
}

# Fragments at which one alternative of a pattern gives way to another.
FRAGMENTS = [
    *" \t\n\r\xa0\x1c\x85\u3000'/.!_aAsSlLtǅʰ中\u0301ſ1²٣🙂",
    *["  ", "\r\n", "'ll", "'re", "'S", "the", " The", "1234", "<|", "<|endoftext|>"],
]


@cache
def assigned_characters():
    """Unicode 14 on Python 3.11, and a little more on later ones."""
    characters = map(chr, range(sys.maxunicode + 1))
    return [c for c in characters if unicodedata.category(c) not in ("Cn", "Cs")]


def with_every_piece(texts, pattern):
    """A tokenizer in which each of the regex's pieces is a token, so a cut shows."""
    pieces = {piece.encode() for text in texts for piece in split_pieces(text, pattern)}
    tokens = sorted(pieces | {bytes([value]) for value in range(256)})
    return ByteBPE({token: n for n, token in enumerate(tokens)}, pattern)


def random_texts(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        yield "".join(
            rng.choice(FRAGMENTS if rng.random() < 0.85 else assigned_characters())
            for _ in range(rng.randrange(24))
        )
