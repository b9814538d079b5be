"""Project 4, second part: keywords, two rankings in one, and the engine."""

import math
import re
from collections import Counter
from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.plain import close
from course_utils.grading.question import Mistake
from course_utils.questions.arrays import Inputs, Rows, by_formula
from course_utils.questions.projects.search_vectors import (
    draw_toy_table,
    framed,
    toy_vectors,
    words_of,
)
from course_utils.questions.projects.steps import step

Passages = list[list[str]]
Hits = list[tuple[int, float]]

ORDER_MISTAKES = {
    "lowest-first": "The highest score comes first.",
    "tie-larger": "In a tie the smaller number comes first, but `reverse=True` turns "
    "the numbers round too.",
    "tie-first-met": "In a tie the smaller number comes first, and not the one that "
    "was scored first.",
    "not-sorted": "Sort the hits, best first.",
    "swapped": "Each hit is (number, score), in that order.",
    "numbers": "Each hit needs its score too: (number, score).",
}


def best_first(scores: dict[int, float], slip: str = "") -> list[Any]:
    hits = list(scores.items())
    ordered = sorted(hits, key=lambda hit: (-hit[1], hit[0]))
    others: dict[str, list[Any]] = {
        "lowest-first": sorted(hits, key=lambda hit: hit[::-1]),
        "tie-larger": sorted(hits, key=lambda hit: hit[::-1], reverse=True),
        "tie-first-met": sorted(hits, key=lambda hit: -hit[1]),
        "not-sorted": hits,
        "swapped": [hit[::-1] for hit in ordered],
        "numbers": [number for number, _ in ordered],
    }
    return others.get(slip, ordered)


def inverted(passages: Passages, slip: str = "") -> Any:
    index: dict[str, dict[int, int]] = {}
    so_far: Counter[str] = Counter()
    passages = [words for words in passages if words or slip != "skips-empty"]
    for number, words in enumerate(passages, start=slip == "from-one"):
        so_far.update(words)
        number = passages.index(words) if slip == "first-copy" else number
        for word, count in Counter(words).items():
            if slip == "last-passage":
                index[word] = {}
            others = {"all-ones": 1, "running-total": so_far[word], "squares": count**2}
            index.setdefault(word, {})[number] = others.get(slip, count)
    return index


def draw_passages(rng: Random, count: int) -> Passages:
    return [rng.choices("aabcd", k=rng.randint(1, 4)) for _ in range(count)]


def draw_collections(rng: Random) -> Inputs:
    yield ([["low", "tide"], ["tide", "tide"]],)
    yield ([[], ["a"]],)
    yield ([["a", "b", "a"], ["A", "ab", "b"], ["a", "b", "a"]],)
    for count in [0, 1, 2, 2, 3] * 4:
        yield (draw_passages(rng, count),)


INVERT = step(
    "invert",
    "The inverted index",
    10,
    "Go through the passages with `enumerate`, and count the words of each.",
    "`index.setdefault(word, {})` gives the word's own dictionary, new or not.",
    returns=dict[str, dict[int, int]],
    **by_formula(
        draw_collections,
        inverted,
        {
            "all-ones": "A word that is twice in a passage has the count 2 there.",
            "last-passage": "A later passage replaces the word's dictionary. It must "
            "add an entry to it.",
            "running-total": "Each passage has its own count, from 0.",
            "first-copy": "`index` finds a passage's first copy. Use `enumerate`.",
            "skips-empty": "An empty passage has a number too.",
            "squares": "A word's count is added once for each time that it occurs.",
            "from-one": "The first passage is number 0.",
        },
    ),
)


def by_keywords(passages: Passages, query: list[str], k: int, slip: str = "") -> Any:
    N, index = len(passages), inverted(passages)
    N = sum(map(bool, passages)) if slip == "skips-empty" else N
    lengths = [len({*p} if slip == "distinct-length" else p) for p in passages]
    average = sum(lengths) / (1 if slip == "total-length" else N)
    k1, b = {"constants-swapped": (0.75, 1.5), "other-k1": (1.2, 0.75)}.get(
        slip, (1.5, 0.75)
    )
    scores = dict.fromkeys(range(N), 0.0) if slip == "keeps-zeros" else {}
    for word in dict.fromkeys(query) if slip == "query-as-set" else query:
        counts = index.get(word, {})
        n = sum(counts.values()) if slip == "counts-occurrences" else len(counts)
        idf = math.log((slip != "no-one") + (N - n + 0.5) / (n + 0.5))
        idf = {"no-idf": 1, "bits": idf / math.log(2)}.get(slip, idf)
        for number, f in counts.items():
            length = lengths[number] / average
            length = {"no-length": 1, "length-inverted": 1 / length}.get(slip, length)
            above = f * (k1 + 1) if slip == "k1-plus-one" else f
            before = 0 if slip == "overwrites" else scores.get(number, 0)
            scores[number] = before + idf * above / (f + k1 * (1 - b + b * length))
    return best_first(scores, slip)[: None if slip == "all" else k]


