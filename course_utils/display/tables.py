"""Small tables of results."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from course_utils.display.output import escape, show

WORDS = re.compile(r"\W*[^\W\d]{2}")


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table, with whole numbers grouped in thousands and floats to two places."""
    cells = [[_format(value) for value in row] for row in rows]
    lines = [header, *cells]
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    text = "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)
    # Numbers line up on the right, and words on the left.
    words = {n for row in cells for n, cell in enumerate(row) if WORDS.match(cell)}
    show(table(header, [map(escape, row) for row in cells], words), text, "table.css")


def table(
    header: Sequence[str], rows: Iterable[Iterable[str]], left: Container[int] = ()
) -> str:
    """The HTML of a table whose cells are HTML already."""

    def line(tag: str, cells: Iterable[str], more: str = "") -> str:
        looks = ("", ' class="ttv-left"')
        return "".join(
            f"<{tag}{more}{looks[n in left]}>{cell}</{tag}>"
            for n, cell in enumerate(cells)
        )

    head = line("th", map(escape, header), ' scope="col"')
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return (
        '<div class="ttv-table" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _format(value: Any) -> str:
    if getattr(value, "ndim", None) == 0:  # one of NumPy's or torch's numbers
        value = value.item()
    if isinstance(value, float):
        return f"{value:z,.2f}"
    return f"{value:,}" if type(value) is int else str(value)
