"""The questions of chapter 4."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from random import Random

import numpy as np

from course_utils.grading.question import (
    Case,
    Exercise,
    Mistake,
    Question,
    compare,
    matches,
)
from course_utils.questions.byte_pair_encoding import REFERENCE
from course_utils.tokenization import cut_patches
from course_utils.tokenization.costs.patches import entropy

Turns = list[tuple[int, int]]


def draw_premium(rng: Random) -> Iterator[Case]:
    for length in [1, 2, 2, 3, 5] * 8:
        english = [rng.randint(2, 9) for _ in range(length)]
        translated = [n + rng.randint(1, 9) for n in english]
        yield Case((english, translated), sum(translated) / sum(english))


def diagnose_premium(got: float, case: Case) -> Mistake | None:
    if matches(got, 1 / case.expected):
        return Mistake("upside-down", "English goes below the line.")
    if matches(got, case.expected - 1):
        return Mistake("extra-only", "Give the factor: equal bills are a premium of 1.")
    if matches(got, float(np.mean(np.divide(*case.inputs[::-1])))):
        advice = "A mean of ratios lets a short sentence count as much as a long one."
        return Mistake("mean-of-ratios", advice)
    return None


PREMIUM = Question(
    id="premium",
    title="The premium",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "A bill depends on the total number of tokens.",
        "Add up first, then divide.",
    ),
    draw=draw_premium,
    returns=float,
    judge=compare(diagnose_premium),
    forbids=REFERENCE,
)


def draw_digits(rng: Random) -> Iterator[Case]:
    for count in [0, 1, 1, 1, 2, 3] * 15:
        pieces = rng.choice([[], ["a "]])
        for _ in range(count):
            pieces += f"{rng.randrange(10 ** rng.randint(1, 8)):,}".split(",")
            pieces.append(rng.choice([" ", ".", " by ", "\n", "px"]))
        pieces = pieces[: rng.choice([-1, None])]
        yield Case(("".join(pieces),), pieces)
    yield Case(("0012",), ["0", "012"])


def diagnose_digits(got: list[str], case: Case) -> Mistake | None:
    (text,) = case.inputs
    if "" in got:
        advice = "There is an empty piece. Does a length divide by 3 exactly?"
        return Mistake("empty-piece", advice)
    if "".join(got) != text:
        advice = "Characters are lost or moved. Is each number grouped, wherever it is?"
        return Mistake("loses-text", advice)
    if [piece for piece in got if piece.isdigit()] == [
        p for p in case.expected if p.isdigit()
    ]:
        advice = "Everything between two numbers should be a single piece."
        return Mistake("cuts-other-text", advice)
    if got == re.findall(r"\d{1,3}|\D+", text):
        return Mistake("from-the-left", "The short group comes first, not last.")
    return None


DIGITS = Question(
    id="split_digits",
    title="Group digits from the right",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "`itertools.groupby(text, str.isdigit)` gives the runs. Then cut each number.",
        "The first group has `len(run) % 3` digits, or 3 if that is 0.",
    ),
    draw=draw_digits,
    returns=list[str],
    judge=compare(diagnose_digits),
    forbids=REFERENCE,
)


def planted_cost(turns: Turns, price_in: float, price_out: float) -> float:
    sent = sum(question * (len(turns) - n) for n, (question, _) in enumerate(turns))
    return (sent * price_in + sum(reply for _, reply in turns) * price_out) / 1_000_000


def draw_cost(rng: Random) -> Iterator[Case]:
    for length in [0, 1, 2, 2, 3, 3, 6] * 6:
        turns = [
            (rng.randint(1, 9) * 100, rng.randint(1, 9) * 1000) for _ in range(length)
        ]
        price_in, price_out = rng.randint(1, 3), rng.randint(4, 9)
        resent = sum(reply for n in range(length) for _, reply in turns[:n])
        cost = planted_cost(turns, price_in, price_out) + resent * price_in / 1e6
        yield Case((turns, price_in, price_out), cost)


def diagnose_cost(got: float, case: Case) -> Mistake | None:
    turns, price_in, _ = case.inputs
    if matches(got, case.expected + sum(reply for _, reply in turns) * price_in / 1e6):
        advice = "A reply is charged as input in its own turn, before it was written."
        return Mistake("reply-too-early", advice)
    if got < case.expected:
        advice = "Every earlier question and reply is sent again at every later turn."
        return Mistake("forgets-history", advice)
    advice = "The bill is too high. What is sent again costs `price_in`, once a turn."
    return Mistake("overcharges", advice)


COST = Question(
    id="chat_cost",
    title="The bill that was too low",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Write down everything that is sent at the second turn.",
        "Is all of that in `history`? At what point in the loop should it get there?",
    ),
    draw=draw_cost,
    returns=float,
    judge=compare(diagnose_cost),
    planted=planted_cost,
)


def _following(data: bytes, context: bytes, overlap: bool = True) -> list[bytes]:
    pattern = b"(?=%b(.))" if overlap else b"%b(?=(.))"
    return re.findall(pattern % re.escape(context), data, re.DOTALL)


def _entropy_of(found: list[bytes]) -> float:
    return abs(entropy(np.unique(found, return_counts=True)[1] / len(found)))


def draw_entropy(rng: Random) -> Iterator[Case]:
    for length in [2, 4, 6, 9, 14] * 40:
        data = bytes(rng.choices(b"aaa..\n", k=length))
        context = data[: rng.choice([0, 1, 2, 2]) % length]
        yield Case((data, context), _entropy_of(_following(data, context)))


def diagnose_entropy(got: float, case: Case) -> Iterator[Mistake]:
    data, context = case.inputs
    if matches(-got, case.expected):
        yield Mistake("sign", "The log of a probability is negative. Negate the sum.")
    if matches(got / math.log(2), case.expected):
        yield Mistake("natural-log", "Bits need the logarithm to base 2, `math.log2`.")
    if matches(got, math.log2(len(set(_following(data, context))))):
        advice = "The following bytes are not equally likely. Weigh each by its count."
        yield Mistake("unweighted", advice)
    if matches(got, _entropy_of(_following(data, context, overlap=False))):
        advice = "Occurrences may overlap: after finding one, move on by just one byte."
        yield Mistake("misses-overlaps", advice)


ENTROPY = Question(
    id="entropy_after",
    title="How hard is the next byte?",
    level="core",
    kind="measure",
    points=3,
    minutes=15,
    hints=(
        "For each position, compare the `len(context)` bytes before it with `context`.",
        "Count the bytes at the matching positions, and divide by their total to get "
        "the p of the chapter's formula.",
    ),
    draw=draw_entropy,
    returns=float,
    judge=compare(diagnose_entropy),
    errors={
        "IndexError": Mistake("past-the-end", "At the end of `data`, nothing follows.")
    },
    forbids=REFERENCE,
)


def _mean_length(entropies: list[float], threshold: float) -> float:
    return len(entropies) / len(
        cut_patches(bytes(len(entropies)), entropies, threshold)
    )


def _lowest_threshold(entropies: list[float], size: int) -> float | None:
    options = sorted({0.0, *entropies})
    place = bisect_left(options, float(size), key=lambda t: _mean_length(entropies, t))
    return options[place] if place < len(options) else None


def draw_threshold(rng: Random) -> Iterator[Case]:
    texts = [
        [rng.randint(0, 12) / 2 for _ in range(n)] for n in [1, 2, 3, 4, 6, 9] * 20
    ]
    for entropies in [*texts, [round(rng.uniform(0, 8), 4) for _ in range(3000)]]:
        size = rng.randint(1, 4) if len(entropies) < 100 else 5
        yield Case((entropies, size), _lowest_threshold(entropies, size))


def diagnose_threshold(got: float | None, case: Case) -> Mistake | None:
    entropies, size = case.inputs
    if case.expected is None:
        return Mistake("unreachable", "Even one patch is too short here. Return None.")
    if got is not None and (length := _mean_length(entropies, got)) < size:
        advice = f"That gives patches of {length:.2f} bytes. The first byte starts one."
        return Mistake("too-low", advice)
    advice = (
        f"A threshold of {case.expected} is enough. A byte at it starts no patch, "
        "the first byte's entropy does not matter, and 0 may be enough."
    )
    return Mistake("not-smallest", advice)


THRESHOLD = Question(
    id="threshold_for",
    title="Set the dial",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "What is the largest number of patches that `size` allows?",
        "One patch is the first byte's. The rest go to the highest entropies after it.",
        "Sort those from the highest down. The threshold is the first that must not "
        "start a patch.",
    ),
    draw=draw_threshold,
    returns=float | None,
    judge=compare(diagnose_threshold),
    errors={
        "EndlessLoop": Mistake("too-slow", "Too many steps. Sort the entropies once.")
    },
    forbids=REFERENCE,
)

EXERCISE = Exercise(
    "04_what_tokens_cost",
    version=1,
    questions=(PREMIUM, DIGITS, COST, ENTROPY, THRESHOLD),
)
