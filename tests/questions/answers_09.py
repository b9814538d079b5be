"""For each question of chapter 9: right answers unlike the solution, and wrong ones."""

from functools import reduce
from itertools import combinations, pairwise, product

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention as attend

from tests.questions.answers_07 import cos


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def standardised(x, scale, offset, **how):
    spread, mean = torch.std_mean(tensor(x), keepdim=True, **how)
    return (tensor(x) - mean) / spread * tensor(scale) + tensor(offset)


def without_padding(q, k, v, mask):
    return attend(tensor(q), tensor(k[: sum(mask)]), tensor(v[: sum(mask)]))


def mean_over(pairs):
    def mean_cosine(states, centre):
        rows = states - centre * np.mean(states, 0)
        return np.mean([cos(a, b) for a, b in pairs(rows)])

    return mean_cosine


def each_head(q, k, v, heads, scale=None):
    slices = zip(*(tensor(x).chunk(heads, 1) for x in (q, k, v)), strict=True)
    return torch.cat([attend(*parts, scale=scale) for parts in slices], 1)


def reshaped(q, k, v, heads):
    parts = (tensor(x).reshape(heads, len(q), -1) for x in (q, k, v))
    return attend(*parts).reshape(len(q), -1)


def simulated(layers):
    x = np.eye(len(layers[0]))
    for weights in layers:
        x = (x + np.array(weights) @ x) / 2
    return x


def real_keys(q, k, v, mask):
    real = tensor(mask) > 0
    return attend(tensor(q), tensor(k)[real], tensor(v)[real])


def masked(q, k, v, mask, hide=lambda s, m: s - 1e9 * (1 - m), axis=1, keepdims=True):
    scores = hide(np.inner(q, k) / len(q[0]) ** 0.5, np.array(mask))
    raised = np.exp(scores - scores.max(1, keepdims=True))
    return raised / raised.sum(axis, keepdims=keepdims) @ v


def hiding(hide):
    return lambda *inputs: masked(*inputs, hide=hide)


def in_place(x, scale, offset):
    x = np.array(x)
    x[:] = standardised(x, scale, offset, dim=1, correction=0).numpy()
    return x


RIGHT = {
    "layer_norm": [
        lambda *inputs: standardised(*inputs, dim=1, correction=0),
        lambda x, *rest: torch.layer_norm(tensor(x), [len(x[0])], *map(tensor, rest)),
    ],
    "padded_attention": [masked, real_keys],
    "mean_cosine": [mean_over(lambda rows: combinations(rows, 2))],
    "multi_head": [each_head],
    "sources": [simulated],
}
WRONG = {
    "layer_norm": [
        ("truncated", in_place),
        (
            "no-keepdims",
            lambda x, scale, offset: (
                (x - np.mean(x, 1)) / np.std(x, 1) * scale + offset
            ),
        ),
        ("n-minus-one", lambda *inputs: standardised(*inputs, dim=1)),
        ("whole-table", lambda *inputs: standardised(*inputs, correction=0)),
    ],
    "padded_attention": [
        ("padding-at-the-end", without_padding),
        ("zero-as-padding", hiding(lambda s, m: np.where(s * m == 0, -1e9, s))),
        ("masks-queries", hiding(lambda s, m: np.where(m[:, None], s, -1e9))),
        ("inverted", hiding(lambda s, m: s - 1e9 * m)),
        ("padding-wins", hiding(lambda s, m: np.where(m, s, 1e9))),
        ("shifted-no-keepdims", lambda *inputs: masked(*inputs, keepdims=False)),
        ("shifted-all", lambda *inputs: masked(*inputs, axis=None)),
        ("no-mask", lambda q, k, v, mask: each_head(q, k, v, 1)),
        (
            "masks-afterwards",
            lambda q, k, v, mask: attend(
                tensor(q), tensor(k), tensor(v) * tensor(mask)[:, None]
            ),
        ),
    ],
    "mean_cosine": [
        ("neighbours-only", mean_over(pairwise)),
        ("always-centred", lambda states, _: RIGHT["mean_cosine"][0](states, True)),
        ("own-pairs", mean_over(lambda rows: product(rows, rows))),
        ("not-centred", lambda states, _: RIGHT["mean_cosine"][0](states, False)),
    ],
    "multi_head": [
        ("not-scaled", lambda *inputs: each_head(*inputs, scale=1)),
        ("one-head", lambda q, k, v, heads: each_head(q, k, v, 1)),
        ("whole-width", lambda q, *rest: each_head(q, *rest, scale=len(q[0]) ** -0.5)),
        ("reshape-alone", reshaped),
    ],
    "sources": [
        ("last-only", lambda layers: simulated(layers[-1:])),
        ("wrong-order", lambda layers: simulated(layers[::-1])),
        ("no-residual", lambda layers: reduce(np.matmul, layers[::-1])),
    ],
}
HARMLESS = {
    "sources": {
        "shares = same = np.eye(len(layers[0]), dtype=int)": "nothing is stored in it",
        "shares = same = np.eye(len(layers[-1]))": "every layer has the same size",
    },
}
