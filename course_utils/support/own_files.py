"""The package's own files, for whatever must carry a copy of it."""

from pathlib import Path

from course_utils import PACKAGE
from course_utils.support.folders import walk


def own_files() -> dict[str, Path]:
    """By their paths from the folder above the package, less the book's pages."""
    files = walk(PACKAGE, leave_out=[PACKAGE / "book/pages"])
    return {path.relative_to(PACKAGE.parent).as_posix(): path for path in files}
