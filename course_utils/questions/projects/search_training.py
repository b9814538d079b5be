"""Project 4, last part: scoring a ranking, and teaching an encoder to rank."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.question import Case, Fault, Mistake
from course_utils.questions.arrays import Inputs, Rows, by_formula
from course_utils.questions.projects.search_vectors import draw_toy_table, toy_vectors
from course_utils.questions.projects.steps import first_finding, floats_of_tensors, step


def ndcg_of(ranking: list[int], grades: dict[int, int], k: int, slip: str = "") -> Any:
    def dcg(gains: list[int]) -> float:
        ranks = np.arange(len(gains)) + {"from-zero": 0, "from-two": 2}.get(slip, 1)
        worth = {"powers": 2.0 ** np.array(gains) - 1, "yes-or-no": np.sign(gains)}
        below = ranks if slip == "by-rank" else np.log2(ranks + 1)
        return float(np.sum(worth.get(slip, gains) / below))

    found = [grades.get(n, 0) for n in ranking[: None if slip == "found-uncut" else k]]
    pool = found if slip == "ideal-from-found" else list(grades.values())
    ideal = {
        "ideal-unsorted": pool,
        "ideal-rising": sorted(pool),
        "by-number": [grades[n] for n in sorted(grades, reverse=True)],
        "cut-first": sorted(pool[:k], reverse=True),
    }.get(slip, sorted(pool, reverse=True))
    best = dcg(ideal[: {"ideal-uncut": None, "ideal-short": len(found)}.get(slip, k)])
    return dcg(found) if slip == "not-divided" else dcg(found) / best if best else 0.0


def draw_rankings(rng: Random) -> Inputs:
    yield [7, 8, 9], {9: 1}, 10
    yield [7], {}, 10
    yield [], {7: 1}, 10
    for length in [1, 2, 3, 5] * 10:
        grades = {n: rng.randint(1, 3) for n in rng.sample(range(5), rng.randint(1, 4))}
        yield rng.sample(range(5), length), grades, rng.randint(1, 4)


IDEAL = "The ideal list has the highest grades first."
NDCG = step(
    "ndcg",
    "Score a ranking",
    15,
    "Write a helper for the DCG of a list of grades, and use it twice.",
    "The ideal list is made from `grades` alone, whatever was found.",
    returns=float,
    errors={
        "ZeroDivisionError": Mistake(
            "divides-by-zero",
            "Either ranks start at 0, so that the first logarithm is 0, or no passage "
            "is useful and the ideal DCG is 0.",
        ),
        "KeyError": Mistake("no-grade", "A passage that `grades` lacks has grade 0."),
    },
    **by_formula(
        draw_rankings,
        ndcg_of,
        {
            "ideal-from-found": "The ideal must include the passages that were missed.",
            "ideal-uncut": "The ideal list is cut to k too.",
            "ideal-short": "The ideal list is cut to k, however short the ranking.",
            "ideal-unsorted": IDEAL,
            "ideal-rising": IDEAL,
            "by-number": "The ideal is sorted by the passages' numbers. Sort the "
            "grades.",
            "cut-first": "Sort all the grades first, and then keep the best k.",
            "found-uncut": "Only the first k of the ranking count.",
            "not-divided": "That is the DCG. Divide it by the ideal one.",
            "from-two": "The first place is divided by log2(2), which is 1.",
            "from-zero": "The first rank is 1, not 0.",
            "by-rank": "Divide by log2(rank + 1), not by the rank.",
            "powers": "The gain here is the grade itself, not 2 ** grade - 1.",
            "yes-or-no": "The gain is the grade, which may be more than 1.",
        },
    ),
)


def in_batch(q: Rows, p: Rows, temperature: float, slip: str = "") -> Any:
    def charges(logits: Any) -> Any:
        right = logits[:, 0] if slip == "first-passage" else logits.diagonal()
        return np.logaddexp.reduce(logits, 1) - right

    scale = {"no-temperature": 1, "multiplies": temperature}.get(slip, 1 / temperature)
    logits = np.inner(q, p) * scale
    chances = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    return {
        "by-columns": charges(logits.T).mean(),
        "both-ways": (charges(logits) + charges(logits.T)).mean() / 2,
        "softmax-twice": charges(chances).mean(),
        "sums": charges(logits).sum(),
    }.get(slip, charges(logits).mean())


def draw_pairs(rng: Random) -> Inputs:
    yield [[1.0, 0.0], [0.0, 1.0]], [[1.0, 0.0], [0.0, 1.0]], 1.0
    units = [[0.6, 0.8], [-0.8, 0.6], [1.0, 0.0], [0.0, -1.0], [0.28, 0.96]]
    for count in [2, 3, 4] * 4:
        yield rng.sample(units, count), rng.sample(units, count), rng.choice([0.1, 0.5])
    yield units[:2], units[1::-1], 0.005


LOSS = step(
    "contrastive_loss",
    "The contrastive loss",
    15,
    "One matrix product gives every cosine, with a row for each question.",
    "That table is the logits of a classifier, and the right class for row i is i. "
    "`F.cross_entropy` takes both, and `torch.arange` makes the classes.",
    returns=float,
    trial=floats_of_tensors,
    **by_formula(
        draw_pairs,
        in_batch,
        {
            "no-temperature": "Divide the cosines by the temperature.",
            "multiplies": "Divide by the temperature. Do not multiply.",
            "by-columns": "Here each passage picks a question. A row must be one "
            "question against all the passages.",
            "both-ways": "Only the questions choose here. Leave out the other way.",
            "first-passage": "Question i must pick passage i, not passage 0.",
            "softmax-twice": "`cross_entropy` takes its own softmax. Give it logits.",
            "sums": "Take the mean over the questions, not the sum.",
        },
    ),
)


def draw_tasks(rng: Random) -> Iterator[Case]:
    """A question shares no token with its passage, so the match has to be learnt."""
    for count, temperature in [(3, 0.2), (4, 0.1)]:
        asking, telling = [0, *rng.sample(range(1, 6), 4)], rng.sample(range(6, 11), 5)
        questions = [[asking[n], asking[4]][: 1 + n % 2] for n in range(count)]
        passages = [[telling[n], telling[4]][: 2 - n % 2] for n in range(count)]
        table = draw_toy_table(rng, 11)
        q, p = toy_vectors(table, questions), toy_vectors(table, passages)
        inputs = questions, passages, temperature, table
        yield Case(inputs, float(in_batch(q, p, temperature)))


def forty_steps(answer: Any, questions: Any, passages: Any, *inputs: Any) -> Any:
    import torch

    from course_utils.grading.trials import ToyEncoder, Training, load_weights, seeded

    temperature, table = inputs
    with seeded(0), Training().watched() as training:
        load_weights(model := ToyEncoder(11, 3), {"table.weight": table})
        optimiser = torch.optim.Adam(model.parameters(), 0.1)
        given = model, optimiser, questions, passages, temperature
        first, *_ = [answer(*given) for _ in range(40)]
    returned = first if type(first) is float else None
    return model.table.weight, training.losses[0], returned


def judge_steps(got: tuple[Rows, float, float | None], case: Case) -> Fault | None:
    (questions, passages, temperature, start), (table, loss, returned) = (
        case.inputs,
        got,
    )
    q, p = toy_vectors(table, questions), toy_vectors(table, passages)
    last = in_batch(q, p, temperature)
    q, p = toy_vectors(start, questions), toy_vectors(start, passages)
    moved: Any = ~np.isclose(table, start).all(1)
    findings = {
        ("sides-swapped", "The questions come first in `contrastive_loss`."): (
            not np.isclose(loss, case.expected, 1e-3)
            and np.isclose(loss, in_batch(p, q, temperature), 1e-3)
        ),
        (
            "wrong-loss",
            f"The first loss is {loss:.3f}, and should be {case.expected:.3f}. Pool "
            "each side with its own mask, and pass on the temperature.",
        ): not np.isclose(loss, case.expected, 1e-3),
        (
            "one-side-learns",
            "Only one side learns. Both must go through the model with gradients on, "
            "so `embed` will not do.",
        ): not (moved[:6].any() and moved[6:].any()),
        ("learns-nothing", "The loss hardly falls. Step the optimiser given."): (
            last > 0.8 * case.expected
        ),
        ("not-the-loss", "Return the loss as a Python float: `loss.item()`."): (
            returned != loss
        ),
    }
    return first_finding(findings, f"The loss went from {loss:.3f} to {last:.3f}.")


STEP = step(
    "contrastive_step",
    "One step of training",
    20,
    "Each side goes through `pad_batch`, the model and `pool`, as one batch.",
    "Then come the three lines of every training loop: clear the old gradients, work "
    "out the new ones, and step.",
    draw=draw_tasks,
    returns=tuple[Rows, float, float | None],
    judge=judge_steps,
    trial=forty_steps,
    errors={
        "RuntimeError": Mistake(
            "no-gradient",
            "If the message speaks of gradients: `embed` turns them off, so call the "
            "model and `pool` yourself. If of sizes, each side needs its own mask.",
        )
    },
    describe=lambda questions, passages, temperature, table: (
        "40 calls, with a toy model, of\n"
        f"contrastive_step(model, optimiser, {questions}, {passages}, {temperature})"
    ),
)

STEPS = (NDCG, LOSS, STEP)
