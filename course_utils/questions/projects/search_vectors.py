"""Project 4, first part: from a text to a vector, and finding the nearest."""

import string
import unicodedata
from random import Random
from typing import Any

import numpy as np
import regex

from course_utils.grading.question import Mistake
from course_utils.questions.arrays import Inputs, Rows, by_formula, draw_row, draw_rows
from course_utils.questions.projects.bert_layers import draw_mask
from course_utils.questions.projects.modules import draw_array
from course_utils.questions.projects.steps import floats_of_tensors, step

Vocabulary = dict[str, int]

MARK = regex.compile(rf"([\p{{P}}\p{{Han}}{regex.escape(string.punctuation)}])")


def words_of(text: str, slip: str = "") -> list[str]:
    form: Any = {"composed": "NFC", "compatibility": "NFKD"}.get(slip, "NFD")
    cased = {"keeps-case": text, "casefold": text.casefold()}.get(slip, text.lower())
    dropped = {"keeps-accents": ["Cf"], "keeps-invisible": ["Mn"]}.get(
        slip, ["Mn", "Cf"]
    )
    text = "".join(
        character
        for character in unicodedata.normalize(form, cased)
        if unicodedata.category(character) not in dropped
        if character.isascii() or slip != "ascii-only"
    )
    around = {"drops-marks": " ", "marks-stay": r"\1", "one-side": r" \1"}
    text = MARK.sub((around | {"other-side": r"\1 "}).get(slip, r" \1 "), text)
    if slip == "only-spaces":
        return [word for word in text.split(" ") if word]
    words: list[str] = text.split(" " if slip == "empty-words" else None)
    if slip == "drops-last" and text[-1:].strip():
        return words[:-1]
    return words


def draw_texts(rng: Random) -> Inputs:
    parts = [
        "a",
        "Be",
        "é",
        "Ñ",
        " ",
        " ",
        "  ",
        "\n",
        ",",
        "$",
        "猫",
        "\xad",
        "½",
        "ß",
    ]
    parts += ["\xa0", "\t", "\u0941", "\ufe0f", "\u200b", "_", "€", "«", "7"]
    yield ("Café's open, 9–5!",)
    yield ("",)
    for part in parts:
        yield (f"a{part}b",)
    for length in [2, 3, 5] * 10:
        yield ("".join(rng.choices(parts, k=length)),)


BOTH_SIDES = "A mark needs a cut on both of its sides."
WORDS = step(
    "split_words",
    "Cut the text into words",
    15,
    "Go through the characters of the lower-cased, decomposed text, and build a new "
    "string from them.",
    "Skip a character of the two categories, and put a space on each side of one that "
    "stands alone. `split()` with no argument then does the rest.",
    returns=list[str],
    **by_formula(
        draw_texts,
        words_of,
        {
            "keeps-case": "Put the text in lower case.",
            "casefold": "Use `lower`. `casefold` goes further, and turns ß into ss.",
            "composed": "The accents are still there. Only NFD takes them off their "
            "letters, so that they can be dropped.",
            "keeps-accents": 'Drop the accents, whose category is "Mn".',
            "keeps-invisible": 'Drop the invisible characters too, category "Cf".',
            "compatibility": "Use NFD. NFKD also rewrites characters such as ½.",
            "ascii-only": "Only accents and invisible characters go, and not all that "
            "is outside ASCII.",
            "drops-marks": "A mark is a word of its own. It is not dropped.",
            "marks-stay": "The marks are still attached. Use `stands_alone`.",
            "one-side": BOTH_SIDES,
            "other-side": BOTH_SIDES,
            "only-spaces": "Line ends and tabs part words too.",
            "empty-words": '`split(" ")` leaves empty words. Use `split()`.',
            "drops-last": "The word at the very end of the text is lost.",
        },
    ),
)


