"""The questions of chapter 6."""

from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.questions.arrays import (
    REFERENCE,
    Inputs,
    Row,
    Rows,
    by_formula,
    draw_row,
    draw_rows,
    softmax,
    whole,
)

Pair = tuple[str, str]
WORDS = ["ant", "bee", "cat", "dog", "eel", "fox"]


def draw_sentences(rng: Random) -> Inputs:
    yield ["a", "b", "c"], 1
    yield ["a", "b", "a", "a", "c"], 2
    yield ["a", "b"], 0
    for length, window in product([0, 1, 2, 3, 4, 6], [1, 2, 3]):
        yield rng.sample(WORDS, length), window
        yield rng.choices(WORDS, k=length + 3), window


def pairs_within(words: list[str], window: int, slip: str = "") -> list[Pair]:
    left, right = {
        "short-on-the-right": (window, window - 1),
        "short-on-the-left": (window - 1, window),
        "too-narrow": (window - 1, window - 1),
        "too-wide": (window + 1, window + 1),
        "one-side": (0, window),
        "left-only": (window, 0),
        "next-door-only": (1, 1),
    }.get(slip, (window, window))
    first = {"wraps-round": -window, "misses-first-word": 1}.get(slip, 0)
    end = len(words) - (slip == "misses-last-word")
    pairs = []
    for place, word in enumerate(words):
        i = words.index(word) if slip == "first-place" else place
        for j in range(max(first, i - left), min(end, i + right + 1)):
            skipped = {
                "pairs-with-itself": False,
                "drops-repeats": words[j] == word,
                "edge-only": abs(j - i) != window or j == i,
                "negative-slice": j == i or (j < i < window and j < end + i - window),
                "full-windows-only": j == i or not window <= i < end - window,
            }
            if not skipped.get(slip, j == i):
                pairs.append((word, words[j]))
    return {"merges-pairs": [*set(pairs)], "twice": 2 * pairs}.get(slip, pairs)


def same_pairs(got: list[Pair], expected: list[Pair]) -> bool:
    return sorted(map(tuple, got)) == sorted(map(tuple, expected))


