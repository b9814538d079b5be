"""The questions of chapter 2.

Words are drawn from two or three letters, so that ties, repeats and overlapping pairs,
where most mistakes hide, turn up in the smallest cases.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from random import Random
from typing import Any

from course_utils.grading.question import Case, Exercise, Mistake, Question, compare
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.tokenization import count_pairs, learn_merges, merge_pair

Pair = tuple[str, str]
Word = tuple[str, ...]
Words = dict[Word, int]

LIBRARIES = ("tiktoken", "tokenizers")
REFERENCE = ("course_utils.tokenization", *LIBRARIES)
FREQUENCY = "Frequency is ignored. A word that occurs 5 times counts 5 times."
LETTERS = "Symbols that are not the pair were joined. Compare each one whole."


def random_word(rng: Random, longest: int, letters: str = "abc") -> str:
    return "".join(rng.choices(letters, k=rng.randint(1, longest)))


def random_words(rng: Random, count: int, longest: int, letters: str = "abc") -> Words:
    words = [random_word(rng, longest, letters) for _ in range(count)]
    return {tuple(word): rng.randint(1, 4) for word in words}


def random_merges(rng: Random, steps: int, letters: str = "abc") -> list[Pair]:
    return [m.pair for m in learn_merges(random_words(rng, 6, 7, letters), steps)]


def draw_count(rng: Random) -> Inputs:
    yield ({("a", "b", "c"): 2, ("b", "c"): 3},)
    yield ({("ab", "c"): 2, ("a", "bc"): 3},)
    yield from (({tuple(word): 2},) for word in ("a", "ba", "aaa", "abab"))
    for count in [0, 1, 1, 1, 2, 3] * 10:
        yield (random_words(rng, count, 5, "ab"),)


def _count(words: Words, slip: str = "") -> Any:
    counts: dict[Any, int] = {}
    for word, n in list(words.items())[-1 if slip == "last-word-only" else 0 :]:
        pairs = list(pairwise(word))
        apart = [p for p in set(pairs) for _ in word[len(merge_pair(word, p)) :]]
        variants: dict[str, list[Any]] = {
            "misses-last-pair": pairs[:-1],
            "misses-first-pair": pairs[1:],
            "steps-by-two": pairs[::2],
            "once-a-word": list(set(pairs)),
            "misses-overlaps": apart,
            "wraps-round": list(pairwise(word[-1:] + word)),
            "splits-symbols": list(pairwise("".join(word))),
            "joined-keys": list(map("".join, pairs)),
        }
        for pair in variants.get(slip, pairs):
            before = counts.get(pair, 0)
            counts[pair] = {
                "ignores-frequency": before + 1,
                "misses-repeats": n,
                "starts-at-one": before + n if before else 1,
                "adds-one-later": before + 1 if before else n,
                "one-extra": (before or 1) + n,
            }.get(slip, before + n)
        if slip == "first-word-only":
            return counts
    return None if slip == "first-word-only" else counts


def diagnose_count(got: dict[Pair, int], case: Case) -> Iterator[Mistake]:
    if got.keys() - case.expected.keys():
        advice = "A pair is listed that no word has. A pair is two neighbours within "
        yield Mistake("invents-pair", advice + "one word, in their order.")


COUNT_SLIPS = {
    "ignores-frequency": FREQUENCY,
    "misses-repeats/misses-overlaps": "Overlaps count: a a a holds the pair a a twice.",
    "misses-repeats/once-a-word": "A pair that stands twice in a word counts twice.",
    "misses-repeats": "A pair that comes again replaces its count. Add to it.",
    "starts-at-one": "A new pair starts at 1. It should start at the word's frequency.",
    "one-extra": "Each count is 1 too high. A new pair starts from 0.",
    "adds-one-later": "A pair that comes again adds 1, not its word's frequency.",
    "misses-last-pair": "The last pair of a word is missed. n symbols make n - 1.",
    "misses-first-pair": "The first pair of a word is missed. Places start at 0.",
    "steps-by-two": "Every other pair is missed. Move on by one symbol, not two.",
    "invents-pair/wraps-round": "The last symbol pairs with the first, as index -1.",
    "splits-symbols": "A symbol may have several letters. Do not take it apart.",
    "joined-keys": "A key must be a tuple of the two symbols, not their joined text.",
    "last-word-only": "Only the last word is counted. Is the tally reset in the loop?",
    "first-word-only": "Only the first word is counted. Is `return` inside the loop?",
}
COUNT = Question(
    id="count_pairs",
    title="Count the pairs",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Loop over the words, and inside that over each word's neighbours.",
        "Each symbol but the last starts a pair. Add the word's frequency, not 1.",
    ),
    returns=dict[Pair, int],
    errors={
        "KeyError": Mistake("first-sighting", "A new pair has no count yet to add to."),
        "IndexError": Mistake("past-the-end", "The last symbol starts no pair."),
    },
    forbids=REFERENCE,
    **by_formula(draw_count, _count, COUNT_SLIPS, judge=compare(diagnose_count)),
)


def draw_merge(rng: Random) -> Inputs:
    yield ("a", "a", "a", "ab"), ("a", "a")
    yield from ((("ab", "a"), ("a", "ba")), (("ba", "b"), ("a", "b")))
    yield from ((tuple(word), ("a", "b")) for word in ("", "a", "ba", "aab", "abab"))
    symbols = ["a", "a", "a", "b", "b", "ab", "ba"]
    for length in [1, 2, 3, 3, 4, 4, 5, 7] * 15:
        word = tuple(rng.choices(symbols, k=length))
        yield word, rng.choice([*pairwise(word), ("a", "a"), ("a", "b")])


def _merge(word: Word, pair: Pair, slip: str = "") -> Word:
    if slip == "matches-letters":
        return tuple(" ".join(word).replace(" ".join(pair), "".join(pair)).split())
    if slip == "from-the-right":
        mirrored = tuple(symbol[::-1] for symbol in reversed(word))
        joined = merge_pair(mirrored, (pair[1][::-1], pair[0][::-1]))
        return tuple(symbol[::-1] for symbol in reversed(joined))
    merged: list[str] = []
    i = 0
    while i < len(word) - (slip in ("drops-symbol", "last-twice")):
        here = word[i : i + 2]
        found = {
            "compares-joined": "".join(here) == "".join(pair),
            "either-order": pair in (here, here[::-1]),
            "misses-occurrence": here == pair and i == len(merged),
            "misses-last-pair": here == pair and i + 2 < len(word),
            "never-joins": False,
        }.get(slip, here == pair)
        merged.append("".join(here) if found else word[i])
        i += 1 + (found and slip != "reuses-symbol")
    return (*merged, word[-1]) if slip == "last-twice" else tuple(merged)


def diagnose_merge(got: Word, case: Case) -> Iterator[Mistake]:
    word, pair = case.inputs
    if (extra := len("".join(got)) - len("".join(word))) < 0:
        yield Mistake("drops-symbol", "Symbols are lost. Copy all that are not joined.")
    elif extra:
        yield Mistake("reuses-symbol", MERGE_SLIPS["reuses-symbol"])
    elif len(got) < len(case.expected) or set(got) - {*word, "".join(pair)}:
        yield Mistake("matches-letters", "Something other than the pair is changed.")
    elif pair in pairwise(got):
        advice = "The pair is still there. Look at every place, also just after a join."
        yield Mistake("misses-occurrence", advice)


MERGE_SLIPS = {
    "drops-symbol": "The last symbol is lost. It has no neighbour, but must be kept.",
    "reuses-symbol/last-twice": "The last symbol is added even after it was joined.",
    "reuses-symbol": "A symbol is used twice. After a join, move on by two places.",
    "misses-occurrence": "Only the first occurrence is joined. Go on to the end.",
    "misses-occurrence/misses-last-pair": "A pair at the very end is not joined.",
    "never-joins": "Nothing is ever joined. Is a list compared with the tuple `pair`, "
    "which it never equals, or is the old word returned?",
    "from-the-right": "Where occurrences overlap, the left one wins.",
    "matches-letters": LETTERS,
    "matches-letters/compares-joined": "Compare the two symbols, not their joined "
    "text: ab a is not the pair a ba.",
    "either-order": "Order matters: b a is not the pair a b.",
}
MERGE = Question(
    id="merge_pair",
    title="Merge one pair",
    level="warm-up",
    kind="implement",
    points=2,
    minutes=10,
    hints=(
        "Walk through the word with an index, and build a new list as you go.",
        "At each place you either join two symbols and move on by two, or copy one "
        "and move on by one. That suits `while` better than `for`.",
        "The last symbol has no neighbour. An index past the end fails; a slice won't.",
    ),
    returns=tuple[str, ...],
    errors={
        "IndexError": Mistake(
            "past-the-end",
            "An index is past the end. The last symbol has no right neighbour, a join "
            "makes the word shorter, and a word may be empty.",
        )
    },
    forbids=REFERENCE,
    **by_formula(draw_merge, _merge, MERGE_SLIPS, judge=compare(diagnose_merge)),
)


def draw_split(rng: Random) -> Inputs:
    yield from ((word, [("a", "b")]) for word in ("abc", "a", "cab", "abab"))
    yield "aaa", [("a", "a")]
    for a, b, c in ["abc", "cba", rng.sample("abcde", 3)]:  # merges that compete
        yield a + b + c, [(b, c), (a, b)]
        yield a + b + c, [(a, b), (b, c)]
        yield a + b + c, [(b, c), (a, b), (a, b + c)]
    yield "abcxyz", [("a", "b"), ("b", "c"), ("y", "z"), ("x", "y")]
    yield "abcd", [("a", "b"), ("c", "d"), ("ab", "c")]
    yield "abcd", [("a", "b"), ("ab", "c"), ("c", "d")]
    for steps in [0, 1, 2, 2, 3, 3, 5, 8] * 15:
        yield random_word(rng, 3 + steps), random_merges(rng, steps)


def _split(word: str, merges: list[Pair], slip: str = "") -> list[str]:
    symbols = tuple(word)
    if slip in ("misses-occurrence", "matches-letters"):
        for pair in merges:
            symbols = _merge(symbols, pair, slip)
        return list(symbols)
    keys: dict[str, Callable[[int], Any]] = {
        "leftmost": lambda i: i,
        "rightmost": lambda i: pairs[::-1].index(pairs[i]),
        "latest-first": lambda i: -merges.index(pairs[i]),
        "alphabetical": lambda i: pairs[i],
        "from-the-right": lambda i: (merges.index(pairs[i]), -i),
    }
    while set(pairs := list(pairwise(symbols))) & set(merges):
        places = [i for i, pair in enumerate(pairs) if pair in merges]
        i = min(places, key=keys.get(slip, lambda i: merges.index(pairs[i])))
        wrong = {"index-of-option": places.index(i), "rank": merges.index(pairs[i])}
        i = wrong.get(slip, i)
        symbols = (*symbols[:i], "".join(pairs[i]), *symbols[i + 2 :])
    return list(symbols)


def planted_split(word: str, merges: list[Pair]) -> list[str]:
    return _split(word, merges, "leftmost")


def diagnose_split(got: list[str], case: Case) -> Iterator[Mistake]:
    word, merges = case.inputs
    if "".join(got) != word:
        yield Mistake("changes-word", "Joined up, the tokens must spell the word.")
    elif any(pair in merges for pair in pairwise(got)):
        advice = "A learnt pair is left unjoined. Go on until no merge applies."
        yield Mistake("stops-early", advice)
    elif set(got) <= {*word, *map("".join, merges)}:
        yield Mistake("wrong-priority", f"The wrong merge goes first. {EARLIEST}")


EARLIEST = "When two compete, the one that was learnt earlier wins."
SPLIT_SLIPS = {
    "from-the-right": "Where a pair overlaps itself, the left occurrence wins.",
    "wrong-priority/rightmost": f"The rightmost pair goes first. {EARLIEST}",
    "wrong-priority/latest-first": f"The latest merge goes first. {EARLIEST}",
    "wrong-priority/alphabetical": f"The pairs go from A to Z. {EARLIEST}",
    "index-of-option": "The pair's place among the options is used as its place in "
    "the word. Look for it among all the pairs.",
    "rank": "The pair's place in `merges` is used as its place in the word.",
    "misses-occurrence": "Each merge is used once, but its pair may come again.",
    "matches-letters": LETTERS,
}
SPLIT = Question(
    id="split_word",
    title="The encoder that is nearly right",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Work the failing input by hand, replaying the merges in their order.",
        "When two merges both apply, which does the code take? Which should it?",
        "A pair's place in `merges` says how early it was learnt.",
    ),
    returns=list[str],
    forbids=REFERENCE,
    planted=planted_split,
    **by_formula(draw_split, _split, SPLIT_SLIPS, judge=compare(diagnose_split)),
)


def draw_capped(rng: Random) -> Inputs:
    yield from (({("a", "b", "c"): 5, ("c", "a"): 1}, n, 2) for n in range(4))
    yield from (({("ab", "c", "a"): 1}, 2, longest) for longest in (1, 2, 3, 4))
    yield from (({tuple(word): 1}, 1, 2) for word in ("abc", "cba"))
    yield {("a", "b"): 1, ("b", "c"): 2, ("c", "a"): 3}, 2, 2
    for count in [0, 1, 1, 2, 2, 3, 5] * 15:
        steps, longest = rng.randint(1, 3 * count + 1), rng.choice([2, 2, 3, 3, 4])
        yield random_words(rng, count, 8), steps, longest


def _capped(words: Words, steps: int, longest: int, slip: str = "") -> Any:
    longest += {"cap-too-strict": -1, "cap-too-loose": 1, "too-long": 99}.get(slip, 0)
    measure: Any = max if slip == "measures-halves" else sum
    merges: list[Pair] = []
    skipped: list[Pair] = []
    for step in range(steps + {"too-many": 1, "too-few": -1}.get(slip, 0)):
        if slip == "ignores-frequency" or (step and slip == "loses-frequency"):
            words = dict.fromkeys(words, 1)
        counts = count_pairs(words)
        sizes = {
            p: 2 if slip == "counts-symbols" else measure(map(len, p)) for p in counts
        }
        fitting = [pair for pair in counts if sizes[pair] <= longest]
        options = {
            "gives-up": list(counts),
            "skip-costs-step": [pair for pair in counts if pair not in skipped],
            "counts-once": [pair for pair in fitting if pair not in merges],
            "needs-two": [pair for pair in fitting if counts[pair] > 1],
        }.get(slip, fitting)
        if not options:
            break
        best = (min if slip == "not-commonest" else max)(
            options, key=counts.__getitem__
        )
        if best not in fitting:
            skipped.append(best)
            continue
        merges.append(best)
        if slip == "returns-early":
            return merges
        if slip not in ("stale-counts", "counts-once"):
            words = {merge_pair(word, best): n for word, n in words.items()}
    if slip == "returns-early":
        return None
    return list(map("".join, merges)) if slip == "returns-tokens" else merges


def diagnose_capped(got: list[Pair], case: Case) -> Iterator[Mistake]:
    """Replay the answer's merges, and explain the first that is not the right one."""
    words, _, longest = case.inputs
    if any(len(left + right) > longest for left, right in got):
        yield Mistake("too-long", "Choose only among the pairs that are short enough.")
        return
    for pair, due in zip(got, case.expected, strict=False):
        if pair != due:
            counts = count_pairs(words)
            if counts[pair] == counts[due]:
                advice = f"{pair} ties with {due}, and the pair met first must win. A "
                yield Mistake("tie-rule", advice + "sort or a set loses that order.")
            advice = "Choose by the current counts, and let the first met win a tie."
            yield Mistake("not-commonest", f"{due} is due before {pair}. {advice}")
            return
        words = {merge_pair(word, pair): n for word, n in words.items()}


