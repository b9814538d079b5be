"""Writing a file so that a reader finds the old content or the new, never a part."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from course_utils.support.folders import as_path


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8 beside `path`, then rename it into place."""
    with open_atomically(path) as file:
        file.write(text.encode())


@contextmanager
def open_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file for bytes, which takes the name `path` only if the block ends well."""
    target = as_path(path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        # Name the caller's file, not the draft that they never heard of.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def keep_copy(path: Path, label: str) -> Path:
    """Copy `name.ext` to the first `name-label-N.ext` that is free."""
    names = (path.with_stem(f"{path.stem}-{label}-{n}") for n in count(1))
    copy = next(name for name in names if not name.exists())
    with open_atomically(copy) as file:
        file.write(path.read_bytes())
    return copy
