"""For each question of chapter 1: right answers unlike the solution, and wrong ones."""

import re
from collections import Counter
from itertools import accumulate

import numpy as np
import regex

from course_utils.tokenization import WordTokenizer, split_words

REST = r"\w+(?:['’]\w+)*|[^\w\s]"
NUMBER = r"\d+(?:[.,]\d+)*"


def splitter(pattern):
    return lambda text: re.findall(pattern, text)


def truncator(width, over=lambda used, limit: used > limit):
    def truncate(text, max_bytes):
        used = accumulate(width(ord(character)) for character in text)
        return text[: sum(not over(total, max_bytes) for total in used)]

    return truncate


def true_width(code_point):
    return len(chr(code_point).encode())


def size_by_search(training, test, target):
    ranked = sorted(set(training), key=training.count, reverse=True)
    for size in range(len(ranked) + 1):
        if np.mean([word not in ranked[:size] for word in test]) <= target:
            return np.int64(size)
    return None


def lossless(pattern=r"\p{L}+|(?s:.)", offset=256, spell=str.encode):
    def encode(text, words):
        for run in regex.findall(pattern, text):
            yield from [offset + words.index(run)] if run in words else spell(run)

    return encode


def longest_match(text, words):
    known = "|".join(sorted(words, key=len, reverse=True))
    return lossless(f"{known or '(?!)'}|(?s:.)")(text, words)


RIGHT = {
    "to_ids": [
        lambda words, id_of: np.array(
            [id_of[w if w in id_of else "<|unk|>"] for w in words]
        )
    ],
    "commonest": [
        lambda words, size: tuple(
            w for w, _ in Counter(sorted(words)).most_common(size)
        )
    ],
    "split_with_numbers": [
        splitter(rf"\d+(?:[.,]\d+)+|{REST}"),
        splitter(r"(?:\w|(?<=\d)[.,](?=\d)|(?<=\w)['’](?=\w))+|\S"),
    ],
    "truncate": [
        truncator(true_width),
        lambda text, limit: text.encode()[:limit].decode(errors="ignore"),
    ],
    "size_needed": [size_by_search],
    "encode_lossless": [lossless(r"\p{L}+|\P{L}+"), lossless()],
}

WRONG = {
    "to_ids": [
        (
            "position-as-id",
            lambda ws, ids: [list(ids).index(w if w in ids else "<|unk|>") for w in ws],
        ),
        ("token-for-id", lambda words, id_of: [id_of.get(w, "<|unk|>") for w in words]),
        ("fails-on-unknown", lambda words, id_of: [id_of[w] for w in words]),
        ("drops-unknown", lambda words, id_of: [id_of[w] for w in words if w in id_of]),
        (
            "zero-is-false",
            lambda ws, id_of: [id_of.get(w) or id_of["<|unk|>"] for w in ws],
        ),
        ("fixed-unknown-id", lambda words, id_of: [id_of.get(w, 0) for w in words]),
        (
            "calls-reference",
            lambda words, id_of: WordTokenizer(id_of).encode(" ".join(words)),
        ),
    ],
    "commonest": [
        (
            "ties-backwards",
            lambda ws, n: sorted(set(ws), key=lambda w: (ws.count(w), w))[::-1][:n],
        ),
        (
            "tie-order",
            lambda ws, n: sorted(Counter(ws), key=lambda w: (-ws.count(w), w[0]))[:n],
        ),
        (
            "tie-order",
            lambda words, size: [w for w, _ in Counter(words).most_common(size)],
        ),
        ("not-by-count", lambda words, size: sorted(set(words))[:size]),
        ("with-counts", lambda words, size: Counter(sorted(words)).most_common(size)),
    ],
    "split_with_numbers": [
        ("groups-of-three", splitter(rf"\d{{1,3}}(?:,\d{{3}})*(?:\.\d+)?|{REST}")),
        ("joins-other-marks", splitter(rf"\d+(?:[.|,]\d+)*|{REST}")),
        ("swallows-punctuation", splitter(rf"\d+(?:[.,]+\d+)*|{REST}")),
        ("number-rule-unused", splitter(f"{REST}|{NUMBER}")),
        ("one-mark", splitter(rf"\d+(?:[.,]\d+)?|{REST}")),
        ("swallows-punctuation", splitter(rf"\d[\d.,]*|{REST}")),
        ("marks-in-words", splitter(r"\w+(?:['’.,]\w+)*|\S")),
        ("one-apostrophe", splitter(rf"{NUMBER}|\w+(?:'\w+)*|\S")),
        ("capturing-group", splitter(rf"\d+([.,]\d+)*|{REST}")),
        ("unescaped-dot", splitter(rf"\d+(?:.\d+)*|{REST}")),
        ("no-apostrophes", splitter(rf"{NUMBER}|\w+|\S")),
        ("loses-characters", splitter(rf"{NUMBER}|\w+(?:['’]\w+)*")),
        ("calls-reference", lambda text: split_words(text)),
    ],
    "truncate": [
        ("counts-characters", lambda text, limit: text[:limit]),
        ("cuts-character", lambda text, limit: text.encode()[:limit].decode()),
        (
            "cuts-character",
            lambda t, limit: t.encode()[:limit].decode(errors="replace"),
        ),
        ("refuses-exact-fit", truncator(true_width, lambda used, limit: used >= limit)),
        (
            "three-as-four",
            truncator(lambda n: 1 if n < 0x80 else 2 if n < 0x800 else 4),
        ),
        ("wrong-boundary", truncator(lambda n: 3 if n == 0x10000 else true_width(n))),
    ],
    "size_needed": [
        (
            "unreachable-target",
            lambda *inputs: -1 if (k := size_by_search(*inputs)) is None else k,
        ),
        (
            "counts-distinct-words",
            lambda a, b, target: size_by_search(a, set(b), target),
        ),
        ("measures-training", lambda a, b, target: size_by_search(a, a, target)),
        ("strict-target", lambda a, b, t: size_by_search(a, b, t - 1e-6)),
        ("skips-zero", lambda *inputs: {0: 1}.get(k := size_by_search(*inputs), k)),
        ("off-by-one", lambda *inputs: (k := size_by_search(*inputs)) and k - 1),
    ],
    "encode_lossless": [
        ("drops-newlines", lossless(r"\p{L}+|.")),
        ("ascii-letters", lossless(r"[A-Za-z]+|(?s:.)")),
        ("numeric-signs", lossless(r"[\p{L}\p{No}]+|(?s:.)")),
        ("misses-word", lossless(r"\p{L}+(?:'\p{L}+)*|(?s:.)")),
        ("code-points", lossless(spell=lambda run: map(ord, run))),
        ("no-offset", lossless(offset=0)),
        ("from-255", lossless(offset=255)),
        ("loses-text", lossless(r"\p{L}+|\S")),
        ("word-characters", lossless(r"\w+|\W")),
        ("word-inside-word", longest_match),
    ],
}

HARMLESS = {
    "size_needed": {
        "if unknown // len(test) <= target:": "With no words kept, both are exactly 1."
    }
}