CAPPED_SLIPS = {
    "counts-symbols": "A pair always has 2 symbols. The limit is on their characters.",
    "too-long": "The limit is not applied. Leave out the pairs that are too long.",
    "measures-halves": "The limit is on the two symbols together, not on each.",
    "cap-too-strict": "A token of exactly `longest` characters is allowed.",
    "cap-too-loose": "A token with one character more than `longest` gets through.",
    "gives-up": "When the commonest pair is too long, take the next best.",
    "gives-up/skip-costs-step": "Skipping a pair uses up a step. Only a merge should.",
    "too-many": "There is one merge more than `steps`.",
    "too-few": "It stops one merge short of `steps`.",
    "returns-early": "It stops after one merge. Is `return` inside the loop?",
    "needs-two": "A pair that occurs only once may be merged too.",
    "stale-counts": "The same pair wins every time. Merge it in the words, keep the "
    "new words, and count again.",
    "stale-counts/counts-once": "The counts are stale. Merge and recount each step.",
    "loses-frequency": "The words lose their frequencies when they are merged.",
    "ignores-frequency": FREQUENCY,
    "not-commonest": "The rarest pair is chosen. Take the commonest.",
    "returns-tokens": "Return the pairs, not the tokens that they make.",
}
CAPPED = Question(
    id="learn_capped",
    title="Training with a limit on length",
    level="core",
    kind="vary",
    points=4,
    minutes=20,
    hints=(
        "Start from the chapter's loop: count, choose, merge. Only the choice changes.",
        "Before choosing, keep the pairs whose two symbols together are short enough.",
        "Stop if none is left. Otherwise take the commonest: of equals, `max` keeps "
        "the first.",
    ),
    returns=list[Pair],
    errors=dict.fromkeys(
        ["ValueError", "IndexError"],
        Mistake("runs-out", "Is it choosing from nothing? Stop if no pair is allowed."),
    ),
    forbids=LIBRARIES,
    **by_formula(draw_capped, _capped, CAPPED_SLIPS, judge=compare(diagnose_capped)),
)


