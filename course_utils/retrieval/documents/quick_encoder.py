"""A query's vector from NumPy alone, since importing torch takes longer than a search.

It is `SentenceEncoder.encode_query` for one text, and only for the two models below,
whose files are known by their checksums. A test holds it to that.
"""

import math

import numpy as np
from safetensors import safe_open

from course_utils.data.cache import fetch, own_folder
from course_utils.data.json_files import read_json
from course_utils.data.model_files import CONFIG, WEIGHTS
from course_utils.data.models import find_model
from course_utils.data.sources import SOURCES
from course_utils.retrieval.documents.store import Vectors
from course_utils.tokenization import WordPiece, load_tokenizer

QUICK = ("all-MiniLM-L6-v2", "e5-small-v2")  # BERTs that take the mean, at length 1


def checksums(name: str) -> str:
    """Those of all the model's files, or nothing if `QuickEncoder` cannot serve."""
    if not (model := find_model(name)) or model.name not in QUICK:
        return ""
    sources = [SOURCES[model.source(p)] for p in ("weights", "settings", "vocabulary")]
    return "" if any(map(own_folder, sources)) else " ".join(s.sha256 for s in sources)


class QuickEncoder:
    def __init__(self, name: str, prompt: str) -> None:
        model = find_model(name)
        assert model
        tokenizer = load_tokenizer(model.repository)
        assert isinstance(tokenizer, WordPiece)
        self.tokenizer, self._prompt = tokenizer, prompt
        folder, settings = (fetch(model.source(p)) for p in ("weights", "settings"))
        self._config = read_json(folder / CONFIG)
        self._most = read_json(settings / "sentence_bert_config.json")["max_seq_length"]
        with safe_open(folder / WEIGHTS, "numpy") as file:
            self._weights = {name: file.get_tensor(name) for name in file.offset_keys()}

    def frame(self, text: str) -> list[int]:
        ids = self.tokenizer.encode(text, allowed_special="all")[: self._most - 2]
        return [self.tokenizer.id_of["[CLS]"], *ids, self.tokenizer.id_of["[SEP]"]]

    def encode_query(self, text: str) -> Vectors:
        """(1, width)"""
        ids = self.frame(self._prompt + text)
        words, segments, positions = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "token_type", "position")
        )
        x = words[ids] + segments[0] + positions[: len(ids)]  # (length, width)
        x = self._norm(x, "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            x = self._block(x, f"encoder.layer.{layer}")
        mean = x.mean(axis=0, keepdims=True)
        return mean / np.linalg.norm(mean)

    def _block(self, x: Vectors, name: str) -> Vectors:
        q, k, v = (
            self._linear(x, f"{name}.attention.self.{part}")
            .reshape(len(x), self._config["num_attention_heads"], -1)
            .swapaxes(0, 1)  # (heads, length, slice)
            for part in ("query", "key", "value")
        )
        scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = weights / weights.sum(axis=-1, keepdims=True) @ v
        joined = mixed.swapaxes(0, 1).reshape(x.shape)
        change = self._linear(joined, f"{name}.attention.output.dense")
        x = self._norm(x + change, f"{name}.attention.output")
        inner = _gelu(self._linear(x, f"{name}.intermediate.dense"))
        change = self._linear(inner, f"{name}.output.dense")
        return self._norm(x + change, f"{name}.output")

    def _linear(self, x: Vectors, name: str) -> Vectors:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, x: Vectors, name: str) -> Vectors:
        spread = np.sqrt(x.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        gain, bias = (
            self._weights[f"{name}.LayerNorm.{p}"] for p in ("weight", "bias")
        )
        return (x - x.mean(axis=-1, keepdims=True)) / spread * gain + bias


def _gelu(x: Vectors) -> Vectors:
    erf = np.fromiter(map(math.erf, (x / math.sqrt(2)).ravel().tolist()), np.float32)
    return x * (1 + erf.reshape(x.shape)) / 2