def is_clear(scores: Any) -> bool:
    """Whether rounding cannot change the order."""
    return bool(np.diff(np.sort(scores)).min(initial=1) > 1e-3)


def draw_queries(rng: Random) -> Inputs:
    yield [["low", "tide"], ["high", "tide"], ["dune"]], ["low", "tide"], 5
    yield [["a"], ["b"]], ["b", "a"], 2
    yield [["a"], ["b"]], ["z"], 2
    yield [["a"], ["b"]], [], 2
    yield [["a"], ["b"], ["c"]], ["b", "c", "a"], 3
    yield [["a", "a", "b"], [], ["a", "a", "b"], ["b"]], ["a", "b", "a"], 3
    for count in [1, 2, 3, 5] * 10:
        passages, query = (
            draw_passages(rng, count),
            rng.choices("abcz", k=1 + count // 2),
        )
        if is_clear([score for _, score in by_keywords(passages, query, count)]):
            yield passages, query, rng.randint(1, count)


def searched_twice(answer: Any, passages: Any, query: Any, k: int) -> Any:
    from course_utils.grading import Objection

    engine = answer(passages)
    if (hits := engine.search(query, k)) != engine.search(query, k):
        advice = "A second search gives other scores. Start each from nothing."
        raise Objection("keeps-scores", advice)
    return hits


BM25 = step(
    "BM25",
    "BM25",
    30,
    "In `__init__`, keep the inverted index, each passage's length, and their mean.",
    "In `search`, start an empty dictionary of scores. A word's entry in the index "
    "gives n, by its size, and f for each passage that holds the word.",
    "Sort the dictionary's items by a key of two parts: minus the score, and then the "
    "number.",
    returns=Hits,
    trial=searched_twice,
    describe=lambda passages, query, k: f"BM25({passages}).search({query}, {k})",
    errors={
        "KeyError": Mistake(
            "missing-key",
            "A word of the query may be in no passage, and a passage has no score "
            "until a word gives it one. `get` takes a default.",
        )
    },
    **by_formula(
        draw_queries,
        by_keywords,
        {
            "keeps-zeros": "A passage that shares no word with the query is not a hit.",
            "overwrites": "Each word of the query must add to the passage's score.",
            "query-as-set": "A word that is twice in the query counts twice.",
            "counts-occurrences": "n is the number of passages that hold the word, "
            "not how often it occurs.",
            "no-one": "The 1 inside the logarithm is missing.",
            "no-idf": "The word's weight, the logarithm, is missing.",
            "bits": "Use the natural logarithm.",
            "k1-plus-one": "Some books multiply by k1 + 1. This formula does not.",
            "no-length": "The passage's length is left out.",
            "length-inverted": "L is the passage's length over the mean length.",
            "skips-empty": "An empty passage counts too, in N and in the mean length.",
            "total-length": "Divide by the mean length, not the total.",
            "distinct-length": "A passage's length counts repeated words too.",
            "constants-swapped": "k1 is 1.5, and b is 0.75.",
            "other-k1": "k1 is 1.5 here.",
            "all": "Return only the best k.",
        }
        | ORDER_MISTAKES,
    ),
)


def fused(rankings: list[list[int]], slip: str = "") -> Any:
    scores: dict[int, float] = {}
    for ranking in rankings:
        ranking = ranking[: min(map(len, rankings)) if slip == "shortest" else None]
        for rank, number in enumerate(ranking, start=slip != "from-zero"):
            others = {"no-sixty": 1 / max(rank, 1), "by-number": 1 / (60 + number)}
            earned, before = others.get(slip, 1 / (60 + rank)), scores.get(number, 0)
            others = {"overwrites": earned, "best-only": max(earned, before)}
            scores[number] = others.get(slip, before + earned)
    if slip == "in-all-lists":
        scores = {n: s for n, s in scores.items() if all(n in r for r in rankings)}
    return best_first(scores, slip)


def draw_rankings(rng: Random) -> Inputs:
    yield ([[7, 8], [9, 8]],)
    yield ([[9], [7]],)
    yield ([[], [4]],)
    yield ([[0], [3, 0]],)
    yield ([],)
    yield ([[4], [4, 5], [6, 7, 4]],)
    for length in [1, 2, 3, 4] * 4:
        yield ([rng.sample(range(6), length) for _ in range(rng.randint(1, 2))],)


FUSE = step(
    "fuse",
    "Two rankings in one",
    10,
    "Keep a dictionary from each passage's number to its score so far.",
    "`enumerate` takes a `start`. Then sort as you did for BM25.",
    returns=Hits,
    **by_formula(
        draw_rankings,
        fused,
        {
            "from-zero": "The first rank is 1, not 0.",
            "no-sixty": "The 60 is missing from under the line.",
            "shortest": "`zip` stops with the shortest ranking. Take each alone.",
            "by-number": "It is the rank that goes under the line, not the number.",
            "overwrites": "A passage's scores from the several rankings add up.",
            "best-only": "A passage's scores from the several rankings add up.",
            "in-all-lists": "A passage that only one ranking has must be kept.",
        }
        | ORDER_MISTAKES,
        alike=partial(close, within=1e-6),
    ),
)

TOKENS = {t: n for n, t in enumerate(["[UNK]", "[CLS]", "[SEP]", *"abcde", "!"])}


def engine_scores(passages: list[str], tokens: Any, query: str, table: Rows) -> Any:
    *vectors, asked = toy_vectors(
        table, [framed(t, tokens, 256) for t in [*passages, query]]
    )
    return np.array(vectors) @ asked


def keyword_hits(passages: list[str], query: str, slip: str = "") -> Any:
    cut = str.split if slip == "white-space" else words_of
    asked, *words = (
        [word for word in cut(text) if word != "!"] for text in [query, *passages]
    )
    asked = query.split() if slip == "raw-query" else asked
    words = [*map(words_of, passages)] if slip == "marks-in-passages" else words
    return by_keywords(words, asked, len(passages))


def engine_hits(
    passages: list[str], tokens: Any, query: str, k: int, table: Rows, slip: str = ""
) -> Any:
    keywords = [number for number, _ in keyword_hits(passages, query, slip)]
    meaning = np.argsort(-engine_scores(passages, tokens, query, table)).tolist()
    depth = k if slip == "shallow" else 50
    both = [number for number, _ in fused([keywords[:depth], meaning[:depth]])]
    found = {
        "keywords-only": keywords[:k],
        "meaning-only": meaning[:k],
        "not-cut": both,
    }.get(slip, both[:k])
    return {"by_keywords": keywords[:k], "by_meaning": meaning[:k], "search": found}


def draw_engines(rng: Random) -> Inputs:
    for count in [3, 4, 6, 6, 6] * 8:
        passages = [
            " ".join(rng.choices("aBcde!", k=rng.randint(1, 4))) for _ in range(count)
        ]
        query, table = " ".join(rng.sample("Abcd!", 2)), draw_toy_table(rng, 9)
        scores = [score for _, score in keyword_hits(passages, query)]
        if is_clear(scores) and is_clear(engine_scores(passages, TOKENS, query, table)):
            yield passages, TOKENS, query, rng.randint(1, 2), table
    few = dict(list(TOKENS.items())[:6])
    while not is_clear(engine_scores(["a b", "c"], few, "C!", table)):
        table = draw_toy_table(rng, 9)
    yield ["a b", "c"], few, "C!", 1, table
    while not is_clear(engine_scores(["!", "a b", "a ! !"], TOKENS, "a", table)):
        table = draw_toy_table(rng, 9)
    yield ["!", "a b", "a ! !"], TOKENS, "a", 3, table
    # More passages than are fused, which the two paths rank in opposite orders.
    table = [*[[0.1, 0, 0]] * 3, [1, 0, 0], [0, 1, 0], [-5, 5, 0], *[[0, 0, 1.0]] * 3]
    many = ["a " * n + "b " * (53 - n) for n in rng.sample(range(1, 53), 52)]
    yield many, TOKENS, "a c", 52, np.array(table, float).tolist()
    yield ["a " * 300, "c"], TOKENS, "c " * 300, 1, np.array(table, float).tolist()


def three_ways(answer: Any, passages: Any, tokens: Any, *inputs: Any) -> Any:
    from course_utils.grading import Objection
    from course_utils.grading.trials import ToyEncoder, load_weights, seeded

    query, k, table = inputs
    with seeded(0):
        load_weights(model := ToyEncoder(9, 3), {"table.weight": table})
    engine = answer(passages, tokens, model)
    indexing, model.calls = model.calls, []
    ways = ("by_keywords", "by_meaning", "search")
    found = {way: getattr(engine, way)(query, k) for way in ways}
    for calls in (indexing, model.calls) if len(query) > 512 else ():
        if max((max(lengths) for lengths, _ in calls), default=256) != 256:
            raise Objection(
                "max-length", "Encode each text with a `max_length` of 256."
            )
    if any(len(lengths) > 1 for lengths, _ in model.calls):
        advice = "The passages go through the model at every search. Embed them once, "
        raise Objection("embeds-again", f"{advice}in `__init__`.")
    if any(isinstance(hit, tuple) for hits in found.values() for hit in hits or []):
        raise Objection("with-scores", "Return the passages' numbers, without scores.")
    return found


BOTH = "`search` must fuse the two rankings."
ENGINE = step(
    "SearchEngine",
    "The engine",
    25,
    "`__init__` builds both indexes. Keep the model and the vocabulary too, since a "
    "query has to go the same way as the passages.",
    "`embed` takes a list of rows and gives a table. For one query, pass a list of "
    "one, and take row 0.",
    "Each of your searches gives (number, score) pairs, but `fuse` takes lists of "
    "bare numbers, and so does whoever calls the engine.",
    returns=dict[str, list[int]],
    trial=three_ways,
    describe=lambda passages, tokens, query, k, table: (
        f"SearchEngine({str(passages)[:200]}, vocabulary, a toy model)\n"
        f"each method, called with ({query[:40]!r}, {k})"
    ),
    **by_formula(
        draw_engines,
        engine_hits,
        {
            "shallow": "Fuse the best 50 of each, and only then cut to k. A passage "
            "that is second in both may beat one that is first in one.",
            "keywords-only": BOTH,
            "meaning-only": BOTH,
            "not-cut": "`search` returns only the best k.",
            "white-space": "Use `terms` for the passages and for the query.",
            "raw-query": "The query must go through `terms` too.",
            "keeps-marks/marks-in-passages": "Use `terms` for BM25, which leaves out "
            "the marks.",
        },
    ),
)


def passages_of(text: str, most: int, slip: str = "") -> Any:
    breaks = {"every-line": r"\n", "no-paragraphs": r"\0", "bare-breaks": r"\n\n"}
    passages = []
    for paragraph in re.split(breaks.get(slip, r"\n\s*\n"), text):
        words = paragraph.split()
        end = {
            "drops-the-tail": len(words) - most + 1,
            "first-only": min(len(words), 1),
            "keeps-empty": max(len(words), 1),
            "empty-tail": len(words) + 1,
        }.get(slip, len(words))
        passages += [words[n : n + most] for n in range(0, end, most)]
    return passages if slip == "not-joined" else [" ".join(p) for p in passages]


def draw_files(rng: Random) -> Inputs:
    yield "a b\nc d e\n\nf", 2
    yield "a\n \nb", 2
    yield "", 2
    yield "a\r\n\r\nb\n\xa0\nc\td\r\ne", 9
    yield "\n\na  a\ta a\r\n\r\na a\n\t\nb", 2
    for length in [1, 3, 5, 8] * 8:
        gaps = rng.choices([" ", " ", " ", "\n", "\n\n", "\n\n\n", "\n \n"], k=length)
        yield "".join(map(str.__add__, "abcdefgh", gaps)), rng.randint(1, 3)


EMPTY = "Leave out the passages that have no words."
CUT = step(
    "cut_passages",
    "Cut a file into passages",
    15,
    r"In a pattern, a blank line is `\n`, any white space, and `\n` again. `re.split` "
    "cuts there.",
    "Split each paragraph into words. `range` with a step of `most` gives the place "
    "where each passage starts.",
    returns=list[str],
    **by_formula(
        draw_files,
        passages_of,
        {
            "bare-breaks": "A line that holds only spaces is blank too.",
            "every-line": "Only a blank line ends a paragraph, not every line end.",
            "no-paragraphs": "A passage must not reach across a blank line.",
            "drops-the-tail": "A paragraph's last few words need a passage too.",
            "first-only": "A long paragraph gives several passages, not just one.",
            "keeps-empty": EMPTY,
            "empty-tail": EMPTY,
            "not-joined": "Join each passage's words with single spaces.",
        },
    ),
)

STEPS = (INVERT, BM25, FUSE, ENGINE, CUT)
