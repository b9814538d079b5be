"""The questions of chapter 11."""

from collections import Counter
from functools import partial
from itertools import product
from math import comb, inf
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.questions.arrays import (
    IGNORE,
    REFERENCE,
    Inputs,
    Row,
    Rows,
    by_formula,
    draw_rows,
    whole,
)


def draw_padded(rng: Random) -> Inputs:
    yield [[1, 2], [3, 6], [9, 9]], [1, 1, 0]
    yield [[9, 9], [1, 2]], [0, 1]
    yield [[0, 0], [1, 4], [2, 2]], [1, 1, 1]  # a real token's row may be all zeros
    for mask in [[1], [1, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1, 0], [1, 1, 1, 1, 0]]:
        for width in (2, 3):
            yield draw_rows(rng, len(mask), width), mask
            yield whole(draw_rows(rng, len(mask), width)), mask


def pooled(states: Rows, mask: list[int], slip: str = "") -> Any:
    table, flags = np.array(states), np.array(mask)
    real = table[flags == 1]
    if slip == "masks-columns":
        return (table * flags).sum(0) / len(real)
    if slip == "mask-as-indices":
        return table[flags].mean(0)
    rows = {
        "with-padding": table,
        "padding-at-the-end": table[: len(real)],
        "inverted": table[flags == 0],
        "drops-zero-rows": real[real.any(1)],
        "first-only": real[:1],
    }.get(slip, real)
    return {
        "divides-by-length": real.sum(0) / len(mask),
        "divides-by-width": real.sum(0) / table.shape[1],
        "divides-by-entries": real.sum(0) / real.size,
        "padding-in-the-sum": table.sum(0) / len(real),
        "sums": real.sum(0),
        "wrong-axis": real.mean(1),
        "wrong-axis-masked": table.sum(1) * flags / len(real),
        "one-number": real.mean(),
    }.get(slip, rows.sum(0) / len(rows))


DOWN_THE_COLUMNS = "Average over the tokens, which is axis 0, not along each row."
POOL = Question(
    id="mean_pool",
    title="One vector for a text",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Padding must count neither in the sum nor in what you divide by.",
        "Add up the rows at which the mask is 1, column by column. The mask's sum says "
        "how many there are.",
    ),
    returns=Row,
    forbids=REFERENCE,
    **by_formula(
        draw_padded,
        pooled,
        {
            "drops-zero-rows": "A real token's row may be zeros. Count from `mask`.",
            "with-padding": "The padding's rows are in your mean.",
            "padding-in-the-sum": "The padding's rows are not zeros. Leave them out of "
            "the sum as well as the count.",
            "divides-by-length": "Divide by the number of real tokens. A row that is "
            "multiplied by 0 still counts in a mean.",
            "divides-by-width": "Divide by the number of real tokens, not of columns.",
            "divides-by-entries": "Divide by the number of real tokens, not of all the "
            "numbers in their rows.",
            "sums": "Return the mean, not the sum.",
            "padding-at-the-end": "Padding may be anywhere, not only at the end. Go by "
            "each entry of `mask`, not by its sum.",
            "inverted": "This is the padding's mean. A real token has a 1 in `mask`.",
            "first-only": "This is the first real row alone. Average all of them.",
            "mask-as-indices": "Indexing by integers picks rows 0 and 1 again and "
            "again. Turn `mask` into booleans first.",
            "masks-columns": "The mask is matched with the columns. Give it a second "
            "axis, so that it goes with the rows.",
            "wrong-axis": DOWN_THE_COLUMNS,
            "wrong-axis-masked": DOWN_THE_COLUMNS,
            "one-number": "This is the mean of every number. Average along axis 0.",
        },
    ),
)


def draw_pieces(rng: Random) -> Inputs:
    yield [0, 3], [2, 2]
    yield from (([label], [count]) for label in (0, 1, 3) for count in (1, 3))
    yield from (([begin, begin + n], [2, 2]) for begin in (1, 3) for n in (0, 1))
    for count in [2, 3, 4] * 6:
        names = rng.choices([[0], [1], [3], [1, 2], [3, 4, 4]], k=count)
        labels = [label for name in names for label in name]
        yield labels, rng.choices([1, 2, 3, 4], k=len(labels))


