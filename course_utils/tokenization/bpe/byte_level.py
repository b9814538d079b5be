"""Byte-level BPE, the tokenizer of the GPT models: cut, take bytes, merge."""

import os
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from course_utils.data import stream_text
from course_utils.support.checks import InputError, check_text, each_text, look_up
from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization.bpe.merges_fast import learn_merges_fast
from course_utils.tokenization.pieces import (
    PATTERNS,
    compiled,
    split_pieces,
    valid_unicode,
)
from course_utils.tokenization.special import allowed_tokens, split_special
from course_utils.tokenization.storage import write_tokenizer
from course_utils.tokenization.streaming import in_batches

if TYPE_CHECKING:
    import tiktoken

    from course_utils.tokenization.bpe.ranks_fast import RankTable

BYTES = [bytes([value]) for value in range(256)]


class ByteBPE:
    """A table from tokens to ids, a pattern that cuts text, and special tokens."""

    def __init__(
        self,
        ranks: Mapping[bytes, int],
        pattern: str = PATTERNS["gpt2"],
        special_tokens: Mapping[str, int] | None = None,
    ) -> None:
        self._ranks, self._special = dict(ranks), dict(special_tokens or {})
        self.pattern = compiled(pattern).pattern
        self._token_of = _invert(self._ranks, self._special)
        self.vocab_size = max(self._token_of) + 1  # the rows of an embedding table

    @property
    def ranks(self) -> Mapping[bytes, int]:
        """Each ordinary token's id, which is also its priority: lowest first."""
        return MappingProxyType(self._ranks)

    @property
    def special_tokens(self) -> Mapping[str, int]:
        """Each special token's id."""
        return MappingProxyType(self._special)

    def encode(self, text: str, *, allowed_special: Iterable[str] = ()) -> list[int]:
        """The ids of `text`.

        Text that spells a special token stays text, unless `allowed_special` names
        that token or is "all".
        """
        allowed = allowed_tokens(allowed_special, self._special)
        if not allowed:
            return self._table.encode(check_text(text))
        ids: list[int] = []
        for part in split_special(check_text(text), allowed):
            ids += (
                [self._special[part]] if part in allowed else self._table.encode(part)
            )
        return ids

    def encode_stream(
        self, blocks: Iterable[str], *, allowed_special: Iterable[str] = ()
    ) -> Iterator[int]:
        """The ids of `"".join(blocks)`, without ever holding all of that text."""
        allowed = allowed_tokens(allowed_special, self._special)
        if self.pattern not in PATTERNS.values():
            raise InputError(
                f"Streaming needs one of the patterns {', '.join(PATTERNS)}: there is "
                "no telling how far ahead another one looks. Use encode()."
            )
        settle = partial(self._settle, allowed=allowed)
        finish = partial(self.encode, allowed_special=allowed)
        return chain.from_iterable(in_batches(each_text(blocks), settle, finish))

    def encode_file(
        self, path: str | os.PathLike[str], *, allowed_special: Iterable[str] = ()
    ) -> Iterator[int]:
        """The ids of `read_text(path)`, as a stream."""
        return self.encode_stream(stream_text(path), allowed_special=allowed_special)

    def tokenize(self, text: str) -> list[bytes]:
        """The tokens of `text`, as bytes."""
        return self.token_bytes(self.encode(text))

    def token_bytes(self, ids: Iterable[int]) -> list[bytes]:
        """The bytes of each token. One token may hold only a part of a character."""
        return look_up(ids, self._token_of)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of `ids`, with U+FFFD for any character that is incomplete."""
        return b"".join(self.token_bytes(ids)).decode("utf-8", errors="replace")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load_tokenizer` reads."""
        write_tokenizer(path, "byte-bpe", self._saved_form())

    def _saved_form(self) -> dict[str, object]:
        ranks = {b64encode(token).decode(): i for token, i in self._ranks.items()}
        return {
            "pattern": self.pattern,
            "special_tokens": self._special,
            "ranks": ranks,
        }

    @classmethod
    def _from_saved_form(cls, ranks: dict[str, int], **rest: Any) -> Self:
        return cls({b64decode(t, validate=True): i for t, i in ranks.items()}, **rest)

    def to_tiktoken(self, name: str = "course") -> "tiktoken.Encoding":
        """The same tokenizer, run by tiktoken."""
        import tiktoken

        return tiktoken.Encoding(
            name,
            pat_str=self.pattern,
            mergeable_ranks=dict(self._ranks),
            special_tokens=dict(self._special),
        )

    def __repr__(self) -> str:
        return f"<ByteBPE with {len(self._token_of):,} tokens>"

    @cached_property
    def _table(self) -> "RankTable":
        # Numba is slow to import, and only encoding needs it.
        from course_utils.tokenization.bpe.ranks_fast import RankTable

        return RankTable(self._ranks, self.pattern)

    def _settle(self, text: str, allowed: frozenset[str]) -> tuple[list[int], str]:
        """The ids of what no later text can change, and the text that is left."""
        text = valid_unicode(text)
        # After this place, a special token may have begun that is not yet whole.
        sure = len(text) - max(map(len, allowed), default=0)
        start = done = 0
        for part in split_special(text, allowed):
            if part in allowed and start <= sure:
                done = start + len(part)
            start += len(part)
        sure = max(done, sure)
        ids, rest = self._table.settle(text[done:sure])
        before = self.encode(text[:done], allowed_special=allowed)
        return before + ids, rest + text[sure:]


def train_byte_bpe(
    texts: Iterable[str],
    vocab_size: int,
    *,
    pattern: str = PATTERNS["gpt2"],
    special_tokens: Iterable[str] = (),
    progress: Progress = no_progress,
) -> ByteBPE:
    """Learn a tokenizer: 256 bytes, then the merges, then any special tokens.

    It has `vocab_size` tokens in all, or fewer if the text runs out of pairs.

    >>> train_byte_bpe(["to be or not to be"], 259).tokenize("to bed")
    [b'to', b' be', b'd']
    """
    special = list(dict.fromkeys(each_text(special_tokens)))
    steps = vocab_size - len(BYTES) - len(special)
    if steps < 0:
        raise InputError(f"vocab_size must be at least {vocab_size - steps}.")
    pieces: Counter[str] = Counter()
    for text in each_text(texts):
        pieces.update(split_pieces(text, pattern))
    words = {
        tuple(map(BYTES.__getitem__, piece.encode("utf-8"))): frequency
        for piece, frequency in pieces.items()
    }
    merges = learn_merges_fast(words, steps, progress)
    tokens = BYTES + [merge.token for merge in merges]
    ranks = {token: rank for rank, token in enumerate(tokens)}
    special_ids = {token: i for i, token in enumerate(special, start=len(tokens))}
    return ByteBPE(ranks, pattern, special_ids)


def _invert(ranks: dict[bytes, int], special: dict[str, int]) -> dict[int, bytes]:
    """Id -> bytes, once the table is known to encode any text and get it back."""
    if missing := [byte for byte in BYTES if byte not in ranks]:
        raise InputError(f"Every byte needs a token, and {missing[0]!r} has none.")
    if "" in special or b"" in ranks:
        raise InputError("A token cannot be empty.")
    token_of = {i: token for token, i in ranks.items()}
    token_of |= {i: token.encode("utf-8") for token, i in special.items()}
    if len(token_of) < len(ranks) + len(special):
        raise InputError("Two tokens have the same id.")
    if not all(isinstance(i, int) and 0 <= i < 2**31 - 1 for i in token_of):
        raise InputError("Ids must be whole numbers from 0 to 2**31 - 2.")
    return token_of
