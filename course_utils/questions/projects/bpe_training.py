"""Project 1, first half: from texts to a table of tokens."""

from collections import Counter
from itertools import pairwise
from random import Random
from typing import Any

import regex

from course_utils.grading.question import Mistake
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.projects.steps import step
from course_utils.tokenization import PATTERNS

Tokens = tuple[bytes, ...]
Pair = tuple[bytes, bytes]
Counts = dict[Pair, int]

# Each mistake replaces one part of GPT-2's pattern.
PATTERN_SLIPS = {
    "no-contractions": ("'(?:s|t|re|ve|m|ll|d)|", ""),
    "capturing-group": ("(?:", "("),
    "contraction-case": ("(?:", "(?i:"),
    "contraction-ungrouped": ("(?:s|t|re|ve|m|ll|d)", "s|t|re|ve|m|ll|d"),
    "contraction-class": ("(?:s|t|re|ve|m|ll|d)", "[stmdrevl]"),
    "word-characters": (r"?\p{L}+", r"?\w+"),
    "ascii-letters": (r"\p{L}", "[A-Za-z]"),
    "ascii-letters-only-there": (r"?\p{L}+", "?[A-Za-z]+"),
    "decimal-digits": (r"\p{N}", r"\d"),
    "decimal-digits-only-there": (r"?\p{N}+", r"?\d+"),
    "any-white-space": (" ?", r"\s?"),
    "many-spaces": (" ?", " *"),
    "no-leading-space": (" ?", ""),
    "space-required": (" ?", " "),
    "bare-digits": (r" ?\p{N}", r"\p{N}"),
    "bare-marks": (" ?[", "["),
    "single-digits": (r"\p{N}+", r"\p{N}"),
    "single-marks": ("]+", "]"),
    "marks-take-spaces": (r"[^\s", "[^"),
    "underscore-lost": (r"[^\s\p{L}\p{N}]", r"[^\s\w]"),
    "no-lookahead": (r"\s+(?!\S)|", ""),
    "no-last-rule": (r"(?!\S)|\s+", r"(?!\S)"),
}
LETTERS = r"Letters are those of every script. Use `\p{L}`, and not a to z."
NUMBERS = r"`\d` misses numbers such as ½ and ². Use `\p{N}`."


def pieces_of(text: str, slip: str = "") -> list[str]:
    pattern = PATTERNS["gpt2"].replace(*PATTERN_SLIPS.get(slip, ("", "")))
    return list(regex.findall(pattern, text))


def draw_texts(rng: Random) -> Inputs:
    words = ["a", " it", " 25", "7", "!", " (", "?!", "_", " é", "語", "½", "'S", "'"]
    words += ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d", " ", "  ", "\n", "\t", "🙂"]
    yield ("I'll pay  25€!",)
    yield ("",)
    yield from [("a\n\nb",), ("a \t\r\n",), ("e\u0301\xa0A",), ("12ab'' '",)]
    for word in words:
        yield (f"a{word}",)
        yield (f"{word}b",)
    for length in [2, 3, 5, 8] * 15:
        yield ("".join(rng.choices(words, k=length)),)


