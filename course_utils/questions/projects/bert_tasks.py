"""Project 3, second half: the heads, the published weights, and fine-tuning."""

import re
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Case, Fault, Mistake
from course_utils.questions.arrays import Inputs, by_formula
from course_utils.questions.projects.bert_formulas import (
    formula_of,
    linear_shapes,
    norm_shapes,
    within,
)
from course_utils.questions.projects.bert_layers import (
    BATCHES,
    EPSILON,
    draw_ids,
    draw_mask,
)
from course_utils.questions.projects.modules import by_stages, draw_array, draw_weights
from course_utils.questions.projects.steps import NO_GRADIENT, first_finding, step

LOGITS = "Return the logits. The softmax is left to whoever needs it."


def draw_heads(rng: Random) -> Inputs:
    layers = within(dense=linear_shapes(4, 4), norm=norm_shapes(4))
    for batch, length in BATCHES:
        weights = draw_weights(rng, {**layers, "bias": (9,)})
        yield 4, 9, weights, draw_array(rng, batch, length, 4), draw_array(rng, 9, 4)
    weights = draw_weights(rng, {**layers, "bias": (4,)})
    for name in ("dense.weight", "dense.bias"):  # so small that ε shows
        weights[name] = draw_array(rng, *layers[name], scale=0.001)
    yield 4, 4, weights, draw_array(rng, 2, 4, 4), draw_array(rng, 4, 4)


def new_and_then_loaded(answer: Any, width: int, size: int, *inputs: Any) -> Any:
    from course_utils.grading import Objection
    from course_utils.grading.trials import seeded, stages_of

    with seeded(0):
        stages = stages_of(answer(width, size), inputs[0], inputs[1:])
        if answer(width, size).bias.any():
            raise Objection("start", "`bias` must start as zeros.")
    return stages


HEAD = step(
    "MaskedTokenHead",
    "The masked-token head",
    15,
    "`bias` belongs to no layer, so make it as you made the weights of `LayerNorm`.",
    "The states are (batch, length, width), and the table is (vocab_size, width). One "
    "matrix product gives every dot product, once the table is transposed.",
    **by_stages(
        "MaskedTokenHead",
        draw_heads,
        formula_of("head"),
        {
            "no-activation": "GELU is missing after `dense`.",
            "relu": "That is ReLU. BERT's activation function is GELU.",
            "gelu-last": "GELU comes before the norm.",
            "no-norm": "The vectors must go through `norm` before they meet the table.",
            "other-epsilon": EPSILON,
            "no-last-bias": "`bias` is not added to the logits.",
            "softmax": LOGITS,
        },
        new_and_then_loaded,
    ),
)

LAYERS = {
    "embeddings.word_embeddings": "embeddings.tokens",
    "embeddings.position_embeddings": "embeddings.positions",
    "embeddings.token_type_embeddings": "embeddings.segments",
    "embeddings.LayerNorm": "embeddings.norm",
    "attention.self.query": "attention.query",
    "attention.self.key": "attention.key",
    "attention.self.value": "attention.value",
    "attention.output.dense": "attention.output",
    "attention.output.LayerNorm": "attention_norm",
    "intermediate.dense": "feed_forward.up",
    "output.dense": "feed_forward.down",
    "output.LayerNorm": "feed_forward_norm",
    "cls.predictions.transform.dense": "head.dense",
    "cls.predictions.transform.LayerNorm": "head.norm",
    "cls.predictions": "head",
}
NAME = re.compile(r"(bert\.)?(?:encoder\.layer\.(\d+)\.)?(.*)\.(\w+)")
NAME_SLIPS = {
    "short-rule-first": {
        "attention.output.dense": "attention.feed_forward.down",
        "attention.output.LayerNorm": "attention.feed_forward_norm",
    },
    "halves-confused": {
        "attention.output.dense": "feed_forward.down",
        "attention.output.LayerNorm": "feed_forward_norm",
    },
    "up-down-swapped": {
        "intermediate.dense": "feed_forward.down",
        "output.dense": "feed_forward.up",
    },
    "norms-swapped": {
        "attention.output.LayerNorm": "feed_forward_norm",
        "output.LayerNorm": "attention_norm",
    },
    "no-head-bias": {"cls.predictions": ""},
}


