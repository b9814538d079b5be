"""Cutting a document into passages, each of which knows where it came from."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath

from course_utils.data.formats.document import Document, Part
from course_utils.retrieval.chunking import chunk
from course_utils.tokenization.base import Tokenizer
from course_utils.tokenization.pieces import valid_unicode

PASSAGE_TOKENS = 128
CONTEXT = 200  # characters of name, title and headings
BASE64 = r"[A-Za-z0-9+/=_-]"
ENCODED = re.compile(
    rf"(?<=;base64,){BASE64}{{40,}}"  # a picture pasted into a page
    rf"|(?<!{BASE64}){BASE64}{{200,}}"
    rf"|^(?:[ \t]*{BASE64}{{60,}}\n){{3,}}"  # a key, or an attachment
    rf"(?:[ \t]*(?:{BASE64}{{20,}}|{BASE64}*=)$)?",  # and its last line
    re.MULTILINE,
)


@dataclass(frozen=True)
class Passage:
    """A stretch of one file, short enough for a model to read whole."""

    file: str  # from the indexed folder, with forward slashes
    place: str  # such as "lines 3-8", "page 2" or "cell 5"
    text: str
    title: str = ""  # the file's own, or else its name
    headings: tuple[str, ...] = ()  # that it stands under, from the outermost in

    @property
    def in_context(self) -> str:
        """What is searched: the file's name, title and headings, then the text.

        >>> Passage("a/bike.md", "line 9", "Patch it.", "Bike", ("Tyres",)).in_context
        'Bike > Tyres\\nPatch it.'
        """
        if not self.title:  # of an index in format 1
            return self.text
        names = [_name(self.file), self.title, *self.headings]
        context = " > ".join({name.casefold(): name for name in names}.values())
        if len(context) > CONTEXT:  # the two ends say the most
            context = f"{context[: CONTEXT // 2]} … {context[-CONTEXT // 2 :]}"
        return f"{context}\n{self.text}"


def cut_document(
    document: Document, file: str, tokenizer: Tokenizer, most: int
) -> list[Passage]:
    """No passage crosses a heading, a page or a cell, so an edit moves few cuts."""
    title = _one_line(document.title) or _sole_heading(document.parts) or _name(file)
    passages = []
    for headings, parts in _sections(document):
        texts = ENCODED.sub(_left_out, "\n".join(_clean(part.text) for part in parts))
        # Leaving out keeps the line ends, so a passage's lines say which its parts are.
        firsts = list(accumulate((p.text.count("\n") + 1 for p in parts), initial=0))
        line = done = 0
        for start, stop in chunk(texts, tokenizer, most):
            text, line = texts[start:stop], line + texts.count("\n", done, start)
            first, last = (
                parts[bisect_right(firsts, n) - 1].number
                for n in (line, line + text.count("\n"))
            )
            unit, done = document.unit, start
            place = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
            if any(map(str.isalnum, text)):
                passages.append(Passage(file, place, text, title, headings))
    return list(dict.fromkeys(passages))


def _sections(document: Document) -> Iterator[tuple[tuple[str, ...], list[Part]]]:
    """A heading with nothing under it but a deeper one joins that one's section."""
    above: dict[int, str] = {}
    parts: list[Part] = []
    has_body = False
    for part in document.parts:
        turns = document.unit in ("page", "cell") and parts
        ends = part.level and (has_body or part.level <= max(above, default=0))
        if (turns and part.number != parts[-1].number and has_body) or ends:
            yield tuple(filter(None, above.values())), parts
            parts, has_body = [], False
        if part.level:
            above = {level: name for level, name in above.items() if level < part.level}
            above[part.level] = _one_line(part.heading)
        parts.append(part)
        has_body |= not part.heading and any(map(str.isalnum, part.text))
    yield tuple(filter(None, above.values())), parts


def _sole_heading(parts: list[Part]) -> str:
    """The heading that opens the text, if all the others stand under it."""
    first = next((part for part in parts if part.text.strip()), Part("", 0))
    rivals = sum(0 < part.level <= first.level for part in parts)
    return _one_line(first.heading) if rivals == 1 else ""


def _left_out(found: re.Match[str]) -> str:
    """Paths are mostly in small letters, and a rule or a gene has no digit."""
    share = len(re.findall("[A-Z0-9]", found[0])) / len(found[0])
    is_encoded = share > 0.3 and all(
        re.search(c, found[0]) for c in (r"\d", "[A-Za-z]")
    )
    return "…" + "\n" * found[0].count("\n") if is_encoded else found[0]


def _name(file: str) -> str:
    return _one_line(re.sub("[_-]", " ", PurePosixPath(file).stem)) or file


def _one_line(text: str) -> str:
    return " ".join(_clean(text).split())[:CONTEXT]


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", valid_unicode(text).replace("\0", " "))