def draw_savings(rng: Random) -> Inputs:
    yield {"abc": 2, "ab": 3}, [("a", "b"), ("b", "c"), ("ab", "c")]
    yield from (({word: 2}, [("a", "a")]) for word in ("a", "aaa", "aaaa"))
    yield from (({}, [("a", "b")]), ({"ab": 1}, []))
    for count in [1, 1, 1, 2, 3, 5] * 12:
        words = {"".join(w): n for w, n in random_words(rng, count, 6, "ab").items()}
        yield words, random_merges(rng, rng.randint(1, count + 2), "ab")


def _saved(words: dict[str, int], merges: list[Pair], slip: str = "") -> list[int]:
    saved = [0] * len(merges)
    for word, n in words.items():
        symbols = tuple(word)
        for k, pair in enumerate(merges):
            merged = _merge(symbols, pair, slip)
            fewer = {
                "counts-overlaps": Counter(pairwise(symbols))[pair],
                "once-a-word": int(merged != symbols),
                "searches-text": word.count("".join(pair)),
                "tokens-left": len(merged),
            }.get(slip, len(symbols) - len(merged))
            saved[k] *= slip != "last-word-only"
            lost = slip == "ignores-frequency" or (k and slip == "loses-frequency")
            saved[k] += fewer * (1 if lost else n)
            symbols = symbols if slip == "starts-afresh" else merged
    if slip == "drops-zeros":
        return [tokens for tokens in saved if tokens]
    return list(accumulate(saved)) if slip == "running-total" else saved