def pieces_of(word: str, vocabulary: Vocabulary, slip: str = "") -> list[Any]:
    found: list[str] = []
    while word:
        mark = {"no-marks": "", "always-marks": "##"}.get(slip, "##" * bool(found))
        least = 2 if slip == "no-single-letters" else 1
        most = len(word) - (slip == "not-to-the-end")
        fits = [n for n in range(least, most + 1) if mark + word[:n] in vocabulary]
        if slip == "zero-is-false":
            fits = [n for n in fits if vocabulary[mark + word[:n]]]
        if slip == "stops-growing":
            fits = [n for place, n in enumerate(fits, start=1) if place == n]
        if not fits:
            ends = {"partly-unknown": [*found, "[UNK]"], "gives-up": found}
            found = ends.get(slip, ["[UNK]"])
            if slip.startswith("unknown-is-"):
                return [int(slip.removeprefix("unknown-is-"))]
            break
        n = fits[0 if slip == "shortest" else -1]
        found.append(mark + word[:n])
        rest = {
            "counts-marks": word[len(found[-1]) :],
            "replaces": word.replace(word[:n], ""),
        }
        word = rest.get(slip, word[n:])
    return found if slip == "returns-tokens" else [vocabulary[t] for t in found]


def draw_vocabulary(rng: Random, count: int) -> Vocabulary:
    tokens = ["[UNK]", "a", "##b"] + [
        rng.choice(["", "##"]) + "".join(rng.choices("ab", k=rng.randint(1, 3)))
        for _ in range(count)
    ]
    tokens = list(dict.fromkeys(tokens))
    return {token: n for n, token in enumerate(rng.sample(tokens, len(tokens)))}


def draw_words(rng: Random) -> Inputs:
    small = {"[UNK]": 0, "a": 1, "ab": 2, "##c": 3, "##ca": 4}
    yield from [("abca", small), ("abd", small), ("d", small), ("acacc", small)]
    yield "abcab", {"a": 0, "abc": 1, "[UNK]": 2, "##ab": 3, "##b": 4, "b": 5}
    yield "abc", {"ab": 0, "a": 1, "##bc": 2, "c": 3, "[UNK]": 4}
    for count in [1, 2, 4, 8] * 15:
        word = "a" + "".join(rng.choices("abb", k=rng.randint(0, 4)))
        yield word, draw_vocabulary(rng, count)


WHOLE = "If any step finds nothing, the whole word is one [UNK]."
PIECES = step(
    "word_pieces",
    "WordPiece",
    20,
    "Keep the part of the word that is left, and loop until it is empty.",
    "Try its beginnings from the longest down, with ## in front once you have found "
    "a piece. A `for` loop's `else` runs only if the loop found nothing.",
    returns=list[int],
    **by_formula(
        draw_words,
        pieces_of,
        {
            "returns-tokens": "These are the tokens. Return their ids.",
            "partly-unknown": WHOLE,
            "gives-up": WHOLE,
            "fixed-unknown/unknown-is-0": "Look up the id of [UNK]. It is not always "
            "0.",
            "fixed-unknown/unknown-is-100": "Look up the id of [UNK]. It may not be "
            "100.",
            "stops-growing": "A long piece may be in the vocabulary though its start "
            "is not. Try them all.",
            "no-marks": "Every piece but the first is looked up with ## in front.",
            "always-marks": "The first piece has no ##.",
            "zero-is-false": "0 is a real id, but `if` reads it as no. Test with `in`.",
            "replaces": "`replace` removes every copy of the piece. Slice it off.",
            "shortest": "Take the longest piece that fits, not the first.",
            "counts-marks": "Move on by the letters of the piece, without its ##.",
            "no-single-letters": "A piece may be a single letter. Check the range.",
            "not-to-the-end": "A piece may reach the very end of the word.",
        },
    ),
)


def framed(text: str, vocabulary: Vocabulary, max_length: int, slip: str = "") -> Any:
    splits = {"white-space": text.split(), "lower-only": text.lower().split()}
    words = splits.get(slip, words_of(text))
    rows = [pieces_of(word, vocabulary) for word in words]
    ids = [i for row in rows for i in row]
    cls, sep = vocabulary["[CLS]"], vocabulary["[SEP]"]
    room, ends = max_length - 2, np.cumsum([0, *map(len, rows)])
    return {
        "no-markers": ids[:room],
        "fixed-markers": [101, *ids[:room], 102],
        "loses-sep": [cls, *ids, sep][:max_length],
        "no-room": [cls, *ids[:max_length], sep],
        "room-for-one": [cls, *ids[: room + 1], sep],
        "never-cuts": [cls, *ids, sep],
        "keeps-the-end": [cls, *ids[-room:], sep],
        "counts-words": [cls, *(i for row in rows[:room] for i in row), sep],
        "whole-words": [cls, *ids[: max(n for n in ends if n <= room)], sep],
        "nested": [cls, *rows[:room], sep],
    }.get(slip, [cls, *ids[:room], sep])


