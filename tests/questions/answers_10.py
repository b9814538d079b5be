"""For the questions of chapter 10: right answers unlike the solution and wrong ones."""

import math
from operator import ge, gt

import torch
from torch.nn.functional import cross_entropy


def framed(a, b, in_first=2):
    ids = [2, *a, 3, *b, 3]
    return ids, [int(n >= len(a) + in_first) for n in range(len(ids))]


def corrupt(ids, rolls, swaps, rate, lowest=5, score_kept=True, spared=ge):
    def one(i, roll, swap):
        if i < lowest or spared(roll, rate):
            return i, -100
        if roll < 0.9 * rate:
            return 4 if roll < 0.8 * rate else swap, i
        return i, i if score_kept else -100

    return zip(*map(one, ids, rolls, swaps), strict=True)


def loss(scores, labels, **how):
    return cross_entropy(torch.tensor(scores).float(), torch.tensor(labels), **how)


def unigram(training, labels, size, log=math.log):
    blanks = [label for label in labels if label >= 0]
    return log(len(training) + size) - sum(
        log(training.count(b) + 1) for b in blanks
    ) / len(blanks)


def counted(vocab_size, width, layers, inner, length, matrices=4, offsets=1):
    shapes = [(width, width)] * matrices + [(width, inner), (inner, width)]
    block = sum((a + offsets) * b for a, b in shapes) + 4 * width
    return (vocab_size + length + 4) * width + layers * block


RIGHT = {
    "bert_input": [framed],
    "corrupt": [corrupt],
    "masked_loss": [loss],
    "unigram_loss": [unigram],
    "count_weights": [counted],
}
WRONG = {
    "bert_input": [
        ("marker-ids", lambda a, b: ([101, *a, 102, *b, 102], framed(a, b)[1])),
        ("marker-segment", lambda a, b: framed(a, b, in_first=1)),
        ("no-last-sep", lambda a, b: [part[:-1] for part in framed(a, b)]),
    ],
    "corrupt": [
        ("at-the-rate", lambda *inputs: corrupt(*inputs, spared=gt)),
        ("spares-five", lambda *inputs: corrupt(*inputs, lowest=6)),
        ("chooses-four", lambda *inputs: corrupt(*inputs, lowest=4)),
        ("chooses-special", lambda *inputs: corrupt(*inputs, lowest=0)),
        ("kept-not-scored", lambda *inputs: corrupt(*inputs, score_kept=False)),
    ],
    "masked_loss": [
        (
            "skips-id-zero",
            lambda scores, labels: loss(scores, [i or -100 for i in labels]),
        ),
        (
            "rows-shifted",
            lambda scores, labels: loss(scores, sorted(labels, key=(-100).__eq__)),
        ),
        ("sums", lambda *inputs: loss(*inputs, reduction="sum")),
        (
            "scores-ignored",
            lambda scores, labels: loss(scores, [max(0, i) for i in labels]),
        ),
    ],
    "unigram_loss": [
        ("total-not-raised", lambda training, labels, _: unigram(training, labels, 0)),
        ("bits", lambda *inputs: unigram(*inputs, log=math.log2)),
        (
            "counts-the-test",
            lambda _, labels, size: unigram(
                [i for i in labels if i >= 0], labels, size
            ),
        ),
    ],
    "count_weights": [
        ("inner-fixed", lambda v, d, layers, _, n: counted(v, d, layers, 4 * d, n)),
        ("no-output-matrix", lambda *sizes: counted(*sizes, matrices=3)),
        ("no-offsets", lambda *sizes: counted(*sizes, offsets=0)),
        ("no-segments", lambda size, *sizes: counted(size - 2, *sizes)),
    ],
}
HARMLESS = {
    "corrupt": {
        "ids, fate = (np.array(ids, dtype=int), np.array(rolls) / rate)": (
            "ids are whole"
        ),
        "seen = np.where(chosen & (fate <= 0.9), swaps, ids)": (
            "the statement leaves a roll of exactly 90% open"
        ),
        "seen[chosen & (fate <= 0.8)] = 4": "and one of exactly 80%",
    },
    "unigram_loss": {"labels = np.array(labels, dtype=int)": "labels are whole"},
}