def diagnose_savings(got: list[int], case: Case) -> Iterator[Mistake]:
    if len(got) != len(case.expected):
        yield Mistake("wrong-length", "Give exactly one number for each merge.")


SAVINGS_SLIPS = {
    "ignores-frequency": FREQUENCY,
    "loses-frequency": "The words lose their frequencies when they are merged.",
    "counts-overlaps": "A pair's count is not its saving: in aaa it stands twice, but "
    "joins once.",
    "once-a-word": "A merge may join several places in a word. Each saves a token.",
    "running-total": "These are running totals. Measure each merge against the "
    "length just before it.",
    "starts-afresh": "Each merge must act on the words as the earlier ones left them.",
    "searches-text": "The letters of a pair may be in a word, yet already belong to "
    "other tokens. Merge the symbols, rather than search the text.",
    "matches-letters": LETTERS,
    "tokens-left": "These are the lengths after each merge. Give how far they fall.",
    "last-word-only": "Only the last word counts. Add up the savings of all of them.",
    "drops-zeros": "A merge that saves nothing still needs its 0.",
    "never-joins": "Nothing is ever saved. Is each word a tuple of letters, and is its "
    "length in symbols taken both before and after the merge?",
}
SAVINGS = Question(
    id="savings",
    title="What each merge is worth",
    level="core",
    kind="measure",
    points=3,
    minutes=15,
    hints=(
        "Turn each word into a tuple of letters, and keep those between merges.",
        "The text's length in tokens is the sum of frequency × symbols over the words.",
        "Measure that length before and after each merge, and subtract.",
    ),
    returns=list[int],
    errors={"KeyError": Mistake("absent-pair", "A pair may not occur in this text.")},
    forbids=LIBRARIES,
    **by_formula(draw_savings, _saved, SAVINGS_SLIPS, judge=compare(diagnose_savings)),
)


