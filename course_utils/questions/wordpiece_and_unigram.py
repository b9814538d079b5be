"""The questions of chapter 3."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, takewhile
from random import Random
from typing import Any

from course_utils.grading.plain import close
from course_utils.grading.question import (
    Case,
    Exercise,
    Fault,
    Mistake,
    Question,
    compare,
)
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.byte_pair_encoding import REFERENCE, random_word
from course_utils.tokenization import longest_match

Model = Mapping[str, float]

FORBIDDEN = (*REFERENCE, "sentencepiece")
LETTERS = ["a", "b", "##a", "##b"]
MARKS = "The first token has no ##, and every later one has."
TOO_MANY_PATHS = Mistake(
    "lists-paths",
    "If only a long word does this, there are too many paths to visit: keep one number "
    "for each place. If a short one does, a loop makes no progress.",
)


def random_tokens(rng: Random, count: int) -> list[str]:
    return list(dict.fromkeys(random_word(rng, 3, "ab") for _ in range(count)))


def random_model(rng: Random, count: int) -> dict[str, float]:
    tokens = ["a", "b", *random_tokens(rng, count)]
    primes = [3, 7, 11, 13, 17, 19, 23, 29, 31, 37]  # so that only like paths tie
    rng.shuffle(primes)
    return {token: prime / 100 for token, prime in zip(tokens, primes, strict=False)}


def draw_match(rng: Random) -> Inputs:
    yield "abca", ["a", "ab", "##c", "##ca"]
    yield "abb", ["a", "ab", "##bb"]
    yield from (("ab", tokens) for tokens in ([], ["a", "b"], ["##a", "##b"]))
    yield from ((word, LETTERS) for word in ("a", "abb", "abcb", "aBa", "abababab"))
    yield "abbbbb", ["a", "##b", "##bbbbb"]
    yield "abbbbb", ["a", "##b", "abbbbb"]
    for count in [1, 2, 3, 4, 6] * 20:
        tokens = random_tokens(rng, count) + rng.choice([[], LETTERS])
        tokens += ["##" + token for token in random_tokens(rng, count)]
        rng.shuffle(tokens)
        yield random_word(rng, 3 + count // 2, "ab"), list(dict.fromkeys(tokens))


def _match(word: str, tokens: list[str], slip: str = "", later: bool = False) -> Any:
    if len(word) <= (slip == "stops-one-short"):
        return []
    mark = "##" * {"no-marks": False, "marks-first": True}.get(slip, later)
    starts = [mark + word[:n] for n in range(1, len(word) + 1)]
    fits = [token for token in starts if token in tokens]
    bare = [token.lstrip("#") for token in tokens]
    fits = {
        "ignores-marks": [token for token in starts if token.lstrip("#") in bare],
        "looks-up-bare": [token for token in starts if token.lstrip("#") in tokens],
        "accepts-bare": [t for t in starts if t in fits or t.lstrip("#") in tokens],
        "not-longest": fits[::-1],
        "list-order": [token for token in tokens[::-1] if token in fits],
        "stops-at-miss": list(takewhile(tokens.__contains__, starts)),
        "needless-unknown": [token for token in fits if token != starts[-1]],
        "never-one-letter": [token for token in fits if token != starts[0]],
    }.get(slip, fits)
    if not fits:
        if slip == "unknown-letter":
            return ["[UNK]", *_match(word[1:], tokens, slip, later=True)]
        return [] if slip == "no-unknown" else ["[UNK]"]
    for token in reversed(fits):
        used = len(token) - len(mark) * (slip != "skips-past-marks")
        used = {"skips-a-letter": used + 1, "moves-by-one": 1}.get(slip, used)
        rest = _match(word[used:], tokens, slip, later=True)
        if rest != ["[UNK]"] or slip in ("partly-unknown", "unknown-letter"):
            return [token.lstrip("#") if slip == "marks" else token, *rest]
        if slip != "backtracks":
            break
    return ["[UNK]"]


def diagnose_match(got: list[str], case: Case) -> Iterator[Mistake]:
    if "[UNK]" in got and len(got) > 1:
        yield Mistake("partly-unknown", MATCH_SLIPS["partly-unknown"])
    elif case.expected == ["[UNK]"] and len(got) == 1 and "unk" in got[0].lower():
        yield Mistake("misspelt-unknown", 'The unknown token is spelt "[UNK]".')
    elif any(token.startswith("##") != (n > 0) for n, token in enumerate(got)):
        yield Mistake("marks", MARKS)


MATCH_SLIPS = {
    "partly-unknown": "If one step fails, the whole word is [UNK], and nothing else.",
    "unknown-letter": "One letter that does not fit makes the whole word [UNK].",
    "no-unknown": "When no token fits, the tokens so far are returned. Return [UNK].",
    "backtracks": "Longest match never goes back to try a shorter token.",
    "skips-past-marks": "After a ## token it moves on two letters too far. The ## is "
    "part of the token's length, but not of the word.",
    "marks": "The right tokens are found, but returned without their ##.",
    "no-marks": "Later pieces are looked up without ##. Put it in front of them.",
    "marks-first": "The first piece is looked up with ##. Only later ones have it.",
    "not-longest": "The shortest token that fits is taken. Take the longest.",
    "list-order": "The first token in the list that fits is taken. Take the longest.",
    "stops-at-miss": "The search ends at the first piece that is no token, but a "
    "longer piece may still be one.",
    "never-one-letter": "A piece of one letter is never tried. Check the range.",
    "stops-one-short": "The loop ends when one letter is still left.",
    "skips-a-letter": "A letter is skipped after each token. Go on from its end.",
    "moves-by-one": "It moves on by one letter. Move past the whole token.",
    "accepts-bare": f"A token without ## is accepted inside a word. {MARKS}",
    "looks-up-bare": "The ## is added after the look-up. Look the piece up with it.",
    "ignores-marks": f"The look-up treats a and ##a as the same token. {MARKS}",
    "needless-unknown": "A word that can be spelt gives [UNK]. Is the whole rest of it "
    "ever tried, and is a later piece looked up with just ## in front?",
}
MATCH = Question(
    id="longest_match",
    title="Longest match",
    level="warm-up",
    kind="implement",
    points=2,
    minutes=10,
    hints=(
        "Keep the part of the word that is left, and loop until it is empty.",
        "Try its beginnings from the longest down, with ## in front after step one.",
    ),
    returns=list[str],
    forbids=FORBIDDEN,
    **by_formula(draw_match, _match, MATCH_SLIPS, judge=compare(diagnose_match)),
)


def draw_best(rng: Random) -> Inputs:
    yield "ab", {"a": 1e-07, "b": 1e-07, "ab": 1e-15}
    yield "ab", {"a": 0.2, "b": 0.2, "ab": 0.1}
    yield "ab", {"a": 0.5, "b": 0.4, "ab": 0.1}
    yield "abc", {"a": 0.2, "b": 0.1, "c": 0.1, "ab": 0.2, "bc": 0.3}
    yield "abc", {"a": 0.1, "b": 0.1, "c": 0.3, "ab": 0.2, "bc": 0.3}
    yield "ab", {"a": 0.5, "b": 0.25, "ab": 0.125}
    yield "abbb", {"a": 0.5, "b": 0.4, "ab": 0.01, "bbb": 0.02}
    yield "abbab", {"a": 0.2, "b": 0.2, "abbab": 0.1}
    for count in [1, 2, 4, 8, 8] * 20:
        word, p = random_word(rng, 2 + count, "ab"), random_model(rng, count)
        yield word, p | {token: p[token] / 4 for token in p if len(token) > 1}


def _best(word: str, p: Model, slip: str = "") -> list[str]:
    scores: dict[str, Callable[[list[float]], float]] = {
        "still-adds": sum,
        "smallest-sum": sum,
        "starts-at-zero": lambda values: 0,
        "last-token-only": lambda values: values[-1],
        "mean": lambda values: sum(values) / len(values),
        "multiplies-logs": lambda values: math.prod(map(math.log, values)),
        "fewest-tokens": lambda values: -len(values),
    }
    score = scores.get(slip, math.prod)
    choose = min if slip in ("smallest-sum", "least-likely") else max
    best: list[list[str]] = [[]]
    for end in range(1, len(word) + 1):
        paths = [[*best[i], word[i:end]] for i in range(end) if word[i:end] in p]
        paths = paths[:1] if slip == "first-option" else paths
        best.append(choose((score([p[t] for t in path]), path) for path in paths)[1])
    return best[-1]


def planted_best(word: str, p: Model) -> list[str]:
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(word) + 1):
        steps = [(*best[i], word[i:end]) for i in range(end) if word[i:end] in p]
        best.append(max((score + p[t], [*path, t]) for score, path, t in steps))
    return best[-1][1]


def judge_best(got: list[str], case: Case) -> Fault | None:
    word, p = case.inputs
    if "".join(got) != word or not set(got) <= set(p):
        advice = "The result must be tokens of `p` that spell the word, in order."
        return Fault(Mistake("not-a-path", advice))
    ours, best = (math.prod(p[t] for t in path) for path in (got, case.expected))
    if math.isclose(ours, best):
        return None
    advice = f"This path has probability {ours:.3g}, and the best {best:.3g}. {PRODUCT}"
    return Fault(Mistake("not-likeliest", advice))


PRODUCT = "The best path has the largest product of its tokens' probabilities."
BEST_SLIPS = {
    "starts-at-zero": "The longest token wins, whatever `p` says. If you multiply, "
    "start from 1: from 0, every path scores 0.",
    "first-option": "The first option always wins, as when a product starts from 0 and "
    "every path ties. It must start from 1.",
    "still-adds": f"The probabilities are still added. {PRODUCT}",
    "least-likely": "This is the least probable path. Take the largest product or sum "
    "of logs, or the smallest sum of negative logs.",
    "smallest-sum": f"This path has the smallest sum of probabilities. {PRODUCT}",
    "last-token-only": "Only a path's last token is scored. Bring in the score of the "
    "path up to it.",
    "mean": f"The probabilities are averaged. {PRODUCT}",
    "multiplies-logs": "The logs are multiplied. Add logs, or multiply probabilities.",
    "fewest-tokens": f"The path with the fewest tokens wins here. {PRODUCT}",
}
BEST = Question(
    id="best_cut",
    title="The Viterbi that loves letters",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "By this code, can one more token ever lower a path's score? Should it?",
        "The chapter's code adds. What does it add?",
    ),
    returns=list[str],
    forbids=FORBIDDEN,
    planted=planted_best,
    # The same tokens in another order tie, and rounding decides between them.
    **by_formula(
        draw_best,
        _best,
        BEST_SLIPS,
        judge=judge_best,
        alike=lambda got, slip: sorted(got) == sorted(slip),
    ),
)


def draw_count(rng: Random) -> Inputs:
    yield from (("a" * n, ["a", "aa"]) for n in (1, 2, 3, 4))
    yield from (("ab", tokens) for tokens in ([], ["a"], ["b"], ["ab"]))
    yield "abbab", ["a", "b", "ab", "abbab"]
    yield from (("abc", [first, "bc", "c"]) for first in ("a", "ab"))
    for count in [1, 2, 4, 8, 12] * 15:
        yield random_word(rng, 2 + count // 2, "ab"), random_tokens(rng, count)
    word = "".join(rng.choices("ab", k=40))
    yield word, sorted({word[i : i + n] for i in range(40) for n in (1, 2, 3)})


def _paths(word: str, tokens: list[str], slip: str = "") -> int:
    ways = [int(slip != "no-start")]
    longest = max(map(len, tokens), default=0) - (slip == "misses-longest")
    for end in range(1, len(word) + 1):
        first = max(0, end - longest)
        last = end - (slip == "never-one-letter")
        before = [ways[i] for i in range(first, last) if word[i:end] in tokens]
        variants = {
            "misses-paths": max(before, default=0),
            "keeps-last": sum(before[-1:]),
            "keeps-first": sum(before[:1]),
            "adds-one": len(before),
            "adds-one-more": sum(before) + len(before),
            "starts-at-one": sum(before) + 1,
            "dead-end-counts": sum(before) or 1,
            "overflows": (sum(before) + 2**31) % 2**32 - 2**31,
            "previous-place": ways[-1] * len(before),
        }
        ways.append(variants.get(slip, sum(before)))
    return {"place-too-soon": ways[-2], "all-places": sum(ways)}.get(slip, ways[-1])


ADD_UP = "At each place, add up the counts at the starts of the tokens that end there."
COUNT_SLIPS = {
    "no-start": "It finds no path where there is one. Does the empty piece count as "
    "one way, and can a token reach from the word's very start and to its very end?",
    "misses-paths": f"It never counts more than one path. {ADD_UP}",
    "keeps-last": f"Each token's count replaces the one before. {ADD_UP}",
    "keeps-first": f"Only one token counts at each place. {ADD_UP}",
    "adds-one": f"Each token that fits adds just 1. {ADD_UP}",
    "adds-one-more": f"Each token adds 1 too many: it makes no new path. {ADD_UP}",
    "previous-place": f"Each token looks back one letter, not its length. {ADD_UP}",
    "starts-at-one": "Every place starts with one way. Only place 0 should.",
    "dead-end-counts": "A place that no path reaches has 0 ways, not 1.",
    "misses-longest": "The longest token is never tried. Check the range of lengths.",
    "never-one-letter": "A token of one letter is never tried. Check the range.",
    "overflows": "The count outgrows a 32-bit integer. Python's own have no limit.",
    "place-too-soon": "This is the count without the last letter. A word of n letters "
    "has n + 1 places.",
    "all-places": "The counts of all the places are added up. Return the last alone.",
}
COUNT = Question(
    id="count_cuts",
    title="How many ways to cut?",
    level="core",
    kind="vary",
    points=3,
    minutes=15,
    hints=(
        "Go from left to right as Viterbi does, with a count for each place.",
        "Every path to a place is a path to an earlier place, plus one token.",
    ),
    returns=int,
    errors={"EndlessLoop": TOO_MANY_PATHS},
    forbids=FORBIDDEN,
    **by_formula(draw_count, _paths, COUNT_SLIPS),
)


def draw_waste(rng: Random) -> Inputs:
    yield {"aabaa": 1}, ["a", "b", "##a", "##b", "##ab", "##baa"]
    yield {"abaa": 5, "ab": 2}, ["a", "b", "ab", "##a", "##b", "##baa"]
    yield from ((words, LETTERS) for words in ({}, {"a": 2}, {"ab": 3}))
    yield {"abaaa": 2}, [*LETTERS, "ab", "##baaa"]
    yield {"abab": 2, "bab": 3}, [*LETTERS, "ab"]
    yield {"aba": 2}, [*LETTERS, "##ab"]
    yield {"abaa": 2}, [*LETTERS, "ab", "##baa"]
    yield {"aaba": 2, "abaa": 3}, [*LETTERS, "aab", "ab", "##ba", "##baa"]
    for count in [1, 1, 2, 3] * 15:
        trap = "".join(rng.choices("ab", k=rng.randint(4, 6)))
        tokens = [*LETTERS, trap[:2], "##" + trap[1:]]
        tokens += [rng.choice(["", "##"]) + t for t in random_tokens(rng, count - 1)]
        words = [trap, *(random_word(rng, 6, "ab") for _ in range(count - 1))]
        words += rng.choice([[], [rng.choice("ab") + trap[:2] + trap[1:]]])
        yield {word: rng.randint(2, 5) for word in words}, list(dict.fromkeys(tokens))


def _fewest(word: str, tokens: list[str], slip: str) -> int:
    if slip == "ignores-marks":
        tokens = [mark + token.lstrip("#") for token in tokens for mark in ("", "##")]
    if slip == "accepts-bare":
        tokens = tokens + ["##" + token for token in tokens]
    marks = {"never-marks": ("", ""), "always-marks": ("##", "##")}.get(
        slip, ("", "##")
    )
    fewest = [int(slip == "one-too-many") - (slip == "one-too-few")]
    for end in range(1, len(word) + 1):
        before = [fewest[i] for i in range(end) if marks[i > 0] + word[i:end] in tokens]
        choice = {"most-tokens": max(before), "longest-ending": before[0]}
        fewest.append(1 + choice.get(slip, min(before)))
    return fewest[-1]


def _waste(words: dict[str, int], tokens: list[str], slip: str = "") -> Any:
    wasted = []
    for word, n in words.items():
        greedy, fewest = len(longest_match(word, tokens)), _fewest(word, tokens, slip)
        variants = {
            "greedy-twice": 0,
            "negative": n * (fewest - greedy),
            "ignores-frequency": greedy - fewest,
            "weighs-one-side": n * greedy - fewest,
            "counts-words": n * (greedy > fewest),
            "greedy-total": n * greedy,
            "fewest-total": n * fewest,
        }
        wasted.append(variants.get(slip, n * (greedy - fewest)))
    if slip == "first-word":
        return wasted[0] if wasted else None
    return sum(wasted[-1:] if slip == "last-word" else wasted)


WASTE_SLIPS = {
    "last-word": "Only the last word counts. Add up the waste of all of them.",
    "first-word": "Only the first word counts. Is `return` inside the loop?",
    "greedy-twice": "It finds no waste, so its shortest spelling is no shorter than "
    "longest match. The fewest cannot be found greedily: use Viterbi's method.",
    "negative": "Subtract the fewest from longest match's count.",
    "ignores-frequency": "A word that occurs 5 times wastes its tokens 5 times.",
    "weighs-one-side": "The frequency must multiply both counts. Are brackets missing?",
    "counts-words": "This counts the words with waste. One may waste several tokens.",
    "accepts-bare": f"Your shortest spelling uses a first token later on. {MARKS}",
    "ignores-marks": f"Your shortest spelling ignores ##. {MARKS}",
    "never-marks": f"Your shortest spelling looks up every piece without ##. {MARKS}",
    "always-marks": f"Your shortest spelling looks up every piece with ##. {MARKS}",
    "one-too-many": "Each word's waste is 1 too low. No letters take 0 tokens, not 1.",
    "one-too-few": "Each word's waste is 1 too high. Count tokens, not cuts.",
    "most-tokens": "Your shortest spelling is the longest. Keep the smallest count.",
    "longest-ending": "The longest token that ends at a place need not be the best. "
    "Compare all of them, and keep the smallest count.",
    "greedy-total": "This is all that longest match uses: the fewest is 0, or is not "
    "subtracted. A place starts at infinity, and each token adds 1.",
    "fewest-total": "This is the fewest. Subtract it from what longest match uses.",
}
WASTE = Question(
    id="wasted_tokens",
    title="The price of greed",
    level="core",
    kind="measure",
    points=3,
    minutes=20,
    hints=(
        "Write a helper for the fewest tokens that spell one word.",
        "The fewest to reach a place is 1 more than the fewest to reach the start of "
        "some token that ends there. Only a token that starts at 0 has no ##.",
    ),
    returns=int,
    forbids=FORBIDDEN,
    **by_formula(draw_waste, _waste, WASTE_SLIPS),
)


def draw_cuts(rng: Random) -> Inputs:
    yield "ab", {"a": 0.5, "b": 0.2, "ab": 0.3}
    yield from ((word, {"a": 0.5, "b": 0.5}) for word in ("a", "ab", "aba"))
    yield "abb", {"a": 0.5, "b": 0.2, "ab": 0.3}
    yield "aabab", {"a": 0.5, "b": 0.2, "ab": 0.2, "aabab": 0.1}
    for longest in [2, 3, 4, 6] * 12:
        yield random_word(rng, longest, "ab"), random_model(rng, longest)
    tokens = ["a", "b", "aa", "ab", "ba", "bb", "aba"]
    p = {token: rng.randint(5, 14) / 100 for token in tokens}
    yield "".join(rng.choices("ab", k=40)), p


def _totals(word: str, p: Model, slip: str) -> list[float]:
    """For each place, the total probability of the paths from 0 to it."""
    total = [1.0]
    for end in range(1, len(word) + 1):
        steps = [total[i] * p[word[i:end]] for i in range(end) if word[i:end] in p]
        variants = {"best-for-sum": max(steps), "overwrites": steps[-1]}
        total.append(variants.get(slip, sum(steps)))
    return total


def _cuts(word: str, p: Model, slip: str = "") -> list[float]:
    if slip == "best-path-only":
        best = set(accumulate(map(len, _best(word, p))))
        return [float(place in best) for place in range(1, len(word))]
    p = dict.fromkeys(p, 1) if slip == "counts-paths" else p
    mirrored = p if slip == "unmirrored" else {token[::-1]: p[token] for token in p}
    before, after = _totals(word, p, slip), _totals(word[::-1], mirrored, slip)[::-1]
    after = {
        "forward-only": [1.0] * len(after),
        "after-too-late": [*after[1:], 1.0],
        "after-unreversed": after[::-1],
        "forward-twice": before[::-1],
    }.get(slip, after)
    join = sum if slip == "adds-halves" else math.prod
    through = list(map(join, zip(before, after, strict=True)))
    through = after if slip == "backward-only" else through
    wholes = {"not-normalised": 1, "sums-to-one": sum(through[1:-1])}
    shares = [share / wholes.get(slip, before[-1]) for share in through[1:-1]]
    return [1.0, *shares][:-1] if slip == "shifted" else shares


def _relatively_close(got: list[float], slip: list[float]) -> bool:
    """A long word's totals are so small that `close` would take any two for equal."""
    return all(math.isclose(a, b, rel_tol=1e-4) for a, b in zip(got, slip, strict=True))