def spread(labels: list[int], pieces: list[int], slip: str = "") -> Any:
    result = []
    for label, count in zip(labels, pieces, strict=True):
        inside = label + label % 2
        later = {
            "repeats-begin": label,
            "raises-all": label + 1,
            "raises-inside": label and label + 1,
            "raises-outside": inside or 1,
            "people-only": 2 if label == 1 else label,
            "places-only": 4 if label == 3 else label,
            "always-a-person": 2 if label % 2 else label,
            "first-only": IGNORE,
            "later-outside": 0,
        }.get(slip, inside)
        result += {
            "no-begin": [inside] * count,
            "begin-lost-if-cut": [inside] * count if count > 1 else [label],
            "one-too-many": [label] + [inside] * count,
            "two-at-most": [label, inside][:count],
            "one-for-each-word": [label],
        }.get(slip, [label] + [later] * (count - 1))
    return {
        "no-markers": result,
        "no-cls": [*result, IGNORE],
        "no-sep": [IGNORE, *result],
        "markers-outside": [0, *result, 0],
    }.get(slip, [IGNORE, *result, IGNORE])


SPREAD = Question(
    id="label_every_piece",
    title="A label for every piece",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "A word's first piece keeps the label. What must its later pieces say?",
        "A later piece never begins a name, so an odd label goes up by one.",
    ),
    returns=list[int],
    forbids=REFERENCE,
    **by_formula(
        draw_pieces,
        spread,
        {
            "people-only": "B-LOC must become I-LOC in later pieces, as B-PER does.",
            "places-only": "B-PER must become I-PER in later pieces, as B-LOC does.",
            "always-a-person": "After B-LOC comes I-LOC, which is 4, not I-PER.",
            "repeats-begin": "Each B starts a new name, so a later piece needs I.",
            "raises-inside": "Only a B changes. The later pieces of an I stay I.",
            "raises-outside": "Only a B changes. The later pieces of an O stay O.",
            "raises-all": "Only a B changes. O and I stay as they are.",
            "first-only": "That is the chapter's way. Label the later pieces too.",
            "later-outside": "An O would end the name. Its later pieces need I.",
            "begin-lost-if-cut": "A word's first piece keeps its B, however many "
            "follow.",
            "no-begin": "A word's first piece keeps its B. Only the later ones get I.",
            "one-too-many": "`pieces[n]` includes the first piece, so one fewer "
            "follow.",
            "two-at-most": "A word can have more than two pieces.",
            "one-for-each-word": "Word n needs `pieces[n]` labels, not just one.",
            "no-markers": "[CLS] and [SEP] each need the label -100.",
            "no-cls": "The [CLS] at the start needs the label -100.",
            "no-sep": "The [SEP] at the end needs the label -100.",
            "markers-outside": "[CLS] and [SEP] have the label -100, not 0.",
        },
    ),
)


def draw_answers(rng: Random) -> Inputs:
    yield ["york", "york", "york"], ["york"]
    for pair in ["a b", "a aa", "aa aa", "ab ba", "aab abb", "aab ac", "ab abc"]:
        yield tuple(map(list, pair.split()))
    for most in [2, 3, 5, 7] * 8:
        yield tuple(
            rng.choices(["new", "york", "city"], k=rng.randint(1, most)) for _ in "ab"
        )


