"""Which reader a file needs, and which files a folder holds."""

import os
import re
from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path

from course_utils.data.formats.document import Document
from course_utils.data.formats.markup import read_markdown, read_notebook, read_rst
from course_utils.data.formats.pages import read_html, read_word
from course_utils.data.formats.pdf import read_pdf
from course_utils.data.formats.source import is_source, read_plain, read_python
from course_utils.data.text import TextFileError, check_size
from course_utils.support.extras import MissingExtra
from course_utils.support.folders import is_litter

Reader = Callable[[Path], Document]

# A person who opens one of these sees other text than the file holds.
CONVERTED: dict[str, Reader] = {
    ".pdf": read_pdf,
    ".docx": read_word,
    ".ipynb": read_notebook,
    **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
}
READERS: dict[str, Reader] = {
    **CONVERTED,
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd", ".rmd"], read_markdown),
    **dict.fromkeys([".rst", ".rest"], read_rst),
    **dict.fromkeys([".py", ".pyi", ".pyw"], read_python),
    **dict.fromkeys([".txt", ".text", ".adoc", ".org"], read_plain),
}
REFUSED = {
    **dict.fromkeys(
        [".doc", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".epub"],
        "is of a kind that is not read. Export it as PDF or .docx.",
    ),
    **dict.fromkeys(
        [".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".svg", ".ps", ".eps"],
        "holds data, and not prose or code.",
    ),
}


def read_document(path: Path) -> Document:
    """Raises `TextFileError`, with a sentence that names the file and the reason."""
    try:
        check_size([path], path)
        return READERS.get(path.suffix.lower(), read_plain)(path)
    except (TextFileError, MemoryError):
        raise
    except MissingExtra as error:
        raise TextFileError(f"{path} was not read. {error}") from None
    except OSError as error:
        raise TextFileError(f"Cannot read {path}: {error.strerror or error}.") from None
    except Exception as error:  # each parser has exceptions of its own
        cause = str(error).strip().rpartition("\n")[2].strip()
        raise TextFileError(
            f"{path} is damaged, locked, or not a {path.suffix} file ({cause})."
        ) from None


def list_documents(
    folder: Path, leave_out: Collection[Path] = ()
) -> tuple[list[Path], list[str]]:
    """The files to read, and a sentence for every other, or for the folder it is in.

    Links are followed last, so that a folder is read once, and under its own name.
    """
    found, others = [], []
    ours = {path.resolve() for path in leave_out}
    entered: dict[Path, Path] = {}
    waiting = deque([folder])
    while waiting:
        outer = waiting.popleft()
        if (first := entered.setdefault(outer.resolve(), outer)) is not outer:
            others.append(f"{outer} is a link to {first}, which was read.")
            continue
        try:
            paths = sorted(outer.iterdir())
        except OSError as error:
            others.append(f"{outer} cannot be opened: {error.strerror}.")
            continue
        for path in paths:
            if Path(os.path.realpath(path)) in ours:
                continue
            if reason := _why_not(path, folder):
                others.append(f"{path} {reason}")
            elif not path.is_dir():
                found.append(path)
            else:
                (waiting.append if path.is_symlink() else waiting.appendleft)(path)
    return sorted(found, key=Path.as_posix), sorted(others)


def _why_not(path: Path, top: Path) -> str:
    suffix = path.suffix.lower()
    if is_litter(path.name):
        return "is hidden, or was left there by a program."
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        if path.resolve() in top.resolve().parents:
            return f"is a link to a folder that holds {top}."
        has_packages = os.access(path / "pyvenv.cfg", os.F_OK)
        return "holds installed packages." * (
            has_packages or path.name == "node_modules"
        )
    if not os.path.isfile(path):  # noqa: PTH113 (a pipe would never end)
        return "is a broken link, is out of reach, or is not an ordinary file."
    if path.name.lower().endswith((".min.js", ".min.css")):
        return "is minified code."
    if suffix in REFUSED:
        return REFUSED[suffix]
    has_none = not re.fullmatch(r"\.\w*[a-z]\w*", suffix)  # "Dr. Lee", "Notes v1.2"
    is_known = has_none or suffix in READERS or is_source(path)
    return "" if is_known else f"is of a kind that is not read ({suffix})."
