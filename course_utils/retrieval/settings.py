"""Reading how a published model wants its text cut and its vectors pooled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from course_utils.data import SOURCES, fetch, read_text
from course_utils.data.json_files import read_json
from course_utils.retrieval.pooling import Pooling
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path
from course_utils.tokenization import WordPiece, load_tokenizer
from course_utils.tokenization.loading import IN_A_FOLDER
from course_utils.transformer.checkpoints.finding import (
    MissingFile,
    ModelError,
    Name,
    find_file,
    in_the_cache,
)
from course_utils.transformer.checkpoints.hugging_face import reading_settings

# The older of sentence-transformers' two ways of naming a pooling.
FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


@dataclass(frozen=True)
class Settings:
    tokenizer: WordPiece
    pooling: Pooling
    max_length: int  # in tokens, with [CLS] and [SEP]
    lower: bool  # whether the text is put in lower case before the tokenizer sees it


def read_settings(name: Name, positions: int) -> Settings:
    """A model with no settings of its own gets the mean, over all its positions."""
    try:
        with reading_settings("folder of settings"):
            own = _json(name, "sentence_bert_config.json") or {}
            tokens = _json(name, "tokenizer_config.json") or {}
            length = own.get("max_seq_length") or tokens.get(
                "model_max_length", positions
            )
            length, lower = int(min(length, positions)), bool(own.get("do_lower_case"))
            return Settings(_tokenizer(name, tokens), _pooling(name), length, lower)
    except InputError as error:
        raise ModelError(
            f"Cannot encode sentences with {str(name)!r}. {error}"
        ) from error


def _pooling(name: Name) -> Pooling:
    modes = ["mean"]
    if (_json(name, "config_sentence_transformers.json") or {}).get(
        "default_prompt_name"
    ):
        raise InputError("A default prompt is not supported.")
    for module in _json(name, "modules.json") or []:
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = _json(name, f"{module['path']}/config.json")
            named = config.get("pooling_mode") or [
                FLAGS.get(flag := key.removeprefix("pooling_mode_"), flag)
                for key, chosen in config.items()
                if key.startswith("pooling_mode_") and chosen
            ]
            modes = [named] if isinstance(named, str) else named
        elif kind not in ("Transformer", "Normalize"):
            raise InputError(f"Its {kind} module is not supported.")
    for mode in get_args(Pooling):
        if modes == [mode]:
            return mode
    raise InputError(f"Pooling by {' and '.join(modes)} is not supported.")


def _tokenizer(name: Name, config: dict[str, Any]) -> WordPiece:
    model = in_the_cache(name)
    if model or as_path(name).joinpath(IN_A_FOLDER).is_file():
        found = load_tokenizer(model.repository if model else Path(name))
        if isinstance(found, WordPiece):
            return found
    lowercase = config.get("do_lower_case", True)
    if config.get("strip_accents") not in (None, lowercase) or not config.get(
        "tokenize_chinese_chars", True
    ):
        raise InputError("Its tokenizer departs from BERT's way of cleaning text.")
    if document := _json(name, "tokenizer.json"):
        if "continuing_subword_prefix" in (table := document["model"]) and (
            table.get("type", "WordPiece") == "WordPiece" and "merges" not in table
        ):
            return WordPiece(sorted(table["vocab"], key=table["vocab"].get), lowercase)
    elif file := _file(name, "vocab.txt"):
        return WordPiece(read_text(file).removesuffix("\n").split("\n"), lowercase)
    raise InputError("It has no WordPiece vocabulary, the only kind supported.")


def _file(name: Name, file: str) -> Path | None:
    if model := in_the_cache(name):
        source = SOURCES.get(model.source("settings"))
        return fetch(source.name) / file if source and file in source.files else None
    try:
        return find_file(name, file)
    except MissingFile:
        return None


def _json(name: Name, file: str) -> Any:
    path = _file(name, file)
    return path and read_json(path)
