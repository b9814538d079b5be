"""Project 1, second half: from a table of tokens to a tokenizer."""

import re
from itertools import pairwise
from random import Random
from typing import Any

from course_utils.grading.question import Mistake
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.projects.bpe_training import learnt, pieces_of, spelt
from course_utils.questions.projects.steps import step

Ranks = dict[bytes, int]


def draw_ranks(rng: Random, letters: str, merges: int) -> Ranks:
    """A table that training could give, with only the bytes of `letters`."""
    words = ["".join(rng.choices(letters, k=rng.randint(2, 6))) for _ in range(8)]
    tokens = [*dict.fromkeys(spelt(letters)), *learnt(words, merges)]
    return {token: rank for rank, token in enumerate(tokens)}


def by_rank(piece: str, ranks: Ranks, slip: str = "") -> Any:
    tokens = list(spelt(piece, slip if slip == "by-character" else ""))
    while found := [
        (ranks[a + b], i)
        for i, (a, b) in enumerate(pairwise(tokens[: -1 if slip == "no-end" else None]))
        if a + b in ranks
    ]:
        _, i = {
            "leftmost-first": found[0],
            "rightmost-first": found[-1],
            "highest-rank": max(found, key=lambda one: one[0]),
            "tie-rightmost": min(found[::-1], key=lambda one: one[0]),
        }.get(slip, min(found))
        if (slip, i) == ("zero-is-false", 0) or (slip, len(tokens)) == ("no-last", 2):
            break
        tokens[i : i + 2] = [tokens[i] + tokens[i + 1]]
        if slip == "one-merge":
            break
    if slip == "longest-match":
        longest_first = sorted(ranks, key=len, reverse=True)
        tokens = re.findall(b"|".join(map(re.escape, longest_first)), piece.encode())
    if slip == "byte-values":
        return [ranks[token] if token[1:] else token[0] for token in tokens]
    return tokens if slip == "returns-tokens" else [ranks[token] for token in tokens]


def draw_pieces(rng: Random) -> Inputs:
    yield "abc", {b"a": 0, b"b": 1, b"c": 2, b"bc": 3, b"ab": 4}
    yield "aaa", {b"a": 0, b"aa": 1}
    yield "", {b"a": 0}
    yield "abab", {b"a": 0, b"b": 1, b"ab": 2, b"abab": 3}
    yield "abc", {b"a": 0, b"b": 1, b"c": 2, b"ab": 3, b"bc": 4}
    yield "abcd", {b"a": 0, b"b": 1, b"c": 2, b"d": 3, b"bc": 4, b"ab": 5, b"cd": 6}
    for merges in [0, 1, 2, 3, 5, 9] * 10:
        letters = rng.choice(["ab", "abc", "aé"])
        piece = "".join(rng.choices(letters, k=rng.randint(1, 2 + merges)))
        yield piece, draw_ranks(rng, letters, merges)


LOWEST = "The join with the lowest rank goes first,"
PIECE = step(
    "encode_piece",
    "Encode one piece",
    25,
    "Keep a list of tokens. In each round, look at every two neighbours, and note "
    "those whose joined bytes are in `ranks`.",
    "If there are none, you have finished. Otherwise `min` of (rank, place) tuples "
    "gives the lowest rank, and the leftmost place among equals.",
    "Assigning a list of one token to a slice of two joins them in place.",
    returns=list[int],
    errors={
        "ValueError": Mistake(
            "nothing-to-join", "When no join is in the table, stop before you choose."
        )
    },
    **by_formula(
        draw_pieces,
        by_rank,
        {
            "returns-tokens": "These are the tokens. Look up the id of each.",
            "byte-values": "A single byte's id is in `ranks` too. In GPT-2's table it "
            "is not the byte's own value.",
            "zero-is-false": "It stops when the best join is at place 0, which `if` "
            "reads as no. Test for None.",
            "no-last": "It stops with two tokens left, though those may join too.",
            "no-end": "The last two tokens are never joined. Check the range.",
            "one-merge": "Go on until no two neighbours make a token.",
            "leftmost-first": f"{LOWEST} and not the one furthest left.",
            "rightmost-first": f"{LOWEST} and not the last one found.",
            "highest-rank": f"{LOWEST} and not the one with the highest.",
            "tie-rightmost": "If the best join can be made in two places, take the "
            "left one.",
            "longest-match": "That is longest match, WordPiece's way. Start from "
            "single bytes, and join by rank.",
            "by-character": "Start from single bytes, not from characters.",
        },
    ),
)


