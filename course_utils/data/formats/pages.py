"""Web pages, and Word's documents, which are turned into those."""

import re
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.data.formats.document import Document, Part
from course_utils.data.text import TextFileError
from course_utils.support.extras import require_extra

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

HEADINGS = [f"h{level}" for level in range(7)]  # h0 is ours, for Word's style Title
BLOCKS = {
    *HEADINGS,
    *("p", "div", "li", "dt", "dd", "tr", "pre", "blockquote", "figcaption", "caption"),
    *("article", "section", "main", "aside", "header", "footer", "summary", "address"),
}
NOT_PROSE = ["title", "script", "style", "template", "noscript", "nav", "svg"]
GAPS = {"br": "\n", "td": " ", "th": " ", "option": " "}


def read_html(path: Path) -> Document:
    from bs4 import UnicodeDammit

    # A page may name its own encoding, which our reader of plain text would not see.
    page = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8"], is_html=True)
    if page.unicode_markup is None or "\0" in page.unicode_markup:
        raise TextFileError(f"{path} is not a web page. Save it again, in UTF-8.")
    soup = _parsed(re.sub("\r\n?", "\n", page.unicode_markup))
    title = soup.find(lambda tag: tag.name == "title" and not tag.find_parent("svg"))
    name = title.get_text() if title else ""
    return Document("line", list(_paragraphs(soup)), name)


def read_word(path: Path) -> Document:
    """With its tables, text boxes and notes, and any tracked changes accepted."""
    require_extra("documents", "mammoth")
    import mammoth

    with path.open("rb") as file:
        page = mammoth.convert_to_html(
            file,
            style_map="p[style-name='Title'] => h0:fresh",
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        )
    parts = enumerate(_paragraphs(_parsed(page.value)), start=1)
    has_formulas = any("oMath" in message.message for message in page.messages)
    lost = "Its equations were left out." if has_formulas else ""
    return Document("paragraph", [p._replace(number=n) for n, p in parts], lost=lost)


def _parsed(page: str) -> "BeautifulSoup":
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # that it looks like XML, or a name
        return BeautifulSoup(page, "html.parser")


def _paragraphs(soup: "BeautifulSoup") -> Iterator[Part]:
    for tag in [*soup.find_all(NOT_PROSE), *soup.select("a.headerlink")]:
        tag.extract()
    for _, run in groupby(_strings(soup), key=lambda string: id(string[0])):
        blocks, texts, lines = zip(*run, strict=True)
        kind, text = blocks[0].name, "".join(texts)
        if not text.strip():
            continue
        line = next(n for n, own in zip(lines, texts, strict=True) if own.strip())
        text = text.strip("\n") if kind == "pre" else " ".join(text.split())
        section = (HEADINGS.index(kind) + 1, text) if kind in HEADINGS else (0, "")
        yield Part(f"{text}\n", line, *section)


def _strings(soup: "BeautifulSoup") -> Iterator[tuple["Tag", str, int]]:
    """Each stretch of text, with the block that it is in, and the line of its start."""
    from bs4.element import NavigableString, Tag

    line, block_of = 1, dict[int, Tag]()
    for node in soup.descendants:
        block = block_of.get(id(node.parent), soup)
        if isinstance(node, Tag):
            block = block_of[id(node)] = node if node.name in BLOCKS else block
            line = node.sourceline or line
            yield block, GAPS.get(node.name, ""), line
            continue
        text = str(node)
        if type(node) is NavigableString:  # and not a comment or the like
            yield block, text, line + text.count("\n") - text.lstrip().count("\n")
        line += text.count("\n")
