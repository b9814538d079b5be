"""For the questions of chapter 13: right answers unlike the solution and wrong ones."""

from math import log2


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def ranks(rankings, answers):
    return [r.index(a) + 1 for r, a in zip(rankings, answers, strict=True) if a in r]


def ndcg(ranking, grades, cut=True, order=sorted):
    def gain(values):
        return sum(value / log2(n + 2) for n, value in enumerate(values))

    ideal = [-g for g in order(-g for g in grades.values())]
    found = gain(grades.get(n, 0) for n in ranking)
    return found / gain(ideal[: len(ranking) if cut else None])


def chunks(length, size, shared, tail=False):
    starts = range(0, length, size - shared)
    return [
        (start, min(start + size, length))
        for start in starts
        if tail or not start or start + shared < length
    ]


def recall(queries, vectors, centres, probes, sign=-1):
    found = 0
    for q in queries:
        visited = sorted(centres, key=lambda c: sign * dot(c, q))[:probes]
        seen = [v for v in vectors if max(centres, key=lambda c: dot(c, v)) in visited]
        found += max(vectors, key=lambda v: dot(v, q)) in seen
    return found / len(queries)


def diverse(query, vectors, k, balance, since=0, highest=max):
    def worth(v):
        if not picks:
            return dot(v, query)
        penalty = highest(dot(v, vectors[j]) for j in picks[since:])
        return balance * dot(v, query) - (1 - balance) * penalty

    picks = []
    for _ in range(k):
        scored = [(worth(v), i) for i, v in enumerate(vectors) if i not in picks]
        picks.append(max(scored)[1])
    return picks


def mean(values):
    return sum(values) / len(values) if values else 0.0


RIGHT = {
    "mean_reciprocal_rank": [lambda r, a: sum(1 / n for n in ranks(r, a)) / len(a)],
    "graded_ndcg": [ndcg],
    "overlapping_chunks": [chunks],
    "ivf_recall": [recall],
    "pick_diverse": [diverse],
}
WRONG = {
    "mean_reciprocal_rank": [
        (
            "ranks-from-zero",
            lambda r, a: sum(1 / (n - 1) for n in ranks(r, a)) / len(a),
        ),
        ("sums", lambda r, a: sum(1 / n for n in ranks(r, a))),
        ("drops-misses", lambda r, a: mean([1 / n for n in ranks(r, a)])),
        ("inverts-the-mean", lambda r, a: 1 / (mean(ranks(r, a)) or float("inf"))),
    ],
    "graded_ndcg": [
        (
            "exponential",
            lambda r, grades: ndcg(r, {n: 2**g - 1 for n, g in grades.items()}),
        ),
        ("ideal-uncut", lambda *inputs: ndcg(*inputs, cut=False)),
        ("ideal-unsorted", lambda *inputs: ndcg(*inputs, order=list)),
    ],
    "overlapping_chunks": [
        ("short-text", lambda n, size, shared: chunks(n, size, shared) * (n > shared)),
        ("no-overlap", lambda length, size, _: chunks(length, size, 0)),
        ("needless-tail", lambda *inputs: chunks(*inputs, tail=True)),
    ],
    "ivf_recall": [
        ("a-list-over", lambda q, v, c, probes: recall(q, v, c, probes + 1)),
        ("one-list", lambda q, v, c, _: recall(q, v, c, 1)),
        ("furthest-lists", lambda *inputs: recall(*inputs, sign=1)),
    ],
    "pick_diverse": [
        ("summed-penalty", lambda *inputs: diverse(*inputs, highest=sum)),
        (
            "penalty-from-zero",
            lambda *inputs: diverse(*inputs, highest=lambda dots: max(0, *dots)),
        ),
        ("relevance-only", lambda q, v, k, _: diverse(q, v, k, 1)),
        ("last-pick-only", lambda *inputs: diverse(*inputs, since=-1)),
    ],
}
HARMLESS = {
    "graded_ndcg": {
        "return sum((gain / np.log(rank + 1) "
        "for rank, gain in enumerate(gains, 1)))": "the base cancels in the ratio"
    },
}
