"""The book's two indexes: Pagefind's, and the vectors that chapter 13's box asks."""

import html
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from course_utils.data import cached
from course_utils.retrieval import SentenceEncoder, chunk
from course_utils.retrieval.encoder import embed
from tools.live.npm import MODULES
from tools.live.sections import GLOSSARY, Section

OWN = "Ask the book"  # the section that holds the box, and suggests what to ask
FEWEST_WORDS = 25  # a shorter paragraph seldom stands alone


def write_pagefind(sections: Sequence[Section], folder: Path) -> None:
    """Each section is indexed as a page of its own, so that a hit opens right there."""
    with TemporaryDirectory() as pages:
        # The glossary is searched apart, entry by entry.
        listed = [one for one in sections if one.page != GLOSSARY]
        for number, section in enumerate(listed):
            Path(pages, f"{number}.html").write_text(_as_page(section), "utf-8")
        program = MODULES / "pagefind/lib/runner/bin.cjs"
        options = ["--silent", "--site", pages, "--output-path", str(folder)]
        subprocess.run(["node", program, *options], check=True)
    for unused in [*folder.glob("*-ui.*"), *folder.glob("*highlight*")]:
        unused.unlink()


def _as_page(section: Section) -> str:
    about = {"title": section.title, "link": section.link, "book": section.page_title}
    meta = "".join(
        f'<meta data-pagefind-meta="{key}[content]" content="{html.escape(value)}">'
        for key, value in about.items()
    )
    meta += f'<meta data-pagefind-filter="part:{section.page.partition("/")[0]}">'
    text = "".join(_weighted(paragraph, section.bold) for paragraph in section.prose)
    head = f'<head><meta charset="utf-8">{meta}</head>'
    return f'<html lang="en">{head}<body>{text}</body></html>'


def _weighted(paragraph: str, bold: Sequence[str]) -> str:
    """Bold type marks the place where a term is explained, so it counts for more."""
    terms = "|".join(map(re.escape, bold)) or "(?!)"
    paragraph = paragraph.replace("`", "")
    parts = map(html.escape, re.split(rf"(?<!\S)((?:{terms})\W?)(?!\S)", paragraph))
    forms = cycle(["{}", '<b data-pagefind-weight="6">{}</b>'])
    return f"<p>{''.join(map(str.format, forms, parts))}</p>"


def passage_files(
    sections: Sequence[Section], encoder: SentenceEncoder
) -> dict[str, bytes]:
    """The lessons' paragraphs, and the direction of each one's vector in 8 bits."""
    passages = list(_passages(sections, encoder))
    rows = [encoder.frame(passage["text"]) for passage in passages]
    vectors = cached(embed, encoder.body, rows, encoder.pooling)[0]
    small = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True))
    return {
        "passages.json": json.dumps(passages).encode(),
        "vectors": small.astype(np.int8).tobytes(),
    }


def _passages(
    sections: Sequence[Section], encoder: SentenceEncoder
) -> Iterator[dict[str, str]]:
    for section in (one for one in sections if one.is_lesson and one.title != OWN):
        for paragraph in section.prose:
            for start, stop in chunk(paragraph, encoder.tokenizer, 200):
                if len((text := paragraph[start:stop]).split()) >= FEWEST_WORDS:
                    yield {
                        "text": text,
                        "link": section.link,
                        "title": section.full_title,
                    }
