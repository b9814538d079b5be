"""The installed package as a wheel again, for an instructor to hand out.

A build tool would need the repository. This needs only what was installed.
"""

import base64
import hashlib
from importlib import metadata

from course_utils.book.start import pages_of_book
from course_utils.support.checks import InputError
from course_utils.support.own_files import own_files
from course_utils.support.zips import zipped

WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def as_wheel() -> tuple[str, bytes]:
    """Its file's name, and its content."""
    try:
        package = metadata.distribution("text-to-vectors")
    except metadata.PackageNotFoundError:
        raise InputError(
            "Install the package first, so that it can be copied."
        ) from None
    stem = f"text_to_vectors-{package.version}"
    files = {name: path.read_bytes() for name, path in own_files().items()}
    for name, path in pages_of_book().items():
        files[f"course_utils/book/pages/{name}"] = path.read_bytes()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (package.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = WHEEL.encode()
    lines = [
        f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()
    ]
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
