"""Project 3, first half: the layers of BERT, from padding to the whole model."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Mistake
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.projects import bert_formulas as numpy_bert
from course_utils.questions.projects.bert_formulas import formula_of
from course_utils.questions.projects.modules import (
    Shapes,
    by_stages,
    draw_array,
    draw_weights,
)
from course_utils.questions.projects.steps import floats_of_tensors, step

# (batch, length). In some, two axes are equally long, so that a mix-up raises no error.
BATCHES = [(1, 2), (2, 2), (2, 3), (3, 4)]


def draw_mask(rng: Random, batch: int, length: int) -> list[list[bool]]:
    """The last text is always padded."""
    counts = [*rng.choices(range(2, length + 1), k=batch - 1), length - 1]
    return [[place < count for place in range(length)] for count in counts]


def draw_ids(rng: Random, size: int, batch: int, length: int) -> list[list[int]]:
    return [rng.sample(range(size), length) for _ in range(batch)]


def drawing(
    shapes: Callable[..., Shapes], *all_sizes: tuple[int, ...], masked: bool = False
) -> Callable[[Random], Inputs]:
    """Cases for a layer whose first size is its width."""

    def draw(rng: Random) -> Inputs:
        for sizes in all_sizes:
            for batch, length in BATCHES:
                x = draw_array(rng, batch, length, sizes[0])
                mask = [draw_mask(rng, batch, length)] * masked
                yield *sizes, draw_weights(rng, shapes(*sizes)), x, *mask

    return draw


def padded(rows: list[list[int]], slip: str = "") -> Any:
    longest = {"largest-row": len(max(rows)), "first-row": len(rows[0])}.get(
        slip, max(map(len, rows))
    )
    gaps = [[-1] * (longest - len(row)) for row in rows]
    ids = np.array(
        [
            gap + row if slip == "on-the-left" else row + gap
            for row, gap in zip(rows, gaps, strict=True)
        ]
    )
    masks = {"mask-from-ids": ids > 0, "mask-inverted": ids < 0, "all-true": ids > -2}
    if slip == "one-too-far":
        return ids.clip(0), np.arange(longest) <= (ids >= 0).sum(1, keepdims=True)
    return ids.clip(0), masks.get(slip, ids >= 0)


def draw_rows_of_ids(rng: Random) -> Inputs:
    yield ([[7, 8, 9], [5]],)
    yield ([[0], [4, 0]],)
    yield ([[9], [1, 2, 3], [9]],)
    for count in [1, 2, 2, 3] * 4:
        yield ([rng.choices(range(9), k=rng.randint(1, 4)) for _ in range(count)],)


def ids_and_mask(answer: Any, rows: Any) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import tensor

    ids, mask = answer(own := [list(row) for row in rows]) or (None, None)
    if own != rows:
        advice = "It pads the caller's own lists, as `+=` and `extend` do. The next "
        raise Objection("in-place", f"{advice}epoch would take that padding for text.")
    return tensor(ids, torch.long), tensor(mask, torch.bool)


PAD = step(
    "pad_batch",
    "Make a batch",
    10,
    "Find the longest row. Each other row lacks `longest - len(row)` places.",
    "Build both as lists of lists, and hand each to `torch.tensor`. Make the mask "
    "from the lengths.",
    returns=tuple[list[list[int]], list[list[bool]]],
    trial=ids_and_mask,
    **by_formula(
        draw_rows_of_ids,
        padded,
        {
            "mask-from-ids": "A text may hold the id 0 too. Make the mask from the "
            "rows' lengths, not from `ids != 0`.",
            "largest-row": "`max(rows)` compares the ids. Take the largest length.",
            "first-row": "The first row need not be the longest.",
            "mask-inverted": "The mask is True at the real tokens.",
            "all-true": "The mask must be False at the padding. Were the rows padded "
            "before you measured them?",
            "one-too-far": "The first padded place is marked as real: use `<`.",
            "on-the-left": "Padding goes after the text, or its positions would shift.",
        },
    ),
)

EPSILON = "The ε is not BERT's, 1e-12. `nn.LayerNorm` has 1e-5 unless you say so."


def draw_norms(rng: Random) -> Inputs:
    yield from drawing(numpy_bert.norm_shapes, (4,))(rng)
    weights = draw_weights(rng, numpy_bert.norm_shapes(2))
    for x in ([[[1.0, 3.0], [0.0, 10.0]]], [[[2.0, 2.0]]], [[[1e-06, -1e-06]]]):
        yield 2, weights, x


def new_and_then_loaded(answer: Any, width: int, weights: Any, x: Any) -> Any:
    from course_utils.grading import Objection
    from course_utils.grading.trials import stages_of

    stages, new = stages_of(answer(width), weights, [x]), answer(width)
    if (new.weight != 1).any() or new.bias.any():
        raise Objection("start", "`weight` must start as ones, and `bias` as zeros.")
    return stages


OWN_ROW = "Each token has its own mean and variance, taken over the last axis."
NORM = step(
    "LayerNorm",
    "Layer normalisation",
    15,
    "Take the mean over `dim=-1`, with `keepdim=True` so that it broadcasts back.",
    "The variance is the mean of the squared differences from that mean. If you use "
    "`var`, know that it divides by one less than the width unless `correction=0`.",
    forbids=("torch.nn.functional.layer_norm", "torch.layer_norm"),
    **by_stages(
        "LayerNorm",
        draw_norms,
        formula_of("norm"),
        {
            "n-minus-one": "torch's `var` and `std` divide by one less than the "
            "width. Pass `correction=0`.",
            "over-tokens": OWN_ROW,
            "over-batch": OWN_ROW,
            "over-all": OWN_ROW,
            "no-keepdim": "The mean has lost its last axis. Pass `keepdim=True`.",
            "no-root": "Divide by the square root of the variance plus ε.",
            "other-epsilon": "The ε is not BERT's, 1e-12.",
            "epsilon-outside": "ε goes inside the square root.",
            "no-epsilon": "Without ε, a row of equal numbers gives 0 / 0.",
            "not-centred": "Subtract the mean before you divide.",
            "no-scale": "Afterwards, multiply by `weight` and add `bias`.",
            "no-bias": "`bias` is not added.",
            "bias-first": "Multiply by `weight` first, and then add `bias`.",
        },
        new_and_then_loaded,
    ),
)


def draw_embeddings(rng: Random) -> Inputs:
    shapes = numpy_bert.embedding_shapes(9, 6, 4)
    for batch, length in BATCHES:
        yield 9, 6, 4, draw_weights(rng, shapes), draw_ids(rng, 6, batch, length)
    weights = draw_weights(rng, shapes)  # so small that ε shows
    for name in ("tokens.weight", "positions.weight", "segments.weight"):
        weights[name] = draw_array(rng, *shapes[name], scale=0.001)
    yield 9, 6, 4, weights, draw_ids(rng, 6, 1, 3)
    yield 9, 6, 4, draw_weights(rng, shapes), [[0, 3, 3, 0, 1, 2]]


PLACES = "The positions are 0, 1, 2 and so on along each text,"
EMBEDDINGS = step(
    "Embeddings",
    "The embeddings",
    15,
    "The places are `torch.arange` of the length, which is `ids.shape[1]`.",
    "The positions' rows have the shape (length, width), and row 0 of the segments "
    "(width,). Both broadcast when you add them to (batch, length, width).",
    **by_stages(
        "Embeddings",
        draw_embeddings,
        formula_of("embeddings"),
        {
            "no-segment": "Row 0 of `segments` is added to every token. It is not a "
            "row of zeros.",
            "segment-one": "A lone text is segment 0.",
            "no-positions": "The positions' rows are not added.",
            "position-by-id": f"{PLACES} whatever the ids are.",
            "from-one": f"{PLACES} and do not start at 1.",
            "by-batch": f"{PLACES} and `len(ids)` is the number of texts.",
            "no-norm": "The sum must go through `norm`.",
            "norm-first": "Add all three, and then normalise the sum.",
            "other-epsilon": EPSILON,
        },
    ),
)


def counting(rng: Random, *shape: int) -> Any:
    numbers = rng.randrange(10) + np.arange(np.prod(shape), dtype=float)
    return numbers.reshape(shape).tolist()


def draw_splits(rng: Random) -> Inputs:
    yield [[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]], 2
    for batch, length, width, heads in [(2, 3, 6, 2), (2, 1, 6, 3), (1, 2, 4, 1)]:
        yield counting(rng, batch, length, width), heads


SWAP = "Reshaping alone keeps the numbers in their order, and so mixes up the tokens."
SPLIT = step(
    "split_heads",
    "Split into heads",
    10,
    "First cut the last axis in two with `view`: (batch, length, heads, size).",
    "Then swap two axes with `transpose`. A `view` cannot do that part.",
    returns=list[list[list[list[float]]]],
    trial=floats_of_tensors,
    **by_formula(
        draw_splits,
        numpy_bert.into_heads,
        {
            "reshape-alone": f"{SWAP} Cut the last axis first, and then transpose.",
            "not-swapped": "The width is cut rightly. Now swap the tokens' axis with "
            "the heads'.",
            "texts-mixed": "The texts are mixed up. The batch must stay the first axis "
            "throughout.",
            "heads-first": "The batch stays the first axis. Swap axes 1 and 2.",
            "every-other-column": "A head takes neighbouring columns, so cut the width "
            "as (heads, size), in that order.",
            "sizes-swapped": "Cut the width as (heads, size), and not (size, heads).",
        },
    ),
)


def draw_attention(rng: Random) -> Inputs:
    zeros, values = [[[[0.0], [0.0], [0.0]]]], [[[[4.0], [8.0], [100.0]]]]
    yield zeros, zeros, values, [[True, True, False]]
    yield zeros, zeros, values, [[False, True, True]]
    for batch, heads, length, size in [(1, 1, 2, 4), (2, 2, 2, 2), (2, 3, 4, 2)] * 2:
        q, k, v = (draw_array(rng, batch, heads, length, size) for _ in "qkv")
        yield q, k, v, draw_mask(rng, batch, length)
    q, k, v = (draw_array(rng, 1, 2, 3, 2) for _ in "qkv")
    yield q, k, v, [[True] * 3]
    yield [[[[20.0], [-20.0]]]], [[[[9.0], [8.0]]]], [[[[1.0], [2.0]]]], [[True] * 2]
    yield (
        [[[[200.0], [1.0]]]],
        [[[[-1.0], [99.0]]]],
        [[[[1.0], [2.0]]]],
        [[True, False]],
    )


NEW_AXES = "The mask needs two new axes, as (batch, 1, 1, length), to"
ATTENTION_MISTAKES = {
    "no-mask": "The padding is attended to like any other token. Use the mask.",
    "keys-ask": "Queries and keys are swapped. A row of the scores is one query's.",
}
ATTEND = step(
    "attend",
    "Attention",
    30,
    "`@` works on the last two axes, and treats those before as a batch. So swap only "
    "the last two axes of `k`.",
    "The scores are (batch, heads, query, key). Index the mask with `None` twice, so "
    "that its length lines up with the keys.",
    "`masked_fill` writes where its mask is True, so it needs the opposite of yours, "
    "which `~` gives. Then take the softmax over the keys.",
    returns=list[list[list[list[float]]]],
    trial=floats_of_tensors,
    describe=lambda q, k, v, mask: (
        f"attend({q}, {k}, {v}, {mask})"
        if np.size(q) < 5
        else f"attend(q, k, v, {mask}), each of the three of shape {np.shape(q)}"
    ),
    forbids=("torch._C._nn.scaled_dot_product_attention",),
    **by_formula(
        draw_attention,
        numpy_bert.attended,
        ATTENTION_MISTAKES
        | {
            "not-scaled": "Divide the scores by the square root of a head's size.",
            "no-root": "Divide by the square root of the size, not by the size.",
            "whole-width": "Divide by the square root of one head's size, not of the "
            "whole width.",
            "every-axis": "`.T` reverses all four axes. Swap only the last two.",
            "by-length": "The size is the last axis of `q`, and not the length.",
            "zero-score": "A score of 0 still gets weight. Use minus infinity.",
            "mild-penalty": "A large enough score outweighs that penalty. Use minus "
            "infinity.",
            "overflows": "`exp` of a large score is infinite. `softmax` avoids that, "
            "by taking off the largest first.",
            "masks-afterwards": "Mask before the softmax, so that the weights still "
            "sum to 1.",
            "mask-inverted": "It is the real tokens that are hidden. Fill where the "
            "mask is False.",
            "masks-queries": f"{NEW_AXES} hide keys. As it is, it hides queries.",
            "masks-both": "A query that is padding has every key hidden, which gives "
            "nan. Hide only the keys.",
            "mask-astray": f"{NEW_AXES} line its texts up with the batch.",
            "mask-on-heads": f"{NEW_AXES} line its texts up with the batch.",
            "wrong-axis": "The softmax goes over the keys, which are the last axis.",
            "returns-weights": "Those are the weights. Use them to mix the values.",
        },
    ),
)


def draw_joins(rng: Random) -> Inputs:
    yield ([[[[1.0, 2.0], [5.0, 6.0]], [[3.0, 4.0], [7.0, 8.0]]]],)
    for shape in [(2, 2, 3, 3), (2, 3, 1, 2), (1, 1, 2, 4)]:
        yield (counting(rng, *shape),)


JOIN = step(
    "join_heads",
    "Join the heads",
    5,
    "Undo step 4's two moves, in the opposite order.",
    "After `transpose` the numbers are no longer in order in memory. `view` refuses "
    "that, and `reshape` copies them.",
    returns=list[list[list[float]]],
    trial=floats_of_tensors,
    errors={
        "RuntimeError": Mistake(
            "view-or-size",
            "After `transpose`, use `reshape` and not `view`. The new shape is (batch, "
            "length, heads × size).",
        )
    },
    **by_formula(
        draw_joins,
        numpy_bert.from_heads,
        {
            "reshape-alone": f"{SWAP} Transpose first.",
            "texts-mixed": "The texts are mixed up. The batch must stay the first axis "
            "throughout.",
            "not-merged": "Now merge the last two axes into one.",
            "every-other-column": "Each head's numbers must stay side by side.",
            "sums-heads": "The heads go side by side. They are not added.",
            "mean-of-heads": "The heads go side by side. They are not averaged.",
        },
    ),
)

OWN_LAYER = "Queries, keys and values each come from their own layer."
RESIDUAL = "Do not add `x` here. The residual belongs to the block."
SELF_ATTENTION = step(
    "SelfAttention",
    "Multi-head self-attention",
    15,
    "`forward` is three lines that project and split, one that attends, and one that "
    "joins and projects.",
    "Keep `heads` on `self` in `__init__`, since `split_heads` needs it later.",
    **by_stages(
        "SelfAttention",
        drawing(numpy_bert.attention_shapes, (4, 2), (6, 3), masked=True),
        formula_of("attention", heads_at=1),
        ATTENTION_MISTAKES
        | {
            "no-output": "The joined heads must go through `output`.",
            "one-layer": OWN_LAYER,
            "keys-as-values": OWN_LAYER,
            "queries-as-keys": OWN_LAYER,
            "keys-values-swapped": "Keys and values are swapped.",
            "one-head": "It is all one head. Split into `heads` before you attend.",
            "reshape-alone": "Join the heads with `join_heads`: a bare reshape mixes "
            "up the tokens.",
            "early-residual": RESIDUAL,
        },
    ),
)

BETWEEN = "GELU goes between the two layers, and only there."
FEED_FORWARD = step(
    "FeedForward",
    "The feed-forward layer",
    10,
    "`nn.Linear(a, b)` takes vectors of a numbers, and gives vectors of b.",
    "A linear layer acts on the last axis, so the other two need no thought.",
    **by_stages(
        "FeedForward",
        drawing(numpy_bert.feed_forward_shapes, (2, 8), (4, 6)),
        formula_of("feed_forward"),
        {
            "relu": "That is ReLU. BERT's activation function is GELU.",
            "tanh-gelu": "That is the tanh approximation. Use the exact GELU.",
            "no-activation": "Without GELU between them, the two layers are just one.",
            "too-soon": BETWEEN,
            "too-late": BETWEEN,
            "twice": BETWEEN,
            "early-residual": RESIDUAL,
        },
    ),
)

BLOCK = step(
    "Block",
    "The block",
    15,
    "Each half is one line, of the form: x becomes the norm of x plus a layer of x.",
    "The second half must start from what the first half gave.",
    **by_stages(
        "Block",
        drawing(numpy_bert.block_shapes, (4, 2, 6), masked=True),
        formula_of("block", heads_at=1),
        {
            "no-residual": "Both residuals are missing: add each layer's input to its "
            "output.",
            "no-attention-residual": "The residual round the attention is missing.",
            "no-feed_forward-residual": "The second residual is missing.",
            "old-residual": "The second residual adds the block's input. It must add "
            "what the first half gave.",
            "reads-the-input": "The feed-forward layer must read what the first half "
            "gave, and not the block's input.",
            "norm-before": "That is GPT-2's order. BERT normalises after each sum.",
            "norm-inside": "Normalise the sum, and not the layer's output alone.",
            "one-norm": "Each half has its own norm.",
            "mask-not-passed": "Pass the mask on to the attention.",
        },
    ),
)


def draw_berts(rng: Random) -> Inputs:
    for layers, (batch, length) in zip([2, 1, 2, 3], BATCHES, strict=True):
        sizes = 9, 7, 4, 2, 6, layers
        weights = draw_weights(rng, numpy_bert.bert_shapes(*sizes))
        ids, mask = draw_ids(rng, 9, batch, length), draw_mask(rng, batch, length)
        yield *sizes, weights, ids, mask


def all_states_and_forward(answer: Any, *inputs: Any) -> Any:
    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import seeded, stages_of

    def call(ids: Any, mask: Any) -> Any:
        states, last = bert.hidden_states(ids, mask), bert(ids, mask)
        if not isinstance(states, list | tuple) or not torch.is_tensor(last):
            advice = "`hidden_states` must return a list, and `forward` one tensor."
            raise Objection("wrong-type", advice)
        return torch.stack([*states, last])

    with seeded(0):
        bert = answer(*inputs[:6])
        return stages_of(bert, inputs[6], inputs[7:], call)


FIRST = "The list starts with the embeddings' output,"
BERT = step(
    "Bert",
    "BERT",
    20,
    "Build the blocks in a list comprehension, so that each is a new one, and wrap "
    "that list in `nn.ModuleList`.",
    "Start a list with the embeddings' output. Each block reads the last item of the "
    "list, and adds one.",
    **by_stages(
        "Bert",
        draw_berts,
        formula_of("bert", heads_at=3),
        {
            "no-embeddings": f"{FIRST} so it has `layers + 1` items.",
            "no-last": "The last block's output is missing from the list.",
            "noted-early": f"{FIRST} and then has each block's output, not its input.",
            "not-chained": "Each block must read what the one before it gave.",
            "forward-first": "`forward` returns the last of the hidden states.",
            "mask-not-passed": "Pass the mask on to every block.",
        },
        all_states_and_forward,
    ),
)

STEPS = (
    *(PAD, NORM, EMBEDDINGS, SPLIT, ATTEND, JOIN),
    *(SELF_ATTENTION, FEED_FORWARD, BLOCK, BERT),
)
