"""Reading a folder of notes as passages, each of which knows where it came from."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from course_utils.data import TextFileError, read_text
from course_utils.data.json_files import read_json
from course_utils.retrieval.chunking import Span, chunk
from course_utils.support.checks import InputError
from course_utils.support.folders import not_entered, walk
from course_utils.tokenization.base import Tokenizer
from course_utils.tokenization.pieces import valid_unicode

SUFFIXES = (".txt", ".md", ".ipynb")
HEADING = re.compile(r"(?<=\n\n)#{1,6} ")
PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")  # pasted into Markdown


@dataclass(frozen=True)
class Passage:
    file: str  # from the indexed folder, with forward slashes
    place: str  # such as "lines 3-8" or "cell 5"
    text: str


def read_folder(
    folder: Path, tokenizer: Tokenizer, most: int
) -> tuple[list[Passage], list[str]]:
    """The passages of all the files, and a sentence for each file that was skipped."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    passages: list[Passage] = []
    skipped: list[str] = []
    for path in walk(folder):
        if path.is_dir():
            skipped.append(not_entered(path))
        if path.is_dir() or path.suffix.lower() not in SUFFIXES:
            continue
        name = path.relative_to(folder).as_posix()
        try:
            found = [
                Passage(name, place, text)
                for place, text in _passages(path, tokenizer, most)
            ]
        except TextFileError as error:
            skipped.append(str(error))
            continue
        if not found:
            skipped.append(f"{path} has no text.")
        passages += found
    return passages, skipped


def _passages(path: Path, tokenizer: Tokenizer, most: int) -> Iterator[tuple[str, str]]:
    if not path.is_file():  # a pipe would never end
        raise TextFileError(f"{path} is a broken link, or not an ordinary file.")
    is_notebook = path.suffix.lower() == ".ipynb"
    for number, text in enumerate(
        _cells(path) if is_notebook else [read_text(path)], 1
    ):
        text = unicodedata.normalize("NFC", PICTURE.sub("…", valid_unicode(text)))
        line_ends = [found.start() for found in re.finditer("\n", text)]
        for start, stop in _spans(text, tokenizer, most):
            first, last = (
                bisect_left(line_ends, start) + 1,
                bisect_left(line_ends, stop) + 1,
            )
            lines = f"line {first}" if first == last else f"lines {first}-{last}"
            yield f"cell {number}" if is_notebook else lines, text[start:stop]


def _spans(text: str, tokenizer: Tokenizer, most: int) -> Iterator[Span]:
    """No passage crosses a heading, so an edit moves the cuts of one section only."""
    headings = [heading.start() for heading in HEADING.finditer(text)]
    for begin, end in pairwise([0, *headings, len(text)]):
        for start, stop in chunk(text[begin:end], tokenizer, most):
            yield begin + start, begin + stop


def _cells(path: Path) -> list[str]:
    """What was typed in each cell. Outputs are left out."""
    try:
        return ["".join(cell["source"]) for cell in read_json(path)["cells"]]
    except (LookupError, TypeError):
        raise TextFileError(f"{path} is not a notebook.") from None