def with_cache(
    text: str, ranks: Ranks, cache: dict[str, list[int]], slip: str = ""
) -> Any:
    known = {} if slip == "never-reads" else dict(cache)
    pieces = [text] if slip == "not-split" else pieces_of(text)
    rows = [known.setdefault(piece, by_rank(piece, ranks)) for piece in pieces]
    ids = [i for row in rows for i in row]
    if slip == "hits-lost":
        new = dict.fromkeys(piece for piece in pieces if piece not in cache)
        ids = [i for piece in new for i in known[piece]]
    if slip == "each-piece-once":
        ids = [i for piece in dict.fromkeys(pieces) for i in known[piece]]
    if slip == "shared-hit" and pieces and pieces[0] in cache:
        known[pieces[0]] = ids
    if slip == "shared-list" and pieces:
        known[pieces[0]] = ids
    stored = cache if slip == "never-stores" else cache | known
    return rows if slip == "nested" else ids, stored


def draw_cached(rng: Random) -> Inputs:
    yield "ab ab", {b"a": 0, b"b": 1, b" ": 2, b"ab": 3}, {}
    yield "a A a", {b"a": 0, b"A": 1, b" ": 2}, {}
    yield "", {b"a": 0}, {"a": [99]}
    yield "a a a b a", {b"a": 0, b"b": 1, b" ": 2}, {}
    yield "a a", {b"a": 0, b" ": 2}, {"a": [99], " a": [99]}
    for count in [0, 1, 2, 3, 5] * 6:
        text = "".join(rng.choices(["a", " a", " ab", " b"], k=count))
        planted = rng.sample(pieces_of(text), min(count, rng.randrange(2)))
        yield text, draw_ranks(rng, "ab ", count), dict.fromkeys(planted, [99])  # noqa: RUF024


def and_the_cache(answer: Any, text: str, ranks: Any, cache: Any) -> Any:
    from unittest.mock import Mock, patch

    from course_utils.grading import Objection

    names, known = getattr(answer, "__globals__", {}), len(cache)
    spies = {n: Mock(wraps=names[n]) for n in ["encode_piece"] if n in names}
    with patch.dict(names, spies):
        ids = answer(text, ranks, cache)
    if any(spy.call_count > len(cache) - known > 0 for spy in spies.values()):
        advice = "A piece that is in the cache is encoded again. Look before you call: "
        raise Objection("never-reads", f"{advice}`get` and `setdefault` do not wait.")
    return ids, cache


SHARED = "A list in the cache is also your result, and grows. Start from a new list."
CACHE = step(
    "encode_cached",
    "Encode a text, and remember",
    10,
    "For each piece: if the cache lacks it, encode it and store the ids. Either way, "
    "the ids then come from the cache.",
    "Start from a new, empty list, and `extend` it with each piece's ids.",
    returns=tuple[list[int], dict[str, list[int]]],
    trial=and_the_cache,
    describe=lambda text, ranks, cache: (
        f"cache = {cache}\nencode_cached({text!r}, {ranks}, cache), cache"
    ),
    **by_formula(
        draw_cached,
        with_cache,
        {
            "never-reads": "A piece that is in the cache is encoded again. The check "
            "plants the id 99 there, to see that you read it.",
            "never-stores": "Nothing is stored in the cache that was passed in. Do "
            "not replace it with a new dictionary, even when it is empty.",
            "nested": "Return one flat list: `extend`, and not `append`.",
            "hits-lost": "A piece that is found in the cache must add its ids too.",
            "each-piece-once": "A piece that comes twice gives its ids twice.",
            "shared-list": SHARED,
            "shared-list/shared-hit": SHARED,
            "not-split": "Cut the text with `split_text`, and cache each piece.",
        },
    ),
)


def decoded(ids: list[int], ranks: Ranks, slip: str = "") -> Any:
    token_of = {rank: token for token, rank in ranks.items()}
    tokens = [list(ranks)[i] if slip == "by-position" else token_of[i] for i in ids]
    if slip == "token-by-token":
        return "".join(token.decode(errors="replace") for token in tokens)
    data = (b" " if slip == "adds-spaces" else b"").join(tokens)
    errors = {"drops-bad-bytes": "ignore", "strict": "strict"}.get(slip, "replace")
    text = data.decode("latin-1" if slip == "latin-1" else "utf-8", errors)
    return data if slip == "returns-bytes" else text


