"""Reading how a published model wants its text cut and its vectors pooled."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from course_utils.data import SOURCES, fetch, read_text
from course_utils.retrieval.pooling import Pooling
from course_utils.tokenization import WordPiece, load_tokenizer
from course_utils.transformer.checkpoints.loading import (
    CACHED,
    CONFIG,
    TOKENIZER,
    MissingFile,
    ModelError,
    Name,
    find_file,
)

# The older of sentence-transformers' two ways of naming a pooling.
FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
OWN_VOCABULARY = {"bert-base-multilingual-cased", "bert-base-uncased"}
BORROWED_VOCABULARY = {
    "all-MiniLM-L6-v2": "bert-base-uncased",
    "ms-marco-MiniLM-L6-v2": "bert-base-uncased",
    "bert-base-NER": "bert-base-cased",
    "distilbert-base-cased-distilled-squad": "bert-base-cased",
}


@dataclass(frozen=True)
class Settings:
    tokenizer: WordPiece
    pooling: Pooling
    max_length: int  # in tokens, with [CLS] and [SEP]
    lower: bool  # whether the text is put in lower case before the tokenizer sees it


def read_settings(name: Name, positions: int) -> Settings:
    """A model with no settings of its own gets the mean, over all its positions."""
    try:
        own = _json(name, "sentence_bert_config.json") or {}
        tokens = _json(name, "tokenizer_config.json") or {}
        length = own.get("max_seq_length") or tokens.get("model_max_length", positions)
        return Settings(
            _tokenizer(name, tokens),
            _pooling(name),
            min(int(length), positions),
            bool(own.get("do_lower_case")),
        )
    except (LookupError, TypeError, AttributeError) as error:
        problem = f"Its settings are not laid out as expected ({error!r})."
    except ValueError as error:
        problem = str(error)
    raise ModelError(f"Cannot encode sentences with {str(name)!r}. {problem}")


def _pooling(name: Name) -> Pooling:
    modes = ["mean"]
    if (_json(name, "config_sentence_transformers.json") or {}).get(
        "default_prompt_name"
    ):
        raise ValueError("A default prompt is not supported.")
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
            raise ValueError(f"Its {kind} module is not supported.")
    for mode in get_args(Pooling):
        if modes == [mode]:
            return mode
    raise ValueError(f"Pooling by {' and '.join(modes)} is not supported.")


def _tokenizer(name: Name, config: dict[str, Any]) -> WordPiece:
    short = _cached_name(name)
    if short in OWN_VOCABULARY | BORROWED_VOCABULARY.keys():
        found: WordPiece = load_tokenizer(BORROWED_VOCABULARY.get(short, short))
        return found
    if Path(name).expanduser().joinpath(TOKENIZER).is_file():  # `course pretrain`'s
        found = load_tokenizer(Path(name))
        return found
    lowercase = config.get("do_lower_case", True)
    if config.get("strip_accents") not in (None, lowercase) or not config.get(
        "tokenize_chinese_chars", True
    ):
        raise ValueError("Its tokenizer departs from BERT's way of cleaning text.")
    if document := _json(name, "tokenizer.json"):
        if "continuing_subword_prefix" in (model := document["model"]) and (
            model.get("type", "WordPiece") == "WordPiece" and "merges" not in model
        ):
            return WordPiece(sorted(model["vocab"], key=model["vocab"].get), lowercase)
    elif file := _file(name, "vocab.txt"):
        return WordPiece(read_text(file).removesuffix("\n").split("\n"), lowercase)
    raise ValueError("It has no WordPiece vocabulary, the only kind supported.")


def _cached_name(name: Name) -> str:
    """The model's short name if it comes from the course's cache, or else ""."""
    if isinstance(name, str) and name in CACHED and not Path(name, CONFIG).exists():
        return CACHED[name].removesuffix("-weights")
    return ""


def _file(name: Name, file: str) -> Path | None:
    if short := _cached_name(name):
        source = SOURCES.get(f"{short}-settings")
        return fetch(source.name) / file if source and file in source.files else None
    try:
        return find_file(name, file)
    except MissingFile:
        return None


def _json(name: Name, file: str) -> Any:
    path = _file(name, file)
    try:
        return path and json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ValueError(f"Its {file} is not JSON ({error}).") from None