SPLIT = step(
    "split_text",
    "Cut the text into pieces",
    20,
    "Write each of the six rules as a pattern of its own, and join them with `|`.",
    "An optional space is a space and then `?`. Rule 4 is a class that starts with "
    "`[^` and lists the three kinds of character that it leaves out.",
    r"Rule 5 is a run of white space with `(?!\S)` after it. Group rule 1's endings "
    "with `(?:...)`: a plain `(...)` makes `findall` return only the group.",
    returns=list[str],
    errors={
        "error": Mistake(
            "bad-pattern",
            r"The pattern is not valid. Are its brackets closed? `\p{L}` needs the "
            "package `regex`, and not `re`.",
        )
    },
    **by_formula(
        draw_texts,
        pieces_of,
        {
            "no-contractions": "Rule 1 is missing, or comes after rule 4, which then "
            "takes the apostrophe first.",
            "capturing-group": "With a `(group)`, findall returns only that group. "
            "Write `(?:group)`.",
            "contraction-case": "Rule 1 is for lower case only. Do not ignore case.",
            "contraction-ungrouped": "Only the first ending has its apostrophe. Group "
            "the endings with `(?:...)`.",
            "contraction-class": "`[...]` matches one character, and `re`, `ve` and "
            "`ll` have two. Use `(?:...|...)`.",
            "word-characters": r"`\w` takes digits and _ too. Letters are `\p{L}`.",
            "ascii-letters": LETTERS,
            "ascii-letters-only-there": LETTERS,
            "decimal-digits": NUMBERS,
            "decimal-digits-only-there": NUMBERS,
            "any-white-space": r"Only a plain space may lead a piece. `\s` lets a tab "
            "or a line end in too.",
            "many-spaces": "A piece takes one space at most: `?`, and not `*`.",
            "no-leading-space": "Rules 2 to 4 each begin with an optional space.",
            "space-required": "The leading space is optional. Put `?` after it.",
            "bare-digits": "A run of numbers may begin with a space too.",
            "bare-marks": "A run of marks may begin with a space too.",
            "single-digits": "Digits go in runs. Is a `+` missing?",
            "single-marks": "Marks go in runs. Is a `+` missing?",
            "marks-take-spaces": "Rule 4 must leave out white space as well.",
            "underscore-lost": r"`\w` counts _ as a letter, so no rule takes it. Rule "
            "4 should leave out letters and numbers by name.",
            "no-lookahead": "A run of white space must leave its last character for "
            "the next piece. Is rule 5 missing, or after rule 6?",
            "no-last-rule": "A lone line end or tab before a word is lost. Rule 6 is "
            "there to catch it.",
        },
    ),
)


def spelt(piece: str, slip: str = "") -> Any:
    data = piece.encode()
    if slip == "code-points":
        return tuple(bytes([ord(character)]) for character in piece)
    others = {
        "lower-case": tuple(bytes([value]) for value in piece.lower().encode()),
        "numbers": tuple(data),
        "by-character": tuple(character.encode() for character in piece),
        "zero-bytes": tuple(bytes(value) for value in data),
        "one-token": (data,),
        "counts-characters": tuple(bytes([value]) for value in data[: len(piece)]),
        "not-cut": data,
    }
    return others.get(slip, tuple(bytes([value]) for value in data))


def draw_pieces(rng: Random) -> Inputs:
    yield from [(" né",), ("e\u0301",), ("B\n",), ("\x00\x7f語🙂 ",)]
    for length in [0, 1, 1, 2, 2, 3] * 4:
        yield ("".join(rng.choices("aB é語🙂\n", k=length)),)


BYTES = step(
    "to_bytes",
    "Spell a piece in bytes",
    5,
    "`piece.encode()` gives the UTF-8 bytes. A loop over them gives numbers.",
    "To turn the number n back into a bytes object of length 1, put it in a list "
    "before you hand it to `bytes`.",
    returns=tuple[bytes, ...],
    **by_formula(
        draw_pieces,
        spelt,
        {
            "lower-case": "Keep the case: the tokenizer must lose nothing.",
            "numbers": "A loop over bytes gives numbers. Each token must be `bytes`.",
            "by-character": "A character may be several bytes, and each byte is a "
            "token of its own. Encode first, and then cut.",
            "zero-bytes": "`bytes(3)` is three zeros. `bytes([3])` is the byte 3.",
            "code-points": "`ord` and Latin-1 give code points. Encode as UTF-8.",
            "counts-characters": "There are more bytes than characters. Loop over the "
            "bytes.",
            "one-token": "Cut the encoded piece into single bytes.",
            "not-cut": "Cut the encoded piece into a tuple of single bytes.",
        },
    ),
)


def piece_counts(texts: list[str], slip: str = "") -> Any:
    texts = {
        "joins-texts": ["".join(texts)],
        "joins-with-spaces": [" ".join(texts)],
        "first-text": texts[:1],
        "last-text": texts[-1:],
        "strips": [text.strip() for text in texts],
        "each-text-once": [*{*texts}],
        "lower-case": [text.lower() for text in texts],
    }.get(slip, texts)
    counts: Counter[Any] = Counter()
    for text in texts:
        pieces = text.split() if slip == "white-space" else pieces_of(text)
        pieces = {"not-split": [text], "once-a-text": [*{*pieces}]}.get(slip, pieces)
        found = Counter(pieces if slip == "string-keys" else map(spelt, pieces))
        counts = Counter(counts | found if slip == "larger" else counts + found)
        if slip == "overwrites":
            dict.update(counts, found)
    if slip == "joined-keys":
        return {b"".join(piece): times for piece, times in counts.items()}
    return dict.fromkeys(counts, 1) if slip == "all-ones" else counts


