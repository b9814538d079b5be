"""BERT in NumPy, able to commit each known mistake, for project 3 to be judged by."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from course_utils.questions.projects.modules import Shapes, Stages, split_case

Array = Any


def gelu(x: Array, slip: str = "") -> Array:
    tanh = x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    others = {"relu": np.maximum(x, 0), "no-activation": x, "tanh-gelu": tanh}
    return others.get(slip, x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2))))


def into_heads(x: Array, heads: int, slip: str = "") -> Array:
    batch, length, _ = np.shape(x)
    cut = np.reshape(x, (batch, length, heads, -1))
    return {
        "reshape-alone": cut.reshape(batch, heads, length, -1),
        "not-swapped": cut,
        "texts-mixed": cut.transpose(2, 0, 1, 3).reshape(batch, heads, length, -1),
        "heads-first": cut.transpose(2, 0, 1, 3),
        "every-other-column": cut.reshape(batch, length, -1, heads).transpose(
            0, 3, 1, 2
        ),
        "sizes-swapped": cut.reshape(batch, length, -1, heads).swapaxes(1, 2),
    }.get(slip, cut.swapaxes(1, 2))


def from_heads(x: Array, slip: str = "") -> Array:
    x = np.array(x)
    if slip in ("sums-heads", "mean-of-heads"):
        return x.sum(1) if slip == "sums-heads" else x.mean(1)
    others = {
        "reshape-alone": x,
        "every-other-column": x.transpose(0, 2, 3, 1),
        "texts-mixed": x.transpose(2, 0, 1, 3),
    }
    ordered = others.get(slip, x.swapaxes(1, 2))
    return ordered if slip == "not-merged" else ordered.reshape(len(x), x.shape[2], -1)


def attended(q: Array, k: Array, v: Array, mask: Array, slip: str = "") -> Array:
    q, k, v, mask = map(np.array, (q, k, v, mask))
    q, k = (k, q) if slip == "keys-ask" else (q, k)
    _, heads, length, size = q.shape
    below = {"not-scaled": 1, "no-root": size**2, "whole-width": heads * size}
    turned = k.T if slip == "every-axis" else k.swapaxes(2, 3)
    scores = q @ turned / np.sqrt((below | {"by-length": length}).get(slip, size))
    keep = {
        "masks-queries": mask[:, None, :, None],
        "mask-inverted": ~mask[:, None, None],
        "masks-both": mask[:, None, None] & mask[:, None, :, None],
        "mask-astray": mask,
        "mask-on-heads": mask[:, None],
    }.get(slip, mask[:, None, None])
    hidden = {
        "mild-penalty": scores - 1e4,
        "zero-score": 0,
        "no-mask": scores,
        "masks-afterwards": scores,
    }
    scores = np.where(keep, scores, hidden.get(slip, -np.inf))
    axis = 2 if slip == "wrong-axis" else 3
    weights = np.exp(scores - scores.max(axis, keepdims=True))
    if slip == "overflows":
        weights = np.exp(scores.astype(np.float32))
    weights /= weights.sum(axis, keepdims=True)
    if slip == "returns-weights":
        return weights
    return (weights * keep if slip == "masks-afterwards" else weights) @ v


@dataclass
class Run:
    """One forward pass. A layer's methods take the start of its weights' names."""

    weights: dict[str, Any]
    heads: int = 1
    slip: str = ""
    stages: Stages = field(default_factory=dict)

    def through(self, layer: Callable[..., Array], name: str, *given: Array) -> Array:
        """Call an inner layer, and note its stages if it is one of the outermost."""
        is_outermost = "." not in name.removeprefix("blocks.")
        noted = self.stages if is_outermost else {}
        if layer != self.lookup:  # which may fairly be given other shapes of ids
            noted[f"into {name}"] = given[0]
        result = layer(f"{name}.", *given)
        if layer != self.lookup or name == "tokens":
            noted[f"out of {name}"] = result
        return result

    def weight(self, name: str) -> Array:
        return np.array(self.weights[name])

    def lookup(self, at: str, ids: Array) -> Array:
        return self.weight(f"{at}weight")[ids]

    def linear(self, at: str, x: Array) -> Array:
        return x @ self.weight(f"{at}weight").T + self.weight(f"{at}bias")

    def norm(self, at: str, x: Array) -> Array:
        slip = self.slip
        axis = {"over-tokens": 1, "over-batch": 0, "over-all": None}.get(slip, -1)
        variance = x.var(axis, keepdims=True, ddof=slip == "n-minus-one")
        mean = x.mean(axis, keepdims=slip != "no-keepdim")
        below = {
            "no-root": variance + 1e-12,
            "other-epsilon": np.sqrt(variance + 1e-5),
            "no-epsilon": np.sqrt(variance),
            "epsilon-outside": np.sqrt(variance) + 1e-12,
        }.get(slip, np.sqrt(variance + 1e-12))
        standard = (x - mean * (slip != "not-centred")) / below
        scale, offset = self.weight(f"{at}weight"), self.weight(f"{at}bias")
        others = {
            "no-scale": standard,
            "no-bias": standard * scale,
            "bias-first": (standard + offset) * scale,
        }
        return others.get(slip, standard * scale + offset)

    def embeddings(self, at: str, ids: Array) -> Array:
        slip, (batch, length) = self.slip, ids.shape
        places = {
            "position-by-id": ids,
            "from-one": np.arange(length) + 1,
            "by-batch": np.arange(batch),
        }.get(slip, np.arange(length))
        x = self.through(self.lookup, f"{at}tokens", ids)
        if slip == "norm-first":
            x = self.norm(f"{at}norm.", x)
        x = x + (slip != "no-positions") * self.lookup(f"{at}positions.", places)
        segment = self.lookup(f"{at}segments.", int(slip == "segment-one"))
        x = x + (slip != "no-segment") * segment
        if slip in ("no-norm", "norm-first"):
            return x
        return self.through(self.norm, f"{at}norm", x)

    def attention(self, at: str, x: Array, mask: Array) -> Array:
        slip, heads = self.slip, 1 if self.slip == "one-head" else self.heads
        q, k, v = (self.through(self.linear, at + n, x) for n in ATTENTION[:3])
        q, k, v = {
            "one-layer": (q, q, q),
            "keys-as-values": (q, k, k),
            "keys-values-swapped": (q, v, k),
            "queries-as-keys": (q, q, v),
        }.get(slip, (q, k, v))
        q, k, v = (into_heads(part, heads) for part in (q, k, v))
        mixed = from_heads(attended(q, k, v, mask, slip), slip)
        if slip == "no-output":
            return mixed
        result = self.through(self.linear, f"{at}output", mixed)
        return result + x if slip == "early-residual" else result

    def feed_forward(self, at: str, x: Array) -> Array:
        slip = self.slip
        wide = self.through(
            self.linear, f"{at}up", gelu(x) if slip == "too-soon" else x
        )
        wide = wide if slip in ("too-soon", "too-late") else gelu(wide, slip)
        result = self.through(self.linear, f"{at}down", wide)
        others = {"too-late": gelu(result), "twice": gelu(result)}
        return (others | {"early-residual": result + x}).get(slip, result)

    def block(self, at: str, x: Array, mask: Array) -> Array:
        slip, start = self.slip, x
        mask = np.ones_like(mask) if slip == "mask-not-passed" else mask
        for name, given in (("attention", [mask]), ("feed_forward", [])):
            layer = getattr(self, name)
            norm = at + ("attention" if slip == "one-norm" else name) + "_norm"
            if slip == "norm-before":
                x = x + layer(f"{at}{name}.", self.norm(f"{norm}.", x), *given)
                continue
            seen = start if slip == "reads-the-input" else x
            change = self.through(layer, at + name, seen, *given)
            if slip == "norm-inside":
                x = x + self.norm(f"{norm}.", change)
                continue
            lost = slip in ("no-residual", f"no-{name}-residual")
            kept = 0 if lost else start if slip == "old-residual" else x
            x = self.through(self.norm, norm, kept + change)
        return x

    def bert(self, at: str, ids: Array, mask: Array) -> Array:
        """Every hidden state, and then the last once more, as `forward` gives it."""
        slip = self.slip
        states = [self.through(self.embeddings, "embeddings", ids)]
        count = sum(name.endswith("query.bias") for name in self.weights)
        for n in range(count):
            x = states[0 if slip == "not-chained" else -1]
            states.append(self.through(self.block, f"blocks.{n}", x, mask))
        listed = {
            "no-embeddings": states[1:],
            "no-last": states[:-1],
            "noted-early": [states[0], *states[:-1]],
        }.get(slip, states)
        return [*listed, states[0] if slip == "forward-first" else listed[-1]]

    def head(self, at: str, x: Array, table: Array) -> Array:
        slip = self.slip
        x = self.through(self.linear, "dense", x)
        x = x if slip == "gelu-last" else gelu(x, slip)
        x = x if slip == "no-norm" else self.through(self.norm, "norm", x)
        x = gelu(x) if slip == "gelu-last" else x
        logits = x @ table.T + (slip != "no-last-bias") * self.weight("bias")
        chances = np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)
        return chances if slip == "softmax" else logits

    def classifier(self, at: str, ids: Array, mask: Array) -> Array:
        """Over a `ToyEncoder`: each token's row, plus the mean of the real ones."""
        slip, rows = self.slip, self.lookup("bert.table.", ids)
        real = np.ones_like(mask) if slip == "mask-not-passed" else mask
        mean = (rows * real[..., None]).sum(1) / real.sum(1, keepdims=True)
        states = rows + mean[:, None]
        first = {
            "first-text": states[0],
            "last-token": states[:, -1],
            "mean-of-tokens": states.mean(1),
            "every-token": states,
            "keeps-the-axis": states[:, :1],
        }.get(slip, states[:, 0])
        logits = self.through(self.linear, "output", first)
        chances = np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)
        return chances if slip == "softmax" else logits