def draw_ids(rng: Random) -> Inputs:
    yield [0, 2, 1], {b"n": 0, b"\xa9": 1, b"\xc3": 2}
    yield [0, 2], {b"n": 0, b"\xa9": 1, b"\xc3": 2}
    yield [2, 0, 1, 2, 1, 0], {b"n": 0, b"\xa9": 1, b"\xc3": 2}
    yield [7, 4, 5, 6, 7], {b"\xf0": 4, b"\x9f": 5, b"\x99\x82": 6, b" ": 7}
    for length in [0, 1, 2, 3, 5] * 6:
        ranks = draw_ranks(rng, "aé ", 2)
        ids = by_rank("".join(rng.choices("aé ", k=length)), ranks)
        ids += rng.choice([[], [], [1], [2]])
        yield ids, dict(rng.sample(list(ranks.items()), len(ranks)))


DECODE = step(
    "decode",
    "Decode",
    10,
    "Turn the table round first, so that it leads from an id to its token.",
    'Join all the tokens with `b"".join`, and only then decode. `bytes.decode` has an '
    "argument `errors`.",
    returns=str,
    errors={
        "UnicodeDecodeError": Mistake(
            "strict",
            "Some bytes are not whole characters. Join all the tokens before you "
            'decode, and pass `errors="replace"`.',
        ),
        "KeyError": Mistake(
            "not-inverted", "`ranks` leads from token to id. You need the opposite."
        ),
    },
    **by_formula(
        draw_ids,
        decoded,
        {
            "token-by-token": "A character may be spread over two tokens. Join the "
            "bytes first, and decode once.",
            "drops-bad-bytes": 'A broken character must show as �: "replace", and not '
            '"ignore".',
            "by-position": "A token's id is its value in `ranks`, not its place there.",
            "returns-bytes": "These are still bytes. Decode them.",
            "adds-spaces": "Put nothing between the tokens: they hold their spaces.",
            "latin-1": "Decode as UTF-8, and not one byte to a character.",
        },
    ),
)


def parts_of(text: str, special: dict[str, int], slip: str = "") -> list[str]:
    names = [*special][:1] if slip == "first-name-only" else [*special]
    pattern = "|".join(names if slip == "not-escaped" else map(re.escape, names))
    if not names and slip != "empty-pattern":
        return [text] if text or slip in ("keeps-empty", "empty-text") else []
    group = "(?:" if slip == "drops-special" else "("
    parts = re.split(f"{group}{pattern})", text, maxsplit=slip == "cuts-once")
    if slip == "drops-the-rest":
        parts = parts[:-1]
    if slip == "drops-spaces":
        parts = [part for part in parts if part.strip()]
    return parts if slip == "keeps-empty" else [part for part in parts if part]


def draw_marked(rng: Random) -> Inputs:
    yield "Hi<|end|><|end|> you", {"<|end|>": 9}
    yield "ab", {}
    yield "[s]a<|e|>\n[s]b", {"<|e|>": 8, "[s]": 9}
    yield "", {}
    yield "[s] [s]", {"[s]": 8}
    for length in [0, 1, 2, 3, 5] * 8:
        text = "".join(rng.choices(["a", " ", "|", "<|e|>", "[s]"], k=length))
        names = rng.sample(["<|e|>", "[s]"], rng.choice([0, 1, 2, 2]))
        yield text, {name: 8 + n for n, name in enumerate(names)}


SPECIAL = step(
    "split_special",
    "Find the special tokens",
    15,
    "`regex.split(pattern, text)` cuts at every match. If the whole pattern is in "
    "round brackets, the matches are kept too.",
    "The pattern is the names, joined by `|`. But a name has `|` in it, so pass each "
    "through `regex.escape` first.",
    "With no names the pattern would be empty, and would match everywhere.",
    returns=list[str],
    **by_formula(
        draw_marked,
        parts_of,
        {
            "keeps-empty": "Leave out the empty strings.",
            "empty-text": "An empty text has no parts, with special tokens or without.",
            "not-escaped": "`|` and `[` mean something in a pattern. Pass each name "
            "through `regex.escape`.",
            "drops-special": "The special tokens are lost. `split` keeps its matches "
            "only if the pattern is a `(group)`.",
            "empty-pattern": "With no special tokens the pattern is empty, and cuts "
            "everywhere. Handle that case first.",
            "cuts-once": "Cut at every special token, not only at the first.",
            "first-name-only": "Look for every name in `special`.",
            "drops-the-rest": "The text after the last special token is lost.",
            "drops-spaces": "A part that is only white space must be kept.",
        },
    ),
)


