"""Getting a tokenizer by name: ours, or the production one to compare it with."""

import hashlib
import json
import os
import shutil
import tempfile
from base64 import b64decode
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from course_utils.data import SOURCES, DataError, fetch, read_text
from course_utils.data.sources import TIKTOKEN_SITE
from course_utils.tokenization.base import Tokenizer
from course_utils.tokenization.bpe.byte_level import ByteBPE
from course_utils.tokenization.bpe.openai_tables import SPECIAL_TOKENS, read_ranks
from course_utils.tokenization.pieces import PATTERNS
from course_utils.tokenization.storage import read_tokenizer
from course_utils.tokenization.unigram.likeliest_cut import Unigram
from course_utils.tokenization.wordpiece.longest_match import WordPiece

if TYPE_CHECKING:
    import tiktoken

# A name that `load_tokenizer` takes -> its source in `course_utils.data`.
NAMES = {name: name for name in PATTERNS} | {
    "cl100k": "cl100k_base",
    "o200k": "o200k_base",
    "openai-community/gpt2": "gpt2",
    "google-bert/bert-base-uncased": "bert-base-uncased",
    "google-bert/bert-base-cased": "bert-base-cased",
    "google-bert/bert-base-multilingual-cased": "bert-base-multilingual-cased",
    "google-t5/t5-small": "t5-small",
    # Models that took over one of BERT's vocabularies.
    "sentence-transformers/all-MiniLM-L6-v2": "bert-base-uncased",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "bert-base-uncased",
    "dslim/bert-base-NER": "bert-base-cased",
    "distilbert/distilbert-base-cased-distilled-squad": "bert-base-cased",
}
T5_VOCAB_SIZE = 32_000  # its file goes on with 100 tokens that SentencePiece lacks

# Where tiktoken expects each of our cached files to have come from.
TIKTOKEN_PATHS = {
    "vocab.json": "gpt-2/encodings/main/encoder.json",
    "merges.txt": "gpt-2/encodings/main/vocab.bpe",
    "cl100k_base.tiktoken": "encodings/cl100k_base.tiktoken",
    "o200k_base.tiktoken": "encodings/o200k_base.tiktoken",
}


def load_tokenizer(name: str | os.PathLike[str]) -> Any:
    """Our own encoder, with a published vocabulary or one that `save` wrote.

    `name` is one of NAMES, with or without its owner, or a file's path. The result is
    a ByteBPE, a WordPiece or a Unigram, each of which is a `Tokenizer`.
    """
    if isinstance(name, str) and (source := NAMES.get(name, name)) in NAMES.values():
        tokenizer = _published(source)
        tokenizer.encode("")  # builds any look-up table now, as a part of loading
        return tokenizer
    if (in_folder := Path(name).expanduser() / "wordpiece.json").is_file():
        name = in_folder  # the folder of a pretrained model
    if not Path(name).expanduser().is_file():
        raise ValueError(
            f"{os.fspath(name)!r} is neither a file nor a known tokenizer "
            f"({', '.join(dict.fromkeys(NAMES.values()))})."
        )
    try:
        return _saved(read_tokenizer(name))
    except ValueError as error:
        raise ValueError(f"Cannot load a tokenizer from {name}. {error}") from None


def _published(name: str) -> Tokenizer:
    if name in PATTERNS:
        return ByteBPE(read_ranks(name), PATTERNS[name], SPECIAL_TOKENS[name])
    file = fetch(name) / "tokenizer.json"
    try:
        document = json.loads(read_text(file))
        vocabulary, normalizer = document["model"]["vocab"], document["normalizer"]
        if name == "t5-small":
            log_p = dict(vocabulary[3:T5_VOCAB_SIZE])
            return Unigram(log_p, b64decode(normalizer["precompiled_charsmap"]))
        return WordPiece(
            sorted(vocabulary, key=vocabulary.get), normalizer["lowercase"]
        )
    except (ValueError, LookupError, TypeError) as error:  # in a user's own copy
        raise DataError(f"{file} is not the tokenizer of {name} ({error!r}).") from None


def _saved(document: dict[str, Any]) -> Tokenizer:
    if document["kind"] == "wordpiece":
        return WordPiece(document["tokens"], document["lowercase"])
    if document["kind"] == "unigram":
        return Unigram(document["log_p"], b64decode(document["character_map"]))
    ranks = {b64decode(t, validate=True): i for t, i in document["ranks"].items()}
    return ByteBPE(ranks, document["pattern"], document["special_tokens"])


def load_tiktoken(name: str) -> "tiktoken.Encoding":
    """`tiktoken.get_encoding(name)`, fed from the course's cache so it works offline.

    tiktoken checks and parses the files itself and uses its own pattern, so it is an
    independent judge of our encoder.
    """
    import tiktoken

    if name not in PATTERNS:
        raise ValueError(f"Unknown encoding {name!r}. Known: {', '.join(PATTERNS)}.")
    folder = fetch(name)
    with tempfile.TemporaryDirectory() as cache:
        for file in SOURCES[name].files:
            address = f"{TIKTOKEN_SITE}/{TIKTOKEN_PATHS[file]}"
            key = hashlib.sha1(address.encode(), usedforsecurity=False).hexdigest()
            shutil.copyfile(folder / file, Path(cache, key))
        with patch.dict(os.environ, TIKTOKEN_CACHE_DIR=cache):
            return tiktoken.get_encoding(name)
