"""For the questions of chapter 11: right answers unlike the solution and wrong ones."""

from fractions import Fraction
from math import comb

import numpy as np


def spread(labels, pieces, later=lambda label: {1: 2, 3: 4}.get(label, label)):
    inner = [
        later(label) if n else label
        for label, count in zip(labels, pieces, strict=True)
        for n in range(count)
    ]
    return [-100, *inner, -100]


def f1(found, answer):
    shared = sum(min(found.count(w), answer.count(w)) for w in {*found})
    return shared and 2 / (len(found) / shared + len(answer) / shared)


def luck(ours, theirs, most=lambda losses: range(losses + 1)):
    gaps = list(np.subtract(ours, theirs))
    n = len(gaps) - gaps.count(0)
    return Fraction(sum(comb(n, k) for k in most(gaps.count(-1))), 2**n)


def span(starts, ends, first, longest, nothing=0):
    totals = np.add.outer(starts, ends)
    i, j = np.indices(totals.shape)
    allowed = (first <= i) & (i <= j) & (j < i + longest) | (i + j == nothing)
    return np.unravel_index(np.where(allowed, totals, -np.inf).argmax(), totals.shape)


RIGHT = {
    "mean_pool": [lambda states, mask: np.average(states, 0, mask)],
    "label_every_piece": [spread],
    "answer_f1": [f1],
    "p_value": [luck],
    "span_or_nothing": [span],
}
WRONG = {
    "mean_pool": [
        ("padding-at-the-end", lambda states, mask: np.mean(states[: sum(mask)], 0)),
        ("mask-as-indices", lambda states, mask: np.array(states)[mask].mean(0)),
        ("with-padding", lambda states, mask: np.mean(states, 0)),
        ("divides-by-length", lambda states, mask: np.dot(mask, states) / len(mask)),
    ],
    "label_every_piece": [
        ("raises-inside", lambda *inputs: spread(*inputs, later=lambda n: n and n + 1)),
        ("repeats-begin", lambda *inputs: spread(*inputs, later=int)),
        ("no-markers", lambda *inputs: spread(*inputs)[1:-1]),
    ],
    "answer_f1": [
        ("matches-the-other-way", lambda a, b: 2 * sum(w in a for w in b) / len(a + b)),
        ("sets", lambda a, b: 2 * len(set(a) & set(b)) / len(a + b)),
        ("sets-throughout", lambda a, b: f1([*set(a)], [*set(b)])),
    ],
    "p_value": [
        (
            "stops-before-n",
            lambda *inputs: luck(*inputs, most=lambda losses: range(1, losses + 1)),
        ),
        ("other-tail", lambda ours, theirs: luck(theirs, ours)),
        ("no-tosses", lambda ours, theirs: luck(ours, theirs) * (ours != theirs)),
        ("exactly", lambda *inputs: luck(*inputs, most=lambda losses: [losses])),
        ("strictly-more", lambda *inputs: luck(*inputs, most=range)),
    ],
    "span_or_nothing": [
        ("no-limit", lambda s, e, first, _: span(s, e, first, 99)),
        ("always-answers", lambda *inputs: span(*inputs, nothing=-1)),
        ("one-too-long", lambda s, e, first, longest: span(s, e, first, longest + 1)),
        ("in-the-question", lambda s, e, first, longest: span(s, e, 1, longest)),
    ],
}
HARMLESS = {
    "mean_pool": {
        "return np.array(mask, dtype=int) @ np.array(states) / sum(mask)": (
            "a mask is whole"
        ),
    },
    "p_value": {
        "return sum((math.comb(n, k) for k in range(wins, n + 1 + 1))) / 2 ** n": (
            "comb(n, n + 1) is 0"
        ),
        "return sum((math.comb(n, k) for k in range(wins, n + 2))) / 2 ** n": (
            "comb(n, n + 1) is 0"
        ),
    },
    "span_or_nothing": {
        "spans = [(i, j) for i in range(first, n + 1) for j in "
        "range(i, min(n, i + longest))]": "a start of n has no end"
    },
}
