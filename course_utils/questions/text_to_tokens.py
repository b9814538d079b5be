"""The questions of chapter 1."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby
from random import Random
from typing import Any

from course_utils.grading.question import (
    Case,
    Exercise,
    Mistake,
    Question,
    compare,
)
from course_utils.questions.arrays import Inputs, by_formula

REFERENCE = ("course_utils.tokenization", "tokenizers")
WORDS = ["ant", "ape", "bee", "beetle", "cat", "cow", "dog", "emu", "ox", "yak"]
UNKNOWN = "<|unk|>"


def draw_to_ids(rng: Random) -> Inputs:
    yield ["cat", "yak", "cat"], {"cat": 0, UNKNOWN: 1}
    yield ["Ox", "ox", "yak", "Ox"], {"ox": 5, UNKNOWN: 2, "Ox": 0}
    yield ["Ox", UNKNOWN], {UNKNOWN: 0, "ox": 1}
    yield ["ox"], {UNKNOWN: 0, "ox": 1}
    stock = [*WORDS[:4], *map(str.title, WORDS[:4])]
    for length in [0, *range(1, 9)] * 4:
        tokens = [UNKNOWN, *rng.sample(stock, 1 + length // 2)]
        rng.shuffle(tokens)
        ids = rng.sample(range(len(tokens)), len(tokens))
        yield rng.choices(stock, k=length), dict(zip(tokens, ids, strict=True))


def _ids(words: list[str], id_of: dict[str, int], slip: str = "") -> Any:
    if slip == "position-as-id":
        id_of = {token: i for i, token in enumerate(id_of)}
    words = {
        "drops-unknown": [word for word in words if word in id_of],
        "changes-case": [word.lower() for word in words],
        "zero-is-false": [word if id_of.get(word) else UNKNOWN for word in words],
    }.get(slip, words)
    unknown = {"token-for-id": UNKNOWN, "no-fallback": None}.get(slip, id_of[UNKNOWN])
    ids = [id_of.get(word, unknown) for word in words]
    return (ids[:1] or None) if slip == "returns-early" else ids


def diagnose_to_ids(got: list[int], case: Case) -> Iterator[Mistake]:
    words, id_of = case.inputs
    pairs = zip(words, got, strict=False)
    if len(got) == len(words) and all(i == id_of.get(word, i) for word, i in pairs):
        advice = "Unknown words get the wrong id. Look up <|unk|>: it can have any id."
        yield Mistake("fixed-unknown-id", advice)


TO_IDS_SLIPS = {
    "drops-unknown": "Unknown words vanish. Each must leave the id of <|unk|>.",
    "zero-is-false": "0 is a real id, but `or`, `if` and `> 0` read it as no.",
    "changes-case": "Look each word up as it is: Cat and cat are different tokens.",
    "token-for-id": "An unknown word gets the text <|unk|>. It needs that token's id.",
    "no-fallback": "An unknown word gets None. Fall back on the id of <|unk|>.",
    "position-as-id": "An id is the value in `id_of`, not the position of the key.",
    "returns-early": "Only the first word is looked up. Is `return` inside the loop?",
}
TO_IDS = Question(
    id="to_ids",
    title="Look up the ids",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "The result has one id for each word, whether or not the word is known.",
        "Find the id of <|unk|> first. Then look up each word, and fall back on it.",
    ),
    returns=list[int],
    errors={
        "KeyError": Mistake(
            "fails-on-unknown",
            'A word that is not in `id_of` needs the id of "<|unk|>", spelt just so.',
        )
    },
    forbids=REFERENCE,
    **by_formula(draw_to_ids, _ids, TO_IDS_SLIPS, judge=compare(diagnose_to_ids)),
)


def draw_commonest(rng: Random) -> Inputs:
    yield ["owl", "hen", "cat", "hen"], 2
    yield from ((["cow", "ox", "cat", "yak", "yak"], size) for size in range(6))
    yield ["ox"] * 10 + ["ant"] * 9, 2
    for distinct in [0, *range(1, 7)] * 10:
        counts = Counter({w: rng.randint(1, 3) for w in rng.sample(WORDS, distinct)})
        words = list(counts.elements())
        yield rng.sample(words, len(words)), rng.randint(0, distinct + 1)


def _commonest(words: list[str], size: int, slip: str = "") -> list[Any]:
    counts = Counter(words)
    order = {
        "tie-order": list(counts),
        "ties-backwards": sorted(counts, reverse=True),
        "cuts-too-soon": sorted(word for word, _ in counts.most_common(size)),
        "cuts-and-sorts": [word for word, _ in counts.most_common(size)],
        "repeats": sorted(words),
    }.get(slip, sorted(counts))
    sign = {"rarest-first": 1, "not-by-count": 0}.get(slip, -1)
    size += {"one-too-many": 1, "one-too-few": -1, "no-limit": len(words)}.get(slip, 0)
    kept = sorted(order, key=lambda word: sign * counts[word])[:size]
    if slip == "with-counts":
        return [(word, counts[word]) for word in kept]
    return sorted(kept) if slip in ("sorted-again", "cuts-and-sorts") else kept


def diagnose_commonest(got: list[str], case: Case) -> Iterator[Mistake]:
    counts, size = Counter(case.inputs[0]), case.inputs[1]
    if size >= len(counts) and sorted(got) == sorted(counts):
        yield Mistake("few-unsorted", "When all the words are kept, rank them even so.")
    if [counts[word] for word in got] == [counts[word] for word in case.expected]:
        yield Mistake("tie-order", COMMONEST_SLIPS["tie-order"])


COMMONEST_SLIPS = {
    "cuts-too-soon": "The list is cut to `size` before the ties are settled, so the "
    "order of the text still decides who gets in. Sort all the words, then cut.",
    "tie-order": "The counts are right, but words that tie must go in A to Z order.",
    "ties-backwards": "Ties run from Z to A. Reversing a sort reverses its ties too.",
    "rarest-first": "The rarest words come first. A sort rises unless told otherwise.",
    "sorted-again": "The right words are sorted again from A to Z. Keep their ranking.",
    "cuts-and-sorts": "The words end up from A to Z. Sort once, by count, then word.",
    "not-by-count": "The alphabet decides everything here. It should only settle ties "
    "between the words' counts in the whole list.",
    "repeats": "A word is listed as often as it occurs. Rank the distinct words.",
    "one-too-many": "There is one word more than `size`.",
    "one-too-few": "The list is cut at `size - 1`. A slice already leaves out its end.",
    "no-limit": "All the words come back. Keep the first `size`, even if that is 0.",
    "with-counts": "Return the words alone, without their counts.",
}
COMMONEST = Question(
    id="commonest",
    title="A vocabulary that ignores the order of the text",
    level="warm-up",
    kind="vary",
    points=2,
    minutes=10,
    hints=(
        "Count with `collections.Counter`, then sort the distinct words yourself.",
        "Tuples sort by their first item, and by the second where the first ties.",
        "Counts must fall while words rise, so `reverse=True` will not do. Negate one.",
    ),
    returns=list[str],
    errors={"IndexError": Mistake("runs-out", "There may be fewer words than `size`.")},
    forbids=REFERENCE,
    **by_formula(
        draw_commonest, _commonest, COMMONEST_SLIPS, judge=compare(diagnose_commonest)
    ),
)


def draw_split(rng: Random) -> Inputs:
    yield ("Don't pay 1,250.50, pay 9.",)
    numbers = ["1.2.3", "1.250,50", "1234,5", "1..2", "1, 2", "-1", ".5", "1|2 3"]
    others = ["1:2-3", "a.b,c", "a.1", "1.a", "a_b", "'a'", "o'a'b", "l’an", "a\nb", ""]
    yield from ((text,) for text in numbers + others)
    for length in [1, 1, 2, 3] * 15:
        groups = []
        for _ in range(length):
            number = f"{rng.randrange(10 ** rng.choice([1, 2, 5, 8])):,}"
            cores = [number, f"{number}.{rng.randrange(100)}", "Ox", "can't", "año"]
            opening = rng.choice(["", "", "", "(", "$", ".", "ox,"])
            closing = rng.choice(["", "", ".", ",", "%", ")."])
            groups.append(opening + rng.choice(cores) + closing)
        yield (" ".join(groups),)


def _split(text: str, slip: str = "") -> list[str]:
    number = {
        "number-rule-unused": r"(?!)",
        "one-mark": r"\d+(?:[.,]\d+)?",
        "optional-mark": r"\d+[.,]?\d*",
        "points-only": r"\d+(?:\.\d+)*",
        "commas-only": r"\d+(?:,\d+)*",
        "commas-then-point": r"\d+(?:,\d+)*(?:\.\d+)?",
        "groups-of-three": r"\d{1,3}(?:,\d{3})*(?:\.\d+)?",
        "one-digit-after": r"\d+(?:[.,]\d)*",
        "one-digit-before": r"\d(?:[.,]\d+)*",
        "unescaped-dot": r"\d+(?:.\d+)*",
        "capturing-group": r"\d+([.,]\d+)*",
        "marks-in-words": r"\w+(?:['’.,]\w+)*",
    }.get(slip, r"\d+(?:[.,]\d+)*")
    rest = {
        "no-apostrophes": r"\w+|\S",
        "one-apostrophe": r"\w+(?:'\w+)*|\S",
        "joins-punctuation": r"\w+(?:['’]\w+)*|[^\w\s]+",
    }.get(slip, r"\w+(?:['’]\w+)*|\S")
    return re.findall(f"{number}|{rest}", text.lower() if slip == "lowers" else text)


def diagnose_split(got: list[str], case: Case) -> Iterator[Mistake]:
    if "" in got:
        yield Mistake("empty-token", f"A token is empty. {GROUPS}")
    if any(re.search(r"\w[.,](?!\d)|(?<!\d)[.,]\w", token) for token in got):
        advice = "A point or comma belongs to a number only with a digit on each side."
        yield Mistake("swallows-punctuation", advice)
    if any(re.search(r"[^\d.,]\d", token) for token in got):
        advice = "A number takes in a sign that is no point or comma. Check each "
        yield Mistake("joins-other-marks", advice + "[class], and escape a bare dot.")
    if "".join(got) != "".join(case.expected):
        advice = "Characters are lost or added. Just the white space should disappear."
        yield Mistake("loses-characters", advice)
    lost = [token for token in case.expected if token not in got]
    if lost and len(got) > len(case.expected):
        if all(token[0].isdigit() for token in lost):
            advice = "A number is cut up. It may have any count of digits and marks."
            yield Mistake("splits-number", advice)
        if all(token[0].isalpha() for token in lost):
            advice = "A word is cut up. Keep the chapter's rule for words as it is."
            yield Mistake("splits-word", advice)


GROUPS = "With a (group), findall returns only that group. Write (?:group)."
SPLIT_SLIPS = {
    "commas-then-point": "Points and commas may come in any order, and many of each.",
    "one-mark": "A number gets one point or comma at most. Let that part repeat.",
    "optional-mark": "A number takes one mark at most, even with no digit after it. "
    "The mark and its digits should be one group, which repeats.",
    "points-only": "Points stay inside a number, but commas should too.",
    "commas-only": "Commas stay inside a number, but points should too.",
    "groups-of-three": "A number's digits need not come in groups of three.",
    "one-digit-after": "Only one digit is taken after a point or a comma.",
    "one-digit-before": "Only one digit is taken at the start of a number.",
    "number-rule-unused": "Numbers are cut as before. The first alternative that "
    "matches wins, and \\w matches digits, so the rule for numbers must come first.",
    "unescaped-dot": "A bare . in a pattern matches any character, not just a point.",
    "capturing-group": GROUPS,
    "marks-in-words": "A point or a comma joins letters too. It may join only digits.",
    "one-apostrophe": "The chapter's pattern knows two apostrophes: ' and ’.",
    "no-apostrophes": "An apostrophe inside a word belongs to it, as in the chapter.",
    "joins-punctuation": "Each punctuation mark is a token of its own, even in a run.",
    "lowers": "Capitals must stay as they are.",
}
SPLIT = Question(
    id="split_with_numbers",
    title="Keep numbers whole",
    level="core",
    kind="vary",
    points=3,
    minutes=15,
    hints=(
        "Add one alternative to the pattern. Alternatives are tried in order.",
        "The rule for a word is: letters, then any number of (apostrophe, letters).",
        "A number has the same shape, with digits for the letters and a point or a "
        "comma for the apostrophe. The rule for words matches digits too.",
    ),
    returns=list[str],
    forbids=REFERENCE,
    **by_formula(draw_split, _split, SPLIT_SLIPS, judge=compare(diagnose_split)),
)


def draw_truncate(rng: Random) -> Inputs:
    yield from (("añejo", 2), ("añejo", 3), ("", 0), ("a", 0), ("é中a", 3))
    letters = "ab éñж中語€🙂🐍🎉𝄞𠮷"
    # The last character of each width, and the first of the next.
    for edge in "\x7f\x80\u07ff\u0800\uffff\U00010000\U0010ffff":
        yield edge * 12, 6 * len(edge.encode())
        yield "abc" + edge, 2 + len(edge.encode())
    for letter in letters:
        yield from ((letter, len(letter.encode()) - short) for short in (0, 1))
    for length in [2, 3, 4, 6] * 15:
        text = "".join(rng.choices(letters, k=length))
        yield text, rng.randint(0, len(text.encode()) + 2)


def _truncate(text: str, max_bytes: int, slip: str = "") -> str | bytes:
    widths = {
        "planted": [1, 2, 3, 3],
        "shifts-limit": [1, 2, 3, 3],
        "counts-characters": [1, 1, 1, 1],
        "three-as-four": [1, 2, 4, 4],
        "utf-16": [2, 2, 2, 4],
    }.get(slip, [1, 2, 3, 4])
    used = accumulate(widths[len(c.encode()) - 1] for c in text)
    room = max_bytes - (slip in ("refuses-exact-fit", "shifts-limit"))
    end = sum(total <= room for total in used)
    if end < len(text):
        end += {"keeps-misfit": 1, "drops-one-more": -1}.get(slip, 0)
    return text[:end].encode() if slip == "returns-bytes" else text[:end]


def planted_truncate(text: str, max_bytes: int) -> str | bytes:
    return _truncate(text, max_bytes, "planted")


def diagnose_truncate(got: str, case: Case) -> Iterator[Mistake]:
    text, max_bytes = case.inputs
    if "\ufffd" in got:
        yield CUTS_CHARACTER
    elif not text.startswith(got):
        advice = "The result must be the start of the text: stop at the first misfit."
        yield Mistake("not-a-prefix", advice)
    else:
        if max(text[: max(len(got), len(case.expected))]) >= "\u0800":
            advice = "It errs only after a wide character. UTF-8 takes 3 bytes from "
            yield Mistake("wrong-boundary", advice + "U+0800 to U+FFFF, and then 4.")
        if (size := len(got.encode())) > max_bytes:
            yield Mistake("too-long", f"The result takes {size} bytes in UTF-8.")


CUTS_CHARACTER = Mistake(
    "cuts-character", "The cut falls inside a character. Leave all of that one out."
)
TRUNCATE_SLIPS = {
    "three-as-four": "A character of 3 bytes counts as 4. Four start at U+10000.",
    "refuses-exact-fit": "A result of exactly `max_bytes` bytes fits, but is refused.",
    "shifts-limit": "The comparison with the limit was right before. Look at the "
    "widths: some character takes more bytes than the code thinks.",
    "counts-characters": "This counts characters, but the limit is in bytes.",
    "keeps-misfit": "The character that goes over the limit is kept. Cut before it.",
    "drops-one-more": "The cut is one too soon. A slice already leaves out its end.",
    "utf-16": "These are the widths in UTF-16. The field holds UTF-8.",
    "returns-bytes": "These are the right bytes. Decode them, to return a string.",
}
TRUNCATE = Question(
    id="truncate",
    title="The message that would not fit",
    level="core",
    kind="find the bug",
    points=2,
    minutes=10,
    hints=(
        "Run the check, and measure the result it shows with `len(result.encode())`.",
        "Which widths can a character have in UTF-8? Which does the code know?",
        "Add the missing width, or let Python encode each character and measure that.",
    ),
    returns=str,
    errors={"UnicodeDecodeError": CUTS_CHARACTER},
    planted=planted_truncate,
    **by_formula(
        draw_truncate, _truncate, TRUNCATE_SLIPS, judge=compare(diagnose_truncate)
    ),
)


def draw_size(rng: Random) -> Inputs:
    for target in (0.3, 0.1, 0.25, 0.75, 1.0):
        yield ["a", "b", "a"], ["a", "b", "b", "z"], target
    yield from ((["a", "b", "b"], ["a", "a"], target) for target in (0, 1))
    for distinct in [1, 2, 2, 3, 3, 4, 5] * 15:
        known = rng.sample("abcdef", distinct)  # with no ties, which are left open
        training = [word for n, word in enumerate(known, start=1) for _ in range(n)]
        test = rng.choices([*known, *known, "z"], k=rng.choice([2, 4, 4, 8]))
        # Sixteenths are exact in floating point, so rounding never decides.
        target = rng.choice([0, 4, 8, 16, *range(1, 12, 2), 3, 5, 7]) / 16
        yield rng.sample(training, len(training)), test, target


def _size(training: list[str], test: list[str], target: float, slip: str = "") -> Any:
    counts = Counter(test if slip == "ranks-by-test" else training)
    ranked = [word for word, _ in counts.most_common()]
    ranked = {
        "unranked": list(counts),
        "alphabetical": sorted(counts),
        "rarest-first": ranked[::-1],
        "never-keeps-all": ranked[:-1],
        "gives-up": ranked[:1],
    }.get(slip, ranked)
    test = {
        "counts-distinct-words": list(set(test)),
        "measures-training": training,
        "forgets-unseen": [word for word in test if word in counts],
    }.get(slip, test)
    gains = {"training-counts": counts, "one-for-each": Counter(set(test))}
    gain = gains.get(slip, Counter(test))
    totals = {"wrong-total": len(training), "distinct-total": len(set(test))}
    total = 1 if slip == "count-for-rate" else totals.get(slip, len(test))
    for size in range(slip == "skips-zero", len(ranked) + 1):
        rate = (len(test) - sum(gain[word] for word in ranked[:size])) / total
        enough = {"strict-target": rate < target, "coverage": 1 - rate >= target}
        if enough.get(slip, rate >= target if slip == "wrong-way" else rate <= target):
            return size
    return None


def diagnose_size(got: int | None, case: Case) -> Iterator[Mistake]:
    if case.expected is None:
        advice = "Even the whole vocabulary misses too much here, so return None."
        yield Mistake("unreachable-target", advice)
    elif got == case.expected - 1:
        advice = "One too few. Return a number of words, not a position in a list."
        yield Mistake("off-by-one", advice)


SIZE_SLIPS = {
    "skips-zero": "A vocabulary of 0 words is never tried. It meets a target of 1.",
    "strict-target": "A rate equal to the target is good enough.",
    "never-keeps-all": "The search stops one short of keeping every training word.",
    "counts-distinct-words": "Count every occurrence in `test`, not each word once.",
    "one-for-each": "A new word covers all its occurrences in `test`, not just one.",
    "ranks-by-test": "The words are ranked by `test`. Rank them by `training`.",
    "measures-training": "The rate is measured on `training`. Measure it on `test`.",
    "training-counts": "A word covers as many as its count in `test`, not `training`.",
    "forgets-unseen": "Words that `training` lacks still count as unknown.",
    "unranked": "The words are taken in the order met. Take the commonest first.",
    "alphabetical": "The words are taken from A to Z. Take the commonest first.",
    "rarest-first": "The rarest words are taken first. Start with the commonest.",
    "wrong-total": "The rate is a share of `test`, so divide by the length of that.",
    "distinct-total": "Divide by all the words of `test`, not by the distinct ones.",
    "wrong-way": "The comparison is the wrong way round: `target` is an upper limit.",
    "count-for-rate": "`target` is a share. Divide the count by the length of `test`.",
    "coverage": "`target` limits the share of unknown words, not of known ones.",
    "gives-up": "It gives up after one word. Is `return None` inside the loop?",
}
SIZE_NEEDED = Question(
    id="size_needed",
    title="How large a vocabulary?",
    level="core",
    kind="measure",
    points=3,
    minutes=20,
    hints=(
        "With no words at all, every word of `test` is unknown. Start there.",
        "Go through the training words from the commonest down. How many unknown "
        "words of `test` does each one remove?",
        "Count `test` once with a Counter, and subtract each new word's count.",
    ),
    returns=int | None,
    errors={"KeyError": Mistake("absent-word", "A word may be in only one text.")},
    **by_formula(draw_size, _size, SIZE_SLIPS, judge=compare(diagnose_size)),
)


def draw_lossless(rng: Random) -> Inputs:
    yield "a cat, ñ", ["cat", "a"]
    texts = [
        "",
        "a7",
        "a_a",
        "a's a,",
        "A",
        "aa",
        "añ",
        "a\n",
        " a  ",
        "a²",
        "中a",
        "🙂",
    ]
    yield from ((text, ["a"]) for text in texts)
    yield from (("añ", ["añ"]), ("a", []), ("Ox ox", ["ox", "Ox"]))
    pool = ["a", "an", "ant", "at", "cat", "Cat", "cats", "sí", "año"]
    gaps = [" ", " ", " ", ", ", "  ", "\n", "🙂", "7", "_"]
    for length in [1, 1, 2, 2, 3, 5] * 10:
        words = rng.sample(pool, 1 + length)
        parts = [rng.choice(some) for some in [words + pool, gaps] * length]
        yield "".join(parts[: rng.choice([-1, None])]), words


def _lossless(text: str, words: list[str], slip: str = "") -> list[int]:
    tests: dict[str, Callable[[str], Any]] = {
        "numeric-signs": re.compile(r"[^\W\d_]").match,
        "digits-as-letters": str.isalnum,
        "word-characters": re.compile(r"\w").match,
        "ascii-letters": re.compile(r"[A-Za-z]").match,
        "splits-at-spaces": re.compile(r"\S").match,
    }
    is_letter = tests.get(slip, str.isalpha)
    runs = ["".join(run) for _, run in groupby(text, lambda c: bool(is_letter(c)))]
    runs = {
        "drops-unknown": [run for run in runs if run in words or not run.isalpha()],
        "drops-last-word": runs[:-1] if text[-1:].isalpha() else runs,
        "drops-newlines": [run.replace("\n", "") for run in runs],
        "lowers": [run.lower() for run in runs],
        "ignores-case": [run.lower() if run.lower() in words else run for run in runs],
    }.get(slip, runs)
    first = {"no-offset": 0, "from-255": 255, "from-257": 257}.get(slip, 256)
    words = sorted(words) if slip == "sorts-words" else words
    ids: list[int] = []
    for run in runs:
        spelt = map(ord, run) if slip == "code-points" else run.encode()
        ids += [first + words.index(run)] if run in words else spelt
    return ids


def diagnose_lossless(got: list[int], case: Case) -> Iterator[Mistake]:
    text, words = case.inputs
    tokens = dict(enumerate(map(str.encode, words), start=256))
    spelt = b"".join(bytes([i]) if 0 <= i < 256 else tokens.get(i, b"?") for i in got)
    if (decoded := spelt.decode(errors="replace")) != text:
        advice = f"These ids decode to {decoded!r}. They must give back the very text."
        yield Mistake("loses-text", advice)
    elif Counter(i for i in got if i > 255) - Counter(case.expected):
        advice = "A word's id is used inside a longer word. Match only whole runs."
        yield Mistake("word-inside-word", advice)
    else:
        advice = "A known word is spelt out. Whatever is not a letter ends a word."
        yield Mistake("misses-word", advice)


LOSSLESS_SLIPS = {
    "numeric-signs": "A sign such as ² is no letter, though `\\w` in `re` matches it.",
    "digits-as-letters": "A digit is not a letter, so it ends a word.",
    "word-characters": "`\\w` matches digits and _ too. Only letters make a word.",
    "ascii-letters": "There are more letters than A to Z: ñ and 中 are letters too.",
    "splits-at-spaces": "Not only white space ends a word: all but a letter does.",
    "drops-last-word": "A word at the very end is lost. Deal with it after the loop.",
    "drops-unknown": "Unknown words vanish. Spell them out in bytes.",
    "drops-newlines": "Line breaks are lost. A . in a pattern does not match them.",
    "ignores-case": "Case matters: Cat is not the word cat.",
    "lowers": "The text is put in lower case, which loses its capitals.",
    "code-points": "`ord` gives a code point. Spell a character by its UTF-8 bytes.",
    "no-offset": "The words' ids start at 0, among the bytes. The first is 256.",
    "from-255": "The words' ids are 1 too low. 255 is a byte, and the first word 256.",
    "from-257": "The words' ids are 1 too high. The first word's is 256.",
    "sorts-words": "A word's id comes from its place in `words`, as given, unsorted.",
}
LOSSLESS = Question(
    id="encode_lossless",
    title="A word tokenizer that loses nothing",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "First cut the text into runs of letters and runs of everything else, so that "
        "joining them gives the text back.",
        "`itertools.groupby` can find the runs, with `str.isalpha` as its key.",
        "A run that is in `words` gives one id. Any other gives one for each byte.",
    ),
    returns=list[int],
    errors={"UnicodeEncodeError": Mistake("not-utf-8", "Encode the text as UTF-8.")},
    forbids=REFERENCE,
    **by_formula(
        draw_lossless, _lossless, LOSSLESS_SLIPS, judge=compare(diagnose_lossless)
    ),
)

EXERCISE = Exercise(
    "01_text_to_tokens",
    version=1,
    questions=(TO_IDS, COMMONEST, SPLIT, TRUNCATE, SIZE_NEEDED, LOSSLESS),
)
