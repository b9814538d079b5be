"""The one reader for a user's own text, however it was saved.

`charset_normalizer` names the encoding. The byte order mark is dropped, and every line
end becomes "\\n".
"""

import codecs
import io
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes

from course_utils.support.checks import InputError
from course_utils.support.folders import as_path
from course_utils.support.limits import MOST_TEXT_BYTES

BLOCK = 1 << 16
# Of those that fit, the first is taken. The library's own favourite would be
# Windows-1252 for one UTF-8 file in 25.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# These are offered only for bytes with a zero among them, as each space has.
WITH_NO_MARK = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# The longest start of a sample that cuts no character in two, in any of them.
WHOLE = re.compile(rb"(?s)(?:....)*(?=[^\x80-\xbf\xdc-\xdf][^\xdc-\xdf])|")


class TextFileError(InputError):
    """A file cannot be read as text. The message names it and says why."""


class EncodingNotice(UserWarning):
    """A file was not Unicode, so its encoding had to be assumed."""


def read_text(path: str | os.PathLike[str]) -> str:
    """The whole text of a file, in UTF-8, UTF-16, UTF-32 or Windows-1252."""
    check_size([as_path(path)], path)
    return hold(stream_text(path), path)


def stream_text(path: str | os.PathLike[str]) -> Iterator[str]:
    """As `read_text`, in small blocks, so that the file may be of any size."""
    try:
        with as_path(path).open("rb") as file:
            yield from decode_blocks(file, os.fspath(path))
    except OSError as error:
        raise TextFileError(f"Cannot read {path}: {error.strerror}.") from None


def encoding_of(sample: bytes, name: str, line: int = 1) -> str:
    offered = ENCODINGS + WITH_NO_MARK if 0 in sample else ENCODINGS
    found = from_bytes(
        sample, cp_isolation=offered, threshold=1, preemptive_behaviour=False
    )
    if not found:
        raise _not_text(name, sample, "utf_8", line)
    encoding = min(found, key=_preference).encoding
    if encoding == "cp1252":
        warnings.warn(
            f"{name} is not UTF-8, so it was read as Windows-1252. "
            "If letters look wrong, save it again as UTF-8.",
            EncodingNotice,
            stacklevel=2,
        )
    return encoding


def _preference(match: CharsetMatch) -> tuple[float, ...]:
    if match.encoding in ENCODINGS:
        return 0, ENCODINGS.index(match.encoding)
    return 1, match.chaos, -match.coherence, WITH_NO_MARK.index(match.encoding)


def decode_blocks(
    file: IO[bytes],
    name: str,
    errors: str = "strict",
    tidy: Callable[[bytes], bytes] = bytes,
) -> Iterator[str]:
    """The text of an open file. The library is shown its sample after `tidy`."""
    ends = io.IncrementalNewlineDecoder(None, translate=True)
    line, mark = 1, "\ufeff"  # which is dropped only at the very start
    # ASCII says nothing of the encoding, so the sample is taken where that ends.
    while (block := file.read(BLOCK)) and block.isascii() and 0 not in block:
        yield (text := ends.decode(block.decode()))
        line, mark = line + text.count("\n"), ""
    block += file.read(BLOCK)
    whole = len(block) == 2 * BLOCK and WHOLE.match(block)
    encoding = encoding_of(tidy(whole[0] if whole else block), name, line)
    characters = codecs.getincrementaldecoder(encoding)(errors)
    try:
        while block:
            if "\0" in (text := ends.decode(characters.decode(block))):
                raise _not_text(name, text.encode(errors="replace"), "utf_8", line)
            yield text.removeprefix(mark)
            block, line, mark = file.read(BLOCK), line + text.count("\n"), ""
        yield ends.decode(characters.decode(b"", final=True), final=True)
    except UnicodeDecodeError as error:
        raise _not_text(name, error.object, encoding, line) from None


def hold(blocks: Iterable[str], name: object) -> str:
    """The blocks joined. Of a pipe, the size is known only by reading it."""
    held, size = [], 0
    for block in blocks:
        if (size := size + len(block)) > MOST_TEXT_BYTES:
            raise _too_large(name)
        held.append(block)
    return "".join(held)


def check_size(files: Iterable[Path], name: object) -> None:
    sizes = (file.stat().st_size for file in files if os.access(file, os.F_OK))
    if sum(sizes) > MOST_TEXT_BYTES:
        raise _too_large(name)


def _not_text(name: str, data: bytes, encoding: str, line: int) -> TextFileError:
    """`data` starts at `line`, and somewhere stops being text in that encoding."""
    line += re.split("[\0\ufffd]", data.decode(encoding, "replace"))[0].count("\n")
    return TextFileError(
        f"{name} is a binary file, or text that is damaged, cut short or in an unusual "
        f"encoding: line {line} is not {encoding.upper().replace('_', '-')} text. "
        "Export or save it as plain text, in UTF-8."
    )


def _too_large(name: object) -> TextFileError:
    return TextFileError(
        f"{name} holds over {MOST_TEXT_BYTES / 1e9:g} GB, the limit for text that is "
        "kept in memory. Use a part of it."
    )