def judge_cuts(got: list[float], case: Case) -> Fault | None:
    if len(got) != len(case.expected):
        advice = "A word of n letters has n - 1 inner places, from 1 to n - 1."
        return Fault(Mistake("wrong-length", advice))
    if close(got, case.expected):
        return None
    if len(got) > 20 and all(map(operator.lt, got, case.expected)):
        advice = "A long word's totals are tiny. Do not round them, or add to them."
        return Fault(Mistake("swamped", advice))
    return Fault()


HALVES = "A path that is cut at i is any path for word[:i], then any for word[i:]."
CUTS_SLIPS = {
    "not-normalised": "Divide by the total probability of all the word's paths.",
    "sums-to-one": "The results need not sum to 1, as a path has many cuts. Divide by "
    "the total probability of all the word's paths.",
    "best-path-only": "Every path counts, not only the likeliest.",
    "best-for-sum": "Only the best path to each place is kept. Add up all of them.",
    "overwrites": "Each token replaces the total of its place. Add to that total.",
    "counts-paths": "All paths count the same here. Weigh each by its probability.",
    "forward-only": f"The paths on from the place are left out. {HALVES}",
    "backward-only": f"The paths up to the place are left out. {HALVES}",
    "forward-twice": f"Both totals are for starts of the word. {HALVES}",
    "adds-halves": f"The two totals are added, but they multiply. {HALVES}",
    "after-too-late": f"The second total starts one letter too late. {HALVES}",
    "after-unreversed": "The totals from the end are read in the wrong order. Place "
    "i needs the one for the last n - i letters.",
    "unmirrored": "The word is reversed, but the tokens are not, so others fit it.",
    "shifted": "The places are shifted by one. They run from 1 to n - 1, not from 0.",
}
CUTS = Question(
    id="cut_probabilities",
    title="How sure is each cut?",
    level="challenge",
    kind="vary",
    points=4,
    minutes=30,
    hints=(
        "Change your count of paths so that it adds up their probabilities instead.",
        "A path that is cut at place i is a path for word[:i], then one for word[i:].",
        "Multiply those two totals, and divide by the total for the whole word.",
    ),
    returns=list[float],
    errors={
        "EndlessLoop": TOO_MANY_PATHS,
        "ZeroDivisionError": Mistake(
            "no-start",
            "The total is 0. Does the empty piece start with probability 1, and do the "
            "loops reach both ends of the word?",
        ),
    },
    forbids=FORBIDDEN,
    **by_formula(
        draw_cuts, _cuts, CUTS_SLIPS, judge=judge_cuts, alike=_relatively_close
    ),
)

EXERCISE = Exercise(
    "03_wordpiece_and_unigram", version=1, questions=(MATCH, BEST, COUNT, WASTE, CUTS)
)