def renamed(name: str, slip: str = "") -> str | None:
    name = name.lstrip("bert.") if slip == "strips-letters" else name
    ((prefix, number, layer, end),) = NAME.findall(name)
    if slip == "long-numbers" and number[1:]:
        return None
    if slip == "zero-is-false" and number == "0":
        number = ""
    if slip == "needs-prefix" and number and not prefix:
        return None
    if slip == "by-prefix":
        layer = next((key for key in LAYERS if layer.startswith(key)), layer)
    ours = (LAYERS | NAME_SLIPS.get(slip, {})).get(layer)
    if not ours:
        return name.removeprefix("bert.") if slip == "keeps-the-rest" else None
    ends = {"gamma": "weight", "beta": "bias"}
    ends = {"old-ends": {}, "ends-swapped": {"gamma": "bias", "beta": "weight"}}.get(
        slip, ends
    )
    block = f"blocks.{number[: 1 if slip == 'one-digit' else None]}." * bool(number)
    return f"{prefix * (slip == 'keeps-prefix')}{block}{ours}.{ends.get(end, end)}"


def draw_names(rng: Random) -> Inputs:
    yield ("bert.encoder.layer.11.output.LayerNorm.gamma",)
    yield ("embeddings.word_embeddings.weight",)
    yield from [
        ("encoder.layer.0.output.dense.bias",),
        ("bert.encoder.layer.3.output.dense.bias",),
    ]
    yield from [("cls.predictions.bias",), ("cls.seq_relationship.weight",)]
    yield from [("cls.predictions.decoder.weight",), ("encoder.layer.0.adapter.bias",)]
    for prefix, ends in [("bert.", ("gamma", "beta")), ("", ("weight", "bias"))]:
        yield from [
            (f"{prefix}pooler.dense.bias",),
            (f"{prefix}embeddings.position_ids",),
        ]
        for layer in list(LAYERS)[:-1]:
            block = f"encoder.layer.{rng.choice([0, 3] if prefix else [10, 11])}."
            start = {"emb": prefix, "cls": ""}.get(layer[:3], prefix + block)
            usual = ("weight",) if layer.endswith("embeddings") else ("weight", "bias")
            for end in ends if layer.endswith("Norm") else usual:
                yield (f"{start}{layer}.{end}",)


RENAME = step(
    "our_name",
    "The published weights' names",
    25,
    "Take the name apart into three: the block's number if it has one, the layer, and "
    "the last word. Translate each, and put them together again.",
    "`removeprefix` drops a start if it is there, and `rpartition` cuts at the last "
    "dot. The layer is then a key of `THEIRS_TO_OURS`, or else is not wanted.",
    "If you use `replace`, mind that `output.dense` is also the end of "
    "`attention.output.dense`. Looking up the whole layer avoids that.",
    returns=str | None,
    errors={
        "KeyError": Mistake(
            "not-in-the-table",
            "Return None for a layer that the table lacks. Before you look one up, "
            "take off `bert.`, the block's number and the last word.",
        )
    },
    **by_formula(
        draw_names,
        renamed,
        {
            "old-ends": "`gamma` and `beta` are old names for `weight` and `bias`.",
            "ends-swapped": "`gamma` is the weight, and `beta` the bias.",
            "keeps-prefix": "Drop `bert.` from the start.",
            "strips-letters": "`lstrip` takes off letters, and so the e of `encoder` "
            "too. Use `removeprefix`.",
            "long-numbers": "A block's number may have two digits.",
            "by-prefix": "The whole layer must be in the table, not just its start.",
            "zero-is-false": "Block 0 loses its start, since `if` reads 0 as no.",
            "needs-prefix": "A block's weight need not start with `bert.`.",
            "one-digit": "A block's number may have two digits.",
            "keeps-the-rest": "A weight that we have no place for must give None.",
            "short-rule-first": "`output.dense` is also the end of "
            "`attention.output.dense`. Match the whole layer.",
            "halves-confused": "`output.dense` is also the end of "
            "`attention.output.dense`. Match the whole layer.",
            "up-down-swapped": "`intermediate` is `up`, and `output` is `down`.",
            "norms-swapped": "The two norms of a block are swapped.",
            "no-head-bias": "`cls.predictions.bias` is wanted: it is `head.bias`.",
        },
    ),
)


