"""For each question of chapter 5: right answers unlike the solution, and wrong ones."""

import math
from itertools import pairwise

import numpy as np
import torch


def add(a, b):
    return [x + y for x, y in zip(a, b, strict=True)]


def padded(ids, length, fill=-100, spare=1, whole_inputs=False):
    windows = []
    for start in range(0, len(ids) - spare, length):
        targets = ids[start + 1 : start + length + 1]
        inputs = ids[start : start + (length if whole_inputs else len(targets))]
        windows.append(
            [(inputs + [0] * length)[:length], (targets + [fill] * length)[:length]]
        )
    return windows


def by_row(combine):
    def table_gradient(ids, gradients, size):
        return [
            combine(np.array(gradients)[np.array(ids) == row])
            if row in ids
            else np.zeros(len(gradients[0]))
            for row in range(size)
        ]

    return table_gradient


def counting(training, held_out, size, log=math.log, last=-1, extra=0):
    pairs = list(pairwise(training))
    chances = [
        (pairs.count((a, b)) + 1) / (training[:last].count(a) + size)
        for a, b in pairwise(held_out)
    ]
    return -sum(map(log, chances)) / (len(chances) + extra)


def nudged(table, token, target, as_input=1, as_output=1):
    E = np.array(table)

    def loss(change):
        scores = (E + as_output * change) @ (E + as_input * change)[token]
        return np.log(np.exp(scores).sum()) - scores[target]

    nudges = 1e-6 * np.eye(E.size).reshape(-1, *E.shape)
    return np.reshape([(loss(n) - loss(-n)) / 2e-6 for n in nudges], E.shape)


def with_autograd(table, token, target):
    E = torch.tensor(table, requires_grad=True)
    (-(E @ E[token]).log_softmax(0)[target]).backward()
    return E.grad


def in_place(ids, tokens, positions):
    rows = list(np.array(tokens))
    for place, i in enumerate(ids):
        rows[i] += positions[place]
    return [rows[i] for i in ids]


def by_table(training, held_out, size, axis=1, keepdims=True):
    counts = np.ones((size, size))
    np.add.at(counts, (training[:-1], training[1:]), 1)
    chances = counts / counts.sum(axis, keepdims=keepdims)
    return -np.log(chances[held_out[:-1], held_out[1:]]).mean()


RIGHT = {
    "model_input": [
        lambda ids, E, P: [add(E[i], P[t]) for t, i in enumerate(ids)],
        lambda ids, E, P: torch.tensor(E)[ids] + torch.tensor(P)[: len(ids)],
    ],
    "padded_windows": [padded],
    "table_gradient": [by_row(sum)],
    "counting_loss": [counting, by_table],
    "tied_gradient": [nudged],
}
WRONG = {
    "model_input": [
        ("joins-lists", lambda ids, E, P: [E[i] + P[t] for t, i in enumerate(ids)]),
        ("no-positions", lambda ids, E, P: [E[i] for i in ids]),
        ("position-by-id", lambda ids, E, P: [add(E[i], P[i]) for i in ids]),
        ("first-place", lambda ids, E, P: [add(E[i], P[ids.index(i)]) for i in ids]),
        ("changes-the-table", in_place),
        ("all-positions", lambda ids, E, P: np.array(E)[ids] + P),
    ],
    "padded_windows": [
        ("padding-as-target", lambda ids, n: padded(ids, n, fill=0)),
        ("empty-window", lambda ids, n: padded(ids, n, spare=0)),
        ("drops-the-tail", lambda ids, n: padded(ids, n, spare=n)),
        ("last-id-as-input", lambda ids, n: padded(ids, n, whole_inputs=True)),
        ("wrong-filler", lambda ids, n: padded(ids, n, fill=-1)),
    ],
    "table_gradient": [
        ("averages", by_row(lambda rows: rows.mean(0))),
        ("keeps-first", by_row(lambda rows: rows[0])),
        ("last-times-count", by_row(lambda rows: len(rows) * rows[-1])),
        ("shared-row", lambda ids, rows, size: [np.sum(rows, 0)] * size),
    ],
    "counting_loss": [
        ("bits", lambda *inputs: counting(*inputs, log=math.log2)),
        ("counts-last-token", lambda *inputs: counting(*inputs, last=None)),
        ("counts-tokens", lambda *inputs: counting(*inputs, extra=1)),
        ("scores-training", lambda ids, _, size: counting(ids, ids, size)),
        ("no-keepdims", lambda *inputs: by_table(*inputs, keepdims=False)),
        ("wrong-axis", lambda *inputs: by_table(*inputs, axis=0)),
    ],
    "tied_gradient": [
        ("input-only", lambda *inputs: nudged(*inputs, as_output=0)),
        ("output-only", lambda *inputs: nudged(*inputs, as_input=0)),
        ("calls-reference", with_autograd),
        ("one-at-token", lambda table, token, _: nudged(table, token, token)),
    ],
}
HARMLESS = {
    "table_gradient": {
        "total = np.zeros((size, len(gradients[-1])))": ("all rows are equally wide"),
    },
}
