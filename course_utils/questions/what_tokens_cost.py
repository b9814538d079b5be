"""The questions of chapter 4."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import partial
from random import Random
from statistics import mean, median
from typing import Any

from course_utils.grading.question import (
    Case,
    Exercise,
    Mistake,
    Question,
    compare,
    matches,
)
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.byte_pair_encoding import REFERENCE

Turns = list[tuple[int, int]]


def draw_premium(rng: Random) -> Inputs:
    yield from (([2, 8], [6, 9]), ([2], [3]), ([4], [2]), ([3], [3]))
    yield [2, 2, 8], [1, 5, 5]
    for length in [1, 2, 2, 3, 5] * 6:
        english = [rng.randint(2, 9) for _ in range(length)]
        yield english, [n + rng.randint(-1, 9) for n in english]


def _premium(english: list[int], translated: list[int], slip: str = "") -> float:
    ratios = [new / old for old, new in zip(english, translated, strict=True)]
    before, after = sum(english), sum(translated)
    return {
        "upside-down": before / after,
        "extra-only": after / before - 1,
        "percentage": 100 * after / before,
        "extra-percent": 100 * (after / before - 1),
        "share": after / (before + after),
        "difference": after - before,
        "mean-of-ratios": mean(ratios),
        "median-of-ratios": median(ratios),
        "sum-of-ratios": sum(ratios),
        "first-sentence": ratios[0],
        "last-sentence": ratios[-1],
        "counts-sentences": 1,
        "per-sentence": after / len(english),
    }.get(slip, after / before)


TOTALS = "Add up each bill first, then divide."
PREMIUM_SLIPS = {
    "upside-down": "The fraction is upside down. English goes below the line.",
    "extra-only": "This is only the extra. Give the factor: equal bills make it 1.",
    "percentage": "This is a percentage. Give the factor: equal bills make it 1.",
    "extra-percent": "This is the extra in per cent. Equal bills make the factor 1.",
    "share": "This is a share of both bills together. Divide by the English one alone.",
    "difference": "This is the difference of the bills. A factor is their ratio.",
    "mean-of-ratios": "A mean of ratios lets a short sentence count as much as a long "
    f"one. {TOTALS}",
    "median-of-ratios": f"This is the median of the sentences' ratios. {TOTALS}",
    "sum-of-ratios": f"The sentences' ratios are added up. {TOTALS}",
    "first-sentence": f"Only the first sentence counts. {TOTALS}",
    "last-sentence": f"Only the last sentence counts. {TOTALS}",
    "counts-sentences": "It gives 1. Does it compare the lists' lengths, or a list "
    "with itself? Each item is a number of tokens.",
    "per-sentence": "This divides by the number of sentences, not of English tokens.",
}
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
    returns=float,
    forbids=REFERENCE,
    **by_formula(draw_premium, _premium, PREMIUM_SLIPS),
)


def draw_digits(rng: Random) -> Inputs:
    yield ("pay 1234567 by 2026",)
    texts = [
        "",
        "a",
        "123",
        "1234",
        "0012",
        "1000",
        "123456",
        "1234px",
        "1234 5",
        " 1 ",
    ]
    yield from ((text,) for text in [*texts, "1,2345", "1.2345", "a\nbcd", "-12"])
    for count in [1, 1, 1, 2, 3] * 10:
        pieces = [rng.choice(["", "a "])]
        for _ in range(count):
            pieces.append(str(rng.randrange(10 ** rng.randint(1, 10))))
            pieces.append(rng.choice([" ", ".", " by ", "\n", "px"]))
        yield ("".join(pieces[: rng.choice([-1, None])]),)


def _groups(run: str, slip: str) -> list[str]:
    groups = [run[max(end - 3, 0) : end] for end in range(len(run), 0, -3)][::-1]
    return {
        "from-the-left": re.findall(".{1,3}", run, re.DOTALL),
        "groups-reversed": groups[::-1],
        "digits-reversed": [group[::-1] for group in groups],
        "drops-short-group": [group for group in groups if len(group) == 3],
        "negative-start": [run[end - 3 : end] for end in range(len(run), 0, -3)][::-1],
        "not-grouped": [run],
    }.get(slip, groups)


def _digits(text: str, slip: str = "") -> list[str]:
    if ending := {"end-of-text": "$", "word-boundary": r"\b"}.get(slip):
        return re.findall(rf"\d{{1,3}}(?=(?:\d{{3}})*{ending})|\D+", text)
    runs = re.findall(r"\d+|\D+", text)
    pieces = []
    for run in runs[:-1] if slip == "drops-last-run" else runs:
        if run.isdigit():
            pieces += _groups(str(int(run)) if slip == "loses-zeros" else run, slip)
        elif slip != "digits-only":
            pieces += _groups(run, slip) if slip == "groups-other-text" else [run]
    return pieces


def diagnose_digits(got: list[str], case: Case) -> Iterator[Mistake]:
    if "" in got:
        advice = (
            "There is an empty piece. A number whose length divides by 3 has no short "
            "group. A split, or a (group) in findall, can leave empty strings too."
        )
        yield Mistake("empty-piece", advice)
    elif "".join(got) != case.inputs[0]:
        advice = (
            "Characters are lost, added or moved. The pieces must join to the text."
        )
        yield Mistake("loses-text", advice)
    elif [*filter(str.isdigit, got)] == [*filter(str.isdigit, case.expected)]:
        advice = "Everything between two numbers should be a single piece."
        yield Mistake("cuts-other-text", advice)
    elif set(re.findall(r"\D+", case.inputs[0])) <= set(got):
        advice = "A number is cut in the wrong places. Its first group has the 1, 2 or "
        yield Mistake("wrong-groups", advice + "3 digits that the threes leave over.")


DIGITS_SLIPS = {
    "from-the-left": "The groups are counted from the left. The short one comes first.",
    "word-boundary": "A number that touches a letter is lost: there is no `\\b` "
    "between them. It ends wherever no digit follows.",
    "end-of-text": "Only a number at the end of the text is found, as `$` asks for "
    "that. A number ends wherever no digit follows.",
    "groups-reversed": "The groups are right, but come last first. Turn them round.",
    "digits-reversed": "The digits of each group are still backwards.",
    "drops-short-group": "The short group at the front of a number is lost.",
    "negative-start": "The short group is wrong. A slice whose start falls below 0 "
    "counts from the end, so stop that start at 0.",
    "not-grouped": "The runs are right, but the numbers are not cut into threes.",
    "loses-zeros": "Going through `int` loses the leading zeros. Keep the text.",
    "drops-last-run": "The last run is lost. A run also ends where the text does.",
    "digits-only": "The text between the numbers is lost. Each run of it is a piece.",
    "groups-other-text": "Other text is cut into threes too. Cut only the digits.",
}
DIGITS = Question(
    id="split_digits",
    title="Group digits from the right",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "First find the runs of digits and of other text: `itertools.groupby` can.",
        "The first group of a number has what is left over after taking out threes, "
        "or 3 digits if nothing is.",
    ),
    returns=list[str],
    forbids=REFERENCE,
    **by_formula(draw_digits, _digits, DIGITS_SLIPS, judge=compare(diagnose_digits)),
)


def draw_cost(rng: Random) -> Inputs:
    yield [(100, 400)], 2, 10
    yield [(100, 400), (200, 300)], 2, 10
    yield [(100, 400), (200, 300), (500, 100)], 0.5, 1.5
    for length in [0, 1, 2, 2, 3, 3, 6] * 4:
        turns = [(rng.randint(1, 9), rng.randint(1, 9)) for _ in range(length)]
        prices = rng.randint(1, 3), rng.randint(4, 9)
        yield [(100 * question, 1000 * reply) for question, reply in turns], *prices


def _cost(turns: Turns, price_in: float, price_out: float, slip: str = "") -> float:
    if slip == "prices-swapped":
        price_in, price_out = price_out, price_in
    bills = []
    for n, (question, reply) in enumerate(turns):
        asked, replied = (sum(turn[side] for turn in turns[:n]) for side in (0, 1))
        previous = turns[n - 1] if n else (0, 0)
        sent = question + {
            "planted": asked,
            "reply-too-early": asked + replied + reply,
            "reply-twice": asked + 2 * replied + reply,
            "priced-history": asked + replied * price_out,
            "question-for-reply": 2 * asked,
            "after-the-loop": asked,
            "forgets-history": 0,
            "forgets-questions": replied,
            "one-turn-back": sum(previous),
            "last-reply-only": previous[1],
            "reply-sent-once": asked + previous[1],
            "question-unsent": asked + replied - question,
            "questions-twice": 2 * asked + replied,
            "resent-as-output": asked,
        }.get(slip, asked + replied)
        written = {"resent-as-output": replied + reply, "reply-free": 0}.get(
            slip, reply
        )
        bills.append(sent * price_in + written * price_out)
    if slip == "after-the-loop" and not turns:
        raise UnboundLocalError("reply")
    total = sum(bills[-1:] if slip == "last-turn-only" else bills)
    return total / {"no-million": 1, "per-thousand": 1000}.get(slip, 1_000_000)


def planted_cost(turns: Turns, price_in: float, price_out: float) -> float:
    return _cost(turns, price_in, price_out, "planted")


RESENT = "Every earlier question and reply is sent again at every later turn."
COST_SLIPS = {
    "reply-too-early": "A reply is charged as input in its own turn, before it was "
    "written. It joins the history after that turn's bill.",
    "reply-twice": "Each reply joins the history twice. Add it once, after the bill.",
    "after-the-loop": f"The earlier replies are still left out. {RESENT}",
    "question-for-reply": f"The question is added again, not the reply. {RESENT}",
    "priced-history": "The history should gain a reply's tokens, not their price.",
    "reply-sent-once": f"Each reply is sent again only once. {RESENT}",
    "forgets-questions": f"The earlier questions are left out. {RESENT}",
    "one-turn-back": f"The history holds just the turn before. {RESENT}",
    "last-reply-only": f"The last reply replaces the history. {RESENT}",
    "forgets-history": f"Only the new question is charged as input. {RESENT}",
    "question-unsent": "The new question is sent in its own turn too.",
    "questions-twice": "Each question is added to the history twice.",
    "resent-as-output": "A reply that is sent again costs `price_in`, not `price_out`.",
    "reply-free": "Writing a reply is no longer charged. It costs `price_out`.",
    "prices-swapped": "What is sent costs `price_in`, and the reply `price_out`.",
    "last-turn-only": "Only the last turn is billed. Add up the bills of all of them.",
    "no-million": "The prices are for a million tokens, so divide by a million.",
    "per-thousand": "The prices are for a million tokens, not for a thousand.",
}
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
    returns=float,
    planted=planted_cost,
    # A bill is so small that only a relative tolerance tells two apart.
    **by_formula(
        draw_cost, _cost, COST_SLIPS, alike=partial(math.isclose, rel_tol=5e-7)
    ),
)


def draw_entropy(rng: Random) -> Inputs:
    yield from ((b"abacab", b"ab"), (b"aaab", b"aa"), (b"ab", b""), (b"aab", b""))
    yield from ((b"aaba", b"a"), (b".a.\nbc", b"."), (b"a\0a\xffa\xfe", b"a"))
    yield b"abcxabcyabcyaacz", b"abc"
    for length in [2, 4, 6, 9, 14] * 20:
        data = bytes(rng.choices(b"aaabb.\n", k=length))
        yield data, data[: rng.choice([0, 1, 2, 2]) % length]


def _following(data: bytes, context: bytes, slip: str) -> list[bytes]:
    pattern = {
        "misses-overlaps": b"%b(?=(.))",
        "skips-follower": b"%b(.)",
        "misses-first-place": b"(?<=.)(?=%b(.))",
        "misses-last-place": b"(?=%b(.).)",
        "misses-newlines": b"(?=%b([^\n]))",
        "end-as-byte": b"(?=%b(.?))",
        "context-byte": b"(?=%b.)(?=(.))",
        "ignores-context": b"(?:%b){0}(.)",
    }.get(slip, b"(?=%b(.))")
    places = [i for i in range(len(data) - len(context)) if data.startswith(context, i)]
    if slip == "byte-after-start":
        return [bytes([data[i + 1]]) for i in places]
    if slip == "empty-context" and not context:
        return []
    escaped = context if slip == "unescaped" else re.escape(context)
    return re.findall(pattern % escaped, data, re.DOTALL)


def _entropy(data: bytes, context: bytes, slip: str = "") -> float:
    counts = Counter(_following(data, context, slip))
    total = {
        "counts-the-end": counts.total() + data.endswith(context),
        "uses-count": data.count(context),
        "divides-by-length": len(data),
        "divides-by-distinct": len(counts),
        "raw-counts": 1,
    }.get(slip, counts.total())
    bits = 0.0
    for n in counts.values():
        weight = {"no-weights": 1, "per-occurrence": n * n / total}.get(slip, n / total)
        bits -= weight * math.log2(n / total)
    return {
        "sign": -bits,
        "count-weights": bits * total,
        "natural-log": bits * math.log(2),
        "base-ten": bits * math.log10(2),
        "unweighted": math.log2(len(counts) or 1),
    }.get(slip, bits)


SHARE = "A share is a byte's count over the number of following bytes found."
ENTROPY_SLIPS = {
    "sign": "The log of a probability is negative. Negate the sum.",
    "natural-log": "This is the natural logarithm. Bits need base 2, `math.log2`.",
    "base-ten": "This is the logarithm to base 10. Bits need base 2, `math.log2`.",
    "empty-context": "An empty context occurs before every byte, but here nothing is "
    "found. Beware that a slice from -0 is the whole, and that b'' counts as false.",
    "misses-newlines": "A line break is a byte too, but a . in a pattern skips it.",
    "unescaped": "`context` is read as a pattern, where . is any byte. Escape it.",
    "misses-overlaps": "Occurrences may overlap: after one, move on by just one byte.",
    "skips-follower": "The search goes on after the following byte, and so misses "
    "occurrences that overlap. Move on by just one byte.",
    "misses-first-place": "An occurrence at the very start, at place 0, is missed.",
    "misses-last-place": "The very last byte is never counted. Check the range.",
    "end-as-byte": "An occurrence at the very end has no byte after it. Leave it out.",
    "counts-the-end": f"The total includes an occurrence at the very end. {SHARE}",
    "uses-count": f"`count` misses overlaps, and includes the very end. {SHARE}",
    "divides-by-length": f"The counts are divided by the length of `data`. {SHARE}",
    "divides-by-distinct": f"This divides by the number of distinct bytes. {SHARE}",
    "raw-counts": f"The counts are used as probabilities. {SHARE}",
    "byte-after-start": "The next byte is `len(context)` on from the start, not 1.",
    "context-byte": "Only one byte is ever found. Is it the one after `context`?",
    "ignores-context": "Every byte is counted. Count only those after `context`.",
    "unweighted": "The next bytes are not equally likely. Weigh each by its count.",
    "count-weights": "Each logarithm is multiplied by a count, not by its share.",
    "no-weights": "Each logarithm must be multiplied by its probability.",
    "per-occurrence": "Add one term for each distinct byte, not for each occurrence.",
}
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
    returns=float,
    errors={
        "IndexError": Mistake(
            "past-the-end",
            "An index is past the end. Nothing follows an occurrence at the end of "
            "`data`, and `context` may be empty.",
        ),
        "UnicodeDecodeError": Mistake("decodes", "Not all bytes are text. Keep bytes."),
    },
    forbids=REFERENCE,
    **by_formula(draw_entropy, _entropy, ENTROPY_SLIPS),
)


def draw_threshold(rng: Random) -> Inputs:
    yield from (([5.0, 1.0, 3.0, 2.0], size) for size in range(1, 6))
    yield from (([1.0, 3.0, 3.0, 2.0, 3.0, 1.0], size) for size in (2, 4, 6))
    yield from (([2.0, 0.0, 0.0], 2), ([1.0], 1), ([1, 4, 2, 3], 2))
    for length in [1, 2, 3, 4, 6, 9] * 15:
        yield [rng.randint(0, 12) / 2 for _ in range(length)], rng.randint(1, 4)
    yield [round(rng.uniform(0, 8), 4) for _ in range(3000)], 5


def _threshold(entropies: list[float], size: int, slip: str = "") -> Any:
    length = len(entropies)
    allowed = {
        "forgets-first-patch": length // size + (length >= size),
        "one-patch-too-few": length // size - 1,
        "rounds-up": math.ceil(length / size),
        "rounds": round(length / size),
        "strict-size": (length - 1) // size,
        "size-as-count": size,
    }.get(slip, length // size)
    counted = {
        "first-counted-twice": entropies,
        "first-not-special": entropies,
        "merges-ties": set(entropies[1:]),
    }.get(slip, entropies[1:])

    def enough(threshold: float) -> bool:
        at = entropies[1:].count(threshold) * slip.startswith("starts-at")
        patches = at + sum(entropy > threshold for entropy in counted)
        return max(1, patches + (slip != "first-not-special")) <= allowed

    rising = sorted(entropies[1:])
    if slip == "no-patch-allowed" and not allowed:
        return rising[0]
    if slip in ("lowest-first", "index-too-soon") and 0 < allowed < length:
        return rising[allowed - 1 if slip == "lowest-first" else 1 - allowed]
    tried = {"skips-zero": entropies, "starts-at-later-ones": [0.0, *rising]}
    options = sorted(set(tried.get(slip, [0.0, *entropies])))
    options = options[bisect_left(options, True, key=enough) :]
    return options[-1 if slip == "largest" else 0] if options else None


def diagnose_threshold(got: float | None, case: Case) -> Iterator[Mistake]:
    entropies = case.inputs[0]
    if case.expected is None:
        yield Mistake("unreachable", "Even one patch is too short here. Return None.")
        return
    if case.expected == 0:
        yield Mistake("skips-zero", THRESHOLD_SLIPS["skips-zero"])
    if got is None:
        advice = "None is only for a text shorter than `size`. One patch is possible."
        yield Mistake("gives-up", advice)
    elif got < 0:
        yield Mistake("below-zero", "The threshold may not be below 0.")
    elif got < case.expected:
        length = len(entropies) / (1 + sum(entropy > got for entropy in entropies[1:]))
        advice = f"That lets too many patches start: their mean length is {length:.2f}."
        yield Mistake("too-low", advice)
    else:
        advice = f"That is high enough, but so is {case.expected}. Find the smallest."
        yield Mistake("not-smallest", advice)


FIRST = "The first byte starts exactly one patch, whatever its entropy."
THRESHOLD_SLIPS = {
    "no-patch-allowed": "If the text is shorter than `size`, return None.",
    "skips-zero": "A threshold of 0 may be enough, even if no byte has that entropy.",
    "first-not-special": f"The first byte is treated like the others. {FIRST}",
    "first-counted-twice": f"The first byte may be counted twice here. {FIRST}",
    "rounds": "The number of patches allowed is rounded to the nearest. Round it down.",
    "rounds-up": "The number of patches allowed is rounded up. Round it down.",
    "forgets-first-patch": "One patch more is let through than `size` allows. Check "
    "the index, and that the first byte's patch is counted.",
    "strict-size": "A mean length of exactly `size` is enough.",
    "starts-at-threshold": "A byte exactly at the threshold starts no patch.",
    "starts-at-threshold/starts-at-later-ones": "A byte at the threshold starts none.",
    "index-too-soon": "This is the entropy just before the right one. Check the index.",
    "one-patch-too-few": "One patch fewer is made than `size` allows. Check the index.",
    "merges-ties": "Equal entropies are counted once, but each starts its own patch.",
    "size-as-count": "`size` is the mean length of the patches, not their number.",
    "lowest-first": "The entropies are counted from the lowest. Patches start at the "
    "highest.",
    "largest": "This is the highest entropy. Find the smallest threshold that will do.",
}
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
    returns=float | None,
    errors={
        "EndlessLoop": Mistake(
            "too-slow", "Too many steps. Rather than search, sort the entropies once."
        ),
        "IndexError": Mistake(
            "runs-out",
            "An index is past the end. `size` may allow no patch at all, or one for "
            "every byte, and each of those needs an answer of its own.",
        ),
    },
    forbids=REFERENCE,
    **by_formula(
        draw_threshold,
        _threshold,
        THRESHOLD_SLIPS,
        judge=compare(diagnose_threshold),
        alike=matches,
    ),
)

EXERCISE = Exercise(
    "04_what_tokens_cost",
    version=1,
    questions=(PREMIUM, DIGITS, COST, ENTROPY, THRESHOLD),
)
