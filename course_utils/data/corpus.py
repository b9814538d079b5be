"""The course corpus: speeches, encyclopedia text and a dictionary, as documents."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from course_utils.data.cache import fetch, missing_files, own_folder
from course_utils.data.json_files import parse_json, read_json
from course_utils.data.origins import DataError
from course_utils.data.sources import SOURCES
from course_utils.data.text import TextFileError, check_size, read_text
from course_utils.support.checks import check_counts
from course_utils.support.folders import as_path, not_entered, walk
from course_utils.support.progress import Progress, no_progress

Selection = str | os.PathLike[str]
TEXT_SUFFIXES = (".txt", ".md")
WIKIPEDIA_LOCALES = {"en": "en-us", "es": "es-es", "fr": "fr-fr"}


def load_corpus(
    sources: Selection | Iterable[Selection] | None = None,
    *,
    progress: Progress = no_progress,
) -> list[str]:
    """The corpus, one string a document, always in the same order.

    `sources` selects among "speeches", "wikipedia", "boolq" and "wordnet" (all, by
    default). The path of a text file, or of a folder of them, may stand among these.
    """
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    chosen = list(READERS if sources is None else sources)
    documents: list[str] = []
    for done, source in enumerate(chosen):
        progress(done, len(chosen))
        if isinstance(source, str) and source in READERS:
            documents += _load_source(source, READERS[source])
        else:
            documents += _text_files(as_path(source))
    progress(len(chosen), len(chosen))
    return documents


def load_wikipedia(language: str = "en") -> list[str]:
    """The openings of Wikipedia articles in "en", "es" or "fr"."""
    if language not in WIKIPEDIA_LOCALES:
        known = ", ".join(WIKIPEDIA_LOCALES)
        raise DataError(f"No Wikipedia text in {language!r}. Known: {known}.")
    if language == "en":
        return load_corpus("wikipedia")
    return _wikipedia(fetch("wikipedia"), language)


def hold_out(documents: Sequence[str], every: int = 10) -> tuple[list[str], list[str]]:
    """Documents to learn from, and every tenth one, kept back to measure on.

    >>> hold_out(["a", "b", "c", "d"], every=2)
    (['a', 'c'], ['b', 'd'])
    """
    check_counts(2, every=every)
    training = [text for n, text in enumerate(documents, start=1) if n % every]
    return training, list(documents[every - 1 :: every])


def json_lines(path: Path) -> list[Any]:
    lines = read_text(path).split("\n")
    return [parse_json(line, path) for line in lines if line.strip()]


def _load_source(name: str, reader: Callable[[Path], list[str]]) -> list[str]:
    source = SOURCES[name]
    folder = own_folder(source)
    if folder and missing_files(source, folder):  # their own text, not a copy of ours
        return _text_files(folder)
    folder = fetch(name)
    try:
        return reader(folder)
    except (TextFileError, LookupError, TypeError, AttributeError) as error:
        raise DataError(
            f"The files in {folder} are not laid out as {name!r} is ({error!r})."
        ) from None


def _text_files(path: Path) -> list[str]:
    if not path.exists():
        raise DataError(
            f"{str(path)!r} is neither a file, a folder, nor a part of the corpus "
            f"({', '.join(READERS)})."
        )
    return list(read_files(path).values())


def read_files(path: Selection) -> dict[str, str]:
    """The text of each .txt and .md file in a folder, by its path from there.

    A single file, of any name, may stand for the folder.
    """
    if not (path := as_path(path)).exists():
        raise DataError(f"There is no file or folder {str(path)!r}.")
    if not path.is_dir():
        return {path.name: read_text(path)}
    files = []
    for file in walk(path):
        if file.is_dir():
            warnings.warn(not_entered(file), stacklevel=2)
        elif file.suffix.lower() in TEXT_SUFFIXES and file.is_file():
            files.append(file)
    check_size(files, path)
    if not files:
        raise DataError(f"{path} holds no {' or '.join(TEXT_SUFFIXES)} file.")
    return {file.relative_to(path).as_posix(): read_text(file) for file in files}


def _wikipedia(folder: Path, language: str = "en") -> list[str]:
    file = folder / f"summaries_{WIKIPEDIA_LOCALES[language]}.json"
    articles = read_json(file).values()
    # Two titles can lead to one article, which must not be both learnt and held out.
    return list(dict.fromkeys(article["extract"] for article in articles))


def _boolq(folder: Path) -> list[str]:
    """Each passage once, unless it overlaps the dev set, on which search is scored."""

    def passages(name: str) -> list[str]:
        return [row["passage"] for row in json_lines(folder / name)]

    def sentences(text: str) -> set[str]:
        words = [re.findall(r"\w+", part) for part in text.lower().split(". ")]
        return {" ".join(part) for part in words if len(part) >= 8 or len(words) == 1}

    # Many passages return as slightly different revisions, so equality is not enough.
    dev = set(passages("dev.jsonl"))
    scored = {sentence for text in dev for sentence in sentences(text)}
    # This file puts "Title -- " before each passage, and the dev file does not.
    untitled = (text.split(" -- ", 1)[-1] for text in passages("combined.jsonl"))
    return [
        text
        for text in dict.fromkeys(untitled)
        if text not in dev and scored.isdisjoint(sentences(text))
    ]


def _wordnet(folder: Path) -> list[str]:
    """One document a meaning, as "its words: its definition and examples"."""
    documents = []
    for part in ("noun1", "noun2", "verb", "adj", "adv"):
        for line in read_text(folder / f"data.{part}").split("\n"):
            if line[:1].isdigit():  # the licence at the top is indented
                head, _, gloss = line.partition(" | ")
                fields = head.split()
                words = ", ".join(fields[4 : 4 + 2 * int(fields[3], 16) : 2])
                words = re.sub(r"\((?:a|p|ip)\)", "", words)  # where an adjective goes
                documents.append(f"{words.replace('_', ' ')}: {gloss.strip()}")
    return documents


READERS: dict[str, Callable[[Path], list[str]]] = {
    "speeches": _text_files,
    "wikipedia": _wikipedia,
    "boolq": _boolq,
    "wordnet": _wordnet,
}