def draw_recover(rng: Random) -> Inputs:
    yield (["a", "b", "ab", "ba", "aba"],)
    yield (["a", "b", "ba", "ab", "aba"],)
    yield (["a", "aa", "aaaa", "aaa"],)
    yield (["a", "b", "c", "bc", "ab", "abc"],)
    for steps in [0, 1, 2, 3, 4, 5, 6, 8, 12, 16] * 8:
        letters = rng.choice(["ab", "ab", "cab"])
        yield ([*letters, *map("".join, random_merges(rng, steps, letters))],)


def _recover(tokens: list[str], slip: str = "") -> list[Pair]:
    merges: list[Any] = []
    for i, token in enumerate(tokens):
        if cuts := [(token[:k], token[k:]) for k in range(1, len(token))]:
            anywhere = [cut for cut in cuts if set(cut) <= set(tokens)]
            earlier = [cut for cut in anywhere if set(cut) <= set(tokens[:i])]
            guesses = {
                "first-letter": cuts[0],
                "last-letter": cuts[-1],
                "first-cut": anywhere[0],
                "last-cut": anywhere[-1],
                "any-valid-cut": earlier[0],
                "longest-left": earlier[-1],
            }
            merges.append(guesses.get(slip) or tuple(_split(token, merges, slip)))
    return merges


