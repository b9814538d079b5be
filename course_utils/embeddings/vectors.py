"""A table of word vectors, and the questions that one asks of it."""

import difflib
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils.embeddings.vector_files import BadRows, read_vectors, write_vectors
from course_utils.support.checks import InputError

Vector = NDArray[np.float32]


class UnknownWord(KeyError):
    """A word has no vector. The message suggests near spellings that have one."""

    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would put it in quotes


def unit(vectors: ArrayLike) -> Vector:
    """Each row scaled to length 1. A row of zeros stays as it is.

    >>> unit([[0, 2], [0, 0]]).tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """
    rows = np.asarray(vectors, np.float32)
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths))


class WordVectors:
    """Words, commonest first, and a (words, dim) table with a row for each."""

    def __init__(self, words: Iterable[str], table: ArrayLike) -> None:
        self.words = list(words)
        self.table = np.asarray(table, np.float32)
        self.id_of = {word: i for i, word in enumerate(self.words)}
        if self.table.ndim != 2 or len(self.table) != len(self.words):
            raise InputError(
                f"{len(self.words)} words need a table with that many rows, not one "
                f"of shape {self.table.shape}."
            )
        if len(self.id_of) < len(self.words):
            ((word, _),) = Counter(self.words).most_common(1)
            raise InputError(f"{word!r} is listed more than once.")

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.id_of

    def __repr__(self) -> str:
        return f"<{len(self):,} word vectors of {self.table.shape[1]} dimensions>"

    def __getitem__(self, word: str) -> Vector:
        if not isinstance(word, str):
            raise TypeError(f"Expected a word (a str), not {word!r}.")
        if word not in self.id_of:
            near = difflib.get_close_matches(word.lower(), self.words, cutoff=0.7)
            guess = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
            raise UnknownWord(f"{word!r} is not among the {len(self):,} words.{guess}")
        return np.array(self.table[self.id_of[word]])

    def similarity(self, a: str, b: str) -> float:
        """The cosine of the angle between two words' vectors."""
        return float(unit(self[a]) @ unit(self[b]))

    def nearest(
        self, query: str | Vector, k: int = 5, *, leave_out: Collection[str] = ()
    ) -> dict[str, float]:
        """The k words closest to a vector, or to another word, with their cosines.

        >>> WordVectors(["sea", "tax", "tide"], [[1, 0], [0, 1], [2, 0]]).nearest("sea")
        {'tide': 1.0, 'tax': 0.0}
        """
        if k < 0:
            raise InputError(f"k must be 0 or more, not {k}.")
        skip = {leave_out} if isinstance(leave_out, str) else set(leave_out)
        if isinstance(query, str):
            skip, query = skip | {query}, self[query]
        if np.shape(query) != self.table.shape[1:]:
            dim = self.table.shape[1]
            raise InputError(f"The query must be one word, or {dim} numbers.")
        lengths = np.sqrt(np.einsum("ij,ij->i", self.table, self.table))
        cosines = self.table @ unit(query) / np.where(lengths == 0, 1, lengths)
        best = np.argsort(-cosines, kind="stable")[: k + len(skip)]
        found = [(self.words[i], float(cosines[i])) for i in best]
        return dict([pair for pair in found if pair[0] not in skip][:k])

    def analogy(
        self, a: str, b: str, c: str, k: int = 5, *, keep_inputs: bool = False
    ) -> dict[str, float]:
        """a is to b as c is to what? The words nearest to b - a + c."""
        target = unit(self[b]) - unit(self[a]) + unit(self[c])
        return self.nearest(target, k, leave_out=[] if keep_inputs else [a, b, c])

    def save(self, path: str | os.PathLike[str], *, binary: bool = False) -> None:
        """Write the word2vec text format, or its binary one. gensim reads both."""
        write_vectors(path, self.words, self.table, binary=binary)

    def _saved_form(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "id_of"}


def load_vectors(
    path: str | os.PathLike[str],
    *,
    limit: int | None = None,
    bad_rows: BadRows = "refuse",
) -> WordVectors:
    """Read a word2vec file, text or binary, or a GloVe one; at most `limit` words.

    With `bad_rows="skip"`, a row that cannot be read is left out, with a warning.
    """
    return WordVectors(*read_vectors(path, limit, bad_rows))
