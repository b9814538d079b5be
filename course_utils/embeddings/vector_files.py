"""Reading and writing the file formats of word2vec and GloVe.

A text file has a line for each word: the word, then its numbers. word2vec puts a line
"words dimensions" first, and GloVe does not. The binary format has that same first
line, and then each word, a space, and its numbers as little-endian 32-bit floats.
"""

import mmap
import os
import re
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from course_utils.data.text import TextFileError, decode_blocks
from course_utils.support.atomic import open_atomically
from course_utils.support.checks import InputError, check_counts
from course_utils.support.folders import as_path
from course_utils.support.limits import MOST_UNBROKEN

Table = NDArray[np.float32]
BadRows = Literal["refuse", "skip"]
# Where it stands in the file, a word, and its vector or else what is wrong with it.
Entry = tuple[str, str, Table | str]

# Not str.split: a no-break space can be a word, or a part of one.
_GAP = re.compile(r"[ \t]+")
_HEADER = r"[ \t]*([0-9]+)[ \t]+([0-9]+)\s*"
# The original program cuts a long word short, even inside a character.
_CUT_END = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})(?=\s[-+.\d])"
)
_OTHER_FORMATS = {
    rb"\x1f\x8b": "It is compressed with gzip. Unpack it first.",
    rb"BZh\d1AY": "It is compressed with bzip2. Unpack it first.",
    rb"\xfd7zXZ|\x28\xb5\x2f\xfd": "It is compressed. Unpack it first.",
    rb"PK\x03\x04|(?s:.{257})ustar[\0 ]": "It is an archive. Unpack it first.",
    rb"\xba\x16\x4f\x2f": "It is a whole fastText model. Take its .vec file instead.",
    rb"\x80[\x02-\x05]": "It is a pickle. From gensim, use save_word2vec_format.",
}


class VectorFileError(InputError):
    """A file of vectors is malformed. The message names the place and the fault."""


def write_vectors(
    path: str | os.PathLike[str], words: Sequence[str], table: Table, *, binary: bool
) -> None:
    if unfit := [word for word in words if not re.fullmatch(r"[^ \t\r\n\0]+", word)]:
        raise InputError(
            f"Cannot save the word {unfit[0]!r}: in this format a word cannot be empty "
            "or hold a space, a tab or a line end. Join its parts with '_'."
        )
    if not np.isfinite(table).all():
        raise InputError("Cannot save vectors that hold NaN or infinity.")
    with open_atomically(path) as file:
        file.write(f"{len(words)} {table.shape[1]}\n".encode())
        for word, row in zip(words, table, strict=True):
            if binary:
                numbers = row.astype("<f4").tobytes()
            else:  # nine digits bring a 32-bit float back exactly
                numbers = " ".join(map("{:.9g}".format, row.tolist())).encode()
            file.write(word.encode() + b" " + numbers + b"\n")


def read_vectors(
    path: str | os.PathLike[str], limit: int | None, bad_rows: BadRows
) -> tuple[list[str], Table]:
    check_counts(limit=1 if limit is None else limit)
    if bad_rows not in ("refuse", "skip"):
        raise InputError(f"bad_rows must be 'refuse' or 'skip', not {bad_rows!r}.")
    skipped: list[str] = []
    try:
        file = as_path(path)
        entries = _binary_entries(file) if _is_binary(file) else _text_entries(file)
        sound = _sound(entries, skipped if bad_rows == "skip" else None)
        words, numbers, repeats = _collect(islice(sound, limit))
        if not words:
            raise VectorFileError(" ".join(["It holds no vectors.", *skipped[:1]]))
    except OSError as error:
        raise VectorFileError(f"Cannot read {path}: {error.strerror}.") from None
    except TextFileError as error:
        raise VectorFileError(str(error)) from None
    except VectorFileError as error:
        raise VectorFileError(f"Cannot load vectors from {path}. {error}") from None
    for rows, fate in ((skipped, "Bad rows skipped"), (repeats, "Repeats left out")):
        if rows:
            warnings.warn(f"{path}: {rows[0]} {fate}: {len(rows):,}.", stacklevel=3)
    return words, np.frombuffer(numbers, np.float32).reshape(len(words), -1)


def _sound(
    entries: Iterable[Entry], skipped: list[str] | None
) -> Iterator[tuple[str, str, Table]]:
    """A bad row is refused, unless there is a list to note it in."""
    for place, word, vector in entries:
        if isinstance(vector, str):
            fault = vector
        elif re.search("[\udc80-\udcff]", word):
            spelt = word.encode(errors="surrogateescape")[:40]
            fault = f"has {spelt!r}, which is not UTF-8, or was cut inside a character."
        elif not np.isfinite(vector).all():
            fault = "holds NaN, or a number that is too large."
        else:
            yield place, word, vector
            continue
        if skipped is None:
            advice = 'To leave such rows out, pass bad_rows="skip".'
            raise VectorFileError(f"{place} {fault} {advice}")
        skipped.append(f"{place} {fault}")


