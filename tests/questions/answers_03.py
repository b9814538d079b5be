"""For each question of chapter 3: right answers unlike the solution, and wrong ones."""

import math
from functools import cache
from itertools import accumulate

import numpy as np

from course_utils import tokenization


def matcher(choose=max, mark="##", give_up=lambda found: ["[UNK]"], past_mark=False):
    def match(word, tokens, found=()):
        if not word:
            return found
        lead = mark if found else ""
        fits = [t for t in tokens if (lead + word).startswith(t) and len(t) > len(lead)]
        if not fits:
            return give_up(found)
        token = choose(fits, key=len)
        used = len(token) if past_mark else len(token) - len(lead)
        return match(word[used:], tokens, (*found, token))

    return match


def paths(word, tokens):
    if not word:
        yield []
    for token in tokens:
        if word.startswith(token):
            yield from ([token, *rest] for rest in paths(word[len(token) :], tokens))


def likeliest(word, p):
    return max(paths(word, p), key=lambda path: sum(math.log(p[t]) for t in path))


def mended(start, extend):
    def best_cut(word, p):
        best = [(start, [])]
        for end in range(1, len(word) + 1):
            steps = [(*best[i], word[i:end]) for i in range(end) if word[i:end] in p]
            best.append(max((extend(s, p[t]), [*path, t]) for s, path, t in steps))
        return best[-1][1]

    return best_cut


def total(word, p, combine=sum, empty=1):
    @cache
    def onward(i):
        if i == len(word):
            return empty
        return combine(
            [0, *(p[t] * onward(i + len(t)) for t in p if word.startswith(t, i))]
        )

    return onward(0)


def waste(words, tokens, marked=True):
    def fewest(word):
        if not marked:
            return min(map(len, paths(word, [t.strip("#") for t in tokens])))
        spelt = [t[2:] if t.startswith("##") else "^" + t for t in tokens]
        return min(map(len, paths("^" + word, spelt)))

    return sum(n * (len(matcher()(w, tokens)) - fewest(w)) for w, n in words.items())


def through(word, p):
    return np.array(
        [total(word[:i], p) * total(word[i:], p) for i in range(1, len(word))]
    )


def best_path_only(word, p):
    cuts = set(accumulate(map(len, mended(1.0, lambda score, p: score * p)(word, p))))
    return [float(i in cuts) for i in range(1, len(word))]


RIGHT = {
    "longest_match": [matcher()],
    "best_cut": [mended(1.0, lambda score, p: score + math.log(p)), likeliest],
    "count_cuts": [lambda word, tokens: total(word, dict.fromkeys(tokens, 1))],
    "wasted_tokens": [waste],
    "cut_probabilities": [lambda word, p: through(word, p) / total(word, p)],
}

WRONG = {
    "longest_match": [
        ("skips-past-marks", matcher(past_mark=True)),
        ("no-unknown", matcher(give_up=list)),
        ("misspelt-unknown", matcher(give_up=lambda found: ["<unk>"])),
        ("not-longest", matcher(choose=min)),
        ("marks", lambda word, tokens: [t.strip("#") for t in matcher()(word, tokens)]),
        ("partly-unknown", matcher(give_up=lambda found: [*found, "[UNK]"])),
        ("calls-reference", tokenization.longest_match),
    ],
    "best_cut": [
        ("starts-at-zero", mended(0.0, lambda score, p: score * p)),
        ("least-likely", mended(0.0, lambda score, p: score - math.log(p))),
        ("last-token-only", mended(0.0, lambda score, p: p)),
        ("starts-at-zero", lambda word, p: max(paths(word, p))),  # which is greedy
        ("not-a-path", lambda word, p: likeliest(word, p)[::-1]),
    ],
    "count_cuts": [
        ("place-too-soon", lambda word, ts: total(word[:-1], dict.fromkeys(ts, 1))),
        ("lists-paths", lambda word, tokens: sum(1 for _ in paths(word, tokens))),
        ("no-start", lambda word, ts: total(word, dict.fromkeys(ts, 1), empty=0)),
        ("misses-paths", lambda word, ts: total(word, dict.fromkeys(ts, 1), max)),
    ],
    "wasted_tokens": [
        ("last-word", lambda words, ts: waste(dict([*words.items()][-1:]), ts)),
        ("greedy-twice", lambda words, tokens: 0),
        ("ignores-frequency", lambda words, ts: waste(dict.fromkeys(words, 1), ts)),
        ("negative", lambda words, tokens: -waste(words, tokens)),
        ("ignores-marks", lambda words, tokens: waste(words, tokens, marked=False)),
    ],
    "cut_probabilities": [
        ("swamped", lambda word, p: through(word, p) / (total(word, p) + 1e-12)),
        (
            "counts-paths",
            lambda w, p: through(w, ones := dict.fromkeys(p, 1)) / total(w, ones),
        ),
        ("not-normalised", through),
        ("best-path-only", best_path_only),
        ("wrong-length", lambda word, p: [*through(word, p) / total(word, p), 1.0]),
    ],
}

EMPTY_PIECE = "The extra piece has no letters, and so is no token."
ONE_PLACE_MORE = dict.fromkeys(
    ["for end in range(1, len(word) + 1 + 1):", "for end in range(1, len(word) + 2):"],
    "A slice stops at the word's end, so the extra place only repeats the last.",
)
HARMLESS = {
    "longest_match": {
        "fits = [n for n in range(0, len(word) + 1) "
        "if mark + word[:n] in tokens]": EMPTY_PIECE,
        **{
            f"fits = [n for n in range(1, len(word) + {end}) "
            "if mark + word[:n] in tokens]": "A slice stops at the word's end."
            for end in ("1 + 1", "2")
        },
    },
    "best_cut": {
        **ONE_PLACE_MORE,
        "best = {0: (2.0, [])}": "It doubles every path's score.",
        "options = [(best[start][0] * p[word[start:end]], "
        "[*best[start][1], word[start:end]]) for start in range(end + 1) "
        "if word[start:end] in p]": EMPTY_PIECE,
    },
    "count_cuts": {
        **ONE_PLACE_MORE,
        "ways.append(sum((ways[i] for i in range(end + 1) "
        "if word[i:end] in tokens)))": EMPTY_PIECE,
    },
    "wasted_tokens": {
        **ONE_PLACE_MORE,
        "starts = [i for i in range(end + 1) "
        "if '##' * (i > 0) + word[i:end] in tokens]": EMPTY_PIECE,
    },
    "cut_probabilities": ONE_PLACE_MORE,
}
