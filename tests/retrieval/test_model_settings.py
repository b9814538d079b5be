"""Every setting of a model's folder is followed, or refused by name."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import sentence_transformers as peer
import torch
import transformers

from course_utils.data import DataError, load_search_task
from course_utils.data.model_files import ModelFiles
from course_utils.retrieval import SentenceEncoder, index_folder, search_index
from course_utils.transformer import ModelError

PASSAGES = load_search_task().passages
TEXTS = [
    "The Zorbatron runs kubectl on Mondays.",
    " Café 哈爾濱 🐍\n",
    "a [SEP] <mask>",
]
TEXTS += [" ".join(PASSAGES[:5]), PASSAGES[7][:99]]
OF_MODEL, OF_BODY = "config_sentence_transformers.json", "sentence_bert_config.json"
TOKENS, POOLING = "tokenizer_config.json", "1_Pooling/config.json"


def oracle(name, **options):
    precise = {"dtype": torch.float32}  # or it would keep a file's own 16 bits
    return peer.SentenceTransformer(
        str(name), device="cpu", model_kwargs=precise, **options
    )


def assert_alike(ours, theirs, methods=("encode", "encode_query", "encode_document")):
    by_cosine = theirs.similarity_fn_name != "dot"
    for method in methods:
        expected = getattr(theirs, method)(TEXTS, batch_size=1)
        if by_cosine:
            expected /= np.linalg.norm(expected, axis=1, keepdims=True)
        found = getattr(ours, method)(TEXTS)
        np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    "name",
    [
        "intfloat/e5-small-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "ibm-granite/granite-embedding-small-english-r2",
        "sentence-transformers/all-mpnet-base-v2",
    ],
)
def test_a_published_model_agrees_with_sentence_transformers(name):
    prompts = {"query": "query: ", "document": "passage: "} if "e5" in name else None
    ours, theirs = SentenceEncoder(name, prompts=prompts), oracle(name, prompts=prompts)
    assert ours.max_length == theirs.max_seq_length
    assert_alike(ours, theirs, ["encode_query", "encode_document"][: 1 + bool(prompts)])


def save_small(folder, kind, vocabulary, head=transformers.AutoModel, added=()):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(vocabulary)
    tokenizer.add_tokens(list(added))
    tokenizer.model_max_length = 40
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        **{"hidden_size": 16, "intermediate_size": 16, "initializer_range": 0.5},
        **{"num_hidden_layers": 1, "num_attention_heads": 2},
    )
    head.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    plain, whole = (tmp_path_factory.mktemp(name) for name in ("plain", "whole"))
    save_small(plain, "bert", "google-bert/bert-base-cased")
    oracle(plain).save(str(whole), create_model_card=False)
    return whole


@pytest.fixture
def folder(saved, tmp_path):
    return Path(shutil.copytree(saved, tmp_path / "model"))


def change(folder, file, settings):
    document = json.loads((folder / file).read_bytes()) | settings
    kept = {key: value for key, value in document.items() if value is not ...}
    (folder / file).write_text(json.dumps(kept))


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        (OF_MODEL, {"prompts": {"query": "Find: ", "document": "Text: "}}),
        (OF_MODEL, {"prompts": {"sort": "Sort: "}, "default_prompt_name": "sort"}),
        (OF_MODEL, {"truncate_dim": 5}),
        (OF_MODEL, {"similarity_fn_name": "dot"}),
        (OF_MODEL, {"similarity_fn_name": "dot", "truncate_dim": 5}),
        (OF_BODY, {"do_lower_case": True, "max_seq_length": 9}),
        (TOKENS, {"truncation_side": "left"}),
        (TOKENS, {"padding_side": "left"}),
        (TOKENS, {"split_special_tokens": True}),
        (TOKENS, {"do_lower_case": True}),
        (TOKENS, {"extra_special_tokens": ["run"]}),
        (TOKENS, {"model_max_length": None}),
        (TOKENS, {"model_max_length": ..., "max_len": 9}),
        (TOKENS, {"strip_accents": True, "tokenize_chinese_chars": False}),
        (POOLING, {"pooling_mode": "lasttoken"}),
    ],
    ids=str,
)
def test_a_setting_is_followed(folder, file, settings):
    change(folder, file, settings)
    assert_alike(SentenceEncoder(folder), oracle(folder))


def test_with_no_do_lower_case_the_normalizer_decides(folder):
    theirs = oracle(folder)
    change(folder, TOKENS, {"do_lower_case": ...})
    assert_alike(SentenceEncoder(folder), theirs)


def test_a_special_token_in_the_older_file_is_followed(folder):
    (folder / "special_tokens_map.json").write_text('{"bos_token": "run"}')
    assert_alike(SentenceEncoder(folder), oracle(folder))


def test_a_setting_that_changes_the_vectors_changes_the_fingerprint(tmp_path):
    save_small(tmp_path, "llama", "HuggingFaceTB/SmolLM2-135M-Instruct")
    (tmp_path / "chat_template.jinja").unlink()
    before = SentenceEncoder(tmp_path).fingerprint
    change(tmp_path, "config.json", {"is_causal": False})
    assert SentenceEncoder(tmp_path).fingerprint != before


@pytest.mark.parametrize("older", [False, True])
def test_a_saved_embedder_does_not_use_a_template_that_it_only_carries(folder, older):
    (folder / "chat_template.jinja").write_text("Chat: {{ messages[0].content }}")
    if older:
        (folder / OF_BODY).write_text('{"max_seq_length": 40}')
    assert_alike(SentenceEncoder(folder), oracle(folder))


def test_added_tokens_get_their_ids(tmp_path):
    name, added = "google-bert/bert-base-uncased", ["zorbatron", "kubectl"]
    ours = SentenceEncoder(save_small(tmp_path, "bert", name, added=added))
    assert {30_522, 30_523} <= set(ours.frame(TEXTS[0]))
    assert_alike(ours, oracle(tmp_path))


@pytest.mark.parametrize(
    ("kind", "vocabulary", "pooling"),
    [("llama", "SmolLM2-135M-Instruct", "last"), ("roberta", "roberta-base", "mean")],
)
def test_a_model_with_no_settings_is_pooled_as_there(
    tmp_path, kind, vocabulary, pooling
):
    name = ModelFiles(vocabulary, "vocabulary").known.repository
    save_small(tmp_path, kind, name, transformers.AutoModelForCausalLM)
    if kind == "llama":
        with pytest.raises(ModelError, match="chat_template"):
            SentenceEncoder(tmp_path)
        (tmp_path / "chat_template.jinja").unlink()
    else:
        change(tmp_path, "config.json", {"architectures": ["RobertaModel"]})
    ours = SentenceEncoder(tmp_path)
    assert ours.pooling == pooling
    assert_alike(ours, oracle(tmp_path))


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        ("config.json", {"is_causal": True}, "is_causal=True"),
        ("config.json", {"vocab_size": 99}, "only 99 rows"),
        (OF_MODEL, {"similarity_fn_name": "manhattan"}, "similarity_fn_name"),
        (OF_MODEL, {"model_type": "SparseEncoder"}, "model_type"),
        (OF_MODEL, {"default_prompt_name": "none"}, "default_prompt_name"),
        (OF_MODEL, {"truncate_dim": 0}, "truncate_dim"),
        (OF_MODEL, {"novelty": 1}, "'novelty', in config_sentence"),
        (OF_BODY, {"query_length": 8}, "query_length"),
        (OF_BODY, {"processing_kwargs": {"text": {}}}, "processing_kwargs"),
        (POOLING, {"pooling_mode": ["mean", "max"]}, "mean and max"),
        (POOLING, {"novelty": 1}, "'novelty', in 1_Pooling"),
        ("config.json", {"transformers_weights": "other"}, "transformers_weights"),
        (OF_MODEL, {"prompts": {"query": 5}}, "must all be texts"),
        (TOKENS, {"cls_token": "[MASK]"}, "cls_token"),
        (TOKENS, {"unk_token": "[MASK]"}, "unk_token"),
        (TOKENS, {"tokenizer_class": "RobertaTokenizer"}, "tokenizer_class"),
        ("tokenizer.json", {"post_processor": None}, "tokenizer_class"),
        (TOKENS, {"add_eos_token": False}, "add_eos_token"),
        (TOKENS, {"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapanese"),
        ("tokenizer.json", {"normalizer": {"type": "Nmt"}}, "'Nmt'"),
    ],
    ids=str,
)
def test_a_setting_is_refused_before_the_weights_are_needed(
    folder, file, settings, message
):
    change(folder, file, settings)
    (folder / "model.safetensors").unlink()
    with pytest.raises(ModelError, match=message):
        SentenceEncoder(folder)


def test_a_prompt_that_is_not_to_be_pooled_or_is_misnamed_is_refused(folder):
    change(folder, POOLING, {"include_prompt": False})
    with pytest.raises(ModelError, match="include_prompt"):
        SentenceEncoder(folder, prompts={"query": "Find: "})
    with pytest.raises(ValueError, match="not 'question'"):
        SentenceEncoder(folder, prompts={"question": "Find: "})


def test_an_index_uses_the_prompts_and_an_older_one_goes_on_without(folder, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.txt").write_text(TEXTS[0])
    index_folder(notes, old := tmp_path / "old", folder)  # as if they were passed over
    (before,) = search_index(old, "tides")
    prompts = {"query": "Find: ", "document": "Text: "}
    change(folder, OF_MODEL, {"prompts": prompts, "truncate_dim": 5})
    assert search_index(old, "tides") == [before]
    index_folder(notes, old, folder, rebuild=True)
    theirs = oracle(folder)
    q, p = theirs.encode_query("tides"), theirs.encode_document(f"a\n{TEXTS[0]}")
    expected = float(theirs.similarity(q, p))
    assert search_index(old, "tides")[0].score == pytest.approx(expected, abs=1e-4)


def test_a_model_in_the_hubs_cache_loads_with_no_network(monkeypatch):
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    expected = SentenceEncoder(name).encode("tide")[0, 0]
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    code = "from course_utils.retrieval import SentenceEncoder as S\n"
    code += f"print(S({name!r}).encode('tide')[0, 0])"
    printed = subprocess.check_output([sys.executable, "-c", code])
    assert float(printed) == pytest.approx(expected, abs=1e-5)


def test_from_the_hub_a_refusal_fetches_no_weights(folder, monkeypatch):
    change(folder, "tokenizer.json", {"decoder": {"type": "CTC"}})
    (folder / "model.safetensors").unlink()
    asked = []

    def small_files(name, allow_patterns):
        asked.extend(allow_patterns)
        return folder

    monkeypatch.setattr(huggingface_hub, "snapshot_download", small_files)
    monkeypatch.delattr(huggingface_hub.file_download, "hf_hub_download")
    with pytest.raises(ModelError, match="decoder 'CTC'"):
        SentenceEncoder("someone/model")
    assert asked and not any(Path("model.safetensors").match(p) for p in asked)


def test_a_gated_model_says_how_to_get_in(monkeypatch):
    def gated(*arguments, **options):
        kind = huggingface_hub.errors.GatedRepoError
        raise OSError from kind.__new__(kind)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", gated)
    with pytest.raises(DataError, match=r"gated.*huggingface.co/someone/model.*log in"):
        SentenceEncoder("someone/model")