def draw_documents(rng: Random) -> Inputs:
    yield (["a a a", "a"],)
    yield (["é é", "A!", "é é"],)
    yield (["", "a\n\n a "],)
    for count in [0, 1, 1, 2, 2, 3] * 6:
        words = ["a", " a", " a", " ab", " A", "!", " é"]
        yield (
            ["".join(rng.choices(words, k=rng.randint(0, 4))) for _ in range(count)],
        )


JOINS = "Split each text alone, so that no piece depends on the text before it."
PIECES = step(
    "count_pieces",
    "Count the pieces",
    10,
    "Split each text with `split_text`, and count the pieces in one `Counter`.",
    "It is quickest to count the pieces as strings, and to call `to_bytes` only once "
    "for each distinct piece, at the end.",
    returns=dict[tuple[bytes, ...], int],
    **by_formula(
        draw_documents,
        piece_counts,
        {
            "joined-keys": "Each key must be a tuple of single bytes. Use `to_bytes`.",
            "string-keys": "The keys must be tuples of bytes. Use `to_bytes`.",
            "joins-texts": JOINS,
            "joins-with-spaces": JOINS,
            "strips": "Keep the white space at the ends of a text too.",
            "each-text-once": "A text that comes twice counts twice.",
            "first-text": "Only the first text is counted. Is `return` in the loop?",
            "last-text": "Only the last text is counted. Make the counter once.",
            "lower-case": "Keep the case: the tokenizer must lose nothing.",
            "white-space": "Cut with `split_text`. `str.split` loses the spaces.",
            "not-split": "Cut each text with `split_text` first.",
            "once-a-text": "A piece counts every time, not once for each text.",
            "all-ones": "A piece that comes again must add to its count.",
            "overwrites": "A later text replaces a piece's count. It must add to it.",
        },
    ),
)


def draw_tokens(rng: Random, length: int) -> Tokens:
    return tuple(rng.choices([b"a", b"a", b"a", b"b", b"b", b"ab", b"ba"], k=length))


def neighbours(pieces: dict[Tokens, int], slip: str = "") -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for piece, times in pieces.items():
        if slip == "stops-at-single" and len(piece) == 1:
            break
        pairs: list[Any] = list(pairwise(piece))
        for pair in {
            "misses-last-pair": pairs[:-1],
            "stops-at-single": "A piece of one token ends the whole loop. Use "
            "`continue`, not `break`.",
            "misses-first-pair": pairs[1:],
            "every-other-pair": pairs[::2],
            "once-a-piece": [*{*pairs}],
            "joined-keys": [left + right for left, right in pairs],
        }.get(slip, pairs):
            before = 0 if slip == "overwrites" else counts[pair]
            counts[pair] = before + (1 if slip == "ignores-count" else times)
    return counts


def draw_counted(rng: Random) -> Inputs:
    yield ({(b"a", b"a", b"a"): 2, (b"a", b"b"): 5},)
    yield ({(b"a",): 3, (b"a", b"b"): 2, (b"b", b"a", b"b"): 1},)
    for count in [0, 1, 1, 2, 3] * 8:
        lengths = rng.choices(range(1, 6), k=count)
        yield ({draw_tokens(rng, n): rng.randint(1, 5) for n in lengths},)


def as_a_counter(answer: Any, pieces: Any) -> Any:
    from collections import Counter

    from course_utils.grading import Objection

    if type(counts := answer(pieces)) is not Counter and isinstance(counts, dict):
        raise Objection("not-a-counter", "Return a `Counter`: step 7 relies on it.")
    return counts


PAIRS = step(
    "count_neighbours",
    "Count the pairs",
    10,
    "Loop over `pieces.items()`, and inside that over the piece's neighbours.",
    "`itertools.pairwise` gives the neighbours. What should each of them add?",
    returns=dict[Pair, int],
    trial=as_a_counter,
    **by_formula(
        draw_counted,
        neighbours,
        {
            "ignores-count": "A piece seen 5 times adds 5 to each of its pairs, not 1.",
            "overwrites": "A pair that comes again must add to its count.",
            "misses-last-pair": "The last pair is missed: n tokens make n - 1 pairs.",
            "misses-first-pair": "The first pair of each piece is missed.",
            "every-other-pair": "Pairs overlap. Move on by one token, not by two.",
            "once-a-piece": "A pair that is twice in a piece counts twice.",
            "joined-keys": "Keep each pair as a tuple of two tokens, not joined.",
        },
    ),
)


