"""For each question of chapter 2: right answers unlike the solution, and wrong ones."""

import re
from collections import Counter
from functools import reduce
from itertools import accumulate, pairwise

from course_utils import tokenization


def count(words, read=tuple):
    return Counter(p for w, n in words.items() for p in list(pairwise(read(w))) * n)


def merge(word, pair):
    pattern = rf"(?<!\S){pair[0]} {pair[1]}(?!\S)"
    return tuple(re.sub(pattern, "".join(pair), " ".join(word)).split())


def merge_forgetting_the_last(word, pair):
    merged, i = [], 0
    while i < len(word) - 1:
        step = 2 if word[i : i + 2] == pair else 1
        merged.append("".join(word[i : i + step]))
        i += step
    return tuple(merged)


def merge_once(word, pair):
    if pair not in pairwise(word):
        return word
    i = list(pairwise(word)).index(pair)
    return (*word[:i], "".join(pair), *word[i + 2 :])


def merge_without_moving_on(word, pair):
    i = 0
    while i < len(word):
        if word[i : i + 2] != pair:
            i += 1
    return word


def replay(word, merges):
    return reduce(merge, merges, tuple(word))


def splitter(choose):
    def split(word, merges):
        symbols = tuple(word)
        while options := [pair for pair in pairwise(symbols) if pair in merges]:
            symbols = merge(symbols, choose(options, merges))
        return symbols

    return split


def longest_match(word, merges):
    tokens = sorted(map("".join, merges), key=len, reverse=True)
    return re.findall("|".join([*tokens, "."]), word)


def trainer(choose):
    def learn(words, steps, longest):
        for _ in range(steps):
            counts = tokenization.count_pairs(words)
            fitting = [pair for pair in counts if len("".join(pair)) <= longest]
            if not (pair := choose(counts, fitting)):
                return
            yield list(pair)
            words = {merge(word, pair): n for word, n in words.items()}

    return learn


def best(counts, pairs):
    return max(pairs, key=counts.get, default=None)


capped = trainer(best)


def total_saved(words, merges):
    return sum(n * (len(word) - len(replay(word, merges))) for word, n in words.items())


def savings(words, merges):
    totals = [total_saved(words, merges[:k]) for k in range(len(merges) + 1)]
    return [after - before for before, after in pairwise(totals)]


def savings_as_counts(words, merges):
    for k, pair in enumerate(merges):
        yield count({replay(word, merges[:k]): n for word, n in words.items()})[pair]


def merged_tokens(tokens):
    return [(i, token) for i, token in enumerate(tokens) if len(token) > 1]


def recover_by_rank(tokens):
    ranks = {token.encode(): i for i, token in enumerate(tokens)}
    for i, token in merged_tokens(tokens):
        earlier = {t: rank for t, rank in ranks.items() if rank < i}
        yield [t.decode() for t in tokenization.merge_by_rank(token.encode(), earlier)]


def recover_by_any_cut(tokens, which):
    for i, token in merged_tokens(tokens):
        cuts = [(token[:k], token[k:]) for k in range(1, len(token))]
        yield [cut for cut in cuts if set(cut) <= set(tokens[:i])][which]


RIGHT = {
    "count_pairs": [count],
    "merge_pair": [merge],
    "split_word": [
        splitter(lambda options, merges: min(options, key=merges.index)),
        replay,
    ],
    "learn_capped": [capped],
    "savings": [savings],
    "recover_merges": [recover_by_rank],
}

WRONG = {
    "count_pairs": [
        (
            "splits-symbols",
            lambda ws: count(ws, "".join),
        ),
        (
            "misses-repeats",
            lambda ws: Counter(p for w, n in ws.items() for p in [*{*pairwise(w)}] * n),
        ),
        ("ignores-frequency", lambda words: count(dict.fromkeys(words, 1))),
        (
            "misses-last-pair",
            lambda words: count(words, lambda word: word[:-1]),
        ),
        (
            "misses-repeats",
            lambda ws: {p: n for w, n in ws.items() for p in pairwise(w)},
        ),
        ("calls-reference", tokenization.count_pairs),
    ],
    "merge_pair": [
        ("never-joins", lambda word, pair: word),
        ("drops-symbol", merge_forgetting_the_last),
        ("misses-occurrence", merge_once),
        (
            "matches-letters",
            lambda w, p: tuple(" ".join(w).replace(" ".join(p), "".join(p)).split()),
        ),
        ("wrong-type", lambda word, pair: list(merge(word, pair))),
        ("endless-loop", merge_without_moving_on),
        ("calls-reference", tokenization.merge_pair),
    ],
    "split_word": [
        ("wrong-priority", splitter(lambda options, merges: min(options))),
        ("wrong-priority", splitter(lambda options, merges: options[-1])),
        (
            "wrong-priority",
            splitter(lambda options, merges: max(options, key=merges.index)),
        ),
        ("wrong-priority", longest_match),
        ("stops-early", lambda word, merges: replay(word, merges[:1])),
    ],
    "learn_capped": [
        ("too-many", lambda words, steps, longest: capped(words, steps + 1, longest)),
        ("not-commonest", trainer(lambda counts, fitting: max(fitting, default=None))),
        ("too-long", trainer(lambda counts, fitting: best(counts, counts))),
        ("gives-up", trainer(lambda c, fitting: best(c, c) in fitting and best(c, c))),
        ("tie-rule", trainer(lambda counts, fitting: best(counts, sorted(fitting)))),
        (
            "cap-too-strict",
            lambda words, steps, longest: capped(words, steps, longest - 1),
        ),
        ("runs-out", trainer(lambda counts, fitting: max(fitting, key=counts.get))),
    ],
    "savings": [
        ("drops-zeros", lambda words, merges: filter(None, savings(words, merges))),
        (
            "searches-text",
            lambda ws, ms: [
                sum(n * w.count(a + b) for w, n in ws.items()) for a, b in ms
            ],
        ),
        (
            "ignores-frequency",
            lambda words, merges: savings(dict.fromkeys(words, 1), merges),
        ),
        ("running-total", lambda words, merges: accumulate(savings(words, merges))),
        (
            "starts-afresh",
            lambda words, merges: [total_saved(words, [m]) for m in merges],
        ),
        ("counts-overlaps", savings_as_counts),
    ],
    "recover_merges": [
        ("last-letter", lambda tokens: [(t[:-1], t[-1]) for t in tokens if t[1:]]),
        ("any-valid-cut", lambda tokens: recover_by_any_cut(tokens, 0)),
        ("any-valid-cut", lambda tokens: recover_by_any_cut(tokens, -1)),
        ("wrong-tokens", lambda tokens: list(recover_by_rank(tokens))[::-1]),
    ],
}
