"""What the steps of all the projects share."""

from typing import Any

from course_utils.grading.question import Fault, Mistake, Question
from course_utils.questions import arrays

REFERENCE = (*arrays.REFERENCE, "course_utils.tokenization", "tiktoken", "tokenizers")
NO_GRADIENT = {
    "RuntimeError": Mistake(
        "torch-refuses",
        "If the message speaks of sizes, print the shapes: the last batch may be "
        "short. If of gradients, something on the way to the loss is under `no_grad`, "
        "or has been turned into a plain number.",
    )
}


def step(name: str, title: str, minutes: int, *hints: str, **more: Any) -> Question:
    """A question whose level and points follow from how long it takes."""
    points = 1 if minutes <= 10 else 2 if minutes <= 20 else 3
    forbids = (*REFERENCE, *more.pop("forbids", ()))
    return Question(
        id=name,
        title=title,
        level="warm-up" if points == 1 else "core" if points == 2 else "challenge",
        kind="implement",
        points=points,
        minutes=minutes,
        hints=hints,
        forbids=forbids,
        **more,
    )


def first_finding(findings: dict[tuple[str, str], Any], evidence: str) -> Fault | None:
    """From (name, advice) -> whether it holds. No finding means a right answer."""
    fitting = [Mistake(*mistake) for mistake, holds in findings.items() if holds]
    return Fault(fitting[0], tuple(fitting[1:]), evidence) if fitting else None


# The trials that several steps use.


def floats_of_tensors(answer: Any, *inputs: Any) -> Any:
    from course_utils.grading.trials import check_gradient, on_tensors, tensor

    result = tensor(on_tensors(answer, *inputs))
    check_gradient(answer, inputs)
    return result


def given_tensors(answer: Any, *inputs: Any) -> Any:
    from course_utils.grading.trials import on_tensors

    return on_tensors(answer, *inputs)
