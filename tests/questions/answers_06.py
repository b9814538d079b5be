"""For each question of chapter 6: right answers unlike the solution, and wrong ones."""

import math

import numpy as np
import torch


def pairs(words, window, right=0, same=lambda words, i, j: i == j, first=0):
    return [
        (words[i], words[i + k])
        for k in range(-window, window + 1 + right)
        for i in range(len(words))
        if first <= i + k < len(words) and not same(words, i, i + k)
    ]


def pmi_table(finish):
    def shifted_ppmi(counts, k):
        total, columns = np.sum(counts), np.sum(counts, 0)
        return [
            [
                finish(math.log(n * total / sum(row) / columns[j]) if n else -99, k)
                for j, n in enumerate(row)
            ]
            for row in counts
        ]

    return shifted_ppmi


def loss(v, u):
    signs = torch.tensor([1] + [-1] * (len(u) - 1))
    return -torch.nn.functional.logsigmoid(signs * (u @ v)).sum()


def autograd_step(v, u, rate):
    both = torch.tensor([v, *u], dtype=torch.float32, requires_grad=True)
    loss(both[0], both[1:]).backward()
    return both - rate * both.grad


def swapped_lines(v, u, rate):
    v, u = np.array(v, float), np.array(u, float)
    error = 1 / (1 + np.exp(-u @ v))
    error[0] -= 1
    v -= rate * error @ u
    return [v, *(u - rate * np.outer(error, v))]


def kept(counts, t, cap=1):
    threshold = t * sum(counts)
    return sum(
        min(cap * c, math.sqrt(c * threshold) + threshold) for c in counts
    ) / sum(counts)


def bag(
    inputs, context, u, share=lambda context, row: context.count(row) / len(context)
):
    mean = torch.tensor(inputs)[context].mean(0)
    u = torch.tensor(u)
    slope = (u @ mean).sigmoid() @ u - u[0]
    return [share(context, row) * slope for row in range(len(inputs))]


def filled(counts, k, dtype=float, keepdims=True):
    N, table = np.array(counts), np.zeros_like(counts, dtype=dtype)
    ratio = N * N.sum() / N.sum(1, keepdims=keepdims) / N.sum(0)
    table[ratio > k] = np.log(ratio[ratio > k] / k)
    return table


RIGHT = {
    "skipgram_pairs": [pairs],
    "shifted_ppmi": [pmi_table(lambda pmi, k: max(0, pmi - math.log(k))), filled],
    "one_step": [autograd_step],
    "surviving_share": [kept],
    "cbow_gradient": [bag],
}
WRONG = {
    "skipgram_pairs": [
        ("short-on-the-right", lambda *inputs: pairs(*inputs, right=-1)),
        ("pairs-with-itself", lambda *inputs: pairs(*inputs, same=lambda *_: False)),
        (
            "drops-repeats",
            lambda *inputs: pairs(*inputs, same=lambda w, i, j: w[i] == w[j]),
        ),
        ("wraps-round", lambda *inputs: pairs(*inputs, first=-math.inf)),
        ("merges-pairs", lambda *inputs: list(set(pairs(*inputs)))),
    ],
    "shifted_ppmi": [
        ("no-shift", pmi_table(lambda pmi, k: max(0, pmi))),
        ("clips-first", pmi_table(lambda pmi, k: max(0, pmi) - math.log(k))),
        ("shifts-by-k", pmi_table(lambda pmi, k: max(0, pmi - k))),
        ("truncated", lambda *inputs: filled(*inputs, dtype=None)),
        ("no-keepdims", lambda *inputs: filled(*inputs, keepdims=False)),
        (
            "not-clipped",
            pmi_table(lambda pmi, k: 0 if pmi == -99 else pmi - math.log(k)),
        ),
    ],
    "one_step": [
        ("moved-input", swapped_lines),
        ("uphill", lambda v, u, rate: autograd_step(v, u, -rate)),
        ("outputs-frozen", lambda v, u, rate: [autograd_step(v, u, rate)[0], *u]),
    ],
    "surviving_share": [
        ("over-one", lambda counts, t: kept(counts, t, cap=math.inf)),
        ("dropped", lambda counts, t: 1 - kept(counts, t)),
        ("tokens-left", lambda counts, t: kept(counts, t) * sum(counts)),
    ],
    "cbow_gradient": [
        ("whole-gradient", lambda *inputs: bag(*inputs, share=list.count)),
        (
            "repeats-once",
            lambda *inputs: bag(*inputs, share=lambda c, row: (row in c) / len(c)),
        ),
        ("merges-context", lambda rows, context, u: bag(rows, list(set(context)), u)),
    ],
}
HARMLESS = {
    "shifted_ppmi": {
        "N = np.array(counts, dtype=int)": ("counts are whole numbers"),
    },
    "one_step": {
        "v, u = (np.array(v), np.array(u, dtype=float))": ("v is only read"),
        "v, u = (np.array(v, dtype=float), np.array(u))": ("u is only read"),
    },
    "surviving_share": {
        "f = np.array(counts, dtype=int) / sum(counts)": ("counts are whole numbers"),
    },
}