def draw_framings(rng: Random) -> Inputs:
    small = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3, "##b": 4}
    yield from [("Ab a!", small, 9), ("Ab a!", small, 4), ("", small, 4)]
    yield from [("a Abb", small, 5), ("a a", small, 4), ("a", small, 2)]
    for count in [1, 2, 3, 5] * 5:
        text = " ".join(rng.choices(["a", "Ab", "abb,"], k=count))
        yield text, dict(zip(small, rng.sample(range(9), 5), strict=True)), 3 + count


ROOM = "The two markers count towards `max_length`."
ENCODE = step(
    "encode_text",
    "What the model reads",
    10,
    "Collect the pieces of all the words in one flat list.",
    "Cut that list short first, leaving room for two, and then add the markers.",
    returns=list[int],
    **by_formula(
        draw_framings,
        framed,
        {
            "no-markers": "[CLS] goes before the text, and [SEP] after it.",
            "fixed-markers": "Look up the markers' ids in `vocabulary`.",
            "loses-sep": "[SEP] is cut off. Shorten the text before you add it.",
            "no-room": ROOM,
            "room-for-one": ROOM,
            "never-cuts": "A long text must be cut to `max_length`.",
            "keeps-the-end": "Keep the start of a long text, not its end.",
            "counts-words": "`max_length` counts pieces, not words.",
            "nested": "Return one flat list: `extend`, and not `append`.",
            "white-space": "Cut the text with `split_words`.",
            "white-space/lower-only": "Cut the text with `split_words`.",
            "whole-words": "Fill all the room, even if that cuts a word short.",
        },
    ),
)


def pooled(states: Any, mask: Any, slip: str = "") -> Any:
    states, real = np.array(states), np.array(mask)[..., None]
    total = (states * (np.array(mask) if slip == "no-new-axis" else real)).sum(1)
    mean = {
        "with-padding": states.mean(1),
        "only-padding": (states * ~real).sum(1),
        "first-token": states[:, 0],
        "tokens-first": (states / np.linalg.norm(states, axis=2)[..., None] * real).sum(
            1
        ),
    }.get(slip, total / real.sum(1))
    if slip == "scales-tokens":
        mean = (states / np.linalg.norm(states, axis=2)[..., None] * real).sum(1)
        mean /= real.sum(1)
    lengths = {
        "not-scaled": 1,
        "wrong-axis": np.linalg.norm(mean, axis=0),
        "whole-batch": np.linalg.norm(mean),
        "no-keepdim": np.linalg.norm(mean, axis=1),
        "scales-tokens": 1,
        "no-root": (mean**2).sum(1, keepdims=True),
    }.get(slip, np.linalg.norm(mean, axis=1, keepdims=True))
    return mean / lengths


def draw_states(rng: Random) -> Inputs:
    yield [[[2.0, 8.0], [4.0, 0.0], [9.0, 9.0]]], [[True, True, False]]
    yield [[[9.0, 9.0], [3.0, 4.0]]], [[False, True]]
    for batch, length, width in [(2, 2, 2), (2, 3, 3), (3, 4, 3)] * 3:
        states = draw_array(rng, batch, length, width)
        mask = draw_mask(rng, batch, length)
        if np.abs(pooled(states, mask, "not-scaled")).sum(1).min() > 0.1:
            yield states, mask


