"""The text layer of a PDF, with its bookmarks for headings."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from course_utils.data.formats.document import Document, Part
from course_utils.data.text import TextFileError
from course_utils.support.extras import require_extra
from course_utils.support.texts import plain

LIGATURE = re.compile("[\ufb00-\ufb06]")
BREAK = re.compile("[\x02\ufffe]")  # PDFium's marks for a hyphen at a line's end
BROKEN_WORD = re.compile(rf"\b(\w*+){BREAK.pattern}(?=(\w*))")
STAMP = 20  # characters: a scan may bear this much text, such as a page number
RECOGNISE = "Run it through text recognition (OCR) first."


def read_pdf(path: Path) -> Document:
    require_extra("documents", "pypdfium2")
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(path.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise TextFileError(f"{path} is locked with a password.") from None
        raise
    with pdf:
        texts, scanned, bookmarks = [], [], _bookmarks(pdf)
        for n, page in enumerate(pdf, start=1):
            text = page.get_textpage().get_text_range().strip()
            texts.append(
                LIGATURE.sub(lambda f: unicodedata.normalize("NFKC", f[0]), text)
            )
            pictures = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE] if text else None
            if len(text) < STAMP and any(page.get_objects(pictures)):
                scanned.append(str(n))
            page.close()
        title = pdf.get_metadata_value("Title")
    parts = []
    for n, text in enumerate(_mended(texts), start=1):
        parts += _with_headings(
            [Part(line, n) for line in text.splitlines()], bookmarks[n]
        )
    if scanned and not any(letter.isalpha() for text in texts for letter in text):
        raise TextFileError(f"{path} has no text, as if it were a scan. {RECOGNISE}")
    pages = f"page{'s' * (len(scanned) > 1)} {', '.join(scanned)}"
    lost = (
        f"It has pictures but hardly any text on {pages}. {RECOGNISE}"
        if scanned
        else ""
    )
    return Document("page", parts, title, lost)


def _mended(pages: list[str]) -> list[str]:
    """Is a hyphen at a line's end the word's own? The rest of the document says."""
    whole = "\n".join(pages).lower()
    words = set(re.findall(r"\w+", whole))
    compounds = set(re.findall(r"\b(\w++)-(?=(\w+))", whole))
    breaks_words = any(a + b in words for a, b in BROKEN_WORD.findall(whole))

    def mend(found: re.Match[str]) -> str:
        is_own = not breaks_words or (found[1].lower(), found[2].lower()) in compounds
        return found[1] + "-" * is_own

    return [BREAK.sub("-", BROKEN_WORD.sub(mend, page)) for page in pages]


def _bookmarks(pdf: Any) -> dict[int, list[Part]]:
    """By page."""
    found = defaultdict(list)
    for mark in pdf.get_toc():
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            found[index + 1].append(
                Part("", index + 1, mark.level + 1, mark.get_title())
            )
    return found


def _with_headings(lines: list[Part], bookmarks: list[Part]) -> list[Part]:
    """A bookmark goes on the line that spells it, or else as high up as it can."""
    at = 0
    for mark in bookmarks:
        later = range(at, len(lines))
        line = next((n for n in later if _spells(lines[n].text, mark.heading)), None)
        if line is None:
            lines.insert(at, mark)
        else:
            lines[at := line] = mark._replace(text=lines[line].text)
        at += 1
    return lines


def _spells(line: str, heading: str) -> bool:
    """Whether a line is the heading, after any number, or the first of its lines."""
    wanted, words = plain(heading).replace(" ", ""), plain(line).split()
    return any(
        text == wanted or (len(text) > 15 and wanted.startswith(text))
        for text in filter(None, ["".join(words), "".join(words[1:])])
    )
