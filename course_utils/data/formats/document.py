"""What every reader gives: a file's text, its headings, and each part's place."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Part(NamedTuple):
    """A line or a paragraph."""

    text: str
    number: int  # of its line, page, cell or paragraph, from 1
    level: int = 0  # above 0 if it opens a section. Deeper sections have higher levels
    heading: str = ""  # that section's name. With none, it only closes the one before


@dataclass(frozen=True)
class Document:
    unit: Literal["line", "page", "cell", "paragraph"]
    parts: list[Part]
    title: str = ""  # if the file states one apart from its text
    lost: str = ""  # a sentence on what could not be read, if anything

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)


def numbered(text: str) -> list[Part]:
    return [Part(line, n) for n, line in enumerate(text.split("\n"), start=1)]
