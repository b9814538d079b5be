"""An index on disk: one zip of a JSON description and arrays, never a pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from course_utils.data.json_files import parse_json
from course_utils.retrieval.documents.keywords import Posting, make_postings
from course_utils.retrieval.documents.passages import Passage
from course_utils.retrieval.documents.store import (
    About,
    BadIndex,
    Contents,
    Vectors,
    damaged,
    no_index,
    read_about,
)
from course_utils.support.atomic import open_atomically
from course_utils.support.checks import InputError

ABOUT = "text-to-vectors-index.json"
ARRAYS = ("vectors", "posting_ids", "posting_weights")  # format 1 has only the first


class IndexFile:
    """A `Store` that is read whole, once, and searched exactly."""

    def __init__(self, path: Path) -> None:
        self.path = path / "course.index" if path.is_dir() else path
        self.name = str(self.path)

    def exists(self) -> bool:
        if not self.path.exists():
            return False
        if self.path.is_file():  # it began as an index, whatever befell the rest
            with self.path.open("rb") as file:
                if ABOUT.encode() in file.read(100):
                    return True
        raise BadIndex(
            f"{self.name} is not an index, or is damaged. Name another, or delete it "
            "yourself and run `course index` again."
        )

    def check_writable(self, width: int) -> None:
        path = self.path.resolve()
        folder = next(outer for outer in path.parents if outer.exists())
        if not folder.is_dir():
            raise InputError(f"Cannot write {self.name}: {folder} is not a folder.")
        for own in (folder, path):
            if own.exists() and not os.access(own, os.W_OK):
                raise InputError(f"Cannot write {self.name}: {own} is read-only.")

    def write(self, contents: Contents, *, afresh: bool) -> None:
        postings = make_postings([p.in_context for p in contents.passages])
        about = contents.about.saved_form() | {
            "passages": [astuple(passage) for passage in contents.passages],
            "words": {word: len(ids) for word, (ids, _) in postings.items()},
        }
        nothing = np.empty(0, np.int32), np.empty(0, np.float32)
        joined = map(np.concatenate, zip(nothing, *postings.values(), strict=True))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open_atomically(self.path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(ABOUT, json.dumps(about), zipfile.ZIP_DEFLATED)
            for name, array in zip(ARRAYS, [contents.vectors, *joined], strict=True):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)
        self.close()

    @contextmanager
    def reading(self) -> Iterator[About]:
        yield self.contents().about

    def contents(self) -> Contents:
        return self._loaded[0]

    def passages(self, ids: Iterable[int] | None = None) -> dict[int, Passage]:
        every = self.contents().passages
        return {n: every[n] for n in (range(len(every)) if ids is None else ids)}

    def nearest(self, query: Vectors, k: int) -> dict[int, float]:
        scores = self.contents().vectors @ query
        k = min(k, len(scores))
        enough = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
        best = enough[np.argsort(-scores[enough], kind="stable")[:k]]
        return dict(zip(best.tolist(), scores[best].tolist(), strict=True))

    def postings(self, words: list[str]) -> Mapping[str, Posting]:
        return self._postings

    def close(self) -> None:
        for kept in ("_loaded", "_postings"):
            vars(self).pop(kept, None)

    @cached_property
    def _postings(self) -> dict[str, Posting]:
        contents, counts, arrays = self._loaded
        if not arrays:
            return make_postings([passage.in_context for passage in contents.passages])
        ends = np.cumsum(list(counts.values()), dtype=int).tolist()
        return {
            word: (arrays[0][end - count : end], arrays[1][end - count : end])
            for (word, count), end in zip(counts.items(), ends, strict=True)
        }

    @cached_property
    def _loaded(self) -> tuple[Contents, dict[str, int], list[Any]]:
        if not self.exists():
            raise no_index(self.name)
        try:
            with zipfile.ZipFile(self.path) as archive:  # which checks the checksums
                saved = parse_json(archive.read(ABOUT), "its description")
                about = read_about(saved, self.name)
                names = ARRAYS if saved["version"] > 1 else ARRAYS[:1]
                vectors, *arrays = (_array(archive, name) for name in names)
            passages = [_passage(*own) for own in saved["passages"]]
            if vectors.ndim != 2 or len(vectors) != len(passages):
                raise InputError("its vectors do not match its passages")
            return Contents(about, passages, vectors), saved.get("words", {}), arrays
        except BadIndex:
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
            *(ValueError, LookupError, TypeError, SyntaxError),
        ) as error:
            raise damaged(self.name, error) from None


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(f"{name}.npy") as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def _passage(
    file: str, place: str, text: str, title: str = "", headings: Iterable[str] = ()
) -> Passage:
    return Passage(file, place, text, title, tuple(headings))
