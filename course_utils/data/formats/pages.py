"""Web pages, and Word's documents, which are turned into those."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.data.formats.document import Document, Part
from course_utils.data.text import TextFileError
from course_utils.support.extras import require_extra
from course_utils.support.zips import zipped

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

HEADINGS = [f"h{level}" for level in range(7)]  # h0 is ours, for Word's style Title
BLOCKS = {
    *HEADINGS,
    *("p", "div", "li", "dt", "dd", "tr", "pre", "blockquote", "figcaption", "caption"),
    *("article", "section", "main", "aside", "header", "footer", "summary", "address"),
}
NOT_PROSE = ["title", "script", "style", "template", "noscript", "svg", "annotation"]
APART = ["td", "th", "option", "button", "label", "textarea"]
# What a browser takes these names to mean.
SUPERSETS = {
    **dict.fromkeys(["iso-8859-1", "latin1", "us-ascii"], "cp1252"),
    **{"gb2312": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949"},
}
# Word's wrappers that Mammoth would pass over, text and all, such as a merged field's.
WRAPPER = re.compile(rb"</?w:(?:fldSimple|customXml|dir|bdo|ruby|rubyBase)\b[^>]*>")


def read_html(path: Path) -> Document:
    from bs4 import UnicodeDammit

    class AsABrowser(UnicodeDammit):
        CHARSET_ALIASES = UnicodeDammit.CHARSET_ALIASES | SUPERSETS

    # A page may name its own encoding, which our reader of plain text would not see.
    page = AsABrowser(path.read_bytes(), user_encodings=["utf-8"], is_html=True)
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

    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if n.endswith((".xml", ".rels"))]
        unwrapped = zipped({n: WRAPPER.sub(b"", archive.read(n)) for n in names})
    page = mammoth.convert_to_html(
        io.BytesIO(unwrapped),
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
    # Of a menu only the links go, since one that is never closed holds the whole page.
    links = [link for menu in soup.find_all("nav") for link in menu.find_all("a")]
    for tag in [
        *soup.find_all(NOT_PROSE),
        *soup.find_all("a", class_="headerlink"),
        *links,
    ]:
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
            yield block, "\n" * (node.name == "br") or " " * (node.name in APART), line
            continue
        text = str(node)
        if type(node) is NavigableString:  # and not a comment or the like
            yield block, text, line + text.count("\n") - text.lstrip().count("\n")
        line += text.count("\n")
