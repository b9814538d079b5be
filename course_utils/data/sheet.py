"""A CSV file that can have a few cells changed, and keep every other byte."""

import codecs
import csv
import io
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.data.text import check_size, encoding_of
from course_utils.support.checks import InputError
from course_utils.support.texts import plain

if TYPE_CHECKING:
    from _csv import Reader

csv.field_size_limit(1 << 30)  # a Moodle worksheet may hold a whole essay in a cell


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
    lines: list[list[str]]  # the values
    written: list[str]  # the text of each of those lines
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

    @property
    def data(self) -> bytes:
        return self.text.encode(self.codec)

    def changed(self, column: int, values: Mapping[int, str]) -> "Sheet":
        """With these rows of one column replaced."""
        written, lines = list(self.written), list(self.lines)
        for row, value in values.items():
            line = written[row].rstrip("\r\n")
            cells = self._cells_as_written(line)
            # A spreadsheet drops the empty cells at the end of a row.
            cells += [""] * (column + 1 - len(cells))
            cell = io.StringIO()  # a decimal comma may need quotes
            csv.writer(cell, delimiter=self.delimiter).writerow([value])
            cells[column] = cell.getvalue().removesuffix("\r\n") if value else ""
            written[row] = self.delimiter.join(cells) + written[row][len(line) :]
            lines[row] = next(_reader([written[row]], self.delimiter))
        mark = "\ufeff" if self.text.startswith("\ufeff") else ""
        return replace(
            self, text="".join([mark, *written]), lines=lines, written=written
        )

    def _cells_as_written(self, line: str) -> list[str]:
        """With their own quotes and spaces, which `csv.writer` would not give back."""
        pieces = iter(line.split(self.delimiter))
        return [
            self.delimiter.join(islice(pieces, 1 + value.count(self.delimiter)))
            for value in next(_reader([line], self.delimiter))
        ]


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Sheet:
    """The header is the first line that `is_header`, by whichever delimiter."""
    check_size([path], path)
    data = path.read_bytes()
    codec = encoding_of(data, str(path))
    if codec in ("utf_16", "utf_32"):  # to be written back in the same byte order
        codec += "_le" if data.startswith(codecs.BOM_UTF16_LE) else "_be"
    text = data.decode(codec)
    file = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
    headers = [
        (number, delimiter)
        for delimiter in ",;\t|"
        for number, line in enumerate(islice(_reader(file, delimiter), 20))
        if is_header({plain(_value(field)) for field in line})
    ]
    if not headers:
        raise InputError(f"{path} is not a CSV file with the columns {wanted}.")
    # Cut at its comma, Canvas's own "Student, Test" would pass for a header too.
    number, delimiter = min(headers, key=lambda header: header[0])
    return Sheet(text, codec, delimiter, *_lines(file, delimiter, path), number)


def _reader(lines: list[str], delimiter: str, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _lines(
    file: list[str], delimiter: str, path: Path
) -> tuple[list[list[str]], list[str]]:
    reader, start = _reader(file, delimiter), 0
    lines, written = [], []
    for line in reader:
        own, start = file[start : reader.line_num], reader.line_num
        lines.append(line)
        written.append("".join(own))
        try:  # a quote that is left open swallows the rows after it
            if re.search(r"[\r\n]", "".join(line)):
                next(_reader(own, delimiter, strict=True))
        except csv.Error:
            raise InputError(
                f"{path}, row {len(lines)} has a stray or unclosed quote. Mend it, or "
                "save the file again from a spreadsheet."
            ) from None
    return lines, written


def _value(field: str) -> str:
    text = field.strip()
    if quoted := re.fullmatch(r'="(.*)"', text, re.S):  # ="007" keeps an id's zeros
        text = quoted[1].replace('""', '"').strip()
    return text