def _collect(
    entries: Iterable[tuple[str, str, Table]],
) -> tuple[list[str], "array[float]", list[str]]:
    words: dict[str, None] = {}
    numbers, repeats = array("f"), []
    for place, word, vector in entries:
        if word in words:
            repeats.append(f"{place} repeats {word!r}, whose first vector was kept.")
        else:
            words[word] = None
            numbers.frombytes(vector.tobytes())
    return list(words), numbers, repeats


def _is_binary(path: Path) -> bool:
    """Whether a header is followed by bytes that written numbers could not be."""
    with path.open("rb") as file:
        for signature, advice in _OTHER_FORMATS.items():
            if re.match(signature, file.peek()):
                raise VectorFileError(advice)
        header = re.fullmatch(_HEADER.encode(), file.readline(100))
        start = file.read(1 << 16)
    if not header:
        return False
    first, *later = start.lstrip().split(b"\n")
    if len(first.split()) == 1 + int(header[2]) and re.fullmatch(
        rb"\S+[ \t][-+.\deE\s]+", first
    ):
        return False
    # Binary, or else text with a fault in its first line. Floats seldom go for long
    # without a control byte, and are seldom UTF-8; a few can, but then fit exactly.
    vector = first.partition(b" ")[2]
    if len(vector) == 4 * int(header[2]) and re.search(rb"[^-+.,\w\s]", vector):
        return True
    try:
        text = b"\n".join([first, *later[:-1]]).decode()
    except UnicodeDecodeError:
        return True
    return bool(re.search(r"[\x00-\x08\x0e-\x1f]", text))


def _binary_entries(path: Path) -> Iterator[Entry]:
    with (
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        count, dim = map(int, data.readline().split())
        at = data.tell()
        for number in range(1, count + 1):
            place = f"Word {number:,} (at byte {at:,})"
            space = data.find(b" ", at)
            end = space + 1 + 4 * dim
            if space < 0 or end > len(data):
                raise VectorFileError(
                    f"{place} is cut short, of the {count:,} that line 1 promises."
                )
            # Some writers end a vector with a line end, and some do not.
            word = data[at:space].lstrip(b"\n").decode(errors="surrogateescape")
            yield place, word, np.frombuffer(data[space + 1 : end], "<f4")
            at = end
        if data[at : at + 100].strip():
            raise VectorFileError(
                f"It goes on after the {count:,} words that line 1 promises."
            )


def _text_entries(path: Path) -> Iterator[Entry]:
    lines = ((n, line) for n, line in enumerate(_lines(path), start=1) if line)
    first = next(lines, None)
    if first is None:
        return
    if header := re.fullmatch(_HEADER, first[1]):
        count, dim = int(header[1]), int(header[2])
    else:
        count, dim = None, len(_GAP.split(first[1])) - 1
        lines = (line for line in chain([first], lines))
    if dim < 1:
        raise VectorFileError(
            f"Line {first[0]} should be a word and its numbers, with spaces between, "
            f"or a header such as '5000 96'. It starts {first[1][:40]!r}."
        )
    seen, number = 0, first[0]
    for seen, (number, line) in enumerate(lines, start=1):
        if count is not None and seen > count:
            raise VectorFileError(
                f"Line {number} is beyond the {count:,} words that the header promises."
            )
        yield _parse(f"Line {number}", line, dim, spaced_words=count is None)
    if count is not None and seen < count:
        raise VectorFileError(
            f"It ends at line {number}, after {seen:,} of the {count:,} words that "
            "the header promises."
        )


def _parse(place: str, line: str, dim: int, *, spaced_words: bool) -> Entry:
    fields = _GAP.split(line)
    # A few words of Stanford's largest GloVe file, such as ". . .", hold spaces.
    surplus = fields[1:-dim]
    if len(fields) <= dim or (
        surplus and (not spaced_words or _is_number(surplus[-1]))
    ):
        found = f"{len(fields) - 1} values after {fields[0][:40]!r}"
        return place, "", f"has {found}, where {dim} are expected."
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields[-dim:], np.float32)
    except ValueError:
        bad = next(field for field in fields[-dim:] if not _is_number(field))
        advice = " Write decimals with a point." if "," in bad else ""
        return place, "", f"has {bad[:40]!r} where a number should be.{advice}"
    return place, " ".join(fields[:-dim]), vector


def _is_number(field: str) -> bool:
    with suppress(ValueError):
        float(field)
        return True
    return False


def _without_cut_ends(sample: bytes) -> bytes:
    """So that a cut word does not make the whole file pass for Windows-1252.

    But "café" in Windows-1252 looks cut too. With no other sign, it is left in.
    """
    tidied = _CUT_END.sub(b"", sample)
    may_be_letters = tidied.isascii() and not re.search(rb"[\x80-\xc3]", sample)
    return sample if may_be_letters else tidied


def _lines(path: Path) -> Iterator[str]:
    rest = ""
    with path.open("rb") as file:
        for block in decode_blocks(
            file, str(path), "surrogateescape", _without_cut_ends
        ):
            *whole, rest = (rest + block).split("\n")
            yield from (line.strip(" \t") for line in whole)
            if len(rest) > MOST_UNBROKEN:
                raise VectorFileError(f"A line has over {MOST_UNBROKEN:,} characters.")
    yield rest.strip(" \t")
