"""`bert_normalize` and `longest_match` for a whole text, compiled by Numba.

The plain version tries the longest token first, and then each shorter one. A trie
meets them all in one walk from the left.
"""

import string
from collections.abc import Mapping
from functools import partial

import numpy as np

from course_utils.support.jit import jit
from course_utils.tokenization.beyond_ascii import BeyondAscii
from course_utils.tokenization.trie_fast import (
    NOWHERE,
    ROOT,
    TOKEN,
    Ints,
    child,
    make_trie,
)
from course_utils.tokenization.wordpiece.bert_text import bert_normalize

BLANK, HASH, A, Z = b" #AZ"
ENDS_A_WORD = np.array([chr(n) in " " + string.punctuation for n in range(256)])


class LongestMatch:
    def __init__(
        self, id_of: Mapping[str, int], lowercase: bool, unknown: int, longest: int
    ) -> None:
        tokens = {t.encode(errors="surrogatepass"): i for t, i in id_of.items()}
        self._trie = make_trie({b"##": NOWHERE} | tokens)
        self._settings = bool(lowercase), unknown, longest
        self._normalize = BeyondAscii(partial(bert_normalize, lowercase=lowercase))

    def encode(self, text: str) -> list[int]:
        data = self._normalize(text).encode() + b" "
        return _match(self._trie, data, *self._settings).tolist()  # type: ignore[no-any-return]


@jit()
def _match(
    trie: Ints, data: bytes, lowercase: bool, unknown: int, longest: int
) -> Ints:
    """What is left to normalise in `data` is ASCII's capitals and punctuation."""
    ids, count, word = np.empty(len(data), np.int32), 0, 0
    within_a_word = child(trie, child(trie, ROOT, HASH), HASH)
    while word < len(data):
        if data[word] == BLANK:
            word += 1
            continue
        stop, letters = word + 1, 1
        while not (ENDS_A_WORD[data[word]] or ENDS_A_WORD[data[stop]]):
            stop, letters = stop + 1, letters + (data[stop] & 0xC0 != 0x80)
        start, before = word, count
        while start < stop:
            node = ROOT if start == word else within_a_word
            token, end = NOWHERE, stop
            for at in range(start, stop):
                byte = data[np.uintp(at)]
                node = child(trie, node, byte + 32 * (lowercase & (A <= byte <= Z)))
                if node == NOWHERE:
                    break
                if trie[np.uintp(node), TOKEN] != NOWHERE:
                    token, end = trie[np.uintp(node), TOKEN], at + 1
            if token == NOWHERE or letters > longest:
                count, token, end = before, unknown, stop
            ids[count], count, start = token, count + 1, end
        word = stop
    return ids[:count]
