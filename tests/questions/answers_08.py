"""For each question of chapter 8: right answers unlike the solution, and wrong ones."""

import math

import numpy as np
import torch


def waves(position, dim, base, step=2, order=(math.sin, math.cos)):
    return [
        order[n % 2](position / base ** (step * (n // 2) / dim)) for n in range(dim)
    ]


def weights(scores, slope, hidden=-math.inf):
    return torch.tensor(
        [
            [s - slope * (i - j) if j <= i else hidden for j, s in enumerate(row)]
            for i, row in enumerate(scores)
        ]
    ).softmax(1)


def by_matrix(x, position, base):
    for i in range(0, len(x), 2):
        angle = position / base ** (i / len(x))
        c, s = math.cos(angle), math.sin(angle)
        yield from np.array([[c, -s], [s, c]]) @ x[i : i + 2]


def swapped_lines(x, position, base):
    x = np.array(x, float)
    angles = position * base ** (-np.arange(0, len(x), 2) / len(x))
    a, b = x[0::2], x[1::2]
    x[1::2] = a * np.sin(angles) + b * np.cos(angles)
    x[0::2] = a * np.cos(angles) - b * np.sin(angles)
    return x


def slow(dim, base, length, turn=math.tau):
    return sum(turn * base ** (i / dim) > length - 1 for i in range(0, dim, 2))


def evens_first(weight, heads):
    return [
        row
        for block in np.split(np.array(weight), heads)
        for row in [*block[::2], *block[1::2]]
    ]


def shuffled_together(weight, heads):
    blocks = np.split(np.array(weight), heads)
    return [
        row
        for block in blocks
        for pair in zip(*np.split(block, 2), strict=True)
        for row in pair
    ]


def filled(scores, slope, dtype=float, axis=1, keepdims=True):
    i, j = np.indices(np.shape(scores))
    raised, table = (
        np.tril(np.exp(scores + slope * (j - i))),
        np.zeros_like(scores, dtype),
    )
    table[:] = raised / raised.sum(axis, keepdims=keepdims)
    return table


def by_value(scores, slope):
    i, j = np.indices(np.shape(scores))
    biased = torch.tensor(np.tril(scores - slope * (i - j)))
    return biased.masked_fill(biased == 0, -math.inf).softmax(1)


RIGHT = {
    "sinusoid": [waves],
    "causal_alibi": [weights, filled],
    "rotate": [by_matrix],
    "slow_pairs": [slow],
    "to_half_split": [evens_first],
}
WRONG = {
    "sinusoid": [
        ("exponent", lambda *inputs: waves(*inputs, step=1)),
        ("cosine-first", lambda *inputs: waves(*inputs, order=(math.cos, math.sin))),
        ("fixed-base", lambda position, dim, base: waves(position, dim, 10_000)),
        ("doubles-twice", lambda *inputs: waves(*inputs, step=4)),
    ],
    "causal_alibi": [
        ("rewards-distance", lambda scores, slope: weights(scores, -slope)),
        ("zero-score", lambda scores, slope: weights(scores, slope, hidden=0.0)),
        ("truncated", lambda *inputs: filled(*inputs, dtype=None)),
        ("no-keepdims", lambda *inputs: filled(*inputs, keepdims=False)),
        ("whole-table", lambda *inputs: filled(*inputs, axis=None)),
        ("hides-zeros", by_value),
    ],
    "rotate": [
        ("reads-new-b", swapped_lines),
        ("clockwise", lambda x, position, base: by_matrix(x, -position, base)),
        ("fixed-base", lambda x, position, base: by_matrix(x, position, 10_000)),
    ],
    "slow_pairs": [
        ("counts-numbers", lambda *inputs: 2 * slow(*inputs)),
        ("whole-length", lambda dim, base, length: slow(dim, base, length + 1)),
        ("one-radian", lambda *inputs: slow(*inputs, turn=1)),
        ("fixed-base", lambda dim, base, length: slow(dim, 10_000, length)),
        ("half-turn", lambda *inputs: slow(*inputs, turn=math.pi)),
    ],
    "to_half_split": [
        ("one-big-head", lambda weight, heads: evens_first(weight, 1)),
        ("wrong-way", shuffled_together),
        ("unchanged", lambda weight, heads: weight),
    ],
}
HARMLESS = {
    "rotate": {
        "a, b = (x[::2].copy(), x[1::2].copy())": ("a slice starts at 0 anyway"),
        "x[::2] = a * np.cos(angles) - b * np.sin(angles)": (
            "a slice starts at 0 anyway"
        ),
    },
    "slow_pairs": {
        "return ((length - 1) * speeds <= 2 * np.pi).sum()": ("no angle is just 2π"),
    },
    "to_half_split": {
        "by_pair = W.reshape(heads, -2, 2, W.shape[1])": (
            "any negative size is inferred"
        ),
    },
}
