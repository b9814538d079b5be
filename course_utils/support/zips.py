"""Making a zip in memory."""

import io
import zipfile
from collections.abc import Mapping


def zipped(files: Mapping[str, str | bytes], comment: bytes = b"") -> bytes:
    """With no dates, so that the same files give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.comment = comment
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
