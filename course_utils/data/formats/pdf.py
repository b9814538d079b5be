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
BROKEN_WORD = re.compile("[\x02\ufffe]")  # PDFium's marks for a hyphen at a line's end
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
        parts, scanned, bookmarks = [], [], _bookmarks(pdf)
        for n, page in enumerate(pdf, start=1):
            text = BROKEN_WORD.sub("", page.get_textpage().get_text_range())
            text = LIGATURE.sub(lambda f: unicodedata.normalize("NFKC", f[0]), text)
            if not text.strip() and any(page.get_objects()):  # or else it is blank
                scanned.append(str(n))
            lines = [Part(line, n) for line in text.splitlines()]
            parts += _with_headings(lines, bookmarks[n])
            page.close()
        title = pdf.get_metadata_value("Title")
    if scanned and not any(part.text.strip() for part in parts):
        raise TextFileError(f"{path} has no text, as if it were a scan. {RECOGNISE}")
    pages = f"page{'s' * (len(scanned) > 1)} {', '.join(scanned)}"
    lost = f"It has pictures but no text on {pages}. {RECOGNISE}" if scanned else ""
    return Document("page", parts, title, lost)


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
        spelt = re.compile(rf"(?:\S+ )?{re.escape(plain(mark.heading))}")  # 2.1 Tides
        later = range(at, len(lines))
        line = next((n for n in later if spelt.fullmatch(plain(lines[n].text))), None)
        if line is None:
            lines.insert(at, mark)
        else:
            lines[at := line] = mark._replace(text=lines[line].text)
        at += 1
    return lines
