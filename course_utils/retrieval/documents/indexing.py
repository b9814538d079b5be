"""`course index`: from a folder of your own files to an index."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from course_utils.data.model_files import Name
from course_utils.retrieval.documents.address import is_address, open_store
from course_utils.retrieval.documents.collecting import collect
from course_utils.retrieval.documents.index_file import IndexFile
from course_utils.retrieval.documents.models import choose_encoder
from course_utils.retrieval.documents.passages import Passage
from course_utils.retrieval.documents.store import BadIndex, Contents
from course_utils.retrieval.documents.unfinished import Unfinished
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path
from course_utils.support.progress import Progress, no_progress
from course_utils.support.texts import harmless


@dataclass(frozen=True)
class IndexReport:
    """What `index_folder` did."""

    files: int
    passages: int
    embedded: int  # distinct texts that neither the old index nor a stopped run held
    dropped: int  # distinct texts that only the old index held
    skipped: list[str]  # a sentence for each file, or whole folder, that is not in it
    notices: list[str] = field(default_factory=list)  # for each that is in it in part
    resumed: int = 0  # distinct texts that a stopped run had embedded


def index_folder(
    folder: Name,
    out: Name,
    model: Name | None = None,
    *,
    rebuild: bool = False,
    prompts: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
) -> IndexReport:
    """Make the index `out`, or bring it up to date. It changes whole or not at all.

    `out` is a file, or a PostgreSQL address. `model` defaults to the index's own, or to
    E5 for a new one. `prompts` are as for `SentenceEncoder`, and the index keeps them.
    """
    if is_address(folder):
        raise InputError("The folder comes first, and then the database's address.")
    if not (folder := as_path(folder)).is_dir():
        raise InputError(f"{folder} is not a folder.")
    with closing(open_store(out)) as store:
        old = None
        if store.exists() and not rebuild:  # even a rebuild replaces only an index
            with store.reading():
                old = store.contents()
        encoder, about = choose_encoder(
            model, old.about if old else None, store.name, prompts
        )
        store.check_writable(encoder.width)
        own_files = [store.path.resolve()] if isinstance(store, IndexFile) else []
        found = collect(folder, encoder, leave_out=own_files)
        if not found.passages:
            problem = f"{folder} has no readable text. Nothing was written."
            reasons = [harmless(reason, keep="") for reason in found.skipped]
            raise InputError("\n  ".join([problem, *reasons]))
        if old:
            _check_same_folder(old, folder, found.passages, store.name)

        # A vector is found again by its text, so a file that only moves costs nothing.
        before = [passage.in_context for passage in old.passages] if old else []
        known = dict(zip(before, old.vectors if old else [], strict=True))
        texts = dict.fromkeys(passage.in_context for passage in found.passages)
        unfinished = Unfinished(str([*own_files, store.name][0]), encoder)
        known |= (
            kept := unfinished.kept([text for text in texts if text not in known])
        )
        known |= (
            new := unfinished.embed([t for t in texts if t not in known], progress)
        )
        vectors = np.stack([known[passage.in_context] for passage in found.passages])
        about = replace(about, folder=str(folder.resolve()))
        store.write(Contents(about, found.passages, vectors), afresh=old is None)
        unfinished.forget()
    return IndexReport(
        files=len({passage.file for passage in found.passages}),
        passages=len(found.passages),
        embedded=len(new),
        dropped=len(known) - len(texts),
        skipped=found.skipped,
        notices=found.notices,
        resumed=len(kept),
    )


def _check_same_folder(
    old: Contents, folder: Path, passages: list[Passage], index: str
) -> None:
    """A folder that has been moved or copied is known by holding most of its text."""
    if old.about.folder == str(folder.resolve()):
        return
    before = {passage.text for passage in old.passages}
    if 2 * len(before & {passage.text for passage in passages}) <= len(before):
        raise BadIndex(
            f"{index} is the index of another folder, {old.about.folder}, whose "
            "passages would be dropped. Name another index, or add --rebuild to "
            "replace this one."
        )
