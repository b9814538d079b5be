"""For each question of chapter 4: right answers unlike the solution, and wrong ones."""

import math
import re
from fractions import Fraction
from itertools import groupby

import numpy as np


def group_backwards(text):
    return [piece[::-1] for piece in re.findall(r"\d{1,3}|\D+", text[::-1])][::-1]


def group_with_a_gap(text):
    for is_number, run in groupby(text, str.isdigit):
        run = "".join(run)
        head = len(run) % 3 if is_number else len(run)
        yield from [run[:head], *re.findall("...", run[head:])]


def cost(sent_at):
    def chat_cost(turns, price_in, price_out):
        sent = sum(sent_at(turns, n) for n in range(len(turns)))
        return sent * (price_in / 1e6) + sum(r for _, r in turns) * (price_out / 1e6)

    return chat_cost


def followers(data, context):
    return [data[i] for i in range(len(data)) if data[:i].endswith(context)]


def entropy(data, context, log=math.log2):
    found = followers(data, context)
    return log(len(found)) - np.mean([log(found.count(byte)) for byte in found])


def entropy_without_overlaps(data, context):
    return entropy(
        b"".join(re.findall(re.escape(context) + b"(?=(.))", data, re.S)), b""
    )


def searcher(patches):
    def threshold_for(entropies, size):
        values = np.array(entropies)
        enough = [
            t for t in [0, *entropies] if patches(values, t) * size <= len(values)
        ]
        return min(enough, default=None)

    return threshold_for


RIGHT = {
    "premium": [
        lambda english, translated: Fraction(sum(translated), sum(english)),
        lambda english, translated: np.mean(translated) / np.mean(english),
    ],
    "split_digits": [group_backwards],
    "chat_cost": [
        cost(lambda turns, n: np.float32(np.ravel(turns)[: 2 * n + 1].sum())),
        cost(lambda turns, n: sum(map(sum, turns[:n])) + turns[n][0]),
    ],
    "entropy_after": [entropy],
    "threshold_for": [searcher(lambda values, t: 1 + (values[1:] > t).sum())],
}

WRONG = {
    "premium": [
        ("truncated", lambda english, other: sum(other) // sum(english)),
        ("mean-of-ratios", lambda english, other: np.mean(np.divide(other, english))),
        ("upside-down", lambda english, other: sum(english) / sum(other)),
        ("extra-only", lambda english, other: sum(other) / sum(english) - 1),
    ],
    "split_digits": [
        (
            "digits-reversed",
            lambda text: [p[::-1] if p.isdigit() else p for p in group_backwards(text)],
        ),
        ("from-the-left", lambda text: re.findall(r"\d{1,3}|\D+", text)),
        ("end-of-text", lambda text: re.findall(r"\d{1,3}(?=(?:\d{3})*$)|\D+", text)),
        (
            "word-boundary",
            lambda text: re.findall(r"\d{1,3}(?=(?:\d{3})*\b)|\D+", text),
        ),
        ("empty-piece", group_with_a_gap),
    ],
    "chat_cost": [
        (
            "one-turn-back",
            cost(lambda turns, n: sum(map(sum, turns[:n][-1:])) + turns[n][0]),
        ),
        ("question-unsent", cost(lambda turns, n: sum(map(sum, turns[:n])))),
        ("reply-too-early", cost(lambda turns, n: sum(map(sum, turns[: n + 1])))),
        ("forgets-history", cost(lambda turns, n: turns[n][0])),
    ],
    "entropy_after": [
        (
            "empty-context",
            lambda data, context: entropy(data, context) if context else 0,
        ),
        ("natural-log", lambda data, context: entropy(data, context, math.log)),
        ("misses-overlaps", entropy_without_overlaps),
        ("sign", lambda data, context: -entropy(data, context)),
        ("unweighted", lambda *inputs: math.log2(len(set(followers(*inputs))))),
    ],
    "threshold_for": [
        ("first-counted-twice", searcher(lambda values, t: 1 + (values > t).sum())),
        ("first-not-special", searcher(lambda values, t: max(1, (values > t).sum()))),
        (
            "forgets-first-patch",
            searcher(lambda values, t: max(1, (values[1:] > t).sum())),
        ),
        (
            "starts-at-threshold",
            searcher(lambda values, t: 1 + (values[1:] >= t).sum()),
        ),
    ],
}
