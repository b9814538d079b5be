"""The data cache: checked at every use, and repaired by fetching again.

A download goes to a folder of its own, is checked there, and only then takes its
real name in one rename. However it is interrupted, no reader sees half of it.
"""

import errno
import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from course_utils.data.origins import (
    WRONG_CHECKSUM,
    DataError,
    Origin,
    OtherFiles,
    file_sha256,
)
from course_utils.data.sources import Source, find_source
from course_utils.support.folders import as_path

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def cache_dir() -> Path:
    """Where data is kept: `COURSE_CACHE` if that is set, else the user's cache."""
    if chosen := os.environ.get("COURSE_CACHE"):
        return as_path(chosen).absolute()
    return user_cache_path("text-to-vectors", appauthor=False)


def fetch(name: str) -> Path:
    """The folder with a source's files, downloaded first if missing or damaged."""
    source = find_source(name)
    if folder := own_folder(source):
        if missing := missing_files(source, folder):
            raise DataError(
                f"{source.variable} names {folder}, which lacks {', '.join(missing)}."
            )
        return folder
    folder = _cached_folder(source)
    if _is_intact(source, folder):  # needs no lock, so a read-only cache works
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_intact(source, folder):  # whoever held the lock may have done it
                _download(source, folder)
    except OSError as error:
        if error.errno in DISK_FULL:
            problem = "the disk is full. Free some space"
        else:
            problem = f"{error.strerror or error}. Make that folder writable"
        raise DataError(
            f"Cannot store {name!r} in {cache_dir()}: {problem}, "
            "or set COURSE_CACHE to another folder, and try again."
        ) from None
    return folder


def status(source: Source) -> str:
    """One of: own folder, cached, damaged, not fetched. Downloads nothing."""
    if own_folder(source):
        return "own folder"
    folder = _cached_folder(source)
    if not folder.exists():
        return "not fetched"
    return "cached" if _is_intact(source, folder) else "damaged"


def own_folder(source: Source) -> Path | None:
    """The folder that the user has put in a source's place, if any."""
    sys.audit("course_utils.source", source.variable)  # tells the book's build of it
    if not (chosen := os.environ.get(source.variable)):
        return None
    folder = as_path(chosen)
    if not folder.is_dir():
        raise DataError(f"{source.variable} names {folder}, which is not a folder.")
    return folder


def missing_files(source: Source, folder: Path) -> list[str]:
    return [pattern for pattern in source.files if not any(folder.glob(pattern))]


def checksum(source: Source, folder: Path) -> str:
    """The SHA-256 of a listing of each file's name and its own SHA-256."""
    paths = [path for pattern in source.files for path in folder.glob(pattern)]
    listing = sorted(f"{path.name} {file_sha256(path)}\n" for path in paths)
    return hashlib.sha256("".join(listing).encode()).hexdigest()


def _cached_folder(source: Source) -> Path:
    # With the checksum in the name, two releases can share a cache, and a repair
    # cannot delete a folder of the user's that happens to be called "speeches".
    return cache_dir() / "sources" / f"{source.name}-{source.sha256[:12]}"


def _is_intact(source: Source, folder: Path) -> bool:
    try:
        return checksum(source, folder) == source.sha256
    except OSError:
        return False


def _download(source: Source, folder: Path) -> None:
    """Try each origin in turn. The caller holds the lock."""
    for left_by_a_killed_run in folder.parent.glob(f"{folder.name}.partial-*"):
        shutil.rmtree(left_by_a_killed_run, ignore_errors=True)
    failures: list[Exception] = []
    for origin in source.origins:
        with tempfile.TemporaryDirectory(
            prefix=f"{folder.name}.partial-", dir=folder.parent
        ) as scratch:
            draft = Path(scratch, "files")
            draft.mkdir()
            if failure := _try_origin(source, origin, draft):
                failures.append(failure)
                continue
            if folder.exists():
                folder.rename(Path(scratch, "damaged"))
            draft.rename(folder)
            return
    state = "is damaged in the cache" if folder.exists() else "is not in the cache"
    lines = [f"{source.name!r} {state} and could not be downloaded."]
    for origin, failure in zip(source.origins, failures, strict=True):
        reason = str(failure).partition("\n")[0] or type(failure).__name__
        lines.append(f"  {origin}: {reason}")
    own = f"set {source.variable} to a folder that holds {', '.join(source.files)}."
    if any(isinstance(failure, OtherFiles) for failure in failures):
        lines.append(
            "The connection works, but the files have changed or gone since this "
            f"release of the course. Update the course, or {own}"
        )
    else:
        lines.append(
            "Check your connection and try again. To work offline, run `course data` "
            f"on a connected machine and copy its cache to {cache_dir()}, or {own}"
        )
    raise DataError("\n".join(lines))


def _try_origin(source: Source, origin: Origin, draft: Path) -> Exception | None:
    """Download into `draft`; the reason if that did not give the right files."""
    try:
        origin.download(source.files, draft)
    except Exception as error:  # every HTTP client has exceptions of its own
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise
        return error
    return None if _is_intact(source, draft) else OtherFiles(WRONG_CHECKSUM)
