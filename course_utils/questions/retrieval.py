"""The questions of chapter 13."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Question
from course_utils.questions.arrays import (
    REFERENCE,
    Inputs,
    Rows,
    by_formula,
    draw_rows,
)


def draw_rankings(rng: Random) -> Inputs:
    for count in [1, 1, 2, 3, 4] * 8:
        rankings = [rng.sample(range(6), 3) for _ in range(count)]
        yield rankings, rng.choices(range(6), k=count)


def mean_rank(rankings: list[list[int]], answers: list[int], slip: str = "") -> Any:
    ranks = np.nonzero(np.array(rankings) == np.array(answers)[:, None])[1] + 1
    if slip == "inverts-the-mean":
        return 1 / ranks.mean() if len(ranks) else 0.0
    count = max(len(ranks), 1) if slip == "drops-misses" else len(answers)
    return (1 / ranks).sum() / count


MRR = Question(
    id="mean_reciprocal_rank",
    title="Score a search engine",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Score each query alone first. `ranking.index(answer)` counts from 0.",
        "A query whose answer is missing scores 0, and still counts in the mean.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_rankings,
        mean_rank,
        {
            "drops-misses": "A query that misses scores 0. It is not left out.",
            "inverts-the-mean": "Take 1 / rank for each query, and then the mean.",
        },
    ),
)


def draw_gains(rng: Random) -> Inputs:
    for length in [1, 2, 3, 5] * 12:
        grades = {n: rng.randint(1, 3) for n in rng.sample(range(5), rng.randint(1, 4))}
        yield rng.sample(range(5), length), grades


def graded(ranking: list[int], grades: dict[int, int], slip: str = "") -> Any:
    found = [grades.get(n, 0) for n in ranking]
    pool = found if slip == "ideal-from-found" else list(grades.values())
    ideal = pool if slip == "ideal-unsorted" else sorted(pool, reverse=True)
    ideal = ideal if slip == "ideal-uncut" else ideal[: len(ranking)]
    got, best = (np.sum(g / np.log2(np.arange(len(g)) + 2)) for g in (found, ideal))
    return got / best if best else 0.0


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
    forbids=REFERENCE,
    planted=partial(graded, slip="ideal-from-found"),
    **by_formula(
        draw_gains,
        graded,
        {
            "ideal-from-found": "The ideal must include the passages that were missed.",
            "ideal-uncut": "The ideal list must not be longer than the ranking.",
            "ideal-unsorted": "The ideal list has the highest grades first.",
        },
    ),
)


def draw_chunks(rng: Random) -> Inputs:
    for _ in range(60):
        size = rng.randint(2, 6)
        yield rng.randint(1, 20), size, rng.randint(0, size - 1)


def windows(length: int, size: int, shared: int, slip: str = "") -> Any:
    step = size if slip == "no-overlap" else size - shared
    ends = {"needless-tail": length, "loses-the-tail": length - size + 1}
    starts = np.arange(0, max(1, ends.get(slip, length - size + step)), step)
    stops = starts + size
    return np.c_[starts, stops if slip == "past-the-end" else stops.clip(max=length)]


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
    forbids=REFERENCE,
    **by_formula(
        draw_chunks,
        windows,
        {
            "no-overlap": "A chunk starts `shared` tokens before the last one stopped.",
            "needless-tail": "Once a chunk has reached the end, no more are needed.",
            "loses-the-tail": "The last tokens need a chunk too, even a short one.",
            "past-the-end": "The last chunk stops at `length`.",
        },
    ),
)


def draw_lists(rng: Random) -> Inputs:
    for count in [2, 3, 4, 6] * 15:
        tables = [draw_rows(rng, n, 2) for n in (rng.randint(2, 3), count, 3)]
        queries, vectors, centres = map(np.array, tables)
        products = [queries @ vectors.T, vectors @ centres.T, queries @ centres.T]
        # A tie could fairly go either way.
        if all(np.diff(np.sort(table)).min() > 1e-3 for table in products):
            yield *tables, rng.randint(1, 2)


def reached(
    queries: Rows, vectors: Rows, centres: Rows, probes: int, slip: str = ""
) -> Any:
    q, v, c = map(np.array, (queries, vectors, centres))
    lists = (v @ c.T).argmax(1)[(q @ v.T).argmax(1)]
    order = np.argsort(q @ c.T if slip == "furthest-lists" else -q @ c.T)
    found = (order[:, : 1 if slip == "one-list" else probes] == lists[:, None]).any(1)
    return found.sum() if slip == "counts" else found.mean()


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
        "best. `np.argsort(-scores)` puts the highest first.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_lists,
        reached,
        {
            "one-list": "A query visits `probes` lists, not only the nearest.",
            "furthest-lists": "`argsort` puts the lowest first. The best is highest.",
            "counts": "Return a share of the queries, from 0 to 1.",
        },
    ),
)


def draw_candidates(rng: Random) -> Inputs:
    for count in [3, 4, 5, 6] * 20:
        query, *vectors = draw_rows(rng, count + 1, 2)
        inputs = query, vectors, rng.randint(2, count), rng.choice([0.3, 0.5, 0.7])
        # A nudge either way changes the picks only if there is a tie.
        if np.array_equal(varied(*inputs, nudge=1e-3), varied(*inputs, nudge=-1e-3)):
            yield inputs


def varied(
    query: list[float],
    vectors: Rows,
    k: int,
    balance: float,
    slip: str = "",
    nudge: float = 0,
) -> Any:
    v = np.array(vectors)
    balance = {"swapped-balance": 1 - balance, "relevance-only": 1}.get(slip, balance)
    relevance, alike = v @ query + nudge * np.arange(len(v)), v @ v.T
    picks = [relevance.argmax()]
    while len(picks) < k:
        others = alike[:, picks[-1:] if slip == "last-pick-only" else picks]
        worth = balance * relevance - (1 - balance) * others.max(1)
        worth[picks] = -np.inf
        picks.append(worth.argmax())
    return np.array(picks)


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
        "`max(rest, key=worth)` is the next pick, where `worth(i)` is the formula.",
    ),
    returns=list[int],
    forbids=REFERENCE,
    **by_formula(
        draw_candidates,
        varied,
        {
            "relevance-only": "Those are the k most relevant. Subtract the penalty.",
            "last-pick-only": "The penalty looks at all the picks, not just the last.",
            "swapped-balance": "`balance` weighs relevance, and the rest the penalty.",
        },
    ),
)

EXERCISE = Exercise("13_retrieval", 1, (MRR, NDCG, CHUNKS, RECALL, DIVERSE))
