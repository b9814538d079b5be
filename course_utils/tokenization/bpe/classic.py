"""BPE as Sennrich et al. (2016) used it: on letters, with a mark for a word's end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from course_utils.support.checks import InputError
from course_utils.tokenization.bpe.merges import Merge, Word, apply_merges
from course_utils.tokenization.bpe.merges_fast import learn_merges_fast
from course_utils.tokenization.words.word_tokenizer import UNKNOWN

END_OF_WORD = "</w>"


def spell(word: str) -> Word[str]:
    return (*word, END_OF_WORD)


@dataclass(frozen=True)
class ClassicBPE:
    """The letters that training met, and the merges that it learnt."""

    alphabet: frozenset[str]
    merges: tuple[Merge[str], ...]

    def split(self, word: str) -> list[str]:
        """The tokens of one word. A letter that training never met is unknown."""
        symbols = tuple(s if s in self.alphabet else UNKNOWN for s in spell(word))
        return list(apply_merges(symbols, (merge.pair for merge in self.merges)))

    def _saved_form(self) -> dict[str, object]:
        merges = [[*merge.pair, merge.count] for merge in self.merges]
        return {"alphabet": sorted(self.alphabet), "merges": merges}

    @classmethod
    def _from_saved_form(cls, alphabet: list[str], merges: list[Any]) -> Self:
        return cls(frozenset(alphabet), tuple(Merge((a, b), n) for a, b, n in merges))


def train_classic_bpe(frequencies: Mapping[str, int], steps: int) -> ClassicBPE:
    """Learn up to `steps` merges from words and how often each occurs.

    >>> train_classic_bpe({"at": 2, "cat": 3}, steps=2).split("hat")
    ['<|unk|>', 'at</w>']
    """
    for word, frequency in frequencies.items():
        if END_OF_WORD in word:
            raise InputError(f"{word!r} holds the end-of-word mark {END_OF_WORD}.")
        if frequency < 1:
            raise InputError(f"{word!r} has frequency {frequency}; the least is 1.")
    words = {spell(word): frequency for word, frequency in frequencies.items()}
    alphabet = frozenset({END_OF_WORD}.union(*words))
    return ClassicBPE(alphabet, tuple(learn_merges_fast(words, steps)))