def diagnose_recover(got: list[Pair], case: Case) -> Iterator[Mistake]:
    (tokens,) = case.inputs
    if list(map("".join, got)) != list(map("".join, case.expected)):
        advice = "Give one pair for each token longer than a letter, in the same order."
        yield Mistake("wrong-tokens", advice)
        return
    pair = next(p for p, due in zip(got, case.expected, strict=True) if p != due)
    if set(pair) <= set(tokens[: tokens.index("".join(pair))]):
        yield Mistake("any-valid-cut", f"Both halves of {pair} are tokens. {REPLAY}")
    else:
        advice = f"{pair} has a half that was not yet a token when this was learnt."
        yield Mistake("half-not-a-token", advice)


REPLAY = "But the earlier merges decide which two symbols stood side by side."
RECOVER_SLIPS = {
    "any-valid-cut": f"This is the first cut that fits. {REPLAY}",
    "any-valid-cut/longest-left": f"This is the last cut that fits. {REPLAY}",
    "any-valid-cut/first-cut": f"This is the first cut into tokens. {REPLAY}",
    "any-valid-cut/last-cut": f"This is the last cut into tokens. {REPLAY}",
    "first-letter": f"This always cuts off the first letter. {REPLAY}",
    "last-letter": f"This always cuts off the last letter. {REPLAY}",
    "leftmost": f"In splitting a token, the leftmost pair goes first. {EARLIEST}",
    "latest-first": f"In splitting a token, the latest merge goes first. {EARLIEST}",
    "misses-occurrence": "In splitting a token, a merge may apply more than once.",
    "matches-letters": LETTERS,
}
RECOVER = Question(
    id="recover_merges",
    title="Recover the merges from the table",
    level="challenge",
    kind="vary",
    points=4,
    minutes=30,
    hints=(
        "A token can often be cut into two earlier tokens in several ways. Which two "
        "stood side by side just before it was learnt?",
        "Go through the tokens in order. On reaching one, you know all earlier merges.",
        "Split the token's own letters with the merges found so far. Exactly two "
        "symbols remain.",
    ),
    returns=list[Pair],
    forbids=LIBRARIES,
    **by_formula(
        draw_recover, _recover, RECOVER_SLIPS, judge=compare(diagnose_recover)
    ),
)

EXERCISE = Exercise(
    "02_byte_pair_encoding",
    version=1,
    questions=(COUNT, MERGE, SPLIT, CAPPED, SAVINGS, RECOVER),
)
