"""WordPiece, BERT's tokenizer: in each word, take the longest token that fits."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

from course_utils.support.checks import InputError, look_up
from course_utils.tokenization.pieces import valid_unicode
from course_utils.tokenization.special import allowed_tokens, split_special
from course_utils.tokenization.storage import write_tokenizer
from course_utils.tokenization.streaming import whole_words
from course_utils.tokenization.wordpiece.bert_text import bert_normalize

if TYPE_CHECKING:
    from course_utils.tokenization.wordpiece.longest_match_fast import LongestMatch

UNKNOWN = "[UNK]"
SPECIAL_TOKENS = ("[PAD]", UNKNOWN, "[CLS]", "[SEP]", "[MASK]")
LONGEST_WORD = 100  # characters; BERT gives up on anything longer
WORTH_COMPILING = 300_000  # characters; a smaller job is done before Numba has loaded


def longest_match(word: str, vocabulary: Container[str]) -> list[str]:
    """The tokens of one word. If a part has no token, the word is unknown.

    >>> longest_match("cats", {"c", "cat", "##at", "##s"})
    ['cat', '##s']
    """
    tokens: list[str] = []
    start = 0
    while start < len(word):
        mark = "##" if start else ""
        for end in range(len(word), start, -1):  # the longest first
            token = mark + word[start:end]
            if token in vocabulary:
                break
        else:  # not even one character fits
            return [UNKNOWN]
        tokens.append(token)
        start = end
    return tokens


@dataclass(frozen=True)
class Alignment:
    """Ids, and for each the characters it came from and the number of its word."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    word_ids: list[int]


class WordPiece:
    """A list of tokens, in which "##" marks those that continue a word."""

    def __init__(self, tokens: Iterable[str], lowercase: bool) -> None:
        self.token_of = dict(enumerate(tokens))
        self.id_of = {token: i for i, token in self.token_of.items()}
        self.lowercase = lowercase
        self.vocab_size = len(self.token_of)
        self.special_tokens = {
            t: self.id_of[t] for t in SPECIAL_TOKENS if t in self.id_of
        }
        if UNKNOWN not in self.id_of:
            raise InputError(f"A WordPiece vocabulary needs the token {UNKNOWN}.")
        # Most text is a few thousand words over and over.
        self._remembered = lru_cache(maxsize=1 << 17)(self._encode_chunk)
        self._read = 0  # characters, in all calls

    def encode(self, text: str, *, allowed_special: Iterable[str] = ()) -> list[int]:
        """The ids of `text`, with no [CLS] or [SEP] added."""
        allowed = allowed_tokens(allowed_special, self.special_tokens)
        ids: list[int] = []
        for part in split_special(valid_unicode(text), allowed):
            if part in allowed:
                ids.append(self.id_of[part])
                continue
            self._read += len(part)
            is_plain = self._read < WORTH_COMPILING
            ids += self._encode_plain(part) if is_plain else self._fast.encode(part)
        return ids

    def encode_stream(self, blocks: Iterable[str]) -> Iterator[int]:
        """The ids of `"".join(blocks)`, without ever holding all of that text."""
        return chain.from_iterable(map(self.encode, whole_words(blocks)))

    def align(self, text: str) -> Alignment:
        """`encode`, with each token traced back to its place in `text`.

        >>> WordPiece(["[UNK]", "a", "##a"], lowercase=True).align("Aa a")
        Alignment(ids=[1, 2, 1], offsets=[(0, 1), (1, 2), (3, 4)], word_ids=[0, 0, 1])
        """
        # The place in `text` of each character of the normalised text.
        origin = [
            place
            for place, character in enumerate(text)
            for _ in bert_normalize(character, self.lowercase)
        ]
        result = Alignment([], [], [])
        words = re.finditer(r"[^ ]+", bert_normalize(text, self.lowercase))
        for number, word in enumerate(words):
            start = word.start()
            for n, token in enumerate(self._split_word(word[0])):
                end = (
                    word.end() if token == UNKNOWN else start + len(token) - 2 * (n > 0)
                )
                result.ids.append(self.id_of[token])
                result.offsets.append((origin[start], origin[end - 1] + 1))
                result.word_ids.append(number)
                start = end
        return result

    def tokenize(self, text: str) -> list[str]:
        """The tokens of `text`, as the vocabulary spells them."""
        return look_up(self.encode(text), self.token_of)

    def decode(self, ids: Iterable[int]) -> str:
        """The words, a space apart. Whatever normalising removed stays lost."""
        return " ".join(look_up(ids, self.token_of)).replace(" ##", "")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load_tokenizer` reads."""
        write_tokenizer(path, "wordpiece", self._saved_form())

    def _saved_form(self) -> dict[str, object]:
        return {"lowercase": self.lowercase, "tokens": list(self.token_of.values())}

    def __reduce__(self) -> tuple[object, ...]:
        """Leave the cache behind when copied to another process."""
        return WordPiece, (list(self.token_of.values()), self.lowercase)

    def __repr__(self) -> str:
        return f"<WordPiece with {self.vocab_size:,} tokens>"

    def _split_word(self, word: str) -> list[str]:
        return (
            longest_match(word, self.id_of) if len(word) <= LONGEST_WORD else [UNKNOWN]
        )

    @cached_property
    def _fast(self) -> "LongestMatch":
        from course_utils.tokenization.wordpiece.longest_match_fast import LongestMatch

        return LongestMatch(
            self.id_of, self.lowercase, self.id_of[UNKNOWN], LONGEST_WORD
        )

    def _encode_plain(self, text: str) -> Iterator[int]:
        return chain.from_iterable(
            self._remembered(chunk) if len(chunk) < 40 else self._encode_chunk(chunk)
            for chunk in text.replace("\n", " ").split(" ")
        )

    def _encode_chunk(self, chunk: str) -> tuple[int, ...]:
        words = bert_normalize(chunk, self.lowercase).split()
        return tuple(self.id_of[t] for word in words for t in self._split_word(word))
