"""SentencePiece's normaliser: a table of replacements that ships inside each model.

T5's is close to NFKC, but only its own table gives its ids. The table is a length,
then a trie over UTF-8 packed as a "double array", then the replacement strings.
"""

from collections.abc import Iterator

import numpy as np

from course_utils.support.checks import InputError
from course_utils.tokenization.beyond_ascii import BeyondAscii


class CharacterMap:
    def __init__(self, packed: bytes) -> None:
        size = int.from_bytes(packed[:4], "little")
        if size < 1024 or size % 1024 or 4 + size > len(packed):
            raise InputError("The table of character replacements is damaged.")
        self._units: list[int] = np.frombuffer(packed, "<u4", size // 4, 4).tolist()
        self._strings = packed[4 + size :]
        self.apply = BeyondAscii(self._replace)  # no rule changes visible ASCII alone

    def _replace(self, text: str) -> str:
        """At each place, use the longest rule that fits, or copy a byte."""
        data, result, place = text.encode(), bytearray(), 0
        while place < len(data):
            copy = place + 1, data[place : place + 1]
            place, replacement = max(self.rules(data, place), default=copy)
            result += replacement
        return result.decode()

    def rules(self, data: bytes, place: int = 0) -> Iterator[tuple[int, bytes]]:
        """The end and the replacement of each rule that fits here, shortest first."""
        node = self._children(0)
        for i in range(place, len(data)):
            node ^= data[i]
            if self._units[node] & 0x800000FF != data[i]:
                break
            ends_a_rule = self._units[node] & 0x100
            node = self._children(node)
            if ends_a_rule:
                at = self._units[node] & 0x7FFFFFFF
                yield i + 1, self._strings[at : self._strings.index(0, at)]

    def _children(self, node: int) -> int:
        unit = self._units[node]
        return node ^ (unit >> 10) << (8 if unit & 0x200 else 0)
