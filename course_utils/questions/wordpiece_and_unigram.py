"""The questions of chapter 3."""

import math
from collections.abc import Iterator
from itertools import accumulate
from random import Random

from course_utils.grading.question import (
    Case,
    Exercise,
    Fault,
    Mistake,
    Question,
    compare,
    matches,
)
from course_utils.questions.byte_pair_encoding import REFERENCE, random_word
from course_utils.tokenization import longest_match, viterbi
from course_utils.tokenization.unigram.segmentations import forward

FORBIDDEN = (*REFERENCE, "sentencepiece")
TOO_MANY_PATHS = Mistake(
    "lists-paths", "There are too many paths to visit. Keep one number for each place."
)


def random_tokens(rng: Random, count: int) -> list[str]:
    return list(dict.fromkeys(random_word(rng, 3, "ab") for _ in range(count)))


def random_model(rng: Random, count: int) -> dict[str, float]:
    tokens = ["a", "b", *random_tokens(rng, count)]
    return {token: rng.randint(1, 30) / 100 for token in tokens}


def logs(p: dict[str, float]) -> dict[str, float]:
    return {token: math.log(p[token]) for token in p}


def draw_match(rng: Random) -> Iterator[Case]:
    for count in [1, 2, 3, 4, 6] * 30:
        tokens = random_tokens(rng, count) + [
            "##" + t for t in random_tokens(rng, count)
        ]
        word = random_word(rng, 2 + count // 2, "ab")
        yield Case((word, tokens), longest_match(word, tokens))


def diagnose_match(got: list[str], case: Case) -> Mistake | None:
    if "[UNK]" in got and len(got) > 1:
        return Mistake("partly-unknown", "If one step fails, the whole word is [UNK].")
    if any(token.startswith("##") != (n > 0) for n, token in enumerate(got)):
        return Mistake("marks", "Every token but the first must start with ##.")
    if case.expected == ["[UNK]"]:
        advice = "Longest match gets stuck here. It never settles for a shorter token."
        return Mistake("not-longest", advice)
    return Mistake("not-longest", "A longer token fits. Try the longest first.")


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
    draw=draw_match,
    returns=list[str],
    judge=compare(diagnose_match),
    forbids=FORBIDDEN,
)


def planted_best(word: str, p: dict[str, float]) -> list[str]:
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(word) + 1):
        steps = [(*best[i], word[i:end]) for i in range(end) if word[i:end] in p]
        best.append(max((score + p[t], [*path, t]) for score, path, t in steps))
    return best[-1][1]


def draw_best(rng: Random) -> Iterator[Case]:
    for count in [1, 2, 4, 8, 8] * 30:
        word, p = random_word(rng, 2 + count, "ab"), random_model(rng, count)
        p |= {token: p[token] / 4 for token in p if len(token) > 1}
        yield Case((word, p), viterbi(word, logs(p)))


def judge_best(got: list[str], case: Case) -> Fault | None:
    word, p = case.inputs
    if "".join(got) != word or not set(got) <= set(p):
        advice = "The result must be tokens of `p` that spell the word, in order."
        return Fault(Mistake("not-a-path", advice))
    ours, best = (math.prod(p[t] for t in path) for path in (got, case.expected))
    if math.isclose(ours, best):
        return None
    advice = (
        f"This path has probability {ours:.3g}, and the best has {best:.3g}. The best "
        "has the largest product: start from 1 and multiply, or from 0 and add logs."
    )
    return Fault(Mistake("not-likeliest", advice))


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
    draw=draw_best,
    returns=list[str],
    judge=judge_best,
    forbids=FORBIDDEN,
    planted=planted_best,
)


def _paths(word: str, tokens: list[str]) -> int:
    try:  # with every probability 1, the total probability is the number of paths
        return round(math.exp(forward(word, dict.fromkeys(tokens, 0.0))[-1]))
    except ValueError:
        return 0


