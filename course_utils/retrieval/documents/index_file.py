"""An index on disk: one zip of a JSON description and an array, never a pickle."""

import json
import zipfile
import zlib
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from course_utils.data.json_files import parse_json
from course_utils.retrieval.documents.passages import Passage
from course_utils.support.atomic import open_atomically
from course_utils.support.checks import InputError

FORMAT, VERSION = "text-to-vectors index", 1
ABOUT, VECTORS = "text-to-vectors-index.json", "vectors.npy"


class BadIndex(InputError):
    """An index cannot be used. The message names it and says why."""


@dataclass(frozen=True)
class StoredIndex:
    model: str
    fingerprint: str  # of the model: see `SentenceEncoder.fingerprint`
    folder: str
    passages: list[Passage]
    vectors: NDArray[np.float32]  # (passages, width)


def write_index(path: Path, index: StoredIndex) -> None:
    about = {
        "format": FORMAT,
        "version": VERSION,
        "model": index.model,
        "fingerprint": index.fingerprint,
        "folder": index.folder,
        "passages": [astuple(passage) for passage in index.passages],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(ABOUT, json.dumps(about), zipfile.ZIP_DEFLATED)
        with archive.open(VECTORS, "w", force_zip64=True) as member:
            np.save(member, index.vectors)


def is_index(path: Path) -> bool:
    """Whether a file began as an index, whatever has happened to the rest of it."""
    with path.open("rb") as file:
        return ABOUT.encode() in file.read(100)


def read_index(path: Path) -> StoredIndex:
    if not path.is_file():
        raise BadIndex(f"There is no index at {path}. Make one with `course index`.")
    if not is_index(path):
        raise BadIndex(
            f"{path} is not an index, or is damaged. Name another, or delete it "
            "yourself and run `course index` again."
        )
    try:
        with zipfile.ZipFile(path) as archive:  # which checks each member's checksum
            about = parse_json(archive.read(ABOUT), "its description")
            if about["version"] > VERSION:
                raise BadIndex(
                    f"{path} is in format version {about['version']}, and this package "
                    f"reads up to {VERSION}. Update the package."
                )
            with archive.open(VECTORS) as member:
                vectors = np.lib.format.read_array(member, allow_pickle=False)
        passages = [Passage(*fields) for fields in about["passages"]]
        if vectors.ndim != 2 or len(vectors) != len(passages):
            raise InputError("its vectors do not match its passages")
        return StoredIndex(
            about["model"], about["fingerprint"], about["folder"], passages, vectors
        )
    except BadIndex:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ValueError, LookupError, TypeError, SyntaxError),
    ) as error:
        raise BadIndex(
            f"The index {path} is damaged ({error}). Run `course index` with "
            "--rebuild to make it again."
        ) from None