def commonest(counts: Counts, slip: str = "") -> Any:
    level = min(counts.values()) if slip == "rarest" else max(counts.values())
    tied = [pair for pair in counts if counts[pair] == level]
    return {
        "tie-first-met": tied[0],
        "tie-last-met": tied[-1],
        "tie-largest": max(tied),
        "tie-joined": min(tied, key=b"".join),
        "tie-left-only": min(tied, key=lambda pair: pair[0]),
        "ignores-counts": max(counts),
        "smallest-pair": min(counts),
        "with-count": (min(tied), level),
        "count": level,
    }.get(slip, min(tied))


def draw_pair_counts(rng: Random) -> Inputs:
    yield ({(b"b", b"a"): 4, (b"a", b"c"): 4, (b"a", b"a"): 1},)
    yield ({(b"ab", b"a"): 2, (b"a", b"c"): 2},)
    yield ({(b"\xc3", b"a"): 10, (b"z", b"a"): 10, (b"a", b"a"): 9},)
    yield ({(b"a", b"a"): 1, (b"Z", b"z"): 1, (b"Z", b"a"): 1, (b"Z", b" "): 1},)
    for count in [1, 2, 3, 4, 6] * 12:
        yield ({draw_tokens(rng, 2): rng.choice([1, 4, 4]) for _ in range(count)},)


SMALLEST = "Among pairs that tie, the one that sorts first must win,"
BEST = step(
    "best_pair",
    "Choose the next merge",
    10,
    "Find the highest count first. Then look only at the pairs that have it.",
    "Tuples of bytes compare as words do in a dictionary, so `min` can settle a tie.",
    returns=Pair,
    **by_formula(
        draw_pair_counts,
        commonest,
        {
            "tie-first-met": f"{SMALLEST} and not the one met first, as with `max`.",
            "tie-last-met": f"{SMALLEST} and not the one met last.",
            "tie-largest": f"{SMALLEST} and not the one that sorts last.",
            "tie-joined": "Compare tied pairs as tuples, and not joined into one.",
            "tie-left-only": "If the left tokens are equal, the right ones decide.",
            "rarest": "This is the rarest pair. Take the commonest.",
            "ignores-counts": "`max(counts)` compares the pairs, not their counts.",
            "smallest-pair": "The count decides first, and the order only in a tie.",
            "with-count": "Return the pair alone, without its count.",
            "count": "Return the pair, and not its count.",
        },
    ),
)


def joined(tokens: Tokens, pair: Pair, slip: str = "") -> Tokens:
    found = [
        i
        for i, two in enumerate(pairwise(tokens))
        if two == pair or (slip == "matches-bytes" and b"".join(two) == b"".join(pair))
    ]
    starts: list[int] = []
    for i in found[::-1] if slip == "from-the-right" else found:
        if slip == "overlaps" or {i - 1, i + 1}.isdisjoint(starts):
            starts.append(i)
    starts = {
        "first-only": starts[:1],
        "misses-the-end": [i for i in starts if i < len(tokens) - 2],
    }.get(slip, starts)
    if slip == "reuses-token":
        starts = found
    result = [
        b"".join(pair) if i in starts else token
        for i, token in enumerate(tokens)
        if i in starts or i - 1 not in starts or slip == "reuses-token"
    ]
    if slip == "drops-last" and len(tokens) - 2 not in starts:
        return tuple(result[:-1])
    if slip == "repeats-last" and len(tokens) - 2 in starts:
        return (*result, tokens[-1])
    return tuple(result)


def draw_joins(rng: Random) -> Inputs:
    yield (b"a", b"a", b"a", b"b"), (b"a", b"a")
    yield (b"ab", b"a"), (b"a", b"ba")
    yield (b"a", b"b", b"a", b"b"), (b"a", b"b")
    yield (b"a", b"a", b"b"), (b"a", b"b")
    yield (b"a",) * 5, (b"a", b"a")
    yield (b" ", b"\xc3", b" "), (b"\xc3", b" ")
    for length in [0, 1, 2, 3, 3, 4, 5, 7] * 8:
        tokens = draw_tokens(rng, length)
        yield tokens, rng.choice([*pairwise(tokens), (b"a", b"a")])


