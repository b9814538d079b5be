"""Putting files on the site, in folders named by their content."""

import gzip
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FOLDER = "live"


def publish(site: Path, part: str, files: Mapping[str, bytes]) -> str:
    """Returns the folder's address in the site. No cache can serve another build's."""
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + files[name])
    address = f"{FOLDER}/{part}-{digest.hexdigest()[:12]}/"
    for name, content in files.items():
        (site / address / name).parent.mkdir(parents=True, exist_ok=True)
        (site / address / name).write_bytes(content)
    return address


def publish_packed(site: Path, part: str, files: Mapping[str, bytes]) -> dict[str, Any]:
    """Gzipped by us and unpacked by the page, so a stated size holds on any server."""
    packed = {
        f"{name}.packed": gzip.compress(content, 6, mtime=0)
        for name, content in files.items()
    }
    size = sum(map(len, packed.values()))
    return {"folder": publish(site, part, packed), "files": list(files), "bytes": size}