def draw_count(rng: Random) -> Iterator[Case]:
    for count in [1, 2, 4, 8, 12] * 20:
        word, tokens = random_word(rng, 2 + count // 2, "ab"), random_tokens(rng, count)
        yield Case((word, tokens), _paths(word, tokens))
    word = "".join(rng.choices("ab", k=40))
    tokens = sorted({word[i : i + n] for i in range(40) for n in (1, 2, 3)})
    yield Case((word, tokens), _paths(word, tokens))


def diagnose_count(got: int, case: Case) -> Mistake | None:
    if got == 0:
        advice = (
            "No path is found. Does place 0 start with one way to reach it, and does "
            "each call start afresh?"
        )
        return Mistake("no-start", advice)
    if got < case.expected:
        advice = "The ways to reach a place are the sum over all tokens that end there."
        return Mistake("misses-paths", advice)
    advice = "A token adds the number of ways to reach its start, which may be 0."
    return Mistake("extra-paths", advice)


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
    draw=draw_count,
    returns=int,
    judge=compare(diagnose_count),
    errors={"EndlessLoop": TOO_MANY_PATHS},
    forbids=FORBIDDEN,
)


def _waste(word: str, tokens: list[str]) -> int:
    # With a space for the start of a word and equal scores, Viterbi finds the fewest.
    scores = {t[2:] if t.startswith("##") else " " + t: -1.0 for t in tokens}
    return len(longest_match(word, tokens)) - len(viterbi(" " + word, scores))


def draw_waste(rng: Random) -> Iterator[Case]:
    for count in [1, 1, 2, 3] * 25:
        trap = "".join(rng.choices("ab", k=rng.randint(4, 6)))
        tokens = ["a", "b", "##a", "##b", trap[:2], "##" + trap[1:]]
        tokens += [rng.choice(["", "##"]) + t for t in random_tokens(rng, count - 1)]
        others = [random_word(rng, 6, "ab") for _ in range(count - 1)]
        words = {word: rng.randint(2, 5) for word in [trap, *others]}
        words[rng.choice("ab") + trap[:2] + trap[1:]] = 2
        waste = sum(n * _waste(word, tokens) for word, n in words.items())
        yield Case((words, list(dict.fromkeys(tokens))), waste)


def diagnose_waste(got: int, case: Case) -> Mistake | None:
    words, tokens = case.inputs
    if got == 0:
        advice = "The fewest tokens cannot be found greedily. Use Viterbi's method."
        return Mistake("greedy-twice", advice)
    if got == -case.expected:
        return Mistake("negative", "Subtract the fewest from longest match's count.")
    if got == sum(_waste(word, tokens) for word in words):
        advice = "A word that occurs 5 times wastes its tokens 5 times."
        return Mistake("ignores-frequency", advice)
    bare = {token.lstrip("#"): -1.0 for token in tokens}
    extra = {w: len(longest_match(w, tokens)) - len(viterbi(w, bare)) for w in words}
    if got == sum(words[w] * extra[w] for w in words):
        advice = "Your shortest spelling ignores ##. Only the first token may lack it."
        return Mistake("ignores-marks", advice)
    return None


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
    draw=draw_waste,
    returns=int,
    judge=compare(diagnose_waste),
    forbids=FORBIDDEN,
)


def _through(word: str, p: dict[str, float]) -> tuple[list[float], float]:
    """The total probability of the paths through each inner place, and of all."""
    before = forward(word, logs(p))
    after = forward(word[::-1], logs({token[::-1]: p[token] for token in p}))[::-1]
    through = [math.exp(a + b) for a, b in zip(before, after, strict=True)]
    return through[1:-1], through[0]


def draw_cuts(rng: Random) -> Iterator[Case]:
    words = [random_word(rng, longest, "ab") for longest in [2, 3, 4, 6] * 15]
    for word in [*words, "".join(rng.choices("ab", k=40))]:
        p = random_model(rng, len(word))
        through, whole = _through(word, p)
        yield Case((word, p), [share / whole for share in through])


def diagnose_cuts(got: list[float], case: Case) -> Mistake | None:
    word, p = case.inputs
    if len(got) != len(word) - 1:
        return Mistake("wrong-length", "A word of n letters has n - 1 inner places.")
    if matches(got, _through(word, p)[0]):
        advice = "Divide by the total probability of all the word's paths."
        return Mistake("not-normalised", advice)
    best = set(accumulate(map(len, viterbi(word, logs(p)))))
    if got == [place in best for place in range(1, len(word))]:
        return Mistake("best-path-only", "Every path counts, not only the likeliest.")
    return None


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
    draw=draw_cuts,
    returns=list[float],
    judge=compare(diagnose_cuts),
    errors={"EndlessLoop": TOO_MANY_PATHS},
    forbids=FORBIDDEN,
)

EXERCISE = Exercise(
    "03_wordpiece_and_unigram", version=1, questions=(MATCH, BEST, COUNT, WASTE, CUTS)
)
