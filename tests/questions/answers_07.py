"""For each question of chapter 7: right answers unlike the solution, and wrong ones."""

import math

import numpy as np
import scipy.linalg
import torch


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def cos(a, b):
    return dot(a, b) / (math.hypot(*a) * math.hypot(*b) or 1)


def by_product(table, a, b, c, shift=1, keep=False, small=0.001):
    def score(row):
        na, nb, nc = (
            (cos(table[row], table[i]) + shift) / (1 + shift) for i in (a, b, c)
        )
        return nb * nc / (na + small)

    return max((r for r in range(len(table)) if keep or r not in (a, b, c)), key=score)


def ranks(values):
    return [sorted(values).index(value) for value in values]


def by_squared_gaps(a, b):
    n = len(a)
    return 1 - 6 * sum(np.subtract(ranks(a), ranks(b)) ** 2) / (n**3 - n)


def shared(first, second, k, near=cos, itself=False):
    def nearest(table, i):
        others = [j for j in range(len(table)) if itself or j != i]
        return set(sorted(others, key=lambda j: -near(table[i], table[j]))[:k])

    return np.mean(
        [len(nearest(first, i) & nearest(second, i)) / k for i in range(len(first))]
    )


def polar(A, B):
    return scipy.linalg.polar(np.transpose(A) @ B)[0]


def in_torch(A, B):
    A, B = torch.tensor(A).float(), torch.tensor(B).float()
    U, _, Vt = torch.linalg.svd(B.T @ A)
    return A @ (U @ Vt).T


RIGHT = {
    "cosine": [cos],
    "analogy_by_product": [by_product],
    "spearman": [by_squared_gaps],
    "neighbour_overlap": [shared],
    "align": [lambda A, B: A @ polar(A, B), in_torch],
}
WRONG = {
    "cosine": [
        ("dot-product", dot),
        ("zero-vector", lambda a, b: dot(a, b) / math.hypot(*a) / math.hypot(*b)),
        ("zero-vector", lambda a, b: cos(a, b) if any(a) and any(b) else math.nan),
        ("sum-is-zero", lambda a, b: cos(a, b) if sum(a) and sum(b) else 0),
        ("no-sign", lambda a, b: abs(cos(a, b))),
    ],
    "analogy_by_product": [
        ("keeps-inputs", lambda *inputs: by_product(*inputs, keep=True)),
        ("not-shifted", lambda *inputs: by_product(*inputs, shift=0)),
        ("swaps-a-and-b", lambda table, a, b, c: by_product(table, b, a, c)),
        ("no-constant", lambda *inputs: by_product(*inputs, small=0)),
        ("not-halved", lambda *inputs: by_product(*inputs, small=0.0005)),
    ],
    "spearman": [
        ("no-ranks", lambda a, b: np.corrcoef(a, b)[0, 1]),
        ("ranks-one-side", lambda a, b: np.corrcoef(ranks(a), b)[0, 1]),
        ("second-still-order", lambda a, b: np.corrcoef(ranks(a), np.argsort(b))[0, 1]),
        ("always-one", lambda a, b: by_squared_gaps(sorted(a), sorted(b))),
    ],
    "neighbour_overlap": [
        ("own-neighbour", lambda *inputs: shared(*inputs, itself=True)),
        ("dot-products", lambda *inputs: shared(*inputs, near=dot)),
        ("farthest", lambda *inputs: shared(*inputs, near=lambda a, b: -cos(a, b))),
        (
            "by-distance",
            lambda *inputs: shared(*inputs, near=lambda a, b: -math.dist(a, b)),
        ),
    ],
    "align": [
        ("stretches", lambda A, B: A @ np.linalg.pinv(A) @ B),
        ("backwards", lambda A, B: A @ polar(B, A)),
        ("returns-r", polar),
        ("turns-b", lambda A, B: B @ polar(A, B)),
        ("keeps-s", lambda A, B: A @ np.transpose(A) @ B),
    ],
}
