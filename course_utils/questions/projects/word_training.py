"""Project 2, second half: the model, its loss, and the loops that train it."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Case, Fault, Mistake
from course_utils.questions.arrays import Inputs, Rows, by_formula, draw_rows, whole
from course_utils.questions.projects.modules import by_stages, draw_weights
from course_utils.questions.projects.steps import (
    NO_GRADIENT,
    first_finding,
    floats_of_tensors,
    given_tensors,
    step,
)
from course_utils.questions.projects.word_pairs import chances_of


def logits_of(
    size: int, width: int, weights: Any, centres: Any, candidates: Any, slip: str = ""
) -> Any:
    inputs, outputs = (np.array(weights[f"{n}.weight"]) for n in ("inputs", "outputs"))
    tables = {"one-table": (inputs, inputs), "tables-swapped": (outputs, inputs)}
    first, second = tables.get(slip, (inputs, outputs))
    v, u = first[centres], second[candidates]
    products = (v if slip == "no-new-axis" else v[:, None]) * u
    logits = products.sum(-1)
    others = {
        "sigmoid": 1 / (1 + np.exp(-logits)),
        "mean": products.mean(-1),
        "wrong-axis": products.sum(1),
        "extra-axis": logits[..., None],
        "squeezed": logits.squeeze(),
        "every-centre": u @ v.T,
    }
    return {"out of inputs": v, "out of outputs": u, "result": others.get(slip, logits)}


def draw_models(rng: Random) -> Inputs:
    for size, width, batch, k in [
        (5, 3, 1, 2),
        (5, 3, 2, 1),
        (4, 2, 2, 2),
        (6, 4, 3, 2),
    ]:
        shapes = dict.fromkeys(["inputs.weight", "outputs.weight"], (size, width))
        candidates = [rng.sample(range(size), k) for _ in range(batch)]
        centres = rng.sample(range(size), batch)
        yield size, width, draw_weights(rng, shapes), centres, candidates
    yield size, width, draw_weights(rng, shapes), [0, 0], [[0, 1, 1], [2, 0, 0]]


def new_and_then_loaded(answer: Any, size: int, width: int, *inputs: Any) -> Any:
    from course_utils.grading import Objection
    from course_utils.grading.trials import seeded, stages_of

    with seeded(0):
        stages = stages_of(answer(size, width), inputs[0], inputs[1:])
        new = answer(500, 20)
    if new.outputs.weight.any():
        raise Objection("outputs-start", "`outputs` must start as all zeros.")
    mean, spread = new.inputs.weight.mean(), new.inputs.weight.std()
    if abs(mean) > 0.01 or not 0.09 < spread < 0.11:
        raise Objection(
            "inputs-start",
            f"`inputs` starts with a mean of {mean:.2f} and a standard deviation of "
            f"{spread:.2f}. They should be 0 and 0.1.",
        )
    return stages


MODEL = step(
    "SkipGram",
    "The model",
    20,
    "The two lookups have the shapes (batch, width) and (batch, k, width).",
    "Give the centres an axis of length 1 in the middle. They then broadcast against "
    "the k candidates, and a dot product is a product summed over the last axis.",
    **by_stages(
        "SkipGram",
        draw_models,
        logits_of,
        {
            "one-table": "The candidates' vectors come from `outputs`.",
            "tables-swapped": "Centres are looked up in `inputs`, and candidates in "
            "`outputs`.",
            "sigmoid": "Return the logits. The sigmoid belongs to the loss.",
            "mean": "A dot product is a sum, not a mean.",
            "wrong-axis": "Sum over the width, which is the last axis.",
            "extra-axis": "An axis of length 1 is left at the end. Remove it.",
            "squeezed": "A bare `squeeze()` removes every axis of length 1, even a "
            "batch of one. Name the axis.",
            "every-centre": "Each row's candidates meet only that row's centre.",
            "no-new-axis": "The centres need an axis in the middle, or broadcasting "
            "lines them up with the candidates and not with the rows.",
        },
        new_and_then_loaded,
    ),
)


def loss_of(logits: Rows, slip: str = "") -> Any:
    s = np.array(logits, float)
    true = {"last-is-true": -1}.get(slip, 0)
    signs = np.where(np.arange(s.shape[1]) == true % s.shape[1], 1, -1)
    signed = s * {"all-true": 1, "swapped": -signs}.get(slip, signs)
    charges = np.logaddexp(0, -signed)
    if slip == "overflows":
        charges = -np.log(1 / (1 + np.exp(-signed.astype(np.float32))))
    first, rest = charges[:, 0], charges[:, 1:]
    return {
        "sign": -charges.sum(1).mean(),
        "sums-the-batch": charges.sum(),
        "mean-of-all": charges.mean(),
        "mean-of-negatives": (first + rest.mean(1)).mean(),
        "sums-negatives": first.mean() + rest.sum(),
        "no-negatives": first.mean(),
        "one-negative": (first + rest[:, 0]).mean(),
        "minus-outside": (first - np.logaddexp(0, -s[:, 1:]).sum(1)).mean(),
        "each-row": charges.sum(1),
        "softmax": (np.logaddexp.reduce(s, 1) - s[:, 0]).mean(),
    }.get(slip, charges.sum(1).mean())


def draw_logits(rng: Random) -> Inputs:
    yield ([[0.0, 0.0, 0.0]],)
    yield ([[-200.0, 200.0]],)
    for rows, k in [(1, 2), (2, 2), (2, 3), (3, 4)] * 3:
        yield (draw_rows(rng, rows, k),)


LOSS = step(
    "sampling_loss",
    "The loss",
    15,
    "`logits[:, 0]` holds the true contexts, and `logits[:, 1:]` the negatives.",
    "`F.logsigmoid` is ln σ. Add up the negatives within each row, and only then take "
    "the mean over the rows.",
    returns=float,
    trial=floats_of_tensors,
    **by_formula(
        draw_logits,
        loss_of,
        {
            "overflows": "The sigmoid of -200 rounds to 0, whose logarithm is minus "
            "infinity. `F.logsigmoid` does both at once, and safely.",
            "sign": "The loss is minus the logarithm, so it is positive.",
            "sums-the-batch": "Take the mean over the rows, not their sum.",
            "mean-of-all": "Add up within a row. The mean is only over the rows.",
            "mean-of-negatives": "A row's negatives are added up, not averaged.",
            "sums-negatives": "The negatives are added up over the whole batch. Add "
            "them within each row, with `dim=1`.",
            "all-true": "A negative's logit needs a minus inside the sigmoid.",
            "minus-outside": "For a negative the minus goes inside: σ(-s).",
            "swapped": "The minus inside the sigmoid is for the negatives only.",
            "last-is-true": "The true context is in column 0.",
            "no-negatives": "The negatives are left out.",
            "one-negative": "Every column after the first is a negative.",
            "each-row": "Return one number: the mean over the rows.",
            "softmax": "Each logit gets a sigmoid of its own. There is no softmax.",
        },
    ),
)

EPOCHS = 6


def draw_pairings(rng: Random) -> Iterator[Case]:
    """Each word has one context, and the pairs come sorted."""
    for size, batch_size, k in [(6, 12, 2), (8, 15, 3)]:
        order = rng.sample(range(size), size)
        context_of = [order[order.index(word) - 1] for word in range(size)]
        pairs = [[word, context_of[word]] for word in range(size) for _ in range(16)]
        counts = [200, *rng.choices(range(10, 20), k=size - 1)]
        yield Case((pairs, counts, batch_size, k), context_of)


def six_epochs(answer: Any, pairs: Any, counts: Any, batch_size: int, k: int) -> Any:
    import torch

    from course_utils.grading.trials import Training, seeded

    centres_seen, others_seen = [], []

    class Model(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.inputs = torch.nn.Embedding(len(counts), 8)
            self.outputs = torch.nn.Embedding(len(counts), 8)
            self.outputs.weight.data *= 0

        def forward(self, centres: Any, candidates: Any) -> Any:
            centres_seen.append(centres.tolist())
            others_seen.append(candidates)
            u, v = self.outputs(candidates), self.inputs(centres)
            return torch.einsum("bkw,bw->bk", u, v)

    with seeded(k), Training().watched() as training:
        model = Model()
        optimiser = torch.optim.Adam(model.parameters(), 0.05)
        given = torch.tensor(pairs), torch.tensor(counts), batch_size, k
        returned = [answer(model, optimiser, *given) for _ in range(6)]
    return {
        "table": model.inputs.weight @ model.outputs.weight.T,
        "steps": training.steps,
        "losses": training.losses,
        "returned": returned[0] if type(returned[0]) is float else None,
        "centres": centres_seen,
        "others": others_seen,
    }


def judge_epoch(got: dict[str, Any], case: Case) -> Fault | None:
    pairs, counts, batch_size, k = case.inputs
    table, batches = np.array(got["table"]), -(-len(pairs) // batch_size)
    right = (table.argmax(1) == case.expected).mean()
    contexts = EPOCHS * np.bincount([context for _, context in pairs])
    seen = [i for one in got["others"] for i in np.ravel(one)]
    drawn = np.bincount(seen, minlength=len(counts)) - contexts
    negatives = [str(np.array(one)[:, -1]) for one in got["others"] if len(one) > 9]
    weights = np.array(counts) ** 0.75
    first = got["losses"][:batches]
    findings = {
        (
            "wrong-steps",
            f"An epoch took {got['steps'] / EPOCHS:g} steps, and should take "
            f"{batches}: one for each batch. Is `return` inside the loop?",
        ): got["steps"] != EPOCHS * batches,
        ("not-shuffled", "The pairs come in their old order. Use `make_batches`."): (
            all(len({*centres}) < 3 for centres in got["centres"])
        ),
        (
            "wrong-negatives",
            "Each row needs its true context and `k` negatives, and no more.",
        ): drawn.sum() != EPOCHS * len(pairs) * k,
        (
            "columns-swapped",
            "It has learnt the pairs backwards. Column 0 is the centre.",
        ): right < 0.8 and (table.argmax(0) == case.expected).mean() > 0.8,
        (
            "learns-nothing",
            "It has not learnt the contexts. The true context must be the first "
            "column of the candidates, in the same row as its centre.",
        ): right < 0.8,
        ("wrong-noise", "Draw the negatives from `counts`, with `draw_negatives`."): (
            abs(drawn[0] / max(drawn.sum(), 1) - weights[0] / weights.sum()) > 0.1
        ),
        ("same-negatives", "Batches share their negatives. Draw afresh for each."): (
            len({*negatives}) < len(negatives) / 2
        ),
        ("not-a-float", "Return a Python float: `loss.item()` gives one."): (
            got["returned"] is None
        ),
        (
            "wrong-mean",
            f"The first epoch's batches had a mean loss of {np.mean(first):.3f}, but "
            f"it returned {got['returned'] or 0:.3f}. Add up every batch's loss, and "
            "divide by the number of batches.",
        ): not np.isclose(got["returned"] or 0, np.mean(first), rtol=1e-3),
    }
    evidence = f"{right:.0%} of the words now score their own context highest."
    return first_finding(findings, evidence)


EPOCH = step(
    "train_epoch",
    "One pass over the pairs",
    30,
    "For each batch, `batch[:, 0]` holds the centres. `batch[:, 1:]` holds the true "
    "contexts as one column, ready to stand in front of the negatives.",
    "Draw as many rows of negatives as this batch has, since the last may be short. "
    "`torch.cat` along axis 1 puts them beside the contexts.",
    "Then come the three lines of every training loop: clear the old gradients, work "
    "out the new ones, and step.",
    draw=draw_pairings,
    returns=dict[str, Any],
    judge=judge_epoch,
    trial=six_epochs,
    errors=NO_GRADIENT,
    describe=lambda pairs, counts, batch_size, k: (
        f"Six calls of train_epoch, with batch_size={batch_size} and k={k}, on "
        f"{len(pairs)} pairs\nin which each of {len(counts)} words has one context."
    ),
)


def draw_topics(rng: Random) -> Iterator[Case]:
    """A sentence keeps to one topic of three, but for word 0, which is everywhere."""
    for width, window, t, epochs in [(6, 2, 0.02, 4), (8, 3, 0.01, 5)]:
        words = rng.sample(range(1, 13), 12)
        topics = [words[:4], words[4:8], words[8:]]
        ids = [w for n in range(90) for w in rng.choices([0] * 4 + topics[n % 3], k=12)]
        owners = [place // 12 for place in range(len(ids))]
        counts = np.bincount(ids).tolist()
        yield Case((ids, owners, counts, width, window, t, epochs, 32), topics)
    ids, owners = [0, 1, 2, 3] * 50, [place // 2 for place in range(200)]
    yield Case((ids, owners, [50] * 4, 8, 2, 0.1, 3, 16), [])


def whole_run(answer: Any, *inputs: Any) -> Any:
    from unittest.mock import Mock, patch

    import torch

    from course_utils.grading import Objection
    from course_utils.grading.trials import Training, on_tensors, seeded, tensor

    names = getattr(answer, "__globals__", {})
    spies = {
        n: Mock(wraps=names[n]) for n in ["draw_kept", "train_epoch"] if n in names
    }
    with seeded(0), patch.dict(names, spies), Training().watched() as training:
        table = tensor(on_tensors(answer, *inputs))
    if table.requires_grad:
        raise Objection(
            "not-detached", "The table still asks for gradients. Detach it."
        )
    thinnings, epochs = (
        [call.args for call in spies.get(name, Mock()).mock_calls if call.args]
        for name in ("draw_kept", "train_epoch")
    )
    if len(thinnings) == 1:
        advice = "The text is thinned only once. Draw again in every epoch, so that "
        raise Objection("thins-once", f"{advice}each sees other occurrences.")
    if len(thinnings) == 2 * inputs[6]:
        raise Objection("two-masks", "`ids` and `owners` must share one mask.")
    if len({len(given[0]) for given in thinnings}) > 1:
        advice = "Each epoch thins what the last one left, so the text shrinks. Give "
        raise Objection("shrinks", f"{advice}the thinned ids a name of their own.")
    if any(given[3:] and given[3].tolist() != inputs[2] for given in epochs):
        raise Objection(
            "other-counts", "Pass `counts` on to `train_epoch` as they are."
        )
    for weight, was in training.at_first.items():
        if torch.equal(weight, table) and not was.any():
            raise Objection("wrong-table", "That is the table `outputs`, not `inputs`.")
    if [optimiser.defaults["lr"] for optimiser in training.optimisers] != [0.01]:
        raise Objection("wrong-rate", "The optimiser's learning rate must be 0.01.")
    if round(training.losses[0] / 0.693) != 4:  # each candidate starts at ln 2
        raise Objection("wrong-negatives", "Train with 3 negatives for each pair.")
    return table, training.steps


def expected_steps(case: Case, thins: bool = True) -> float:
    ids, owners, counts, _, window, t, epochs, batch_size = case.inputs
    keep = chances_of(counts, t if thins else 1)[ids].reshape(owners[-1] + 1, -1)
    lengths = (np.random.default_rng(0).random((50, *keep.shape)) < keep).sum(-1)
    pairs = sum(2 * (lengths - d).clip(0).sum(1) for d in range(1, window + 1))
    return float(epochs * np.ceil(pairs / batch_size).mean())


def judge_vectors(got: tuple[Rows, int], case: Case) -> Fault | None:
    (table, steps), due = got, expected_steps(case)
    counts, width = case.inputs[2:4]
    if [len(row) for row in table] != [width] * len(counts):
        advice = f"The table must have the shape ({len(counts)}, {width})."
        return Fault(Mistake("wrong-shape", advice), evidence=f"got {len(table)} rows.")
    topic_of = {word: n for n, topic in enumerate(case.expected) for word in topic}
    nearest = {word: 1 + by_cosine(table[1:], word - 1, 1)[0] for word in topic_of}
    right = np.mean([topic_of[a] == topic_of[b] for a, b in nearest.items()] or [True])
    findings = {
        (
            "not-thinned",
            "It trains on the whole text. Keep only the places that `draw_kept` gives.",
        ): steps == expected_steps(case, thins=False) > due,
        (
            "wrong-steps",
            f"It took {steps} steps, where these settings give about {due:.0f}. Are "
            "`epochs`, `window`, `t` and `batch_size` all used? Each epoch must thin "
            "the whole text, and not what the last one left.",
        ): abs(steps / due - 1) > 0.18,
        (
            "learns-nothing",
            "Words of one topic are not close. Thin `ids` and `owners` with the same "
            "mask, and train with Adam.",
        ): right < 0.8,
    }
    share = f"{right:.0%} of the words have their nearest neighbour in their topic."
    return first_finding(findings, share if topic_of else f"It took {steps} steps.")


VECTORS = step(
    "train_vectors",
    "The whole run",
    25,
    "Before the loop: the model, the optimiser and the chances. Inside it: the mask, "
    "the pairs and `train_epoch`.",
    "Index `ids` and `owners` with the same mask, and give the results new names, so "
    "that the next epoch starts from the whole text again.",
    draw=draw_topics,
    returns=tuple[Rows, int],
    judge=judge_vectors,
    trial=whole_run,
    describe=lambda ids, owners, counts, *settings: (
        f"train_vectors(ids, owners, counts, {', '.join(map(str, settings))})\n"
        f"on {owners[-1] + 1} sentences, each of which keeps to one topic."
    ),
)


def nearness(table: Rows, word: int, slip: str = "") -> Any:
    rows = np.array(table, float)
    unit = rows / np.linalg.norm(rows, axis=int(slip != "wrong-axis"), keepdims=True)
    others = {
        "dot-products": rows @ rows[word],
        "taxi-length": rows / abs(rows).sum(1, keepdims=True) @ rows[word],
        "distance": -np.linalg.norm(rows - rows[word], axis=1),
        "farthest": -unit @ unit[word],
    }
    return others.get(slip, unit @ unit[word])


def by_cosine(table: Rows, word: int, k: int, slip: str = "") -> list[int]:
    near = nearness(table, word, slip)
    if slip not in ("itself", "drops-late"):
        near[word] = 0 if slip == "zero-for-itself" else -np.inf
    order = np.argsort(-(np.delete(near, word) if slip == "renumbers" else near))
    return [int(i) for i in order[slip == "drops-late" : k]]


def draw_tables(rng: Random) -> Inputs:
    yield [[1.0, 0.0], [5.0, 5.0], [0.5, 0.1], [-1.0, 0.0]], 0, 3
    yield [[1.0, 0.0], [5.0, 5.0], [0.5, 0.1], [-1.0, 0.0]], 0, 2
    yield [[1.0, 0.2], [1.0, -0.1], [1.0, 0.45]], 0, 1
    for size in [3, 4, 6] * 10:
        table, word = draw_rows(rng, size, 2), rng.randrange(size)
        table[-1] = [float(x) for x in whole(table[-1])]
        if np.diff(np.sort(nearness(table, word))).min() > 1e-3:
            yield table, word, rng.randint(1, size - 1)


NEAREST = step(
    "nearest",
    "Ask the table a question",
    15,
    "`F.normalize(table, dim=1)` scales every row to length 1. One product then gives "
    "all the cosines.",
    "Set the word's own cosine to minus infinity, and use `topk`.",
    returns=list[int],
    trial=given_tensors,
    **by_formula(
        draw_tables,
        by_cosine,
        {
            "itself": "A word is not its own neighbour.",
            "drops-late": "Leaving the word out makes k - 1. Take one more first.",
            "zero-for-itself": "0 still beats a negative cosine. Use minus infinity.",
            "dot-products": "A long vector wins any dot product. Scale the rows to "
            "length 1.",
            "taxi-length": "The second argument of `F.normalize` is not the axis. "
            "Write `dim=1`.",
            "distance": "That is by distance. Use the cosine.",
            "wrong-axis": "Scale each row to length 1, not each column.",
            "farthest": "These are the farthest. The highest cosine comes first.",
            "renumbers": "Deleting a row changes the ids of those after it.",
        },
    ),
)

STEPS = (MODEL, LOSS, EPOCH, VECTORS, NEAREST)