MOVE_ON = "A token is used twice. After a join, move on by two places."
JOIN = step(
    "join_pair",
    "Make one merge",
    15,
    "Walk along the tokens with an index, and build a new list as you go.",
    "At each place you either join two tokens and move on by two, or copy one and "
    "move on by one. That suits `while` better than `for`.",
    "A slice of two is safe even at the last token, and can be compared with `pair`.",
    returns=tuple[bytes, ...],
    errors={
        "IndexError": Mistake("past-the-end", "The last token has no right neighbour.")
    },
    **by_formula(
        draw_joins,
        joined,
        {
            "drops-last": "The last token is lost. It starts no pair, but must stay.",
            "repeats-last": "The last token is added even when it has been joined.",
            "first-only": "Join the pair everywhere, not only where it first stands.",
            "misses-the-end": "A pair at the very end is not joined.",
            "overlaps": MOVE_ON,
            "reuses-token": MOVE_ON,
            "from-the-right": "Where two occurrences overlap, the left one wins.",
            "matches-bytes": "Compare the two tokens with the pair. Other tokens may "
            "spell the same bytes.",
        },
    ),
)


def recounted(
    counts: Counts, old: Tokens, new: Tokens, times: int, slip: str = ""
) -> Any:
    old, new = (new, old) if slip == "swapped" else (old, new)
    how = slip if slip in ("ignores-count", "once-a-piece") else ""
    less, more = (neighbours({tokens: times}, how) for tokens in (old, new))
    result = Counter(counts)
    result.subtract({} if slip in ("only-adds", "not-in-place") else less)
    result.update({} if slip in ("only-subtracts", "not-in-place") else more)
    if slip == "assigns":
        return {**+(Counter(counts) - less), **more}
    if slip == "drops-negatives":
        return Counter(counts) + (more - less)
    if slip == "deletes-old-pairs":
        return Counter({p: n for p, n in counts.items() if p not in less}) + more
    return {p: n for p, n in result.items() if n or slip == "keeps-zeros"}


def draw_changes(rng: Random) -> Inputs:
    yield {(b"a", b"b"): 5, (b"b", b"c"): 2}, (b"a", b"b", b"c"), (b"ab", b"c"), 2
    a, aa = b"a", b"aa"
    yield {(a, a): 6}, (a, a, a, a), (aa, aa), 2
    yield {(a, a): 1, (a, aa): 1}, (a, a, aa), (aa, aa), 1
    yield {(a, aa): 3}, (a, aa), (a, aa), 3
    many = {(bytes([value]), a): 1 for value in b"bcdefghijklmnopq"}
    yield many, (b"b", a), (b"ba",), 1
    for length in [2, 3, 3, 4, 6] * 8:
        old, times = draw_tokens(rng, length), rng.randint(1, 3)
        counts = neighbours({draw_tokens(rng, 3): 1}) + neighbours({old: times})
        yield dict(counts), old, joined(old, rng.choice([*pairwise(old)])), times


def on_a_counter(answer: Any, counts: Any, *others: Any) -> Any:
    from collections import Counter

    from course_utils.grading import Objection

    swept = []

    class Watched(Counter[object]):
        def __iter__(self) -> Any:
            swept.append(True)
            return super().__iter__()

        def items(self) -> Any:
            swept.append(True)
            return super().items()

    answer(counts := Watched(counts), *others)
    if swept and len(counts) > 12:  # one case, so that the others can show a slip
        raise Objection(
            "sweeps-all",
            "It goes through all of `counts`, as `-=` and `+=` between Counters do "
            "too. On the corpus that would take hours. Touch only this piece's pairs.",
        )
    return Counter(dict(dict.items(counts)))