def formula_of(layer: str, heads_at: int | None = None) -> Callable[..., Stages]:
    """The stages of one layer, for a case's inputs. One of those may be the heads."""

    def formula(*inputs: Any, slip: str = "") -> Stages:
        sizes, weights, given = split_case(inputs)
        run = Run(weights, 1 if heads_at is None else sizes[heads_at], slip)
        result = getattr(run, layer)("", *map(np.array, given))
        return run.stages | {"result": result}

    return formula


ATTENTION = ("query", "key", "value", "output")


def within(**layers: Shapes) -> Shapes:
    return {
        f"{layer}.{name}": shape
        for layer, shapes in layers.items()
        for name, shape in shapes.items()
    }


def linear_shapes(given: int, made: int) -> Shapes:
    return {"weight": (made, given), "bias": (made,)}


def norm_shapes(width: int) -> Shapes:
    return {"weight": (width,), "bias": (width,)}


def embedding_shapes(vocab_size: int, max_length: int, width: int) -> Shapes:
    rows = {"tokens": vocab_size, "positions": max_length, "segments": 2}
    tables = {name: {"weight": (count, width)} for name, count in rows.items()}
    return within(**tables, norm=norm_shapes(width))


def attention_shapes(width: int, heads: int) -> Shapes:
    return within(**dict.fromkeys(ATTENTION, linear_shapes(width, width)))


def feed_forward_shapes(width: int, inner: int) -> Shapes:
    return within(up=linear_shapes(width, inner), down=linear_shapes(inner, width))


def block_shapes(width: int, heads: int, inner: int) -> Shapes:
    return within(
        attention=attention_shapes(width, heads),
        attention_norm=norm_shapes(width),
        feed_forward=feed_forward_shapes(width, inner),
        feed_forward_norm=norm_shapes(width),
    )


def bert_shapes(
    vocab_size: int, max_length: int, width: int, heads: int, inner: int, layers: int
) -> Shapes:
    blocks = {f"blocks.{n}": block_shapes(width, heads, inner) for n in range(layers)}
    return within(embeddings=embedding_shapes(vocab_size, max_length, width), **blocks)
