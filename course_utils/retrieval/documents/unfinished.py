"""Embedding in small batches that are kept, so that an interrupted run can go on.

They wait in the course's cache, under hashes of the index's name and of their texts.
"""

import hashlib
import shutil
import uuid
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from course_utils.data.cache import cache_dir
from course_utils.retrieval.documents.store import Vectors
from course_utils.retrieval.encoder import SentenceEncoder
from course_utils.support.atomic import open_atomically
from course_utils.support.batches import batches_by_length
from course_utils.support.progress import Progress

BATCH_TOKENS = 2_048  # the most work that an interruption costs


class Unfinished:
    def __init__(self, index: str, encoder: SentenceEncoder) -> None:
        self._folder, self._encoder = cache_dir() / "unfinished" / _key(index), encoder
        self._can_keep = True

    def kept(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """The vectors that an earlier run with this model made for any of these."""
        found: dict[str, Vectors] = {}
        for path in self._folder.glob(f"{self._encoder.fingerprint}-*.npz"):
            # A damaged batch is only embedded again.
            with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
                found |= _read(path)
        return {text: found[key] for text in texts if (key := _key(text)) in found}

    def embed(self, texts: Sequence[str], progress: Progress) -> dict[str, Vectors]:
        lengths = [len(self._encoder.frame(text)) for text in texts]
        vectors, done, total = dict[str, Vectors](), 0, sum(lengths)
        for numbers in reversed(batches_by_length(lengths, tokens=BATCH_TOKENS)):
            batch = [texts[n] for n in numbers]
            rows = self._encoder.encode_document(batch)
            vectors.update(zip(batch, rows, strict=True))
            if self._can_keep:
                self._keep(batch, rows)
            progress(done := done + sum(lengths[n] for n in numbers), total)
        return vectors

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _keep(self, texts: list[str], vectors: Vectors) -> None:
        path = self._folder / f"{self._encoder.fingerprint}-{uuid.uuid4().hex}.npz"
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with open_atomically(path) as file:
                np.savez(file, keys=list(map(_key, texts)), vectors=vectors)
        except FileNotFoundError:
            pass  # another run has just finished, and taken the folder away
        except OSError as error:
            self._can_keep = False
            warnings.warn(
                f"If this run is interrupted it must start again, since {cache_dir()} "
                f"cannot be written: {error.strerror}.",
                stacklevel=2,
            )


def _read(path: Path) -> dict[str, Vectors]:
    with path.open("rb") as file, np.load(file) as batch:
        return dict(zip(batch["keys"].tolist(), batch["vectors"], strict=True))


def _key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
