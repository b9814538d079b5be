"""Counting the tokens of a user's file, for `course tokenize`."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.data import read_text, stream_text
from course_utils.data.formats.reading import CONVERTED, read_document
from course_utils.data.text import BLOCK, decode_blocks, hold
from course_utils.support.folders import as_path
from course_utils.tokenization import ByteBPE, PipelineTokenizer, Unigram, WordPiece
from course_utils.tokenization.loading import AnyTokenizer
from course_utils.tokenization.pieces import PATTERNS, valid_unicode

Blocks = Callable[[], Iterable[str]]  # reads a text, as often as it is called


@dataclass(frozen=True)
class Count:
    file: str
    tokenizer: str
    tokens: int
    unknown: int  # how many of those stand for text that was thrown away
    bytes: int  # of the text in UTF-8, however the file was saved
    bytes_per_token: float | None
    cost: float | None


def text_blocks(file: str, raw: bool = False) -> Blocks:
    """A way to read `file`. Only a file of plain text is not kept in memory.

    "-" is standard input. A document gives the text that it shows, unless `raw`.
    """
    if file == "-":
        text = hold(decode_blocks(sys.stdin.buffer, name := "Standard input"), name)
    elif Path(file).suffix.lower() in CONVERTED and not raw:
        text = valid_unicode((document := read_document(as_path(file))).text)
        if document.lost:
            warnings.warn(f"{file}: {document.lost}", stacklevel=2)
    elif Path(file).is_file():
        return lambda: stream_text(file)
    else:
        text = read_text(file)
    return lambda: (text[at : at + BLOCK] for at in range(0, len(text), BLOCK))


def total(counts: Sequence[Count]) -> Count:
    """Of several files, by one tokenizer."""
    tokens, size = sum(c.tokens for c in counts), sum(c.bytes for c in counts)
    return Count(
        file="in all",
        tokenizer=counts[0].tokenizer,
        tokens=tokens,
        unknown=sum(count.unknown for count in counts),
        bytes=size,
        bytes_per_token=size / tokens if tokens else None,
        cost=None if counts[0].cost is None else sum(c.cost or 0 for c in counts),
    )


def count_tokens(
    blocks: Blocks, tokenizer: AnyTokenizer, file: str, name: str, price: float | None
) -> Count:
    """`price` is for a million tokens."""
    size = 0

    def measured() -> Iterator[str]:
        nonlocal size
        for block in blocks():
            size += len(block.encode())
            yield block

    if isinstance(tokenizer, PipelineTokenizer) or (
        isinstance(tokenizer, ByteBPE) and tokenizer.pattern not in PATTERNS.values()
    ):
        ids = Counter(tokenizer.encode(hold(measured(), file)))
    else:
        ids = Counter(tokenizer.encode_stream(measured()))
    tokens, unknown = ids.total(), 0
    if isinstance(tokenizer, WordPiece):
        unknown = ids[tokenizer.id_of["[UNK]"]]
    elif isinstance(tokenizer, Unigram):
        unknown = ids[tokenizer.id_of["<unk>"]]
    elif isinstance(tokenizer, PipelineTokenizer) and tokenizer.unknown is not None:
        unknown = ids[tokenizer.unknown]
    cost = None if price is None else tokens * price / 1e6
    return Count(
        file, name, tokens, unknown, size, size / tokens if tokens else None, cost
    )
