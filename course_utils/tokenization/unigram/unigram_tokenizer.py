"""The Unigram tokenizer: tokens have probabilities, and the likeliest cut wins."""

import math
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Self

from course_utils.support.checks import InputError, look_up
from course_utils.support.randomness import (
    Seed,
    python_generator,
)
from course_utils.support.renamed import formerly
from course_utils.tokenization.pieces import valid_unicode
from course_utils.tokenization.special import allowed_tokens, split_special
from course_utils.tokenization.storage import write_tokenizer
from course_utils.tokenization.streaming import whole_words
from course_utils.tokenization.unigram.character_map import CharacterMap
from course_utils.tokenization.unigram.segmentations import (
    LONGEST_TOKEN,
    sample_segmentation,
)

if TYPE_CHECKING:
    from course_utils.tokenization.unigram.segmentations_fast import BestPath

SPACE = "▁"
UNKNOWN = "<unk>"
SPECIAL_TOKENS = ("<pad>", "</s>", UNKNOWN)


def mark_spaces(text: str) -> str:
    """Put one SPACE before each word, in place of any run of white space."""
    return "".join(SPACE + word for word in re.findall(rf"[^ \t\r\n{SPACE}]+", text))


class Unigram:
    """SPECIAL_TOKENS, then tokens with their log probabilities, as in T5."""

    def __init__(self, log_p: Mapping[str, float], character_map: bytes = b"") -> None:
        for token, score in log_p.items():
            if token in SPECIAL_TOKENS or not 0 < len(token) <= LONGEST_TOKEN:
                raise InputError(
                    f"{token!r} is reserved, empty or too long for a token."
                )
            if not -math.inf < score <= 0:
                raise InputError(f"{token!r} has {score}, which is no log probability.")
        self.log_p = dict(log_p)
        self.token_of = dict(enumerate([*SPECIAL_TOKENS, *log_p]))
        self.id_of = {token: i for i, token in self.token_of.items()}
        self.special_tokens = {token: self.id_of[token] for token in SPECIAL_TOKENS}
        self.vocab_size = len(self.token_of)
        self._packed_map = character_map
        self._map = CharacterMap(character_map) if character_map else None

    def normalize(self, text: str) -> str:
        """The string that is cut into tokens."""
        return mark_spaces(self._mapped(text))

    def encode(self, text: str, *, allowed_special: Iterable[str] = ()) -> list[int]:
        """The ids of the most probable segmentation, with no </s> added."""
        allowed = allowed_tokens(allowed_special, self.special_tokens)
        if not allowed:
            return self._best_path.encode(self._mapped(text))[0]
        ids: list[int] = []
        for part in split_special(text, allowed):
            if part in allowed:
                ids.append(self.id_of[part])
            else:
                ids += self._best_path.encode(self._mapped(part))[0]
        return ids

    def encode_stream(self, blocks: Iterable[str]) -> Iterator[int]:
        """The ids of `"".join(blocks)`, without ever holding all of that text."""
        if SPACE not in self.log_p or any(SPACE in token[1:] for token in self.log_p):
            blocks = ["".join(blocks)]  # a token might reach across a cut
        else:
            blocks = whole_words(blocks)
        return self._best_path.encode_stream(map(self._mapped, blocks))

    @formerly(seed="rng")
    def sample(self, text: str, seed: Seed, alpha: float = 1.0) -> list[int]:
        """The ids of a random segmentation. A smaller `alpha` gives more variety."""
        generator, tokens = python_generator(seed), []
        for word in re.findall(f"{SPACE}[^{SPACE}]*", self.normalize(text)):
            for known, letters in groupby(word, self.log_p.__contains__):
                if known:
                    tokens += sample_segmentation(
                        "".join(letters), self.log_p, generator, alpha
                    )
                else:
                    tokens.append(UNKNOWN)
        return [self.id_of[token] for token in tokens]

    def tokenize(self, text: str) -> list[str]:
        """The tokens of `text`, as the vocabulary spells them."""
        return look_up(self.encode(text), self.token_of)

    def decode(self, ids: Iterable[int]) -> str:
        """The normalised text, with single spaces."""
        return (
            "".join(look_up(ids, self.token_of)).replace(SPACE, " ").removeprefix(" ")
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load_tokenizer` reads."""
        write_tokenizer(path, "unigram", self._saved_form())

    def _saved_form(self) -> dict[str, object]:
        return {
            "log_p": self.log_p,
            "character_map": b64encode(self._packed_map).decode(),
        }

    @classmethod
    def _from_saved_form(cls, log_p: dict[str, float], character_map: str) -> Self:
        return cls(log_p, b64decode(character_map))

    def __repr__(self) -> str:
        return f"<Unigram with {self.vocab_size:,} tokens>"

    def _mapped(self, text: str) -> str:
        text = valid_unicode(text)
        return self._map.apply(text) if self._map else text

    @cached_property
    def _best_path(self) -> "BestPath":
        from course_utils.tokenization.unigram.segmentations_fast import (
            BestPath,  # imports Numba
        )

        id_of = {token: self.id_of[token] for token in self.log_p}
        scores = [self.log_p.get(token, 0.0) for token in self.id_of]
        return BestPath(id_of, scores, self.id_of[UNKNOWN], SPACE)
