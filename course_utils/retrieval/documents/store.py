"""What an index holds, and what a place that keeps one must be able to do."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from course_utils.retrieval.documents.keywords import Posting
from course_utils.retrieval.documents.passages import Passage
from course_utils.support.checks import InputError

Vectors = NDArray[np.float32]

FORMAT, VERSION = "text-to-vectors index", 2


class BadIndex(InputError):
    """An index cannot be used. The message names it and says why."""


@dataclass(frozen=True)
class About:
    model: str
    fingerprint: str  # of the model: see `SentenceEncoder.fingerprint`
    folder: str
    prompts: dict[str, str] = field(default_factory=dict)  # beyond the model's files'
    checksums: str = ""  # of the model's files, if `QuickEncoder` can read them

    def saved_form(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **asdict(self)}


@dataclass(frozen=True)
class Contents:
    about: About
    passages: list[Passage]
    vectors: Vectors  # (passages, width)


class Store(Protocol):
    """A file or a database. A passage has a number there, until the next `write`."""

    name: str  # for messages, so with no password

    def exists(self) -> bool:
        """Raises `BadIndex` if something else is in the index's place."""

    def check_writable(self, width: int) -> None: ...

    def write(self, contents: Contents, *, afresh: bool) -> None:
        """Whole, or not at all."""

    def reading(self) -> AbstractContextManager[About]:
        """The methods below are called within this, and see one state of the index."""

    def contents(self) -> Contents: ...

    def passages(self, ids: Iterable[int] | None = None) -> dict[int, Passage]:
        """These, or all."""

    def nearest(self, query: Vectors, k: int) -> dict[int, float]:
        """Passage -> dot product, best first."""

    def postings(self, words: list[str]) -> Mapping[str, Posting]:
        """At least those of these words."""

    def close(self) -> None:
        """It opens again if it is used again."""


def read_about(saved: Mapping[str, Any], name: str) -> About:
    if saved["version"] > VERSION:
        raise BadIndex(
            f"{name} is in format version {saved['version']}, and this package reads "
            f"up to {VERSION}. Update the package."
        )
    return About(**{f.name: saved[f.name] for f in fields(About) if f.name in saved})


def no_index(name: str) -> BadIndex:
    return BadIndex(f"There is no index at {name}. Make one with `course index`.")


def damaged(name: str, cause: object) -> BadIndex:
    return BadIndex(
        f"The index {name} is damaged ({cause}). Run `course index` with --rebuild to "
        "make it again."
    )