def draw_classifiers(rng: Random) -> Inputs:
    shapes = {"bert.table.weight": (9, 4), **within(output=linear_shapes(4, 3))}
    for batch, length in BATCHES:
        ids, mask = draw_ids(rng, 9, batch, length), draw_mask(rng, batch, length)
        yield 4, 3, draw_weights(rng, shapes), ids, mask


def over_a_toy(answer: Any, width: int, classes: int, *inputs: Any) -> Any:
    from course_utils.grading.trials import ToyEncoder, seeded, stages_of

    with seeded(0):
        model = answer(width, classes, ToyEncoder(9, width))
        return stages_of(model, inputs[0], inputs[1:])


CLS = "Take place 0 of every text, which is `[:, 0]`,"
CLASSIFIER = step(
    "Classifier",
    "A head for labels",
    10,
    "Storing a module on `self` makes its weights part of yours.",
    "The states are (batch, length, width). You want place 0 of the middle axis.",
    **by_stages(
        "Classifier",
        draw_classifiers,
        formula_of("classifier"),
        {
            "first-text": f"{CLS} and not the first text, `[0]`.",
            "last-token": f"{CLS} and not the last place, which may be padding.",
            "mean-of-tokens": f"{CLS} and not the mean of all the places.",
            "every-token": f"{CLS} so that a text gets one row of logits.",
            "keeps-the-axis": f"{CLS} and so drop that axis.",
            "mask-not-passed": "Pass the mask on to `bert`.",
            "softmax": LOGITS,
        },
        over_a_toy,
    ),
)


def draw_reviews(rng: Random) -> Iterator[Case]:
    """One telling word decides each label. The examples come sorted by label."""
    for count, epochs, batch_size in [(81, 4, 8), (99, 5, 12), (90, 4, 10)]:
        telling = rng.sample(range(1, 5), 4)
        texts: dict[tuple[int, ...], int] = {}
        while len(texts) < count + 20:
            kind = len(texts) % 4
            text = [telling[kind], *rng.choices(range(5, 12), k=rng.randint(1, 3))]
            texts.setdefault(tuple(rng.sample(text, len(text))), kind % 2)
        rows = [(list(text), label) for text, label in texts.items()]
        examples, test = sorted(rows[:count], key=lambda row: row[1]), rows[count:]
        inputs = examples, epochs, batch_size, 0.1, [text for text, _ in test]
        yield Case(inputs, [label for _, label in test])