def f1(found: list[str], answer: list[str], slip: str = "") -> Any:
    if slip in ("found-as-a-set", "sets-throughout"):
        return f1([*{*found}], answer if slip == "found-as-a-set" else [*{*answer}])
    ours, theirs = Counter(found), Counter(answer)
    both, total = ours & theirs, len(found) + len(answer)
    forth, back = sum(ours[w] for w in both), sum(theirs[w] for w in both)
    shared = {
        "every-match": forth,
        "matches-the-other-way": back,
        "smaller-total": min(forth, back),
        "capped-count": min(forth, len(answer)),
        "sets": len(both),
        "larger-count": sum((ours | theirs)[word] for word in both),
        "union": (ours | theirs).total(),
        "counted-again": sum(both[word] for word in found),
        "answer-counted-again": sum(both[word] for word in answer),
        "by-position": sum(map(str.__eq__, found, answer)),
    }.get(slip, both.total())
    if slip == "shrinks-a-list":
        return 2 * shared / (total - shared)
    return {
        "capped-score": min(1.0, 2 * forth / total),
        "distinct-lengths": 2 * shared / (len(ours) + len(theirs)),
        "precision": shared / len(found),
        "recall": shared / len(answer),
        "not-doubled": shared / total,
    }.get(slip, 2 * shared / total)


F1 = Question(
    id="answer_f1",
    title="Better than perfect",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "In the example, how many times is the answer's one word matched?",
        "Each word of the true answer can be matched only once. Count each distinct "
        "word in both lists, and keep the smaller of its two counts.",
    ),
    returns=float,
    errors={
        "ZeroDivisionError": Mistake(
            "nothing-shared",
            "With no shared word, precision and recall are both 0. The F1 is then 0.",
        )
    },
    forbids=REFERENCE,
    planted=partial(f1, slip="every-match"),
    **by_formula(
        draw_answers,
        f1,
        {
            "smaller-total": "Take the smaller count for each word, not the smaller of "
            "two totals.",
            "capped-count": "A cap on the total is not enough. Each word counts at "
            "most as often as the answer has it.",
            "capped-score": "A cap at 1 hides the bug. One word of the answer is still "
            "matched several times.",
            "every-match": "One word of the answer is being matched several times.",
            "matches-the-other-way": "Now one found word is matched several times. "
            "Take the smaller of its two counts.",
            "sets": "Each distinct word counts once here, but one that is twice in "
            "both lists is shared twice.",
            "found-as-a-set": "The found words' repeats count too, both as shared and "
            "in the length.",
            "sets-throughout": "Repeats count, both as shared and in the lengths.",
            "distinct-lengths": "Divide by the lengths of the lists, repeats included.",
            "larger-count": "Take the smaller of a word's two counts, not the larger.",
            "union": "`|` keeps the larger count of every word. You need the smaller.",
            "counted-again": "A repeated word adds its count again at each repeat. Go "
            "through the distinct words.",
            "answer-counted-again": "A word that the answer repeats adds its count "
            "again each time. Go through the distinct words.",
            "by-position": "A word is shared wherever it stands in the two lists.",
            "shrinks-a-list": "Matched words are removed from a list before its length "
            "is taken. Remove them from a copy.",
            "precision": "This is the precision alone. F1 uses both lengths.",
            "recall": "This is the recall alone. F1 uses both lengths.",
            "not-doubled": "F1 is twice the shared count, over the two lengths.",
        },
    ),
)


def draw_verdicts(rng: Random) -> Inputs:
    yield [1, 1, 1, 0], [0, 0, 1, 0]
    yield from (([a], [b]) for a, b in product([1, 0], repeat=2))
    counts = [(1, 1), (2, 1), (1, 2), (0, 3), (3, 0), (4, 2), (2, 5)] * 2
    for wins, losses in [*counts, (45, 35)]:  # the last is past 64-bit integers
        ties = [(1, 1)] * rng.randint(0, 3) + [(0, 0)] * rng.randint(0, 2)
        pairs = [(1, 0)] * wins + [(0, 1)] * losses + ties
        yield tuple(map(list, zip(*rng.sample(pairs, len(pairs)), strict=True)))


