"""Where a model's files are: in the course's cache, in a folder, or on the hub."""

import os
import re
from pathlib import Path

from course_utils.data import DataError, fetch
from course_utils.data.models import Model, find_model
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path

Name = str | os.PathLike[str]

WEIGHTS, CONFIG = "model.safetensors", "config.json"


class ModelError(InputError):
    """A model cannot be loaded. The message names it and says why."""


class MissingFile(InputError):
    """A model's folder or repository exists, and lacks one file."""


def in_the_cache(name: Name) -> Model | None:
    """The course's checked copy, unless a model's folder has the same name."""
    model = find_model(name)
    return (
        model if model and model.weights and not Path(name, CONFIG).exists() else None
    )


def find_file(name: Name, file: str) -> Path:
    if model := in_the_cache(name):
        return fetch(model.source("weights")) / file
    path = as_path(name)
    if path.is_dir():
        if (path / file).is_file():
            return path / file
        raise MissingFile(_lacking(file))
    is_hub_name = isinstance(name, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)
    if path.exists() or not is_hub_name:
        raise InputError(
            f"It is neither a folder (looking from {Path.cwd()}) nor a name on the "
            "hub, which would be of the form owner/model."
        )
    from huggingface_hub import errors, hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(str(name), file))
    except Exception as error:  # every HTTP client has exceptions of its own
        offline = isinstance(error, errors.LocalEntryNotFoundError)
        if isinstance(error, errors.EntryNotFoundError) and not offline:
            raise MissingFile(_lacking(file)) from None
        reason = str(error).partition("\n")[0]
        raise DataError(
            f"{name!r} is not a folder, and its {file} could not be fetched from "
            f"huggingface.co. Check the name and your connection. ({reason})"
        ) from None


def _lacking(file: str) -> str:
    if file != WEIGHTS:
        return f"It has no {file}."
    return (
        f"It has no {WEIGHTS}. The weights must be in that one file; a pickle such as "
        "pytorch_model.bin is never opened, since it could run any code."
    )