def tuned_and_tested(answer: Any, examples: Any, *inputs: Any) -> Any:
    import torch

    from course_utils.grading.trials import ToyEncoder, Training, seeded

    *settings, test = inputs
    batches, logits = [], []

    class Model(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert, self.output = ToyEncoder(12, 8), torch.nn.Linear(8, 2)
            self.bert.table.weight.data *= 0.1

        def forward(self, ids: Any, mask: Any) -> Any:
            batches.append([row[real] for row, real in zip(ids, mask, strict=True)])
            logits.append(self.output(self.bert(ids, mask)[:, 0]))
            return logits[-1]

    Model.forward.__qualname__ = "model.forward"  # as a TypeError will name it
    with seeded(0), Training().watched() as training:
        model = Model()
        returned = answer(model, list(examples), *settings)
    facts = {
        "batches": list(batches),
        "logits": list(logits),
        "losses": training.losses,
        "returned": returned if {*map(type, returned or [])} == {float} else [],
        "rates": [optimiser.defaults["lr"] for optimiser in training.optimisers],
    }
    rows = [torch.tensor([text]) for text in test]
    return facts | {"labels": [model(ids, ids > 0).argmax() for ids in rows]}


def judge_tuning(got: dict[str, Any], case: Case) -> Fault | None:
    examples, epochs, batch_size, rate, _ = case.inputs
    label_of = {tuple(text): label for text, label in examples}
    seen = [tuple(text) for batch in got["batches"] for text in batch]
    rounds = [seen[n : n + len(examples)] for n in range(0, len(seen), len(examples))]
    whole = len(examples) // batch_size * batch_size
    starts = range(0, len(examples), batch_size)
    sizes = [len(examples[start : start + batch_size]) for start in starts]
    right = np.mean(np.equal(got["labels"], case.expected))
    charges = [
        np.mean(
            [
                np.logaddexp(*row) - row[label_of.get(tuple(text), 0)]
                for text, row in zip(batch, rows, strict=True)
            ]
        )
        for batch, rows in zip(got["batches"], got["logits"], strict=True)
    ]

    def equal(values: list[float]) -> bool:
        return len(values) == len(charges) and np.allclose(values, charges, atol=1e-4)

    findings = {
        (
            "wrong-mask",
            "The model is given padding as if it were text. Pass it the ids and the "
            "mask of `pad_batch`.",
        ): not {*seen} <= {*label_of},
        ("drops-the-last", "An epoch's last batch may be short, but must be used."): (
            whole < len(examples) and len(seen) == epochs * whole
        ),
        (
            "wrong-epochs",
            f"The model saw {len(seen)} texts, where {epochs} epochs hold "
            f"{epochs * len(examples)}. Check both loops, and where `return` stands.",
        ): len(rounds) != epochs or len(rounds[-1]) != len(examples),
        ("not-each-once", "Each epoch must use every example once."): any(
            sorted(texts) != sorted(label_of) for texts in rounds
        ),
        ("batch-size", "Each batch but an epoch's last has `batch_size` examples."): (
            [*map(len, got["batches"])] != epochs * sizes
        ),
        ("not-shuffled", "The examples come in their old order. Shuffle them."): (
            [*label_of] in rounds
        ),
        ("shuffled-once", "Every epoch has the same order. Shuffle before each."): (
            rounds[:1] == rounds[1:2]
        ),
        (
            "wrong-loss",
            "The loss is not the mean cross-entropy of the batch. `F.cross_entropy` "
            "takes the logits themselves, with no softmax, and each text's own label.",
        ): not equal(got["losses"]),
        ("wrong-rate", "Give the optimiser `rate` as its learning rate."): (
            got["rates"] != [rate]
        ),
        ("learns-nothing", "It has not learnt the task. Is the optimiser AdamW?"): (
            right < 0.8
        ),
        (
            "wrong-losses",
            "Return a list with the loss of every step, as floats: `loss.item()`.",
        ): not equal(got["returned"]),
    }
    return first_finding(findings, f"It then gets {right:.0%} of 20 new texts right.")


TUNE = step(
    "fine_tune",
    "The training loop",
    30,
    "Two loops: over the epochs, and within each over the starts of the batches. "
    "`random.sample(examples, len(examples))` is a shuffled copy.",
    "From a slice of the examples, take the rows of ids for `pad_batch`, and make a "
    "tensor of the labels.",
    "Then come the three lines of every training loop: clear the old gradients, work "
    "out the new ones, and step.",
    draw=draw_reviews,
    returns=dict[str, Any],
    judge=judge_tuning,
    trial=tuned_and_tested,
    errors=NO_GRADIENT,
    describe=lambda examples, epochs, batch_size, rate, test: (
        f"fine_tune(model, examples, {epochs}, {batch_size}, {rate}), with a toy model "
        f"and {len(examples)} texts\nin which one word decides the label."
    ),
)

STEPS = (HEAD, RENAME, CLASSIFIER, TUNE)