UPDATE = step(
    "update_counts",
    "Keep the counts up to date",
    15,
    "Two loops: one over the neighbours in `old`, and one over those in `new`.",
    "Straight after you subtract from a pair, see whether its count is 0, and if so "
    "remove it with `del`. A `Counter` will bring it back when something is added.",
    returns=dict[Pair, int],
    trial=on_a_counter,
    describe=lambda counts, *others: (
        f"counts = Counter({counts})\n"
        f"update_counts(counts, {', '.join(map(repr, others))})\ncounts"
    ),
    errors={
        "RuntimeError": Mistake(
            "changes-while-looping",
            "A dictionary may not change size while you loop over it. Only the pairs "
            "of `old` can have fallen to 0, so look at those.",
        )
    },
    **by_formula(
        draw_changes,
        recounted,
        {
            "not-in-place": "`counts` has not changed. Change it in place: a new "
            "Counter, even under the same name, is never seen by the caller.",
            "keeps-zeros": "A pair whose count falls to 0 must be deleted.",
            "ignores-count": "Each pair goes up or down by `times`, not by 1.",
            "once-a-piece": "A pair that is twice in the piece counts twice.",
            "swapped": "Subtract the pairs of `old`, and add those of `new`.",
            "assigns": "A new pair may be in other pieces too. Add to its count.",
            "only-adds": "The pairs of `old` are still counted. Subtract them.",
            "only-subtracts": "The pairs of `new` are not added.",
            "drops-negatives": "`-` between two Counters drops what is below 0, so no "
            "count ever falls. Subtract pair by pair.",
            "deletes-old-pairs": "Other pieces may hold the same pair. Subtract this "
            "piece's share, and delete only at 0.",
        },
    ),
)


def learnt(texts: list[str], merges: int, slip: str = "") -> list[Any]:
    pieces, tokens = piece_counts(texts), []
    counts = neighbours(pieces)
    for _ in range(merges + (slip == "one-more") - (slip == "one-fewer")):
        if not counts and slip != "no-stop":
            break
        pair = commonest(counts, slip if slip == "tie-first-met" else "")
        tokens.append(pair if slip == "returns-pairs" else b"".join(pair))
        after = {joined(piece, pair): times for piece, times in pieces.items()}
        for old, times in pieces.items() if slip != "stale-counts" else ():
            times = 1 if slip == "ignores-count" else times
            counts = recounted(counts, old, joined(old, pair), times)
        if slip == "loses-pieces":
            lost = [piece for piece in pieces if pair[0] in piece]
            after = {piece: n for piece, n in after.items() if piece not in lost}
        if slip == "keeps-old":
            after = pieces | after
        pieces = pieces if slip == "stale-pieces" else after
    return tokens


def draw_corpora(rng: Random) -> Inputs:
    yield ["low low lower"], 3
    yield ["ab"], 3
    yield ["aaaaa aaa", "abab ba", "abab ba"], 12
    yield [], 1
    for count in [1, 2, 3, 6] * 10:
        words = [" " + "".join(rng.choices("abé", k=rng.randint(1, 4))) for _ in "abc"]
        texts = ["".join(rng.choices(words, k=count)) for _ in range(1 + count // 3)]
        yield texts, rng.randint(0, 2 * count + 1)


TRAIN = step(
    "train",
    "Train",
    25,
    "Count the pieces and the pairs once, before the loop. Each round then chooses a "
    "pair, and mends the pieces that hold it.",
    "Loop over `list(pieces.items())`, which is a copy, so that you may change the "
    "dictionary. Skip a piece at once unless the pair's left token is in it.",
    "For a piece that `join_pair` changes: update the counts, delete the old piece "
    "from the dictionary, and put the new one in with the same count.",
    returns=list[bytes],
    errors={
        "ValueError": Mistake(
            "runs-out", "When no pair is left, stop and return the tokens so far."
        ),
        "RuntimeError": Mistake(
            "changes-while-looping",
            "A dictionary may not change while you loop over it. Loop over a copy, "
            "`list(pieces.items())`.",
        ),
    },
    **by_formula(
        draw_corpora,
        learnt,
        {
            "returns-pairs": "Return each new token, which is its pair joined.",
            "one-more": "There is one merge too many.",
            "one-fewer": "There is one merge too few.",
            "stale-counts": "The counts never change, so the same pair wins again.",
            "loses-pieces": "A piece that does not change is lost. Delete the old one "
            "before you store the new.",
            "stale-pieces": "The joined pieces are not kept, so later merges work on "
            "the old ones.",
            "keeps-old": "The old piece stays beside the joined one, so later merges "
            "count it twice. Delete it.",
            "ignores-count": "Pass the piece's own count to `update_counts`.",
            "tie-first-met": "Choose with `best_pair`, which settles ties.",
        },
    ),
)

STEPS = (SPLIT, BYTES, PIECES, PAIRS, BEST, JOIN, UPDATE, TRAIN)