def round_trip(
    ranks: Ranks, special: dict[str, int], text: str, allow: bool, slip: str = ""
) -> Any:
    allowed = {"always-special": True, "never-special": False, "inverted": not allow}
    names = special if allowed.get(slip, allow) else {}
    if slip == "whole-text-special" and text in special:
        names = special
    ids: list[int] = []
    for part in parts_of(text, special if slip == "always-cuts" else names):
        ids += [names[part]] if part in names else with_cache(part, ranks, {})[0]
    kept = {} if slip == "decode-fails" else special
    spelling = {name.encode(): i for name, i in kept.items()}
    if slip == "token-by-token":
        return ids, decoded(ids, ranks | spelling, slip)
    if slip == "decode-drops":
        return ids, decoded([i for i in ids if i in ranks.values()], ranks)
    return ids, decoded(ids, ranks | spelling)


def draw_tokenizers(rng: Random) -> Inputs:
    small = {b"a": 0, b"<": 1, b">": 2}
    for allow in (True, False):
        yield small, {"<a>": 3}, "a<a>", allow
        yield small, {"<a>": 3}, "<a>", allow
        yield {b"a": 3, b"<": 1, b">": 2}, {"<a>": 0}, "<a>a<a><a>", allow
        yield small | {b"\xc3": 3, b"\xa9": 4}, {"<a>": 5, "<é>": 6}, "é<é><a>é", allow
        yield small | {b" ": 3, b" <": 4}, {"<a>": 5}, " <a>", allow
        for length in [0, 1, 2, 4] * 4:
            text = "".join(rng.choices(["a", " a", " ", "é", "<é>", "<a>"], k=length))
            yield draw_ranks(rng, "aa é<>", 3), {"<é>": 20, "<a>": 21}, text, allow


def there_and_back(
    answer: Any, ranks: Any, special: Any, text: str, allow: bool
) -> Any:
    from course_utils.grading import Objection

    tokenizer = answer(own := dict(ranks), special)
    if getattr(tokenizer, "cache", None) != {}:
        advice = (
            "Each new tokenizer needs an empty dictionary of its own, `self.cache`."
        )
        raise Objection("shared-cache", advice)
    ids = (
        tokenizer.encode(text, allow_special=True) if allow else tokenizer.encode(text)
    )
    if ids and ids[0] in own.values() and not tokenizer.cache:
        advice = "`self.cache` is still empty. Pass it to `encode_cached`."
        raise Objection("cache-unused", advice)
    back = tokenizer.decode(ids)
    if own != ranks:
        advice = "The table that was passed in has been changed. Add to a copy of it."
        raise Objection("changes-ranks", advice)
    return ids, back


TOKENIZER = step(
    "Tokenizer",
    "Put it together",
    20,
    "`encode` needs `split_special` only if special tokens are allowed. Otherwise the "
    "whole text goes to `encode_cached`.",
    "A part that is a key of `self.special` gives one id. Any other part gives many.",
    "For `decode`, make a second table in `__init__`: a copy of `ranks` with the "
    "special tokens added, their names encoded as bytes.",
    returns=tuple[list[int], str],
    trial=there_and_back,
    describe=lambda ranks, special, text, allow: (
        f"tokenizer = Tokenizer({ranks}, {special})\n"
        f"ids = tokenizer.encode({text!r}{', allow_special=True' * allow})\n"
        "ids, tokenizer.decode(ids)"
    ),
    errors={
        "KeyError": Mistake(
            "decode-fails",
            "An id or a token is not in the table. `decode` must know the special "
            "tokens too.",
        )
    },
    **by_formula(
        draw_tokenizers,
        round_trip,
        {
            "whole-text-special": "A text that is just a special token's name gets "
            "its id, though that was not allowed.",
            "always-special": "Unless `allow_special` is true, the name of a special "
            "token is ordinary text. The default is false.",
            "never-special": "With `allow_special`, a special token must become its "
            "one id.",
            "inverted": "The test of `allow_special` is the wrong way round.",
            "always-cuts": "Unless `allow_special` is true, do not cut at the special "
            "tokens at all: a piece may reach across that cut.",
            "token-by-token": "A character may be spread over two tokens, so do not "
            "decode them one by one.",
            "decode-drops": "`decode` must give back a special token's name.",
        },
    ),
)

VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]


def alphabet(slip: str = "") -> dict[str, int]:
    """The character that stands for each byte in GPT-2's file."""
    ends = {
        "range-ends": set(VISIBLE) - {126, 172, 255},
        "stops-at-172": set(VISIBLE) - {172},
        "stops-at-126": set(VISIBLE) - {126},
        "stops-at-255": set(VISIBLE) - {255},
        "soft-hyphen": {*VISIBLE, 173},
        "space-visible": {*VISIBLE, 32},
    }
    visible = ends.get(slip, set(VISIBLE))
    hidden = [value for value in range(256) if value not in visible]
    places = {"adds-256": hidden, "from-257": range(1, 99)}.get(slip, range(99))
    borrowed = {chr(256 + n): value for n, value in zip(places, hidden, strict=False)}
    if slip == "takes-256":
        borrowed = {chr(256 + n): n for n in range(68)}
    return {chr(value): value for value in visible} | borrowed


def table_of(vocabulary: dict[str, int], slip: str = "") -> Any:
    byte_of, table = alphabet(slip), {}
    for n, (token, rank) in enumerate(vocabulary.items()):
        if slip in ("utf-8", "spaces-only"):
            data = (token if slip == "utf-8" else token.replace("Ġ", " ")).encode()
        elif slip == "encodes-again":
            data = "".join(chr(byte_of[character]) for character in token).encode()
        else:
            data = bytes(byte_of[character] for character in token)
        table[data] = n if slip == "renumbers" else rank
    return table


def draw_vocabularies(rng: Random) -> Inputs:
    characters = list(alphabet())
    yield ({"Ġthe": 262, "Ã©": 2634, "Ċ": 198},)
    yield ({character: 255 - n for n, character in enumerate(characters)},)
    for edge in "!~¡¬®ÿĀĠġłŃ":
        yield ({edge: rng.randrange(300)},)
    for length in [2, 3] * 4:
        yield ({"".join(rng.choices(characters, k=length)): 300},)


TABLE = step(
    "read_table",
    "Read GPT-2's table",
    15,
    "Build a dictionary from each of the 256 characters to its byte's value. Then "
    "every token is a matter of looking up its characters.",
    "Go through the values 0 to 255 in order, and keep count of the hidden ones that "
    "you have met. `chr` turns a code point into its character.",
    returns=dict[bytes, int],
    errors={
        "KeyError": Mistake(
            "alphabet",
            "A character has no byte. Both ends of each range are visible, and the "
            "lookup must lead from character to byte.",
        )
    },
    **by_formula(
        draw_vocabularies,
        table_of,
        {
            "utf-8": "Each character stands for one byte. Do not encode it as UTF-8.",
            "spaces-only": "Ġ is only one of 68 borrowed characters, and the others "
            "must not be encoded as UTF-8.",
            "encodes-again": "Make the token with `bytes` of the values. Encoding a "
            "string turns each value above 127 into two bytes.",
            "range-ends": "`range` stops before its end, and 126, 172 and 255 are "
            "visible.",
            "range-ends/stops-at-126": "126 is visible too, and `range` stops before "
            "its end.",
            "range-ends/stops-at-172": "172 is visible too, and `range` stops before "
            "its end.",
            "stops-at-255": "255 is visible too, and `range` stops before its end.",
            "soft-hyphen": "173 is hidden, though its neighbours are visible.",
            "space-visible": "The space, 32, is hidden. The visible bytes start at 33.",
            "adds-256": "A hidden byte borrows 256 plus its place among the hidden "
            "ones, and not 256 plus its value.",
            "takes-256": "Taking 256 from the code point is right only up to byte 32. "
            "The next hidden byte is 127.",
            "from-257": "The first hidden byte borrows code point 256 itself.",
            "renumbers": "Keep each token's own id.",
        },
    ),
)

STEPS = (PIECE, CACHE, DECODE, SPECIAL, TOKENIZER, TABLE)
