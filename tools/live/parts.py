"""Putting each part that runs in the browser on the site."""

import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_utils.retrieval import SentenceEncoder
from tools.live import model, npm, python, search
from tools.live.examples import examples
from tools.live.files import publish, publish_packed
from tools.live.sections import Section


@dataclass(frozen=True)
class Parts:
    settings: dict[str, Any]  # by name, what a page's script may be told
    credits: str  # as HTML


def publish_parts(
    site: Path, kept: Path, sections: Sequence[Section], names: Iterable[object]
) -> Parts:
    """`kept` is a folder for what is slow to get. `names` lead the search's results."""
    kept.mkdir(parents=True, exist_ok=True)
    scripts, packages = npm.bundle()
    encoder = SentenceEncoder()
    passages = search.passage_files(sections, encoder)
    with TemporaryDirectory() as folder:
        search.write_pagefind(sections, index := Path(folder))
        found = [path for path in index.rglob("*") if path.is_file()]
        index_files = {p.relative_to(index).as_posix(): p.read_bytes() for p in found}
    index_files["names.json"] = json.dumps(list(names)).encode()
    settings = {
        "scripts": publish(site, "scripts", scripts),
        "search": publish(site, "search", index_files),
        "python": publish_packed(site, "python", python.files(kept)),
        "model": publish_packed(site, "model", model.files(encoder, kept)),
        "passages": publish_packed(site, "passages", passages),
        "examples": examples(encoder),
    }
    credited = {name: npm.describe(name) for name in sorted([*packages, "pagefind"])}
    credited["numpy"] = python.describe_numpy(kept)
    return Parts(settings, _credits(site, credited))


def _credits(site: Path, credited: dict[str, tuple[str, str, str]]) -> str:
    texts = ["\n\n".join([name, *about]) for name, about in credited.items()]
    notices = {"licences.txt": f"\n\n{'=' * 72}\n".join(texts).encode()}
    items = "".join(
        f"<li><code>{name}</code> {version}: {html.escape(licence)}</li>"
        for name, (version, licence, _) in credited.items()
    )
    link = f'<a href="../{publish(site, "credits", notices)}licences.txt">notices</a>'
    return f"<p>This build holds these packages, with their {link}:</p><ul>{items}</ul>"