def lead_by_luck(ours: list[int], theirs: list[int], slip: str = "") -> Any:
    pairs = Counter(zip(ours, theirs, strict=True))
    wins, losses = pairs[1, 0], pairs[0, 1]
    n = len(ours) if slip in ("counts-ties", "whole-test") else wins + losses
    least = {
        "strictly-more": wins + 1,
        "one-fewer": max(0, wins - 1),
        "other-tail": losses,
        "leader": max(wins, losses),
        "all-right-answers": sum(ours),
        "whole-test": sum(ours),
        "ties-as-wins": len(ours) - losses,
        "lead-for-wins": max(0, wins - losses),
    }.get(slip, wins)
    most = {"exactly": wins, "stops-before-n": n - 1}.get(slip, n)
    ways = sum(comb(n, k) for k in range(least, most + 1))
    chance = ways / 2**n
    return {
        "no-tosses": chance if n else 0.0,
        "half-for-no-tosses": chance if n else 0.5,
        "overflow": inf if n > 63 else chance,
        "doubled": min(1.0, 2 * chance),
        "two-sided": min(1.0, 2 * chance, 2 * (1 - chance + comb(n, wins) / 2**n)),
        "divides-by-the-test": ways / 2 ** len(ours),
        "same-term": (n - wins + 1) * comb(n, wins) / 2**n,
        "not-divided": ways,
    }.get(slip, chance)


NO_TOSSES = "With no disagreements the chance is 1: no wins are at least none."
ONE_SIDED = "Only our own lead is asked about, so do not double the chance."
LUCK = Question(
    id="p_value",
    title="Is two points a real lead?",
    level="core",
    kind="measure",
    points=3,
    minutes=20,
    hints=(
        "Count the examples that only ours gets right, and those only theirs does.",
        "Their total is n. Add up the chances for k from our number of wins to n.",
    ),
    returns=float,
    forbids=(*REFERENCE, "scipy.stats"),
    **by_formula(
        draw_verdicts,
        lead_by_luck,
        {
            "no-tosses": NO_TOSSES,
            "half-for-no-tosses": NO_TOSSES,
            "overflow": "Make n a Python `int`: NumPy's integers overflow at 2**63.",
            "counts-ties": "Toss a coin only where the two models differ.",
            "whole-test": "Leave out the examples on which the models agree, from both "
            "the tosses and the wins.",
            "all-right-answers": "A win is an example that ours gets right *and* "
            "theirs gets wrong.",
            "ties-as-wins": "An example on which the models agree is not a win.",
            "divides-by-the-test": "In 2**n, n is the number of disagreements, not of "
            "examples.",
            "exactly": "Add the chances of every larger number of wins too.",
            "strictly-more": "Include the number of wins that we really had.",
            "one-fewer": "The sum starts one too low. Start at our number of wins.",
            "stops-before-n": "Winning all n tosses is left out. A `range` stops one "
            "short of its end.",
            "leader": "Start from our own wins, even if theirs has more.",
            "other-tail": "This is the chance of at most our wins, or at least theirs. "
            "Add up from our wins to n.",
            "lead-for-wins": "Start from our number of wins, not from our lead.",
            "doubled": ONE_SIDED,
            "two-sided": ONE_SIDED,
            "same-term": "Every term of the sum uses our wins. It should use k.",
            "not-divided": "This counts the ways. Divide by 2**n for the chance.",
        },
    ),
)


def draw_spans(rng: Random) -> Inputs:
    yield [1, 9, 2, 0], [1, 9, 0, 3], 2, 2
    yield [3, 9, 2, 0], [3, 9, 0, 3], 2, 2
    yield [0, 0, 1], [0, 0, 2], 2, 1
    yield [-4, -9, -1], [-4, -9, -2], 2, 1
    yield [0, 0, 4, 0], [0, 0, 1, 3], 2, 1
    yield [0, 0, 0, 4], [0, 0, 3, 1], 2, 2
    yield [0, 0, 3, 2], [0, 0, 0, 5], 2, 1
    yield [0, 0, 4, 0, 0], [0, 0, 1, 0, 3], 2, 1
    for source in (Random(0), rng):  # half are the same on every seed
        for length, lowest in [(4, -9), (5, -20), (6, 0), (8, -9)] * 6:
            # The starts differ, and so do the ends' fractions, so no two sums tie.
            starts = [
                float(n) for n in source.sample(range(lowest, lowest + 19), length)
            ]
            ends = [round(source.randint(-9, 9) + n / 10, 1) for n in range(length)]
            yield starts, ends, source.randint(2, length - 2), source.randint(1, 4)


