"""The book's two indexes: Pagefind's, and the vectors that chapter 13's box asks."""

import html
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from course_utils.data import cached
from course_utils.retrieval import SentenceEncoder, chunk
from course_utils.retrieval.encoder import embed
from tools.live.npm import MODULES
from tools.live.sections import Section

FEWEST_WORDS = 25  # a shorter paragraph seldom stands alone


def write_pagefind(sections: Sequence[Section], folder: Path) -> None:
    """Each section is indexed as a page of its own, so that a hit opens right there."""
    with TemporaryDirectory() as pages:
        for number, section in enumerate(sections):
            Path(pages, f"{number}.html").write_text(_as_page(section), "utf-8")
        program = ["node", MODULES / "pagefind/lib/runner/bin.cjs", "--silent"]
        subprocess.run([*program, "--site", pages, "--output-path", folder], check=True)
    for unused in [*folder.glob("*-ui.*"), *folder.glob("*highlight*")]:
        unused.unlink()


def _as_page(section: Section) -> str:
    about = {"title": section.title, "link": section.link, "book": section.page_title}
    about["kind"] = "lesson" if section.is_lesson else "other"
    meta = "".join(
        f'<meta data-pagefind-meta="{key}[content]" content="{html.escape(value)}">'
        for key, value in about.items()
    )
    text = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in section.prose)
    for term in section.bold:  # which marks the place where a term is explained
        word = rf"(?<![\w&#]){re.escape(html.escape(term))}(?!\w)(?![^<]*>)"
        text = re.sub(word, r'<b data-pagefind-weight="6">\g<0></b>', text, count=1)
    weight = 1 if section.is_lesson else 0.5
    body = f'<body><main data-pagefind-weight="{weight}">{text}</main></body>'
    return f'<html lang="en"><head><meta charset="utf-8">{meta}</head>{body}</html>'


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
    for section in (one for one in sections if one.is_lesson and not one.has_model):
        for paragraph in section.prose:
            for start, stop in chunk(paragraph, encoder.tokenizer, 200):
                if len((text := paragraph[start:stop]).split()) >= FEWEST_WORDS:
                    yield {"text": text, "link": section.link, "title": section.full_title}
