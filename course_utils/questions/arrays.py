"""Small tables of numbers as plain data, for the questions about vectors."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.plain import close, rounded, to_plain
from course_utils.grading.question import Case, Fault, Judge, Mistake

Row = list[float]
Rows = list[Row]
Inputs = Iterator[tuple[Any, ...]]

IGNORE = -100  # the label of a place that is not scored
REFERENCE = (
    "course_utils.embeddings",
    "course_utils.retrieval",
    "course_utils.transformer",
    "bm25s",
    "faiss",
    "gensim",
    "pytrec_eval",
    "sentence_transformers",
    "transformers",
)


def draw_row(rng: Random, dim: int) -> Row:
    """Numbers that are short to read, and never zero."""
    return [rng.choice([-1, 1]) * rng.randint(1, 20) / 10 for _ in range(dim)]


def draw_rows(rng: Random, count: int, dim: int) -> Rows:
    return [draw_row(rng, dim) for _ in range(count)]


def whole(values: Any) -> Any:
    """The same row or table, times 5, as integers that are never zero."""
    if isinstance(values, list):
        return [whole(value) for value in values]
    return round(5 * values) or 1


def softmax(scores: Any) -> Any:
    raised = np.exp(scores)
    return raised / raised.sum(-1, keepdims=True)


def by_formula(
    draw_inputs: Callable[[Random], Inputs],
    formula: Callable[..., Any],
    mistakes: Mapping[str, str],
    *,
    alike: Callable[[Any, Any], bool] = close,
    judge: Judge | None = None,
) -> dict[str, Any]:
    """The `draw`, `judge` and `slips` of a question that has one right output.

    `formula(*inputs)` is that output. `formula(*inputs, slip=name)` is what comes of
    the mistake with that name, for which `mistakes` holds the advice. Where several
    fit, the first is named. Whole numbers must be exact, and floats `close`, unless
    there is a `judge`, which may also have something to say where no slip fits.
    """

    def draw(rng: Random) -> Iterator[Case]:
        for inputs in draw_inputs(rng):
            yield Case(inputs, rounded(to_plain(formula(*to_plain(inputs)))))

    def compare(got: Any, case: Case) -> Fault | None:
        return None if alike(got, case.expected) else Fault()

    slips = slips_of(formula, mistakes)
    return {"draw": draw, "judge": judge or compare, "slips": slips, "alike": alike}


def slips_of(
    formula: Callable[..., Any], mistakes: Mapping[str, str]
) -> dict[Mistake, Callable[..., Any]]:
    """A question's `slips`, from one function that commits whichever it is told to.

    A key may be "name/slip", for one of several ways to make the same mistake.
    """
    return {
        Mistake(key.split("/")[0], advice): partial(formula, slip=key.split("/")[-1])
        for key, advice in mistakes.items()
    }
