"""A CSV file that can have a few cells changed, and keep the look that it had."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from course_utils.data.text import check_size, encoding_of
from course_utils.support.checks import InputError

csv.field_size_limit(1 << 30)  # a Moodle worksheet may hold a whole essay in a cell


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
    text: str  # with its byte order mark and its line ends
    codec: str
    delimiter: str
    lines: list[list[str]]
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
        lines = [list(line) for line in self.lines]
        for row, value in values.items():
            # A spreadsheet drops the empty cells at the end of a row.
            lines[row] += [""] * (column + 1 - len(lines[row]))
            lines[row][column] = value
        (line_end, *_) = re.findall(r"\r\n?|\n", f"{self.text}\n")
        text = "\ufeff" if self.text.startswith("\ufeff") else ""
        for line in lines:
            # With its own line end, the writer quotes a cell that holds any kind.
            csv.writer(written := io.StringIO(), delimiter=self.delimiter).writerow(
                line
            )
            text += written.getvalue().removesuffix("\r\n") + line_end
        if not self.text.endswith(line_end):
            text = text.removesuffix(line_end)
        return text.encode(self.codec)


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Sheet:
    """The header is the first line that `is_header`, by whichever delimiter."""
    check_size([path], path)
    data = path.read_bytes()
    codec = encoding_of(data, str(path))
    if codec in ("utf_16", "utf_32"):  # to be written back in the same byte order
        codec += "_le" if data.startswith(codecs.BOM_UTF16_LE) else "_be"
    text = data.decode(codec)
    for delimiter in ",;\t|":
        for number, line in enumerate(islice(_reader(text, delimiter), 20)):
            if is_header({plain(_value(field)) for field in line}):
                return Sheet(
                    text, codec, delimiter, _lines(text, delimiter, path), number
                )
    raise InputError(f"{path} is not a CSV file with the columns {wanted}.")


def _reader(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    file = io.StringIO(text.removeprefix("\ufeff"), newline="")
    spaced = bool(re.search(rf'[{delimiter}] "\w', text))  # as people type it
    return csv.reader(file, delimiter=delimiter, skipinitialspace=spaced, strict=strict)


def _lines(text: str, delimiter: str, path: Path) -> list[list[str]]:
    """Strictly, or a quote that is never closed would swallow the rows after it."""
    lines: list[list[str]] = []
    try:
        lines.extend(_reader(text, delimiter, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(lines) + 1} has a stray or unclosed quote ({error}). "
            "Mend it, or save the file again from a spreadsheet."
        ) from None
    return lines


def _value(field: str) -> str:
    text = field.strip()
    if quoted := re.fullmatch(r'="(.*)"', text, re.S):  # ="007" keeps an id's zeros
        text = quoted[1].replace('""', '"').strip()
    return text
