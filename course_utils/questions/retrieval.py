"""The questions of chapter 13."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.questions.arrays import REFERENCE, Inputs, Row, Rows, by_formula


def draw_rankings(rng: Random) -> Inputs:
    yield [[4, 2, 0], [1, 3, 5]], [2, 0]
    yield from (([[4, 0, 2]], [answer]) for answer in (4, 0, 2, 1))
    yield [[4, 2], [3]], [2, 3]
    yield [[], [4, 2]], [1, 2]
    yield [[*range(12)]], [11]
    for count in [2, 3, 4, 5] * 6:
        rankings = [rng.sample(range(6), 4) for _ in range(count)]
        yield rankings, rng.choices(range(6), k=count)


def mean_rank(rankings: list[list[int]], answers: list[int], slip: str = "") -> Any:
    scores: list[float] = []
    ranks = []
    for ranking, answer in zip(rankings, answers, strict=True):
        if answer in ranking:
            ranks.append(rank := ranking.index(answer) + 1)
            if slip in ("ranks-from-zero", "no-brackets"):
                scores.append(1 / (rank - 1) + (slip == "no-brackets"))
                continue
            scored = {
                "infinite-first": 1 / (rank - 1) if rank > 1 else np.inf,
                "first-as-a-miss": 1 / (rank - 1) if rank > 1 else 0,
                "ranks-from-two": 1 / (rank + 1),
                "top-ten": (rank <= 10) / rank,
                "first-place-only": rank == 1,
                "hit-rate": 1,
                "mean-rank": rank,
            }
            scores.append(scored.get(slip, 1 / rank))
        elif slip not in ("drops-misses", "mean-of-nothing"):
            missed = {
                "miss-as-first": 1,
                "miss-as-last": 1 / max(len(ranking), 1),
                "miss-after-last": 1 / (len(ranking) + 1),
                "stale-score": scores[-1] if scores else 0,
            }
            scores.append(missed.get(slip, 0))
    if not scores and slip == "mean-of-nothing":
        return np.nan
    return {
        "inverts-the-mean": len(ranks) / max(sum(ranks), 1),
        "sums": sum(scores),
        "first-query": scores[0],
        "last-query": scores[-1],
    }.get(slip, sum(scores) / len(scores))


FROM_ONE = "Ranks start at 1, but `index`, `enumerate` and `np.where` count from 0."
MISSES_COUNT = "A query that misses scores 0. It is not left out of the mean."
MISSES_SCORE = "An answer that is not listed has no rank. It scores 0."
MRR = Question(
    id="mean_reciprocal_rank",
    title="Score a search engine",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Score each query alone first. Remember that Python counts places from 0.",
        "A query whose answer is missing scores 0, and still counts in the mean.",
    ),
    returns=float,
    errors={
        "ValueError": Mistake(
            "any-ranking",
            "A ranking may lack its answer, which `index` cannot bear. Rankings may "
            "also be empty or differ in length, so take them one at a time.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_rankings,
        mean_rank,
        {
            "top-ten": "An answer scores at any rank, even past the tenth.",
            "ranks-from-zero": FROM_ONE,
            "infinite-first": FROM_ONE,
            "first-as-a-miss": FROM_ONE,
            "no-brackets": "The 1 is added after the division. Put the rank in "
            "brackets.",
            "ranks-from-two": "Each rank is one too high. The first passage has rank "
            "1.",
            "drops-misses": MISSES_COUNT,
            "mean-of-nothing": MISSES_COUNT,
            "miss-as-first": "A miss scores 1 here, not 0. With no match, `argmax` "
            "gives 0, as if the answer came first.",
            "miss-as-last": MISSES_SCORE,
            "miss-after-last": MISSES_SCORE,
            "stale-score": "A miss keeps the score of the query before. Reset it to 0.",
            "first-place-only": "An answer below the first place scores too. Does the "
            "search stop after one passage?",
            "hit-rate": "This is the share of answers found. Each scores 1 / its rank.",
            "mean-rank": "A query scores 1 / its rank, not the rank itself.",
            "inverts-the-mean": "Take 1 / rank for each query, and then the mean.",
            "sums": "Return the mean of the scores, not their sum.",
            "first-query": "Only the first query counts. Is the `return` in the loop?",
            "last-query": "Only the last query counts. Average all of them.",
        },
    ),
)


def draw_gains(rng: Random) -> Inputs:
    yield [0], {0: 1, 4: 2}
    yield [1], {2: 1}
    yield [1, 2], {2: 3}
    yield [0, 1], {0: 1, 1: 3}
    yield [0, 3], {0: 2, 1: 1, 2: 2}
    for length, useful in [(1, 3), (2, 4), (3, 2), (3, 5), (5, 3)] * 6:
        grades = {n: rng.randint(1, 3) for n in rng.sample(range(7), useful)}
        yield rng.sample(range(7), length), grades


def graded(ranking: list[int], grades: dict[int, int], slip: str = "") -> Any:
    best_first = partial(sorted, reverse=True)
    k, pool = len(ranking), list(grades.values())
    found = [grades.get(n, int(slip == "unlisted-as-one")) for n in ranking]
    useful = [gain for gain in found if gain]
    ideal = {
        "ideal-from-found": best_first(found),
        "ideal-uncut": best_first(pool),
        "ideal-unsorted": pool[:k],
        "ideal-rising": sorted(pool)[:k],
        "best-but-rising": sorted(pool)[-k:],
        "cut-before-sorting": best_first(pool[:k]),
        "ideal-of-ids": best_first(grades)[:k],
        "ideal-distinct": best_first({*pool})[:k],
        "ideal-all-threes": [3] * k,
        "cut-at-hits": best_first(pool)[: len(useful)],
        "ideal-one-short": best_first(pool)[: k - 1],
        "ideal-one-over": best_first(pool)[: k + 1],
    }.get(slip, best_first(pool)[:k])
    found = {
        "closes-gaps": useful,
        "sorts-found": best_first(found),
    }.get(slip, found)

    def dcg(gains: list[int]) -> Any:
        ranks = np.arange(len(gains)) + 1
        discounts = {"plain-ranks": ranks, "ranks-from-two": np.log2(ranks + 2)}
        worth = np.exp2(gains) - 1 if slip == "exponential" else gains
        return np.sum(worth / discounts.get(slip, np.log2(ranks + 1)))

    return dcg(found) / dcg(ideal) if any(ideal) else 0.0


NDCG = Question(
    id="graded_ndcg",
    title="A score that flatters",
    level="core",
    kind="find the bug",
    points=2,
    minutes=15,
    hints=(
        "Try a ranking that finds one slightly useful passage and misses the best.",
        "The ideal ranking is the best that the collection allows, whatever was found. "
        "It is as long as `ranking`, at most.",
    ),
    returns=float,
    errors={
        "KeyError": Mistake(
            "no-grade", "A passage that `grades` does not list has a gain of 0."
        )
    },
    forbids=REFERENCE,
    planted=partial(graded, slip="ideal-from-found"),
    **by_formula(
        draw_gains,
        graded,
        {
            "ideal-from-found": "The ideal must include the passages that were missed.",
            "ideal-one-over": "The ideal list has one passage too many. It has k.",
            "ideal-uncut": "The ideal list must not be longer than the ranking.",
            "ideal-one-short": "The ideal list has one passage too few. It has k.",
            "cut-at-hits": "The ideal list is as long as the ranking, however few "
            "useful passages were found.",
            "cut-before-sorting": "Sort all the grades first, and then keep the best "
            "k.",
            "ideal-unsorted": "The ideal list is not sorted. Its highest grades go "
            "first.",
            "best-but-rising": "The ideal list has the right grades, but lowest first.",
            "ideal-rising": "`sorted` puts the lowest first. The ideal starts highest.",
            "ideal-of-ids": "The ideal list holds the keys of `grades`, which are "
            "passages. It needs the values.",
            "ideal-distinct": "Passages may share a grade, and each of them counts.",
            "ideal-all-threes": "The ideal list holds only grades that the collection "
            "has.",
            "closes-gaps": "A useless passage still takes up a rank, with a gain of 0.",
            "sorts-found": "Score the ranking in its own order. Sort only the ideal.",
            "unlisted-as-one": "A passage that `grades` does not list has a gain of 0.",
            "exponential": "The gain is the grade itself, as the given code had it.",
            "plain-ranks": "Divide by log2(rank + 1), as the given code did.",
            "ranks-from-two": "The first rank is 1, and its gain is divided by "
            "log2(2).",
        },
    ),
)


def draw_chunks(rng: Random) -> Inputs:
    yield from [(8, 4, 1), (7, 4, 1), (4, 4, 1), (3, 4, 1), (1, 4, 2), (2, 4, 2)]
    yield from [(4, 2, 0), (5, 2, 0), (2, 1, 0), (5, 3, 2), (9, 5, 2)]
    for _ in range(40):
        size = rng.randint(2, 6)
        yield rng.randint(10, 20), size, rng.randint(0, size - 1)


def windows(length: int, size: int, shared: int, slip: str = "") -> Any:
    step = {
        "no-overlap": size,
        "steps-by-shared": shared,
        "shares-too-few": size - shared + 1,
    }.get(slip, size - shared)
    end = {
        "needless-tail": length,
        "exact-end": max(1, length - size + step + 1),
        "loses-the-tail": length - size + 1,
        "loses-a-later-tail": max(1, length - size + 1),
        "loses-the-last": length - size,
        "short-text": length - shared,
    }.get(slip, max(1, length - size + step))
    if slip == "grows-backwards":
        return [
            [max(0, n - shared), min(n + size, length)] for n in range(0, length, size)
        ]
    return [
        {
            "past-the-end": [start, start + size],
            "inclusive-stop": [start, min(start + size, length) - 1],
            "stops-one-short": [start, min(start + size, length - 1)],
            "last-moved-back": [
                max(0, min(start, length - size)),
                min(start + size, length),
            ],
            "first-past-the-end": [start, min(start + size, length) if start else size],
        }.get(slip, [start, min(start + size, length)])
        for start in range(0, end, step)
    ]


SHORT_TAIL = "The last tokens need a chunk too, even a short one."
CHUNKS = Question(
    id="overlapping_chunks",
    title="Chunks that overlap",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "Each chunk starts `size - shared` tokens after the one before.",
        "Add a chunk, and stop as soon as the one just added reaches the end.",
    ),
    returns=list[list[int]],
    errors={
        "EndlessLoop": Mistake(
            "endless-loop",
            "The loop never ends. Each start must be `size - shared` past the last, "
            "and the chunk that reaches the end must stop it.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_chunks,
        windows,
        {
            "short-text": "A text of `shared` tokens or fewer still needs one chunk.",
            "first-past-the-end": "Even the first chunk stops at `length`, if the text "
            "is short.",
            "exact-end": "A chunk that stops exactly at `length` has reached the end, "
            "so it is the last.",
            "needless-tail": "Once a chunk has reached the end, no more are needed.",
            "loses-a-later-tail": SHORT_TAIL,
            "loses-the-tail": SHORT_TAIL,
            "loses-the-last": "The chunk that reaches the end is left out. Does the "
            "loop stop too soon?",
            "no-overlap": "A chunk starts `shared` tokens before the last one stopped.",
            "steps-by-shared": "A chunk starts `size - shared` after the last, not "
            "`shared`.",
            "shares-too-few": "The chunks share one token too few. A stop is not in "
            "its chunk.",
            "grows-backwards": "The shared tokens are part of a chunk's `size`, not "
            "extra.",
            "past-the-end": "The last chunk stops at `length`.",
            "inclusive-stop": "As in a slice, a stop is one past the chunk's last "
            "token.",
            "stops-one-short": "As in a slice, the last stop is `length` itself.",
            "last-moved-back": "The last chunk may be short. Do not move its start "
            "back.",
        },
    ),
)


def draw_vectors(rng: Random, count: int, dim: int) -> Rows:
    """In hundredths, so that even a wrong formula seldom meets a tie."""
    return [[round(rng.uniform(-2, 2), 2) for _ in range(dim)] for _ in range(count)]


def draw_lists(rng: Random) -> Inputs:
    axes = [[1.0, 0.0], [0.0, 1.0]]
    yield from (([[1.0, 0.9]], [[0.9, 1.0], [0.5, -1.0]], axes, n) for n in (1, 2))
    yield [[1.0, 0.5]], [[1.0, 2.0]], axes, 1  # the list that it visits is empty
    yield [[1.0, 0.5]], [[0.0, 1.0], [2.0, 1.0]], axes, 1
    for source in (Random(0), rng):  # half are the same on every seed
        for sizes in [(3, 4, 3), (5, 8, 4), (7, 12, 6), (9, 12, 8)] * 5:
            dim = source.randint(2, 4)
            tables = [draw_vectors(source, count, dim) for count in sizes]
            q, v, c = map(np.array, tables)
            products = [q @ v.T, v @ c.T, q @ c.T]
            if all(np.diff(np.sort(table)).min() > 1e-3 for table in products):
                yield *tables, source.randint(1, sizes[2] // 2)


def reached(
    queries: Rows, vectors: Rows, centres: Rows, probes: int, slip: str = ""
) -> Any:
    def nearness(a: Rows, b: Rows, step: str) -> Any:
        if slip in ("distances", f"distant-{step}"):
            return -np.linalg.norm(np.array(a)[:, None] - b, axis=2)
        if slip in ("cosines", "scaled-vector" if b is vectors else "scaled-centres"):
            return np.inner(a, b) / np.linalg.norm(b, axis=1)
        return np.inner(a, b) * (-1 if slip in ("lowest", f"furthest-{step}") else 1)

    owner = nearness(vectors, centres, "owner").argmax(1)
    order = np.argsort(-nearness(queries, centres, "lists"))
    visited = {
        "one-list": order[:, :1],
        "last-list": order[:, probes - 1 : probes],
        "a-list-short": order[:, : probes - 1],
        "a-list-over": order[:, : probes + 1],
        "all-lists": order,
    }.get(slip, order[:, :probes])
    found = []
    for scores, lists in zip(
        nearness(queries, vectors, "vector"), visited, strict=True
    ):
        best, seen = scores.argmax(), np.isin(owner, lists)
        hit = {
            "vector-for-list": best in lists,
            "place-in-the-list": seen.any() and scores[seen].argmax() == best,
        }
        found.append(float(hit.get(slip, seen[best])))
    return {
        "counts": sum(found),
        "percent": 100 * np.mean(found),
        "divides-by-vectors": sum(found) / len(vectors),
        "first-query": found[0],
        "last-query": found[-1],
    }.get(slip, np.mean(found))


BY_DOT = "Nearest means the highest dot product"
RECALL = Question(
    id="ivf_recall",
    title="What the lists hide",
    level="core",
    kind="measure",
    points=2,
    minutes=20,
    hints=(
        "You need not build the lists. Find each query's true best vector, and then "
        "the centre that owns that vector.",
        "The index finds it exactly when that centre is among the query's `probes` "
        "best. Remember that a sort puts the lowest first.",
    ),
    returns=float,
    errors={
        "ValueError": Mistake(
            "empty-list",
            "If the message speaks of something empty, a query has visited only empty "
            "lists, which counts as a miss. If it speaks of shapes, print them.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_lists,
        reached,
        {
            "counts": "Return a share of the queries, from 0 to 1, not their number.",
            "percent": "Return a share from 0 to 1, not a percentage.",
            "divides-by-vectors": "Divide by the number of queries, not of vectors.",
            "one-list": "A query visits `probes` lists, not only the nearest.",
            "last-list": "A query visits all of its `probes` nearest lists, not only "
            "the last of them.",
            "a-list-short": "A query visits one list too few.",
            "a-list-over": "A query visits one list too many.",
            "all-lists": "This always finds the best vector. A query may look only in "
            "its `probes` nearest lists.",
            "furthest-lists": "A sort puts the lowest first, so the query visits its "
            "furthest centres. The nearest is the highest.",
            "furthest-owner": f"Each vector is put with its furthest centre. {BY_DOT}.",
            "furthest-vector": f"This looks for the furthest vector. {BY_DOT}.",
            "lowest": f"{BY_DOT}, not the lowest.",
            "distances": f"{BY_DOT}, not the shortest distance.",
            "distant-owner": f"{BY_DOT}, also when a vector is put in a list.",
            "distant-lists": f"{BY_DOT}, also when a query picks its lists.",
            "distant-vector": f"{BY_DOT}, also for the nearest vector of all.",
            "cosines": "Use plain dot products. Scale nothing to length 1.",
            "scaled-vector": "Do not scale the vectors to length 1.",
            "scaled-centres": "Do not scale the centres to length 1.",
            "vector-for-list": "This looks for the vector's own number among the "
            "lists. Look for the number of its centre.",
            "place-in-the-list": "A place among the candidates is compared with a "
            "place among all the vectors. Keep each candidate's own number.",
            "first-query": "Only the first query counts. Is the `return` in the loop?",
            "last-query": "Only the last query counts. Average all of them.",
        },
    ),
)


def draw_candidates(rng: Random) -> Inputs:
    vectors = [[1.0, 0.0], [0.9, 0.1], [0.0, 1.0]]
    yield from (([1.0, 0.5], vectors, k, 0.5) for k in (2, 1, 3))
    yield from (([0.5, 1.0], vectors, 2, balance) for balance in (0.0, 1.0))
    yield [1.0, 0.0], [[2.0, 0.0], [0.0, 1.0], [-1.0, 0.0]], 2, 0.5  # a penalty below 0
    for source in (Random(0), rng):  # half are the same on every seed
        for count in [3, 4, 5, 7] * 6:
            query, *vectors = draw_vectors(source, count + 1, source.randint(2, 3))
            k, balance = source.randint(3, count), source.choice([0.3, 0.5, 0.7])
            inputs = query, vectors, k, balance
            # A nudge either way changes the picks only if there is a tie.
            if varied(*inputs, nudge=1e-3) == varied(*inputs, nudge=-1e-3):
                yield inputs


# The best value and the best place, as a search for the highest might start them.
HIGH_FLOORS: dict[str, Any] = {
    f"best-from-{floor}-at-{place}": (floor, place)
    for floor in (0, -1)
    for place in (None, -1, 0)
}


def varied(
    query: Row, vectors: Rows, k: int, balance: float, slip: str = "", nudge: float = 0
) -> Any:
    v = np.array(vectors)
    if slip in ("cosines", "scales-vectors"):
        v = v / np.linalg.norm(v, axis=1, keepdims=True)
    relevance, alike = v @ query + nudge * np.arange(len(v)), v @ v.T
    if slip == "cosines":
        relevance /= np.linalg.norm(query)
    reward, charge = {
        "swapped-balance": (1 - balance, balance),
        "relevance-only": (1, 0),
        "adds-penalty": (balance, balance - 1),
        "whole-penalty": (balance, 1),
        "whole-relevance": (1, 1 - balance),
        "no-balance": (1, 1),
    }.get(slip, (balance, 1 - balance))
    opening = {"starts-with-zero": 0, "first-by-formula": (reward * relevance).argmax()}
    picks = [int(opening.get(slip, relevance.argmax()))]
    while len(picks) < k:
        others = alike[:, picks]
        penalty = {
            "last-pick-only": others[:, -1],
            "first-pick-only": others[:, 0],
            "penalty-from-zero": others.max(1).clip(0),
            "mean-penalty": others.mean(1),
            "summed-penalty": others.sum(1),
            "least-penalty": others.min(1),
        }.get(slip, others.max(1))
        worth = reward * relevance - charge * penalty
        if slip != "picks-again":
            picked = np.isin(range(len(v)), picks)
            worth[picked] = 0 if slip == "picked-worth-zero" else -np.inf
        floor, nobody = HIGH_FLOORS.get(slip, (-np.inf, None))
        picks.append(int(worth.argmax()) if worth.max() > floor else nobody)
    if slip == "places-shift":
        return [n - sum(p < n for p in picks[:turn]) for turn, n in enumerate(picks)]
    return sorted(picks) if slip == "sorted" else picks


AS_THEY_ARE = "Use the vectors as they are, without scaling them to length 1."
DIVERSE = Question(
    id="pick_diverse",
    title="Results that do not repeat each other",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Keep a list of picks. In each round, score only those not yet picked.",
        "A candidate's penalty is its highest dot product with *any* pick so far. It "
        "changes every round, and may be negative.",
        "Make the first pick by relevance alone. Then, until there are k, work out the "
        "formula for each of the rest, and add the one with the highest value.",
    ),
    returns=list[int],
    forbids=REFERENCE,
    **by_formula(
        draw_candidates,
        varied,
        {
            "first-by-formula": "The first pick is the most relevant vector, even when "
            "`balance` is 0.",
            "starts-with-zero": "The first pick is the most relevant vector, not "
            "vector 0.",
            "relevance-only": "Those are the k most relevant. Each candidate needs its "
            "own penalty, subtracted from its relevance.",
            "last-pick-only": "The penalty looks at all the picks, not just the last.",
            "first-pick-only": "The penalty looks at all the picks, not just the "
            "first. Work it out again in each round.",
            "penalty-from-zero": "The penalty may be negative, so its maximum cannot "
            "start from 0.",
            "mean-penalty": "The penalty is the highest dot product, not their mean.",
            "summed-penalty": "The penalty is the highest dot product, not their sum.",
            "least-penalty": "The penalty is the highest dot product, not the lowest.",
            "swapped-balance": "`balance` weighs relevance, and the rest the penalty.",
            "adds-penalty": "Subtract the penalty. Here it is added.",
            "whole-penalty": "Multiply the penalty by 1 − `balance`.",
            "whole-relevance": "Multiply the relevance by `balance`.",
            "no-balance": "`balance` has no effect here. It weighs the two terms.",
            **dict.fromkeys(
                HIGH_FLOORS,
                "Every candidate's value may be well below 0. Start the best so far "
                "from minus infinity.",
            ),
            "picks-again": "A vector is picked twice. Leave out those already picked.",
            "picked-worth-zero": "The others' values may be below 0, so a value of 0 "
            "does not rule out a picked vector. Use minus infinity.",
            "cosines": AS_THEY_ARE,
            "scales-vectors": AS_THEY_ARE,
            "sorted": "Return the places in the order picked, not in rising order.",
            "places-shift": "These are places among the vectors that were left. Return "
            "the places in `vectors` as given.",
        },
    ),
)

EXERCISE = Exercise("13_retrieval", 1, (MRR, NDCG, CHUNKS, RECALL, DIVERSE))