def best_allowed(
    starts: Row, ends: Row, first: int, longest: int, slip: str = ""
) -> Any:
    lowest = {"from-zero": 0, "in-the-question": 1, "skips-first": first + 1}
    places = range(lowest.get(slip, first), len(starts) - (slip == "misses-the-end"))
    gaps = {
        "any-order": range(-99, longest),
        "either-way": range(1 - longest, longest),
        "one-too-long": range(longest + 1),
        "one-too-short": range(longest - 1),
        "no-single-token": range(1, longest),
        "no-limit": range(99),
        "chosen-apart": range(-99, 99),
    }.get(slip, range(longest))
    openings = {
        "start-first": [max(places, key=starts.__getitem__, default=0)],
        "no-last-start": places[:-1],
        "full-room": range(first, len(starts) - longest + 1),
        "room-to-spare": range(first, len(starts) - longest),
    }.get(slip, places)
    totals = {
        (i, j): starts[i] * ends[j] if slip == "multiplies" else starts[i] + ends[j]
        for i, j in product(openings, places)
        if j - i in gaps
    }
    nothing = {
        "always-answers": -inf,
        "start-alone": starts[0],
        "threshold-zero": 0,
        "multiplies": starts[0] * ends[0],
    }.get(slip, starts[0] + ends[0])
    i, j = max(totals, key=totals.__getitem__, default=(0, 0))
    if totals.get((i, j), -inf) <= max(
        nothing, 0 if slip == "starts-at-zero" else -inf
    ):
        return 0, 0
    others = {"exclusive-end": (i, j + 1), "from-the-passage": (i - first, j - first)}
    return others.get(slip, (i, j))


SPAN = Question(
    id="span_or_nothing",
    title="The right to say nothing",
    level="challenge",
    kind="vary",
    points=4,
    minutes=20,
    hints=(
        "List every allowed pair (i, j), with (0, 0) among them, and take the best.",
        "i runs from `first` to the end. j starts at i, and stops when the span has "
        "`longest` tokens or the input ends.",
    ),
    returns=tuple[int, int],
    errors={
        "IndexError": Mistake(
            "past-the-end",
            "A span runs past the end. Near the end of the input there is no room for "
            "`longest` tokens.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_spans,
        best_allowed,
        {
            "always-answers": "This never gives (0, 0) when it should. Compare the "
            "best span with `starts[0] + ends[0]`.",
            "starts-at-zero": "Scores can be negative, so the best so far cannot start "
            "at 0. Start from minus infinity.",
            "threshold-zero": "The score to beat is `starts[0] + ends[0]`, not 0.",
            "start-alone": "The score for no answer includes `ends[0]`.",
            "in-the-question": "An answer cannot start before `first`.",
            "from-zero": "An answer cannot start before `first`, nor at [CLS].",
            "skips-first": "An answer may start at `first` itself.",
            "no-last-start": "An answer may be the very last token alone.",
            "misses-the-end": "An answer may end at the very last place.",
            "full-room": "An answer may start near the end too, and then be shorter.",
            "room-to-spare": "Every place up to the last may start an answer.",
            "either-way": "An answer cannot end before it starts.",
            "any-order": "An answer cannot end before it starts, so j starts at i.",
            "one-too-long": "From i to j is j − i + 1 tokens, since both are in it.",
            "one-too-short": "A span may have exactly `longest` tokens.",
            "no-single-token": "An answer may start and end at the same place.",
            "no-limit": "A span has at most `longest` tokens.",
            "start-first": "The best start need not begin the best span. Try all "
            "pairs.",
            "chosen-apart": "The best start and the best end may not make an allowed "
            "span. Try the allowed pairs.",
            "multiplies": "Add the two scores. Do not multiply them.",
            "exclusive-end": "A span includes its end, so return j, not j + 1.",
            "from-the-passage": "Count places from the input's start, not from "
            "`first`.",
        },
    ),
)

EXERCISE = Exercise("11_fine_tuning_bert", 1, (POOL, SPREAD, F1, LUCK, SPAN))
