"""The passages of a whole folder, and a reason for whatever is not among them."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import regex

from course_utils.data.formats.reading import list_documents, read_document
from course_utils.data.models import find_model
from course_utils.data.text import TextFileError
from course_utils.retrieval.documents.passages import (
    PASSAGE_TOKENS,
    Passage,
    cut_document,
)
from course_utils.retrieval.encoder import SentenceEncoder
from course_utils.tokenization import WordPiece

MANY_LANGUAGES = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ADVICE = f"Try a model for many languages, such as {MANY_LANGUAGES}."
LETTER, LATIN = regex.compile(r"\p{L}"), regex.compile(r"\p{Latin}")


@dataclass(frozen=True)
class Collected:
    passages: list[Passage]
    skipped: list[str]
    notices: list[str]


def collect(
    folder: Path, encoder: SentenceEncoder, leave_out: Collection[Path]
) -> Collected:
    paths, skipped = list_documents(folder, leave_out)
    found = Collected([], skipped, [])
    # A model that reads little must still have room for the title and headings.
    most = min(PASSAGE_TOKENS, max(encoder.max_length * 2 // 3, 1))
    for path in paths:
        name = os.fsencode(path.relative_to(folder).as_posix())
        try:
            document = read_document(path)
        except TextFileError as error:
            skipped.append(str(error))
            continue
        file = name.decode(errors="backslashreplace")
        passages = cut_document(document, file, encoder.tokenizer, most)
        unread = sum(_is_mostly_unknown(p.text, encoder) for p in passages)
        if not passages:
            only = ", apart from any front matter, symbols or encoded data"
            skipped.append(f"{path} has no text{only * bool(path.stat().st_size)}.")
        elif unread == len(passages):
            skipped.append(f"{path} is in letters that the model cannot read. {ADVICE}")
        else:
            found.passages.extend(passages)
            if document.lost:
                found.notices.append(f"{path}: {document.lost}")
            if poor := unread or sum(_is_foreign(p.text, encoder) for p in passages):
                found.notices.append(
                    f"{path}: The model cannot read {poor} of its {len(passages)} "
                    f"passages well, so only their exact words will find them. {ADVICE}"
                )
    return found


def _is_mostly_unknown(text: str, encoder: SentenceEncoder) -> bool:
    """Whether most of its letters are lost in the unknown token."""
    tokenizer = encoder.tokenizer
    if text.isascii():
        return False
    if isinstance(tokenizer, WordPiece):
        unknown: int | None = tokenizer.id_of["[UNK]"]
    else:
        unknown = tokenizer.unknown
    ids = tokenizer.encode(text)
    if unknown not in ids:
        return False
    kept = tokenizer.decode(i for i in ids if i != unknown)
    return 2 * len(LETTER.findall(kept)) < len(LETTER.findall(text))


def _is_foreign(text: str, encoder: SentenceEncoder) -> bool:
    """Whether it is in a script that an English model can only spell out."""
    model = find_model(encoder.name)
    if text.isascii() or not (model and model.english):
        return False
    return 2 * len(LATIN.findall(text)) < len(LETTER.findall(text))