OWN_LENGTH = "Divide each text's vector by its own length, over the last axis."
POOL = step(
    "pool",
    "One vector for a text",
    15,
    "`mask[:, :, None]` has the shape (batch, length, 1). Multiplying by it turns the "
    "padding's states to zeros.",
    "Sum over the tokens, and scale with `F.normalize`. Does dividing by the number "
    "of tokens change the direction?",
    returns=Rows,
    trial=floats_of_tensors,
    **by_formula(
        draw_states,
        pooled,
        {
            "with-padding": "The padding's states are in your mean.",
            "only-padding": "The mask is True at the real tokens. Keep those.",
            "no-new-axis": "The mask needs a last axis of length 1, "
            "`mask[:, :, None]`, to line up with the states.",
            "first-token": "That is [CLS] alone. Take the mean of the real tokens.",
            "not-scaled": "The mean is right. Now scale it to length 1.",
            "tokens-first": "Take the mean first, and scale that. The tokens' own "
            "states are not scaled.",
            "scales-tokens": "Scale the mean to length 1, and not each token's state.",
            "wrong-axis": OWN_LENGTH,
            "whole-batch": OWN_LENGTH,
            "no-keepdim": "The lengths have lost their axis. Pass `keepdim=True`.",
            "no-root": "A length is the square root of the sum of squares.",
        },
    ),
)


