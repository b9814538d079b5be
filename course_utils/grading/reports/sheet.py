"""A CSV file that can have a few cells changed, and keep every other byte.

The `csv` module reads values but not where they stand, so it would write the file
back with its own quotes and line ends.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from course_utils.data.text import decode_exactly

Field = re.Match[str]


def plain(text: str) -> str:
    """Text to compare: without case, accents, or spare spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def as_number(text: str) -> float | None:
    """With a decimal point or a decimal comma. None if it is not a finite number."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@dataclass(frozen=True)
class Sheet:
    text: str
    codec: str
    delimiter: str
    lines: list[list[Field]]
    header: int  # which of the lines

    @cached_property
    def names(self) -> list[str]:
        return [_value(field) for field in self.lines[self.header]]

    @cached_property
    def rows(self) -> list[int]:
        """The numbers of the lines below the header that have something in them."""
        below = range(self.header + 1, len(self.lines))
        return [row for row in below if any(map(_value, self.lines[row]))]

    def place(self, name: str) -> int | None:
        return self._places.get(plain(name))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {plain(name): n for n, name in reversed([*enumerate(self.names)])}

    def get(self, row: int, column: str | int) -> str:
        place = column if isinstance(column, int) else self.place(column)
        line = self.lines[row]
        return _value(line[place]) if place is not None and place < len(line) else ""

    def filled(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file, with these rows of one column replaced."""
        pieces, copied = [], 0
        for row, value in sorted(values.items()):
            line = self.lines[row]
            field = line[min(column, len(line) - 1)]
            short = column + 1 - len(line)  # a spreadsheet drops empty cells at the end
            if self.delimiter in value or field[1].startswith('"'):
                value = f'"{value}"'
            start = field.end(1) if short > 0 else field.start(1)
            pieces += [self.text[copied:start], self.delimiter * short, value]
            copied = field.end(1)
        return "".join([*pieces, self.text[copied:]]).encode(self.codec)


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Sheet:
    """The header is the first line that `is_header`, by whichever delimiter."""
    text, codec = decode_exactly(path.read_bytes(), str(path))
    for delimiter in ",;\t|":
        lines = list(_lines(text, delimiter))
        for number, line in enumerate(lines[:20]):
            if is_header({plain(_value(field)) for field in line}):
                return Sheet(text, codec, delimiter, lines, number)
    raise ValueError(f"{path} is not a CSV file with the columns {wanted}.")


def _lines(text: str, delimiter: str) -> Iterator[list[Field]]:
    mark = re.escape(delimiter)
    field = rf'((?: *"(?:[^"]|"")*+")?[^{mark}\r\n]*)({mark}|\r\n|\r|\n|\Z)'
    line = []
    for found in re.compile(field).finditer(text, text.startswith("\ufeff")):
        line.append(found)
        if found[2] != delimiter:
            yield line
            line = []


def _value(field: Field) -> str:
    text = field[1].strip()
    if quoted := re.fullmatch(r'=?"(.*)"', text, re.S):  # ="007" keeps an id's zeros
        text = quoted[1].replace('""', '"').strip()
    return text
