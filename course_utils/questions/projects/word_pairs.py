"""Project 2, first half: from sentences to batches of pairs."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from random import Random
from statistics import NormalDist
from typing import Any

import numpy as np

from course_utils.grading.question import Case, Fault, Mistake
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.projects.steps import (
    first_finding,
    floats_of_tensors,
    step,
)

Sentences = list[list[str]]

WORDS = ["an", "ant", "ape", "bee", "cat"]
NO_LOOP = {
    "EndlessLoop": Mistake(
        "python-loop",
        "A Python loop over the words would take minutes on the corpus. Work on whole "
        "tensors.",
    )
}


def draw_sentences(rng: Random, count: int) -> Sentences:
    return [rng.choices(WORDS, k=rng.randint(1, 2 + count)) for _ in range(count)]


def vocabulary_of(sentences: Sentences, min_count: int, slip: str = "") -> Any:
    rows = [[*{*row}] for row in sentences] if slip == "once-a-sentence" else sentences
    counts = Counter(word for row in rows for word in row)
    least = {"strictly-more": min_count + 1, "keeps-all": 0}.get(slip, min_count)
    kept = [word for word in counts if counts[word] >= least]
    words = {
        "tie-first-met": sorted(kept, key=lambda word: -counts[word]),
        "tie-backwards": sorted(kept, key=lambda word: (counts[word], word))[::-1],
        "rarest-first": sorted(kept, key=lambda word: (counts[word], word)),
        "alphabetical": sorted(kept),
        "not-sorted": kept,
    }.get(slip, sorted(kept, key=lambda word: (-counts[word], word)))
    if slip == "all-counts":
        return words, sorted(counts.values(), reverse=True)
    return words, [
        counts[word] for word in (kept if slip == "counts-astray" else words)
    ]


def draw_corpora(rng: Random) -> Inputs:
    yield [["the", "owl", "saw", "the", "cat"], ["the", "cat", "saw"]], 2
    many = [a + b for a in "abcdefgh" for b in "abcdefgh"]
    yield [rng.choices(many, k=150)], 1
    yield [["b", "c", "a", "a"]], 2
    yield [["a"]], 2
    for count in [0, 1, 1, 2, 2, 3, 5] * 6:
        yield draw_sentences(rng, count), rng.randint(1, 3)


A_TO_Z = "Words with equal counts must go from A to Z,"
VOCABULARY = step(
    "build_vocabulary",
    "Choose the words",
    10,
    "Count all the words in one `Counter`, and then sort those that are common enough.",
    "Tuples sort by their first item, and by the second where the first ties. Counts "
    "must fall while words rise, so negate the count.",
    returns=tuple[list[str], list[int]],
    errors={
        "ValueError": Mistake(
            "nothing-to-unpack",
            "No word may be common enough, and then `zip(*...)` has nothing to unpack.",
        )
    },
    **by_formula(
        draw_corpora,
        vocabulary_of,
        {
            "strictly-more": "A word that occurs exactly `min_count` times stays.",
            "keeps-all": "Leave out the words that occur under `min_count` times.",
            "tie-first-met": f"{A_TO_Z} and not in the order that they were met.",
            "tie-backwards": f"{A_TO_Z} but `reverse=True` turns them round too.",
            "rarest-first": "The commonest word comes first.",
            "alphabetical": "Sort by count first, and by spelling only in a tie.",
            "not-sorted": "The words are in the order met. Sort them by count.",
            "once-a-sentence": "A word counts every time, not once for each sentence.",
            "all-counts": "The counts of the words that you left out are still there.",
            "counts-astray": "The counts must be in the same order as the words.",
        },
    ),
)


def numbered(sentences: Sentences, words: list[str], slip: str = "") -> Any:
    if slip == "skips-a-number":
        sentences = [row for row in sentences if {*row} & {*words}]
    known = words[1:] if slip == "zero-is-false" else words
    every = [(word, n) for n, row in enumerate(sentences) for word in row]
    kept = [(w, n) for w, n in every if w in known or slip == "unknown-as-zero"]
    ids = [words.index(word) if word in words else 0 for word, _ in kept]
    owners = [n + (slip == "from-one") for _, n in kept]
    if slip == "first-copy":
        owners = [sentences.index(sentences[n]) for _, n in kept]
    if slip == "places":
        owners = [i for row in sentences for i, w in enumerate(row) if w in words]
    return ids, [n for _, n in every] if slip == "owners-of-all" else owners


def draw_numberings(rng: Random) -> Inputs:
    yield [["the", "owl", "saw"], ["owl"], ["saw", "the"]], ["the", "saw"]
    yield [["owl"]], ["the"]
    yield [["a", "a"], [], ["a", "a"]], ["a"]
    yield [], ["a"]
    yield [["cat", "owl"] * 9], [*"abcdefghijkl", "cat"]
    for count in [1, 2, 2, 3, 4] * 5:
        yield draw_sentences(rng, count), rng.sample(WORDS, rng.randint(1, 4))


def two_long_tensors(answer: Any, sentences: Any, words: Any) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import tensor

    searches = []

    class Watched(list[str]):
        def __contains__(self, word: object) -> bool:
            searches.append(word)
            return super().__contains__(word)

        def index(self, *arguments: Any) -> int:
            searches.append(arguments)
            return super().index(*arguments)

    result = answer(sentences, Watched(words))
    if len(searches) > len(words) > 12:  # one case, so others show a slip
        raise Objection(
            "searches-the-list",
            "`in` and `index` go through the list from its start, for every word. On "
            "the corpus that is far too slow. Use a dictionary.",
        )
    return result if result is None else [tensor(part, torch.long) for part in result]


TENSORS = step(
    "to_tensors",
    "Turn the text into tensors",
    10,
    "The dictionary goes from each word to its id, which `enumerate(words)` gives.",
    "Fill two Python lists, and turn each into a tensor at the very end. An empty "
    "list gives floats unless you name the `dtype`.",
    returns=tuple[list[int], list[int]],
    trial=two_long_tensors,
    errors={"KeyError": Mistake("unknown-word", "Skip a word that is not in `words`.")},
    **by_formula(
        draw_numberings,
        numbered,
        {
            "unknown-as-zero": "0 is a real word's id. Leave unknown words out.",
            "zero-is-false": "The word with id 0 is lost: `if` reads 0 as no.",
            "owners-of-all": "A word that is left out must get no owner either.",
            "from-one": "The first sentence is number 0.",
            "skips-a-number": "A sentence keeps its number even if one before it has "
            "no words left.",
            "first-copy": "`index` finds a sentence's first copy. Use `enumerate`.",
            "places": "An owner is the number of the sentence, not the place in it.",
        },
    ),
)


def chances_of(counts: list[int], t: float, slip: str = "") -> Any:
    total = {"raw-counts": 1, "by-largest": max(counts), "by-words": len(counts)}
    ratio = t / (np.array(counts) / total.get(slip, sum(counts)))
    keep = {
        "papers-formula": np.sqrt(ratio),
        "no-root": 2 * ratio,
        "root-of-all": np.sqrt(2 * ratio),
        "upside-down": np.sqrt(1 / ratio) + 1 / ratio,
    }.get(slip, np.sqrt(ratio) + ratio)
    capped = np.minimum(ratio, 1)
    others = {
        "caps-by-share": np.where(ratio >= 1, 1, keep),
        "caps-early": np.sqrt(capped) + capped,
        "over-one": keep,
        "at-least-one": np.maximum(keep, 1),
    }
    return others.get(slip, np.minimum(keep, 1))


def draw_counts(rng: Random) -> Inputs:
    yield [900, 99, 1], 0.01
    yield [5_000_000, 900, 300, 20], 2e-5
    for size in [2, 2, 3, 5] * 5:
        counts = [rng.randint(1, 9) * 10 ** rng.randint(0, 3) for _ in range(size)]
        yield sorted(counts, reverse=True), rng.choice([0.01, 0.04, 0.1])


SHARE = "f is the word's count divided by the sum of all the counts."
CHANCES = step(
    "keep_chances",
    "How much of each word to keep",
    10,
    "Work out f for all the words at once. Dividing a tensor of integers gives floats.",
    "`t / f` comes twice, so give it a name. Cap the sum last of all.",
    returns=list[float],
    trial=floats_of_tensors,
    **by_formula(
        draw_counts,
        chances_of,
        {
            "caps-early": "It is the whole sum that is capped at 1, not each term.",
            "caps-early/caps-by-share": "The sum passes 1 before f falls to t. Cap the "
            "sum itself.",
            "over-one": "A chance cannot be above 1. Cap it.",
            "at-least-one": "The cap is the wrong way round: 1 is the most.",
            "raw-counts": SHARE,
            "by-largest": SHARE,
            "by-words": SHARE,
            "papers-formula": "The second term, t / f, is missing.",
            "no-root": "The first term is a square root.",
            "root-of-all": "The square root covers only the first term.",
            "upside-down": "The fraction is t / f, and not f / t.",
        },
    ),
)


def as_often(got: Any, expected: Any) -> bool:
    """Shares of 20,000 draws or more, within seven standard errors."""
    chance = np.array(expected)
    margin = 7 * np.sqrt(chance * (1 - chance) / 20_000) + 3e-4
    return np.shape(got) == chance.shape and bool((abs(got - chance) <= margin).all())


def shares_kept(ids: list[int], chances: list[float], slip: str = "") -> Any:
    own = np.array(chances)[ids]
    normal = [NormalDist().cdf(chance) for chance in own]
    others = {"inverted": 1 - own, "bell-curve": normal, "keeps-all": own * 0 + 1}
    return others.get(slip, own)


def draw_chances(rng: Random) -> Inputs:
    yield [0, 1, 0, 2], [0.25, 1.0, 0.0]
    yield [2, 1, 0], [0.5, 0.001, 1.0]
    for chance in [0.25, 0.5, 0.75] * 2:
        yield rng.sample([0, 1, 2, 2], 4), rng.sample([0.0, chance, 1.0], 3)


def many_rolls(answer: Any, ids: list[int], chances: list[float]) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import seeded, tensor

    text, table = torch.tensor(ids).repeat(20_000), torch.tensor(chances)
    with seeded(len(ids)):
        kept, again = (tensor(answer(text, table), torch.bool) for _ in range(2))
        one = answer(text[:1], table)
    if (kept.shape, one.shape) != (text.shape, (1,)):
        raise Objection("wrong-shape", "Return one True or False for each of `ids`.")
    shares = kept.view(-1, len(ids)).float().mean(0)
    if torch.equal(shares, shares.round()) and (shares - table[ids]).abs().max() < 1:
        advice = "Every copy of a word has the same fate. Each needs a random number "
        raise Objection("one-roll", f"{advice}of its own.")
    if torch.equal(kept, again) and not torch.equal(shares, shares.round()):
        advice = "Two calls give the same result. Draw afresh, and set no seed."
        raise Objection("same-every-time", advice)
    return shares


KEPT = step(
    "draw_kept",
    "Thin the text",
    10,
    "`chances[ids]` is the chance at every place of the text.",
    "`torch.rand(n)` gives n numbers spread evenly from 0 to 1. How often is such a "
    "number under 0.25?",
    returns=list[float],
    trial=many_rolls,
    most_lines=5_000,
    describe=lambda ids, chances: (
        f"draw_kept({ids}, {chances}), with those ids repeated 20,000 times,\n"
        "to find the share that is kept at each place."
    ),
    errors=NO_LOOP,
    **by_formula(
        draw_chances,
        shares_kept,
        {
            "inverted": "The comparison is the wrong way round: True means keep.",
            "bell-curve": "`randn` draws from a bell curve. `rand` is the even one.",
            "keeps-all": "All are kept. Compare each roll with its word's chance.",
        },
        alike=as_often,
    ),
)


def pairs_of(ids: list[int], owners: list[int], window: int, slip: str = "") -> Any:
    gaps = {
        "window-short": range(1 - window, window),
        "window-long": range(-window - 1, window + 2),
        "rightwards": range(window + 1),
        "leftwards": range(-window, 0),
        "furthest-only": (-window, window),
        "nearest-only": (-1, 1),
    }.get(slip, range(-window, window + 1))
    pairs = [
        [ids[i], ids[j]]
        for i, j in permutations(range(len(ids)), 2)
        if j - i in gaps
        and (owners[i] == owners[j] or slip == "crosses") != (slip == "only-across")
        and not (slip == "drops-repeats" and ids[i] == ids[j])
    ]
    if slip == "wraps-round":
        places = [(i, (i + d) % len(ids)) for i in range(len(ids)) for d in gaps if d]
        return [[ids[i], ids[j]] for i, j in places if owners[i] == owners[j]]
    if slip == "flips-the-rows":
        return 2 * pairs_of(ids, owners, window, "rightwards")
    return pairs + [[i, i] for i in ids if slip == "with-itself"]


def draw_texts(rng: Random) -> Inputs:
    yield [5, 6, 7, 8], [0, 0, 0, 1], 2
    yield [5, 6], [0, 1], 1
    yield [5, 6], [0, 0], 3
    yield [0, 0, 7, 0, 7, 1], [0, 0, 0, 0, 1, 1], 2
    for length in [1, 2, 3, 4, 6, 9] * 4:
        owners = sorted(rng.choices([0, 0, 2], k=length))
        yield rng.choices(range(9), k=length), owners, rng.randint(1, 3)


def on_a_long_text_too(answer: Any, ids: Any, owners: Any, window: int) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import on_tensors, tensor

    pairs = tensor(on_tensors(answer, ids, owners, window), torch.long)
    if pairs.shape[1:] != (2,):
        advice = f"The shape is {tuple(pairs.shape)}, and must be (pairs, 2). "
        raise Objection("wrong-shape", f"{advice}Check `dim` in `stack` and `cat`.")
    answer(torch.arange(6_000), torch.arange(6_000) // 20, window)
    return pairs


BOTH_WAYS = "Each two neighbours make two pairs, one for each as the centre."
PAIRS = step(
    "make_pairs",
    "Pair each word with its neighbours",
    25,
    "Loop over the distance d, from 1 to `window`. For one d, `ids[:-d]` and `ids[d:]` "
    "line each word up with the one d places on.",
    "Stack those two as columns. The same two slices of `owners`, compared, say which "
    "rows to keep.",
    "Join the rows for every d with `torch.cat`. The pairs that look to the left are "
    "the same rows with their columns swapped, which `flip` can do.",
    returns=list[list[int]],
    trial=on_a_long_text_too,
    most_lines=5_000,
    errors=NO_LOOP,
    **by_formula(
        draw_texts,
        pairs_of,
        {
            "rightwards": BOTH_WAYS,
            "leftwards": BOTH_WAYS,
            "flips-the-rows": "The second copy must have its columns swapped: "
            "`flip(1)`, and not `flip(0)`.",
            "window-short": "A word exactly `window` away is a neighbour too.",
            "window-long": "The window reaches one place too far.",
            "furthest-only": "Only the last distance is kept. Collect them all.",
            "nearest-only": "Only next-door words are paired. Go on to `window`.",
            "wraps-round": "`roll` pairs the end of the text with its start. Slice.",
            "crosses": "A pair reaches into another sentence. Compare the owners.",
            "only-across": "Keep the pairs whose owners are equal, not the others.",
            "with-itself": "A place is not its own neighbour. Start at distance 1.",
            "drops-repeats": "A word may be its own neighbour, if it stands twice.",
        },
        alike=lambda got, expected: sorted(got) == sorted(expected),
    ),
)


def noise_shares(counts: list[int], rows: int, k: int, slip: str = "") -> Any:
    power = {"uniform": 0, "no-power": 1, "square-root": 0.5}.get(slip, 0.75)
    weights = np.array(counts) ** power
    if slip == "softmax":
        weights = np.exp(weights - weights.max())
    if slip == "softmax-of-shares":
        weights = np.exp(weights / weights.sum())
    return weights / weights.sum()


def draw_noise(rng: Random) -> Inputs:
    yield [81, 16, 1], 2, 3
    yield [5, 2, 2, 1, 1, 1], 1, 4
    for size in [2, 3, 5] * 2:
        counts = [rng.randint(200, 400), *rng.choices(range(1, 40), k=size - 1)]
        yield counts, rng.randint(1, 2), rng.randint(3, 4)


def many_draws(answer: Any, counts: list[int], rows: int, k: int) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import on_tensors, seeded, tensor

    with seeded(k):
        few = tensor(on_tensors(answer, counts, rows, k), torch.long)
        many, again = (on_tensors(answer, counts, 20_000, k) for _ in range(2))
        nearly_one = on_tensors(answer, [10**8, *[1] * 20], 3, 3)
    if few.shape != (rows, k):
        advice = f"The shape is {tuple(few.shape)}, and must be {rows, k}."
        raise Objection("wrong-shape", advice)
    varies = len(many.unique()) > 1  # if not, the shares say more
    if varies and ((many == many[:1]).all() or (many == many[:, :1]).all()):
        raise Objection("copies", "Rows or columns are copies. Draw every id afresh.")
    if (nearly_one.sort().values.diff() > 0).all():
        advice = "No id comes twice in a row. Pass `replacement=True`."
        raise Objection("multinomial", advice)
    if varies and torch.equal(many, again):
        raise Objection("same-every-time", "Two calls draw the same. Set no seed.")
    return many.flatten().bincount(minlength=len(counts)) / many.numel()


SOFTMAX = "The weights go through a softmax, as logits would. Draw by them directly."
NEGATIVES = step(
    "draw_negatives",
    "Draw the negatives",
    10,
    "A power of a tensor is taken number by number. That gives the weights.",
    "Ask for all `rows * k` at once, with `replacement=True`, and then reshape.",
    returns=list[float],
    trial=many_draws,
    most_lines=5_000,
    describe=lambda counts, rows, k: (
        f"draw_negatives({counts}, {rows}, {k}), and then with 20,000 rows,\n"
        "to find each id's share of the draws."
    ),
    errors=NO_LOOP
    | {
        "RuntimeError": Mistake(
            "multinomial",
            "If this comes from `multinomial`: its weights must be floats, and it "
            "draws no id twice unless you pass `replacement=True`.",
        )
    },
    **by_formula(
        draw_noise,
        noise_shares,
        {
            "no-power": "These follow the counts themselves. Raise them to the power "
            "0.75 first.",
            "uniform": "Every id is equally likely here. Draw by the counts.",
            "softmax": SOFTMAX,
            "softmax-of-shares": SOFTMAX,
            "square-root": "The power is 0.75, not 0.5.",
        },
        alike=as_often,
    ),
)


def draw_batchings(rng: Random) -> Iterator[Case]:
    yield Case(([[0, 1], [2, 3], [4, 5]], 2), [2, 1])
    for count, size in [(1, 3), (4, 2), (20, 5), (21, 5), (23, 30), (19, 1), (22, 10)]:
        rows = [[n, n + 100] for n in rng.sample(range(100), count)]
        rows[-1] = rows[0]  # a pair may come twice
        yield Case((rows, size), [min(size, count - n) for n in range(0, count, size)])


def twice(answer: Any, pairs: Any, size: int) -> Any:
    import torch

    from course_utils.grading.trials import on_tensors, seeded, tensor

    with seeded(size):
        calls = [on_tensors(answer, pairs, size) for _ in range(2)]
        return [[tensor(batch, torch.long) for batch in call] for call in calls]


def judge_batches(got: list[list[list[list[int]]]], case: Case) -> Fault | None:
    (pairs, size), (batches, again) = case.inputs, got
    rows, sizes = [row for batch in batches for row in batch], [*map(len, batches)]
    is_long = len(pairs) > 10  # so that no order comes of luck
    runs = [sorted(pairs[n : n + size]) for n in range(0, len(pairs), size)]
    findings = {
        ("breaks-pairs", "Shuffle whole rows: a centre must keep its context."): any(
            row not in pairs for row in rows
        ),
        ("drops-the-last", "The last batch may be short, but must be there."): (
            sizes == case.expected[:-1]
        ),
        ("empty-batch", "There is an empty batch at the end."): 0 in sizes,
        ("not-each-once", "Each row must come once: use a permutation."): (
            sorted(rows) != sorted(pairs)
        ),
        (
            "batch-sizes",
            "Each batch but the last must have `size` rows. `split` takes that size, "
            "and `chunk` a number of batches.",
        ): sizes != case.expected,
        ("not-shuffled", "The rows are in their old order. Shuffle them."): (
            is_long and rows == pairs
        ),
        ("shuffles-batches", "Shuffle the rows before you cut them into batches."): (
            is_long
            and 1 < size < len(pairs)
            and all(sorted(b) in runs for b in batches)
        ),
        ("same-every-time", "Two calls give the same order. Set no seed."): (
            is_long and batches == again
        ),
    }
    evidence = (
        f"expected: shuffled batches of {case.expected} rows\ngot:      {batches}"
    )
    return first_finding(findings, evidence[:400])


BATCHES = step(
    "make_batches",
    "Deal the pairs into batches",
    10,
    "`torch.randperm(n)` is the numbers below n in a random order. Index with it.",
    "A tensor's method `split` cuts it into parts of a given size.",
    draw=draw_batchings,
    returns=list[list[list[list[int]]]],
    judge=judge_batches,
    trial=twice,
)

STEPS = (VOCABULARY, TENSORS, CHANCES, KEPT, PAIRS, NEGATIVES, BATCHES)