PAIRS = Question(
    id="skipgram_pairs",
    title="The pairs of a sentence",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=10,
    hints=(
        "Loop over the places, not the words: a word can occur twice.",
        "For each place, go through the places from `window` before it to `window` "
        "after it. Leave out the place itself, and any that is outside the sentence.",
    ),
    returns=list[Pair],
    errors={
        "IndexError": Mistake(
            "past-the-end", "The window must stop at both ends of the sentence."
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_sentences,
        pairs_within,
        {
            "pairs-with-itself": "A place is not its own neighbour.",
            "drops-repeats": "Skip the centre's place, not every copy of its word.",
            "merges-pairs": "A pair that occurs twice is listed twice. Do not merge "
            "the copies.",
            "first-place": "A repeated word gets the neighbours of its first use, as "
            "with `words.index`. Loop over the places.",
            "misses-last-word": "The last word is never a neighbour. A range or a "
            "slice stops before its end already.",
            "misses-first-word": "The first word is never a neighbour. Place 0 is in "
            "the sentence.",
            "short-on-the-right": "The window is one short on the right. A range or a "
            "slice stops before its end: add 1.",
            "short-on-the-left": "The window is one short on the left.",
            "too-narrow": "A place exactly `window` away is a neighbour too.",
            "too-wide": "The window reaches one place too far on each side.",
            "one-side": "Look to the left as well as to the right.",
            "left-only": "Look to the right as well as to the left.",
            "wraps-round": "A negative index wraps round to the end of the sentence. "
            "Stop at place 0.",
            "negative-slice": "Near the start, the left neighbours are lost: a slice "
            "that starts below 0 counts from the end.",
            "next-door-only": "This looks one place each way, whatever `window` is.",
            "edge-only": "The places nearer than `window` are neighbours too.",
            "full-windows-only": "A word near an end has fewer neighbours, but still "
            "has pairs.",
            "twice": "Each pair is there twice. A word's neighbour adds the reverse "
            "pair in its own turn.",
        },
        alike=same_pairs,
    ),
)


def draw_counts(rng: Random) -> Inputs:
    yield [[3, 0], [0, 1]], 2
    yield [[3, 1], [1, 3]], 1
    yield [[9, 1], [9, 20]], 1
    yield [[90, 2, 0], [1, 0, 9]], 5
    for rows, columns in [(2, 2), (2, 3), (3, 2), (3, 3), (4, 4)] * 5:
        counts = [rng.choices([0, 1, 2, 5, 9, 30], k=columns) for _ in range(rows)]
        for n in range(max(rows, columns)):  # no row or column is empty
            counts[n % rows][n % columns] += rng.randint(5, 40)
        yield counts, rng.randint(1, 3)


def shifted(counts: list[list[int]], k: int, slip: str = "") -> Any:
    N = np.array(counts) + (slip == "adds-one")
    words, contexts = N.sum(1, keepdims=True), N.sum(0)
    words = {"no-keepdims": N.sum(1), "wrong-axis": contexts}.get(slip, words)
    share = {
        "no-total": contexts,
        "smooths": contexts**0.75 / (contexts**0.75).sum(),
        "share-of-word": N.sum(1, keepdims=True) / N.sum(),
        "share-by-rows": N.sum(1) / N.sum(),
    }.get(slip, contexts / N.sum())
    ratio = N / words / share
    with np.errstate(divide="ignore"):
        pmi = np.log2(ratio) if slip in ("bits", "pmi-in-bits") else np.log(ratio)
    shift = {
        "no-shift": 0,
        "shifts-by-k": k,
        "bits": np.log2(k),
    }.get(slip, np.log(k))
    others = {
        "truncated": np.trunc(np.maximum(pmi - shift, 0)),
        "clips-first": np.maximum(pmi, 0) - shift,
        "clips-seen-first": np.where(N, np.maximum(pmi, 0) - shift, 0),
        "not-clipped": np.where(N, pmi - shift, 0),
        "nothing-clipped": pmi - shift,
        "no-logarithm": np.maximum(ratio - shift, 0),
    }
    return others.get(slip, np.maximum(pmi - shift, 0))


SHIFTED = Question(
    id="shifted_ppmi",
    title="The table that Word2Vec aims at",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "PMI is ln(count × total / (row's total × column's total)).",
        "Divide that ratio by k, raise anything under 1 to 1, and only then take the "
        "logarithm. A count of zero then needs no special care.",
    ),
    returns=Rows,
    errors={
        "ValueError": Mistake(
            "log-or-shape",
            "If the message speaks of shapes, the rows' totals must stand in a "
            "column, as `keepdims=True` leaves them. If of a domain or a positive "
            "input, a count of 0 has no logarithm.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_counts,
        shifted,
        {
            "truncated": "The fractions are cut off. A table made like `counts` holds "
            "only whole numbers, so make it with `dtype=float`.",
            "no-shift": "This is plain PPMI. Subtract ln k.",
            "shifts-by-k": "Subtract ln k, not k.",
            "clips-first": "Subtract first, and then replace negative values by 0.",
            "clips-seen-first": "Subtract ln k before you take the larger of that and "
            "0, not after.",
            "not-clipped": "Whatever is negative after the shift becomes 0.",
            "nothing-clipped": "Replace negative values by 0. That also mends the log "
            "0 of a pair never seen.",
            "bits": "Use the natural logarithm.",
            "pmi-in-bits": "The PMI needs the natural logarithm too.",
            "no-logarithm": "PMI is the logarithm of the ratio, not the ratio.",
            "no-keepdims": "Each count is divided by the total of the wrong row. Row "
            "sums need `keepdims=True` to line up with the rows.",
            "wrong-axis": "P(c | w) divides a count by its row's total, not its "
            "column's.",
            "no-total": "Every value is 0, as when the ratio lacks a factor. P(c | w) "
            "is a count over its row's total. Divide that by P(c), which is its "
            "column's total over the table's.",
            "share-of-word": "This divides by P(w). P(c) comes from the column's "
            "total.",
            "share-by-rows": "P(c) comes from the columns' totals, not the rows'.",
            "smooths": "There is no smoothing here, so no power of 0.75.",
            "adds-one": "There is no smoothing here, so add nothing to the counts.",
        },
    ),
)


def draw_steps(rng: Random) -> Inputs:
    yield [1], [[0]], 1
    yield [1], [[0], [0]], 0.5
    yield [1, -1], [[1, 1], [2, 2]], 1
    for count, dim in [(1, 2), (2, 1), (2, 2), (3, 2), (4, 3)] * 2:
        v, u = draw_row(rng, dim), draw_rows(rng, count, dim)
        yield v, u, rng.choice([0.1, 0.5])
        yield draw_row(rng, dim), u, 1.0
        yield rng.choices([-1, 1], k=dim), whole(u), 0.5


def after_step(v: Row, u: Rows, rate: float, slip: str = "") -> Any:
    def errors(v: Any, u: Any) -> Any:
        scores = -u @ v if slip == "sigmoid-backwards" else u @ v
        truth = {"no-target": 0, "all-true": 1}.get(slip, np.eye(len(u))[0])
        return 1 / (1 + np.exp(-scores)) - truth

    before, outputs = np.array(v), np.array(u)
    error = errors(before, outputs)
    v_rate, u_rate = {
        "uphill": (-rate, -rate),
        "input-uphill": (-rate, rate),
        "outputs-uphill": (rate, -rate),
        "input-frozen": (0, rate),
        "outputs-frozen": (rate, 0),
        "input-without-rate": (1, rate),
        "outputs-without-rate": (rate, 1),
    }.get(slip, (rate, rate))
    after = before - v_rate * error @ outputs
    moved = outputs - u_rate * np.outer(
        error, after if slip == "moved-input" else before
    )
    if slip == "moved-outputs":
        after = before - rate * error @ moved
    if slip == "new-error":
        after = before - rate * errors(before, moved) @ moved
    return [after, moved] if slip == "nested" else [after, *moved]


STEP = Question(
    id="one_step",
    title="A step that is not quite the gradient",
    level="core",
    kind="find the bug",
    points=2,
    minutes=15,
    hints=(
        "The formulas are right. At what values of v and u should they be evaluated?",
        "The second update reads a `u` that the first has already changed. Work out "
        "both gradients before you apply either. `old = u` would not make a copy.",
    ),
    returns=Rows,
    forbids=REFERENCE,
    planted=partial(after_step, slip="moved-outputs"),
    **by_formula(
        draw_steps,
        after_step,
        {
            "moved-outputs": "v's gradient comes from a u that has already moved.",
            "moved-input": "Now u's gradient is computed from a v that has already "
            "moved. Work out both gradients first, and remember that `old = v` makes "
            "no copy.",
            "new-error": "Working out the error again makes two half-steps. Both "
            "gradients belong at the old v and u.",
            "outputs-frozen": "The output vectors must move too.",
            "input-frozen": "The input vector must move too.",
            "uphill": "Step against the gradient: subtract it.",
            "input-uphill": "v moves along its gradient. Subtract it, as for u.",
            "outputs-uphill": "u moves along its gradient. Subtract it, as for v.",
            "input-without-rate": "v's gradient must be multiplied by `rate` too.",
            "outputs-without-rate": "u's gradient must be multiplied by `rate` too.",
            "no-target": "The true word's error is its sigmoid less 1, as it was in "
            "the given code.",
            "all-true": "Only the first error has 1 subtracted. The others are "
            "negatives.",
            "sigmoid-backwards": "The sigmoid was right as given, with a minus in its "
            "exponent.",
            "nested": "Return one flat list of rows: v, and then each row of u.",
        },
    ),
)


def draw_frequencies(rng: Random) -> Inputs:
    yield [999, 1], 0.001
    yield [5, 5], 0.02
    yield [1, 90, 4, 1, 4], 0.02  # a root under 1, in a sum over 1
    yield [7], 0.01
    for size in [2, 3, 4, 8] * 6:
        counts = [rng.randint(1, 9) * 10 ** rng.randint(0, 3) for _ in range(size)]
        yield counts, rng.choice([0.001, 0.01, 0.05])


def share_kept(counts: list[int], t: float, slip: str = "") -> Any:
    N = np.array(counts)
    below = {"raw-counts": 1, "share-of-words": len(N)}
    f = N / below.get(slip, N.sum())
    ratio = f / t if slip == "upside-down" else t / f
    chance = {
        "papers-formula": np.sqrt(ratio),
        "root-of-both": np.sqrt(2 * ratio),
        "no-root": 2 * ratio,
    }.get(slip, np.sqrt(ratio) + ratio)
    keep = {
        "over-one": chance,
        "at-least-one": np.maximum(chance, 1),
        "caps-the-root": np.minimum(np.sqrt(ratio), 1) + ratio,
    }.get(slip, np.minimum(chance, 1))
    share = keep @ N / N.sum()
    others = {
        "over-words": keep.mean(),
        "sums-chances": keep.sum(),
        "not-weighed": keep.sum() / N.sum(),
        "tokens-left": keep @ N,
        "per-word": keep @ N / len(N),
        "whole-tokens": np.floor(keep * N).sum() / N.sum(),
        "dropped": 1 - share,
    }
    return others.get(slip, share)


KEPT = Question(
    id="surviving_share",
    title="How much text survives?",
    level="core",
    kind="measure",
    points=2,
    minutes=10,
    hints=(
        "No dice are needed: a word with count c keeps c times its chance, on average.",
        "Add up count × chance over the words, and divide by the sum of the counts.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_frequencies,
        share_kept,
        {
            "over-one": "A chance cannot be above 1. Cap each word's, before you add "
            "them.",
            "caps-the-root": "Cap the whole chance at 1, after you add t / f.",
            "at-least-one": "1 is the most that a chance can be: take the smaller of "
            "the two, not the larger.",
            "over-words": "Weigh each word by its count: the text is made of tokens.",
            "sums-chances": "Multiply each chance by its word's share of the text "
            "before you add.",
            "not-weighed": "Multiply each chance by its word's count before you add.",
            "tokens-left": "That is the number of tokens left. Divide it by the text's "
            "length.",
            "per-word": "Divide by the sum of the counts, not by the number of words.",
            "whole-tokens": "An expected count need not be whole. Do not cut off its "
            "fraction.",
            "raw-counts": "f is the word's share of the text, not its count.",
            "share-of-words": "f is the count over the sum of the counts, not over the "
            "number of words.",
            "papers-formula": "That is the paper's formula. The program adds t / f to "
            "the root.",
            "root-of-both": "Only the first t / f is under the root.",
            "no-root": "The first t / f needs its square root.",
            "upside-down": "The ratio is t / f, not f / t: a common word is kept less "
            "often.",
            "dropped": "That is the share dropped, not the share kept.",
        },
    ),
)


def draw_bags(rng: Random) -> Inputs:
    yield [[1.0], [0.0], [5.0]], [0, 1], [[2.0], [1.0]]
    yield [[0.0], [1.0]], [0, 0], [[2.0]]
    yield draw_rows(rng, 4, 2), [2, 0, 2], draw_rows(rng, 3, 2)
    for length in [1, 2, 3, 4, 5] * 5:
        size, dim = rng.randint(2, 4), rng.randint(1, 3)
        context = rng.choices(range(size), k=length)
        yield draw_rows(rng, size, dim), context, draw_rows(rng, rng.randint(2, 3), dim)


def bag_slopes(inputs: Rows, context: list[int], u: Rows, slip: str = "") -> Any:
    context = [*set(context)] if slip == "merges-context" else context
    times, n = np.bincount(context, minlength=len(inputs)), len(context)
    mixture = {
        "sums-context": times,
        "sums-then-shares": times,
        "mean-of-table": np.full(len(inputs), 1 / len(inputs)),
    }.get(slip, times / n)
    v, U, truth = mixture @ np.array(inputs), np.array(u), np.eye(len(u))[0]
    guess = 1 / (1 + np.exp(-U @ v))
    error = {
        "softmax": softmax(U @ v) - truth,
        "no-sigmoid": U @ v - truth,
        "sigmoid-backwards": 1 - guess - truth,
        "no-target": guess,
        "all-true": guess - 1,
        "no-negatives": (guess - 1) * truth,
        "negatives-sign": truth * (guess - 1) - (1 - truth) * guess,
        "negatives-sigmoid": truth * (guess - 1) + (1 - truth) * (1 - guess),
        "true-word-sign": truth * (1 - guess) + (1 - truth) * guess,
        "averages-scores": (guess - truth) / len(u),
    }.get(slip, guess - truth)
    shares = {
        "whole-gradient": times,
        "sums-context": times,
        "whole-gradient-once": times > 0,
        "repeats-once": (times > 0) / n,
        "divides-by-distinct": times / len(set(context)),
        "divides-by-size": times / len(inputs),
        "every-row": np.full(len(inputs), 1 / n),
        "context-rows": np.full(n, 1 / n),
        "sign": -times / n,
    }.get(slip, times / n)
    if slip == "row-by-place":
        shares = np.eye(len(inputs))[range(n)].mean(0)
    others = {"only-v": error @ U, "for-outputs": np.outer(error, v)}
    return others.get(slip, np.outer(shares, error @ U))


CBOW = Question(
    id="cbow_gradient",
    title="CBOW's gradient",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Treat the mean as the chapter's v, and find the gradient for that first. Each "
        "score's error is its sigmoid, less 1 for the true word.",
        "With n context words, nudging one of them moves the mean by 1/n as much.",
        "v's gradient is the sum of the output vectors, each times its error. Start "
        "from a table of zeros, and give a row one n-th of that for each time that it "
        "is in the context.",
    ),
    returns=Rows,
    forbids=(*REFERENCE, "torch.autograd", "torch.func"),
    **by_formula(
        draw_bags,
        bag_slopes,
        {
            "repeats-once": "A word that is twice in the context gets two shares. `=` "
            "gives it one, and so does `+=` with a list of rows.",
            "merges-context": "A word that is twice in the context counts twice in the "
            "mean.",
            "divides-by-distinct": "Divide by the length of the context, repeats "
            "included.",
            "whole-gradient": "Each word has only a share in the mean, so it gets only "
            "that share of the mean's gradient.",
            "whole-gradient-once": "Each row gets v's whole gradient. It should get "
            "one n-th for each time that it is among the n context words.",
            "divides-by-size": "Divide by the length of the context, not of the table.",
            "sums-context": "The input is the mean of the context, not its sum.",
            "sums-then-shares": "v is the mean of the context's rows, not their sum.",
            "mean-of-table": "v is the mean of the rows in `context`, not of the whole "
            "table.",
            "every-row": "A row that is not in the context has a gradient of 0.",
            "row-by-place": "The shares go to the rows that `context` names, not to "
            "the first rows.",
            "context-rows": "Return a row for each row of `inputs`, not for each "
            "context word.",
            "only-v": "That is the gradient for v. Share it out among the context's "
            "rows.",
            "for-outputs": "That is the gradient for u. v gets each error times its "
            "row of u.",
            "sign": "That is the way downhill. The gradient points uphill.",
            "softmax": "Each score gets a sigmoid of its own. There is no softmax.",
            "no-sigmoid": "An error starts from the sigmoid of the score, not from the "
            "score.",
            "sigmoid-backwards": "The sigmoid is 1 / (1 + exp(-score)). Check that "
            "minus.",
            "no-target": "The true word's error is its sigmoid less 1.",
            "all-true": "Only the true word's error has 1 subtracted.",
            "no-negatives": "The negatives add to the gradient too.",
            "negatives-sign": "A negative's error is plus its sigmoid: the two minuses "
            "cancel.",
            "negatives-sigmoid": "A negative's error is σ(score), not σ(-score).",
            "true-word-sign": "The true word's error is its sigmoid less 1, not 1 less "
            "its sigmoid.",
            "averages-scores": "The loss sums over the output vectors. Do not average "
            "them.",
        },
    ),
)

EXERCISE = Exercise("06_word2vec", 1, (PAIRS, SHIFTED, STEP, KEPT, CBOW))
