"""The questions of chapter 12."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Exercise, Mistake, Question
from course_utils.questions.arrays import REFERENCE, Inputs, by_formula


def draw_samples(rng: Random) -> Inputs:
    yield [5, 6, 7], [0, 2], [9, 7]
    yield [5, 6], [1], [5]  # a fake that the text holds elsewhere
    yield [5, 6], [1, 0], [6, 9]
    yield [5, 5], [1], [6]
    yield [5, 6], [0, 1], [8, 9]
    for length in [2, 3, 5, 8] * 8:
        places = rng.sample(range(length), rng.randint(1, length))
        yield (
            rng.choices(range(5, 8), k=length),
            places,
            rng.choices(range(5, 8), k=len(places)),
        )


def fakes(ids: list[int], places: list[int], samples: list[int], slip: str = "") -> Any:
    pairs = [
        *zip(sorted(places) if slip == "in-order" else places, samples, strict=True)
    ]
    pairs = {"first-only": pairs[:1], "last-only": pairs[-1:]}.get(slip, pairs)
    labels, seen = [0] * len(ids), ids.copy()
    for n, (place, sample) in enumerate(pairs):
        seen[place] = samples[place] if slip == "sample-by-place" else sample
        labels[n if slip == "label-by-turn" else place] = {
            "lucky-guess": True,
            "marks-lucky": sample == ids[place],
            "original-by-turn": sample != ids[n],
            "anywhere-in-the-text": sample not in ids,
            "no-copy": False,
        }.get(slip, seen[place] != ids[place])
    return {
        "reversed": [1 - label for label in labels],
        "blanks-only": [labels[place] for place in places],
        "returns-the-text": seen,
    }.get(slip, [*map(int, labels)])


FAKES = Question(
    id="electra_labels",
    title="Spot the fakes",
    level="warm-up",
    kind="implement",
    points=1,
    minutes=5,
    hints=(
        "Make the text that the model sees first, as a copy.",
        "Then compare it with the original, place by place.",
    ),
    returns=list[int],
    errors={
        "IndexError": Mistake(
            "two-kinds-of-index",
            "An index is past the end. `places` and `samples` have an entry for each "
            "blank, but `ids` and the labels have one for each place.",
        )
    },
    forbids=REFERENCE,
    **by_formula(
        draw_samples,
        fakes,
        {
            "lucky-guess": "A sample that equals the original is not a fake.",
            "reversed": "1 is for a fake, and 0 for an original.",
            "marks-lucky": "A fake is a sample that *differs* from the original.",
            "anywhere-in-the-text": "Compare a sample with the id at its own place, "
            "not with the whole text.",
            "in-order": "`places` need not be in rising order. Sample n goes to "
            "`places[n]`.",
            "first-only": "Only the first blank is judged. Is the `return` in the "
            "loop?",
            "last-only": "Only the last blank is judged. Keep the earlier labels.",
            "no-copy": "Every label is 0. If you fill the blanks in `ids` itself, and "
            "not in a copy, you compare the text with itself.",
            "original-by-turn": "The original of sample n is at `places[n]`, not at n.",
            "label-by-turn": "The label of sample n goes at `places[n]`, not at n.",
            "sample-by-place": "`samples` has an entry for each blank, so a place in "
            "the text cannot index it.",
            "blanks-only": "Every place needs a label, not only the blanks.",
            "returns-the-text": "This is the filled text. Return where it differs from "
            "the original.",
        },
    ),
)


def draw_tokens(rng: Random) -> Inputs:
    yield ["un", "##like", "##ly", "story"], [1]
    yield ["a", "#"], [0]  # one hash is a word of its own
    yield ["a", "a"], [1]
    yield ["a", "b"], [1, 0]
    yield ["a", "##b"], [0, 1]
    yield from ((["a", "b", "##c", "##d", "e"], [place]) for place in range(5))
    yield ["a", "##b", "c", "##b", "##d"], [4]
    yield list("abcdefghi"), [1, 8]  # a set would put 8 first
    yield list("abcdefghi"), [1, 2, 8]
    for length in [3, 4, 7, 12, 20] * 5:
        tokens = [
            rng.choice(["", "##"]) * (n > 0) + rng.choice("abcde")
            for n in range(length)
        ]
        yield tokens, sorted(rng.sample(range(length), rng.randint(1, 3)))


def widened(tokens: list[str], chosen: list[int], slip: str = "") -> Any:
    mark = "#" if slip == "one-hash" else "##"
    starts = np.array([not token.startswith(mark) for token in tokens])
    word, places = starts.cumsum() - 1, np.arange(len(tokens))
    chosen = {
        "first-only": chosen[:1],
        "last-only": chosen[-1:],
        "by-spelling": [tokens.index(tokens[place]) for place in chosen],
    }.get(slip, chosen)
    found = []
    for place in chosen:
        same, gap = word == word[place], places - place
        found += places[
            {
                "rightwards-only": same & (gap >= 0),
                "leftwards-only": same & (gap <= 0),
                "one-step": same & (abs(gap) <= 1),
                "one-step-left": same & (gap >= -1),
                "one-step-right": same & (gap <= 1),
                "no-first-piece": same & (~starts | (gap == 0)),
                "from-first-pieces": same & (starts[place] | (gap == 0)),
                "no-place-zero": same & ((places > 0) | (gap == 0)),
                "no-last-place": same & ((places < places[-1]) | (gap == 0)),
                "no-last-piece": same & np.r_[same[1:], False],
                "no-last-word": same & (word < word[-1]),
                "one-past-the-word": same | np.r_[False, same[:-1]],
                "one-before-the-word": same | np.r_[same[1:], False],
                "chosen-as-words": word == place,
            }.get(slip, same)
        ].tolist()
    return {
        "repeats": sorted(found),
        "repeats-unsorted": found,
        "word-numbers": sorted({*word[chosen]}),
    }.get(slip, sorted({*found}))


WIDEN = Question(
    id="widen",
    title="From pieces to whole words",
    level="core",
    kind="vary",
    points=2,
    minutes=15,
    hints=(
        "Give each token the number of its word. A token without ## starts a new one.",
        "Collect the numbers of the chosen tokens' words in a set. Then list the "
        "places whose word is in it.",
    ),
    returns=list[int],
    forbids=REFERENCE,
    **by_formula(
        draw_tokens,
        widened,
        {
            "one-hash": "Only two hashes join a token on. `#` is a word of its own.",
            "no-place-zero": "The walk to the left stops short of place 0.",
            "no-last-place": "The walk to the right stops short of the last place.",
            "no-last-word": "The last word is lost. No new word follows to close it.",
            "no-last-piece": "Each word loses its last piece. A `range` stops one "
            "short of its end.",
            "one-step-left": "A word's start can be more than one piece to the left.",
            "one-step-right": "A word's end can be more than one piece to the right.",
            "one-step": "A word can have more than two pieces.",
            "no-first-piece": "A word's first piece, which has no ##, is in it too.",
            "rightwards-only": "A chosen ## piece brings in the start of its word too.",
            "leftwards-only": "The pieces after a chosen one are in its word too.",
            "from-first-pieces": "A chosen ## piece brings in its whole word too.",
            "one-past-the-word": "The next word's first token is taken too. Stop "
            "before it.",
            "one-before-the-word": "The token before the word is taken too. Stop at "
            "the first one without ##.",
            "repeats": "A word with two chosen pieces is still listed only once.",
            "repeats-unsorted": "List each place once, and in rising order.",
            "first-only": "Only the first chosen place is widened.",
            "last-only": "Only the last chosen place is widened.",
            "by-spelling": "`index` finds a token's first occurrence, but the same "
            "token can come twice. Work with places.",
            "chosen-as-words": "`chosen` holds places of tokens, not numbers of words.",
            "word-numbers": "Return the places of the tokens, not the words' numbers.",
        },
    ),
)


def draw_orders(rng: Random) -> Inputs:
    yield from ((order,) for order in ([1, 2, 0], [0, 1], [1, 0], [0], [2, 0, 3, 1]))
    for length in [3, 4, 5, 6] * 6:
        yield (rng.sample(range(length), length),)


def may_see(order: list[int], slip: str = "") -> Any:
    given, turn, place = np.array(order), np.argsort(order), np.arange(len(order))
    return {
        "order-as-turns": given < given[:, None],
        "only-flipped": given > given[:, None],
        "only-the-diagonal": given <= given[:, None],
        "rows-unmended": turn < given[:, None],
        "columns-unmended": given < turn[:, None],
        "sees-itself": turn <= turn[:, None],
        "transposed": turn > turn[:, None],
        "complement": turn >= turn[:, None],
        "rows-by-turn": turn < place[:, None],
        "columns-by-turn": place < turn[:, None],
        "left-to-right": place < place[:, None],
        "previous-only": turn + 1 == turn[:, None],
        "shared-rows": np.tile(turn < turn.max(), (len(order), 1)),
    }.get(slip, turn < turn[:, None]) * 1


BY_TURN = "`order` lists places by turn, not turns by place."
ORDER = Question(
    id="guessing_mask",
    title="The mask for another order",
    level="core",
    kind="find the bug",
    points=2,
    minutes=15,
    hints=(
        "With the order [1, 2, 0], place 1 goes first. Which row should be all zeros?",
        "`order[t]` is the place guessed at turn t. The test needs the opposite: the "
        "turn at which place i is guessed.",
    ),
    returns=list[list[int]],
    forbids=REFERENCE,
    planted=partial(may_see, slip="order-as-turns"),
    **by_formula(
        draw_orders,
        may_see,
        {
            "order-as-turns": BY_TURN,
            "only-flipped": f"The comparison's direction was not the bug. {BY_TURN}",
            "only-the-diagonal": f"The diagonal of zeros was not the bug. {BY_TURN}",
            "rows-unmended": f"Only the columns are mended. {BY_TURN}",
            "columns-unmended": f"Only the rows are mended. {BY_TURN}",
            "sees-itself": "A token that is being guessed must not see itself.",
            "transposed": "Row i is what place i may see: those guessed before it, not "
            "after.",
            "complement": "The ones and zeros are swapped. 1 means guessed before.",
            "rows-by-turn": "Your row i is for the i-th turn. It should be for place "
            "i.",
            "columns-by-turn": "Your column j is for the j-th turn. It should be for "
            "place j.",
            "left-to-right": "This is the mask for left to right, whatever the order. "
            "Rows and columns stand for places, not turns.",
            "previous-only": "A place sees all those guessed before it, not only one.",
            "shared-rows": "All the rows are one list, as `[row] * n` makes them. "
            "Build a new list for each.",
        },
    ),
)


def draw_schedules(rng: Random) -> Inputs:
    yield 0.5, 3, 2
    for rate in (0.1, 0.5):
        yield from ((rate, *counts) for counts in [(2, 3), (5, 2), (2, 2), (1, 1)])
    yield from [(0.25, 0, 3), (1.0, 12, 3), (0.0, 12, 3), (0.4, 40, 10)]
    for _ in range(20):
        yield rng.choice([0.1, 0.15, 0.4]), rng.randint(1, 12), rng.randint(1, 12)


def ever_chosen(rate: float, epochs: int, copies: int, slip: str = "") -> Any:
    met = min(epochs, copies)
    met = {
        "ignores-copies": epochs,
        "ignores-epochs": copies,
        "the-larger": max(epochs, copies),
        "the-product": epochs * copies,
        "the-remainder": epochs % copies,
        "whole-rounds": epochs // copies,
        "one-too-few": met - 1,
        "one-too-many": met + 1,
        "one-mask": 1,
    }.get(slip, met)
    return {
        "adds-rates": min(1.0, rate * met),
        "adds-rates-past-one": rate * met,
        "never-chosen": (1 - rate) ** met,
        "always-chosen": rate**met,
        "rate-for-escape": 1 - rate**met,
        "times-for-power": 1 - (1 - rate) * met,
    }.get(slip, 1 - (1 - rate) ** met)


RATES_OVERLAP = "Two masks can choose the same token, so rates do not add."
COVER = Question(
    id="share_ever_chosen",
    title="What fixed masks waste",
    level="core",
    kind="measure",
    points=2,
    minutes=10,
    hints=(
        "How many *different* masks has the model met after that many epochs?",
        "A token escapes one mask with chance 1 − rate. It is never chosen only if it "
        "escapes them all.",
    ),
    returns=float,
    forbids=REFERENCE,
    **by_formula(
        draw_schedules,
        ever_chosen,
        {
            "ignores-copies": "After `copies` epochs the same masks come round again.",
            "ignores-epochs": "A mask that has not been reached yet chooses nothing.",
            "the-larger": "The masks met are the smaller of `epochs` and `copies`.",
            "the-product": "Each epoch reads one copy, not all of them.",
            "the-remainder": "Starting again forgets nothing. Once all the copies are "
            "read, all of them count.",
            "whole-rounds": "Count the different masks met, not the rounds of them.",
            "one-too-few": "This counts one mask too few. The first epoch meets one.",
            "one-too-many": "This counts one mask too many. No epochs meet none.",
            "one-mask": "This is the share for one mask. Each new one chooses more.",
            "adds-rates": RATES_OVERLAP,
            "adds-rates-past-one": RATES_OVERLAP,
            "never-chosen": "This is the share that is never chosen. Take it from 1.",
            "always-chosen": "This is the share that every mask chooses. One is "
            "enough.",
            "rate-for-escape": "A token escapes a mask with chance 1 − `rate`, not "
            "`rate`.",
            "times-for-power": "The chances of escaping multiply, so take a power.",
        },
    ),
)


def draw_memories(rng: Random) -> Inputs:
    yield from ((9, 4, memory, layers) for memory in (0, 1) for layers in (1, 2))
    yield from [(8, 4, 1, 1), (7, 4, 0, 1), (1, 4, 2, 1), (5, 4, 2, 3), (9, 2, 3, 2)]
    yield from [(0, 4, 2, 2), (20, 4, 4, 3), (9, 1, 2, 2), (50, 4, 5, 3)]
    for _ in range(40):
        yield (
            rng.randint(10, 70),
            rng.randint(2, 6),
            rng.randint(0, 9),
            rng.randint(1, 4),
        )


def furthest(place: int, segment: int, memory: int, layers: int, slip: str = "") -> Any:
    start, earliest = place - place % segment, place
    rounds = {"one-layer": 1, "a-layer-short": layers - 1, "a-layer-over": layers + 1}
    back = {
        "one-segment-at-most": min(memory, segment),
        "whole-segments": -(-memory // segment) * segment,
        "a-segment-a-layer": segment,
        "memory-one-short": memory - 1,
        "memory-one-over": memory + 1,
        "memory-in-segments": memory * segment,
        "no-memory": 0,
    }.get(slip, memory)
    for _ in range(rounds.get(slip, layers)):
        if slip == "steps-swapped":
            earliest = max(0, earliest - memory) // segment * segment
            continue
        number = earliest // segment
        own = number if slip == "number-for-start" else number * segment
        earliest = own - back if slip == "before-the-text" else max(0, own - back)
    others = {
        "memory-each-layer": start - layers * memory,
        "sliding-window": place - layers * memory,
        "window-of-both": place - layers * (segment + memory),
        "both-each-layer": start - memory - (layers - 1) * (segment + memory),
        "segment-each-layer": start - memory - (layers - 1) * segment,
    }
    return max(0, others[slip]) if slip in others else earliest


START_AGAIN = (
    "How far a layer reaches depends on where the place lies in its segment. Go to "
    "that segment's start again for each layer, and then back by `memory`."
)
REACH = Question(
    id="earliest_seen",
    title="How far back does memory reach?",
    level="challenge",
    kind="vary",
    points=4,
    minutes=25,
    hints=(
        "Go down one layer at a time. In the top layer, which is the earliest place "
        "that this token attends to?",
        "That earlier vector was computed when *its* segment was being read, so it saw "
        "back to its own segment's start, less the memory.",
        "Take that same step once for each layer, each time from the place that the "
        "last step reached. The text's start stops you.",
    ),
    returns=int,
    forbids=REFERENCE,
    **by_formula(
        draw_memories,
        furthest,
        {
            "before-the-text": "There is nothing before place 0.",
            "one-segment-at-most": "The memory may be longer than a segment.",
            "memory-each-layer": "A remembered token also saw the start of its own "
            "segment, which may be further back.",
            "one-layer": "This is the reach of one layer. The remembered vectors had "
            "memories of their own.",
            "a-layer-short": "This goes back one layer too few. The first attends too.",
            "a-layer-over": "This goes back one layer too many.",
            "whole-segments": "This ends at a segment's start, but the last step back "
            "reaches only `memory` tokens, which may be part of a segment.",
            "steps-swapped": "Go to the segment's start first, and then back by "
            "`memory`, not the other way round.",
            "a-segment-a-layer": "A layer reaches back `memory` tokens from its "
            "segment's start, not one segment.",
            "memory-one-short": "The memory reaches one token too few. It starts at "
            "the segment's start less `memory`.",
            "memory-one-over": "The memory reaches one token too many. It starts at "
            "the segment's start less `memory`.",
            "memory-in-segments": "`memory` counts tokens, not segments.",
            "no-memory": "This is the segment's start. The memory lies before it.",
            "number-for-start": "`place // segment` is the segment's number. Multiply "
            "it by `segment` to get its start.",
            "sliding-window": "The memory ends where the segment starts, not at the "
            "token.",
            "window-of-both": START_AGAIN,
            "both-each-layer": START_AGAIN,
            "segment-each-layer": START_AGAIN,
        },
    ),
)

EXERCISE = Exercise("12_the_bert_family", 1, (FAKES, WIDEN, ORDER, COVER, REACH))
