import base64
import json

import pytest

from course_utils.tokenization import PATTERNS, load_tokenizer, train_byte_bpe
from tests.tokenization.texts import random_texts


def version_1():
    """Spelt out here, so that a change to the writer cannot change it unnoticed."""
    tokens = [bytes([value]) for value in range(256)] + [b"ab"]
    return {
        "format": "text-to-vectors tokenizer",
        "version": 1,
        "kind": "byte-bpe",
        "pattern": r"\S+|\s",
        "special_tokens": {"<s>": 257},
        "ranks": {base64.b64encode(t).decode(): i for i, t in enumerate(tokens)},
    }


def test_a_saved_tokenizer_loads_with_the_same_ids(corpus, tmp_path):
    trained = train_byte_bpe(
        corpus[300:500], 900, pattern=PATTERNS["o200k_base"], special_tokens=["<|é"]
    )
    trained.save(tmp_path / "mine.json")
    loaded = load_tokenizer(str(tmp_path / "mine.json"))
    assert loaded.special_tokens == trained.special_tokens
    for text in [*corpus[500:600], *random_texts(300)]:
        assert loaded.encode(text) == trained.encode(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_version_1_opens(tmp_path, encoding):
    (tmp_path / "old.json").write_text(json.dumps(version_1()), encoding=encoding)
    tokenizer = load_tokenizer(tmp_path / "old.json")
    assert tokenizer.encode("cab <s>", allowed_special="all") == [99, 256, 32, 257]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (json.dumps(version_1())[:-20], "cut short"),
        ("[1, 2]", "not written by"),
        (json.dumps(version_1() | {"version": 99}), "version 99.*Update"),
        (json.dumps(version_1() | {"pattern": None}), "'pattern' entry"),
        (json.dumps(version_1() | {"ranks": {"YQ==": 0}}), "Every byte needs a token"),
        (json.dumps(version_1() | {"special_tokens": {"<s>": 5}}), "same id"),
        (json.dumps(version_1() | {"special_tokens": {"<s>": []}}), "whole number"),
        (json.dumps(version_1() | {"ranks": {"é": 0}}), "only ASCII"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named_with_the_cause(tmp_path, content, complaint):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(ValueError, match=rf"bad\.json.*{complaint}"):
        load_tokenizer(tmp_path / "bad.json")
