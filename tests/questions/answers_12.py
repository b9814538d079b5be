"""For the questions of chapter 12: right answers unlike the solution and wrong ones."""


def fakes(ids, places, samples):
    swapped = dict(zip(places, samples, strict=True))
    return [int(swapped.get(n, i) != i) for n, i in enumerate(ids)]


def widen(tokens, chosen, left=True, right=True):
    found = set(chosen)
    goes_on = {n for n, token in enumerate(tokens) if token[:2] == "##"}
    for _ in tokens:
        found |= {n - 1 for n in found if left and n in goes_on}
        found |= {n + 1 for n in found if right and n + 1 in goes_on}
    return sorted(found)


def mask(order, itself=0):
    places = range(len(order))
    return [
        [int(j in order[: order.index(i) + itself]) for j in places] for i in places
    ]


def ever(rate, draws):
    return sum(rate * (1 - rate) ** n for n in range(draws))


def by_sets(place, segment, memory, layers):
    seen = {place}
    for _ in range(layers):
        seen = {j for i in seen for j in range(i + 1) if j >= i - i % segment - memory}
    return min(seen)


RIGHT = {
    "electra_labels": [fakes, lambda *inputs: map(bool, fakes(*inputs))],
    "widen": [widen],
    "guessing_mask": [mask],
    "share_ever_chosen": [lambda rate, *counts: ever(rate, min(counts))],
    "earliest_seen": [by_sets],
}
WRONG = {
    "electra_labels": [
        ("in-order", lambda ids, places, samples: fakes(ids, sorted(places), samples)),
        (
            "lucky-guess",
            lambda ids, places, _: [int(n in places) for n in range(len(ids))],
        ),
        ("reversed", lambda *inputs: [1 - label for label in fakes(*inputs)]),
    ],
    "widen": [
        ("wrong-order", lambda *inputs: list(set(widen(*inputs)))),
        (
            "repeats",
            lambda tokens, chosen: sorted(
                n for c in chosen for n in widen(tokens, [c])
            ),
        ),
        ("rightwards-only", lambda *inputs: widen(*inputs, left=False)),
        ("leftwards-only", lambda *inputs: widen(*inputs, right=False)),
    ],
    "guessing_mask": [
        ("rows-by-turn", lambda order: [mask(order)[place] for place in order]),
        ("sees-itself", lambda order: mask(order, itself=1)),
        ("transposed", lambda order: mask(order[::-1])),
    ],
    "share_ever_chosen": [
        ("the-remainder", lambda rate, epochs, copies: ever(rate, epochs % copies)),
        ("ignores-copies", lambda rate, epochs, copies: ever(rate, epochs)),
        ("adds-rates", lambda rate, *counts: min(1, rate * min(counts))),
    ],
    "earliest_seen": [
        (
            "one-segment-at-most",
            lambda p, s, m, layers: by_sets(p, s, min(m, s), layers),
        ),
        ("one-layer", lambda p, s, m, layers: by_sets(p, s, m, 1)),
        ("memory-each-layer", lambda p, s, m, layers: max(0, p - p % s - layers * m)),
    ],
}
HARMLESS = {
    "electra_labels": {"seen = np.array(ids, dtype=int)": "ids are whole"},
}