def toy_vectors(table: Rows, rows: list[list[int]]) -> Any:
    """What pooling a `ToyEncoder` gives: the direction of the mean row."""
    means = np.array([np.array(table)[row].mean(0) for row in rows])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def embedded(rows: list[list[int]], size: int, table: Rows, slip: str = "") -> Any:
    vectors, lengths = toy_vectors(table, rows), np.array([*map(len, rows)])
    up, down = np.argsort(lengths), np.argsort(-lengths)
    return {
        "still-sorted": vectors[up],
        "still-sorted-down": vectors[down],
        "sorted-twice": vectors[up][up],
        "sorted-twice-down": vectors[down][down],
        "last-batch": vectors[up][(len(rows) - 1) // size * size :],
    }.get(slip, vectors)


def draw_toy_table(rng: Random, size: int) -> Rows:
    """No rows can cancel, since all have a positive first number."""
    return [[abs(x), *rest] for x, *rest in draw_rows(rng, size, 3)]


def draw_embeddings(rng: Random) -> Inputs:
    for lengths, size in [([2, 3, 1], 2), ([2], 3), ([4, 1, 5, 2, 6, 3], 2)] * 2:
        rows = [rng.sample(range(9), length) for length in lengths]
        yield rows, size, draw_toy_table(rng, 9)
    yield [[1, 0], [3, 4, 5], [1, 0], [0], [2, 2]], 2, draw_toy_table(rng, 9)
    yield [[1, 2], [3, 4, 5], [6]], 2, draw_toy_table(rng, 9)


def through_a_toy(answer: Any, rows: Any, batch_size: int, table: Any) -> Any:
    from itertools import pairwise

    from course_utils.grading import Objection
    from course_utils.grading.trials import ToyEncoder, load_weights, seeded, tensor

    with seeded(0):
        load_weights(model := ToyEncoder(9, 3), {"table.weight": table})
        vectors = tensor(answer(own := list(rows), batch_size, model))
    batches = sorted(sorted(lengths) for lengths, _ in model.calls)
    if own != rows:
        raise Objection("in-place", "It reorders the caller's list. Sort the numbers.")
    if any(keeps_gradients for _, keeps_gradients in model.calls):
        advice = "The model runs with gradients on, which keeps every state in memory."
        raise Objection("gradients-on", f"{advice} Use `torch.no_grad()`.")
    if len(batches) != -(-len(rows) // batch_size):
        advice = f"{len(rows)} texts went to the model in {len(batches)} batches. Each "
        raise Objection("batches", f"{advice}but the last must have `batch_size`.")
    if model.is_overpadded:
        raise Objection("overpadded", "Pad each batch alone, to its own longest text.")
    if any(one[-1] > other[0] for one, other in pairwise(batches)):
        advice = "Short and long texts share a batch. Sort by length first."
        raise Objection("not-sorted", advice)
    return vectors


UNSORT = "The vectors are still in order of length. Put each back in its text's place."
TWICE = "Indexing by the order again does not undo it. Assign to those places instead."
EMBED = step(
    "embed",
    "Many texts at once",
    25,
    "Sort the texts' numbers by length, and not the texts. A batch is then a slice of "
    "those numbers.",
    "Make a list with a place for each text. After pooling a batch, put each vector "
    "at its text's number. `torch.stack` joins them at the end.",
    returns=Rows,
    trial=through_a_toy,
    describe=lambda rows, size, table: f"embed({rows}, {size}, a toy model)",
    **by_formula(
        draw_embeddings,
        embedded,
        {
            "still-sorted": UNSORT,
            "still-sorted-down": UNSORT,
            "sorted-twice": TWICE,
            "sorted-twice-down": TWICE,
            "last-batch": "Only the last batch is kept.",
        },
    ),
)


def nearest_of(batches: list[Rows], query: list[float], k: int, slip: str = "") -> Any:
    kept = {
        "replaces": batches[-1:],
        "first-only": batches[:1],
        "new-in-front": batches[::-1],
    }.get(slip, batches)
    scores = np.concatenate(kept) @ query
    if slip == "cosine":
        scores /= np.linalg.norm(np.concatenate(kept), axis=1) * np.linalg.norm(query)
    if slip == "unit-rows":
        scores /= np.linalg.norm(np.concatenate(kept), axis=1)
    own = [n for vectors in kept for n in range(len(vectors))]
    order = np.argsort(scores if slip == "lowest-first" else -scores)
    hits = [
        (own[n] if slip == "renumbers" else n, scores[n])
        for n in order[: None if slip == "all" else k]
    ]
    others = {"swapped": [hit[::-1] for hit in hits], "numbers": order[:k]}
    return others.get(slip, hits)


def draw_searches(rng: Random) -> Inputs:
    yield [[[1.0, 0.0], [0.0, 1.0]], [[0.6, 0.8]]], [0.0, 1.0], 2
    yield [[[1.0, 0.0]], [[2.0, 0.0]], [[0.0, 3.0]]], [-1.0, 0.0], 5
    for counts in [[1], [3], [2, 1], [1, 2, 3], [2, 2, 2, 2]] * 6:
        batches, query = [draw_rows(rng, n, 2) for n in counts], draw_row(rng, 2)
        if np.diff(np.sort(np.concatenate(batches) @ query)).min(initial=1) > 1e-3:
            yield batches, query, rng.randint(1, sum(counts) + 1)


def added_and_searched(answer: Any, batches: Any, query: Any, k: int) -> Any:
    import torch

    from course_utils.grading import Objection

    answer().add(torch.ones(1, len(query)))  # another index must not see this
    index = answer()
    for vectors in batches:
        index.add(torch.tensor(vectors))
        hits = index.search(torch.tensor(query), k)
    if any(
        isinstance(hit, tuple) and any(map(torch.is_tensor, hit)) for hit in hits or []
    ):
        advice = "Return plain numbers, by `tolist`. A tensor is no use as a key."
        raise Objection("tensors", advice)
    return hits


INDEX = step(
    "VectorIndex",
    "An index of vectors",
    15,
    "Keep a list of what has been added, and join it with `torch.cat`. One product of "
    "that matrix with the query gives every score.",
    "`topk` gives the best scores and their places, but refuses a k that is more than "
    "there are. `tolist` turns both into plain numbers.",
    returns=list[tuple[int, float]],
    trial=added_and_searched,
    describe=lambda batches, query, k: "\n".join(
        [
            *(f"index.add({vectors})" for vectors in batches),
            f"index.search({query}, {k})",
        ]
    ),
    errors={
        "RuntimeError": Mistake(
            "too-few",
            "If this comes from `topk`: the index may hold fewer than k vectors. If "
            "from joining or multiplying, the vectors must make one (count, width).",
        )
    },
    **by_formula(
        draw_searches,
        nearest_of,
        {
            "replaces": "`add` forgets the vectors that were there before.",
            "first-only": "Vectors that are added later are never searched.",
            "renumbers": "The numbers go on from one `add` to the next.",
            "cosine": "Score by the dot product, and leave the lengths as they are.",
            "cosine/unit-rows": "Score by the dot product, and leave the lengths as "
            "they are.",
            "new-in-front": "New vectors go after the old, which keep their numbers.",
            "lowest-first": "The highest score comes first.",
            "all": "Return only the best k.",
            "swapped": "Each hit is (number, score), in that order.",
            "numbers": "Each hit needs its score too: (number, score).",
        },
    ),
)

STEPS = (WORDS, PIECES, ENCODE, POOL, EMBED, INDEX)
