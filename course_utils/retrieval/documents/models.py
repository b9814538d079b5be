"""Which model an index uses, and making sure that it is still the same."""

import os
from collections.abc import Mapping

from course_utils.data.model_files import CONFIG, Name
from course_utils.data.models import find_model
from course_utils.retrieval.documents.first_release import as_first_read
from course_utils.retrieval.documents.quick_encoder import checksums
from course_utils.retrieval.documents.store import About, BadIndex
from course_utils.retrieval.encoder import SentenceEncoder
from course_utils.support.folders import as_path

INDEX_MODEL = "intfloat/e5-small-v2"  # docs/performance.md says why


def choose_encoder(
    model: Name | None,
    about: About | None,
    index: str,
    prompts: Mapping[str, str] | None = None,
) -> tuple[SentenceEncoder, About]:
    """The encoder for the index `about`, or for a new one, and what to record of it."""
    name = model or (about.model if about else INDEX_MODEL)
    known = find_model(_lasting_name(name))
    usual = about.prompts if about else dict(known.prompts if known else ())
    chosen = {**usual, **(prompts or {})}
    encoder = SentenceEncoder(name, prompts=chosen)
    name, sums = _lasting_name(name), checksums(_lasting_name(name))
    if about and encoder.fingerprint != about.fingerprint:
        for earlier in () if chosen else as_first_read(encoder):
            if earlier.fingerprint == about.fingerprint:
                return earlier, About(name, about.fingerprint, "")
        if name != about.model:
            other = f"not {encoder.name}"
        else:
            other = (
                "which has changed since" if chosen == usual else "with another prefix"
            )
        raise BadIndex(
            f"{index} was made with the model {about.model}, {other}. Vectors of two "
            "models cannot be compared. To change model, run `course index` with "
            "--rebuild."
        )
    return encoder, About(name, encoder.fingerprint, "", chosen, sums)


def _lasting_name(model: Name) -> str:
    """A folder's full path, so that a search may be run from anywhere."""
    path = as_path(model)
    return os.fspath(path.resolve() if (path / CONFIG).exists() else model)
