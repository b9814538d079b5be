"""Reading a folder of notes as passages, each of which knows where it came from."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from course_utils.data import TextFileError, read_text
from course_utils.retrieval.chunking import chunk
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
        raise ValueError(f"{folder} is not a folder.")
    passages: list[Passage] = []
    skipped: list[str] = []
    for path in _files(folder, skipped):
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


def _files(folder: Path, skipped: list[str]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        skipped.append(f"Cannot read {error.filename}: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=note):
        # Hidden folders hold copies and tools: .git, .ipynb_checkpoints, .venv.
        folders[:] = sorted(f for f in folders if f[0] != "." and f != "__MACOSX")
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$")):
                yield Path(parent, name)


def _passages(path: Path, tokenizer: Tokenizer, most: int) -> Iterator[tuple[str, str]]:
    if not path.is_file():  # a pipe would never end
        raise TextFileError(f"{path} is a broken link, or not an ordinary file.")
    text, is_notebook = read_text(path), path.suffix.lower() == ".ipynb"
    for number, part in enumerate(_cells(text, path) if is_notebook else [text], 1):
        part = unicodedata.normalize("NFC", PICTURE.sub("…", valid_unicode(part)))
        line, counted = 1, 0
        # No passage crosses a heading, so an edit moves the cuts of one section only.
        edges = [0, *(heading.start() for heading in HEADING.finditer(part)), len(part)]
        for first, last in pairwise(edges):
            for start, stop in chunk(part[first:last], tokenizer, most):
                line += part.count("\n", counted, counted := first + start)
                passage = part[first + start : first + stop]
                end = line + passage.count("\n")
                lines = f"line {line}" if end == line else f"lines {line}-{end}"
                yield f"cell {number}" if is_notebook else lines, passage


def _cells(text: str, path: Path) -> list[str]:
    """What was typed in each cell. Outputs are left out."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TextFileError(f"{path} is not a notebook, or is cut short.") from None
