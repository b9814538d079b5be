"""Asking for an `nn.Module`: we give it our weights, and compare it stage by stage.

A case's inputs are the class's arguments, then the weights, then `forward`'s arguments.
"""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

import numpy as np

from course_utils.grading.plain import close, rounded
from course_utils.grading.question import Case, Fault, Mistake
from course_utils.questions.arrays import Inputs, by_formula

Stages = dict[str, Any]
Shapes = Mapping[str, tuple[int, ...]]

UNUSED = "unused "  # and the name of a weight that got no gradient


def draw_array(rng: Random, *shape: int, scale: float = 1) -> Any:
    """Nested lists of numbers that are short to read, and never zero."""
    if shape:
        return [draw_array(rng, *shape[1:], scale=scale) for _ in range(shape[0])]
    return round(scale * rng.choice([-1, 1]) * rng.randint(1, 15) / 10, 8)


def draw_weights(rng: Random, shapes: Shapes) -> dict[str, Any]:
    return {name: draw_array(rng, *shape) for name, shape in shapes.items()}


def split_case(inputs: tuple[Any, ...]) -> tuple[Any, dict[str, Any], Any]:
    place = [isinstance(value, dict) for value in inputs].index(True)
    return inputs[:place], inputs[place], inputs[place + 1 :]


def with_our_weights(answer: Any, *inputs: Any) -> Any:
    from course_utils.grading.trials import seeded, stages_of

    place = [isinstance(value, dict) for value in inputs].index(True)
    with seeded(0):
        return stages_of(answer(*inputs[:place]), inputs[place], inputs[place + 1 :])


def by_stages(
    name: str,
    draw_inputs: Callable[[Random], Inputs],
    formula: Callable[..., Stages],
    mistakes: Mapping[str, str],
    trial: Callable[..., Any] = with_our_weights,
) -> dict[str, Any]:
    """As `by_formula`, for a formula that gives the stages as `stages_of` does."""

    def describe(*inputs: Any) -> str:
        sizes, _, given = split_case(inputs)
        shown = [
            f"floats of shape {np.shape(x)}" if np.array(x).dtype == float else str(x)
            for x in given
        ]
        made = f"{name}({', '.join(map(str, sizes))})"
        return f"{made} with our weights, called on {' and '.join(shown)}"

    return by_formula(draw_inputs, formula, mistakes, alike=_same_result) | {
        "judge": _judge,
        "returns": dict[str, Any],
        "trial": trial,
        "describe": describe,
    }


def _same_result(got: Stages, expected: Stages) -> bool:
    return close(got.get("result"), expected["result"])


def _judge(got: Stages, case: Case) -> Fault | None:
    """Only the result is judged. The stages say where a wrong one went astray."""
    idle = [label.removeprefix(UNUSED) for label in got if label.startswith(UNUSED)]
    advice = f"No gradient reaches `{''.join(idle)}`: it is not used, or is detached."
    unused = [Mistake("unused-weight", advice)] if idle else []
    if _same_result(got, case.expected):
        return Fault(unused[0], evidence="The result is right.") if unused else None
    rows, before = [], "the start"
    for label, due in case.expected.items():
        if label not in got and label != "result":
            rows.append(f"{label:26} was never reached")
        elif close(own := got.get(label), due):
            rows.append(f"{label:26} right, of shape {_shape(due)}")
            before = _in_words(label)
        else:
            break
    if _shape(own) != _shape(due):
        rows.append(f"{label:26} of shape {_shape(own)}, and should be {_shape(due)}")
    else:
        rows += [f"{label:26} DIFFERS, in the right shape {_shape(due)}"]
        rows += _first_difference(own, due)
    advice = f"The fault lies between {before} and {_in_words(label)}."
    first, *others = *unused, Mistake(f"differs-{label.replace(' ', '-')}", advice)
    return Fault(first, tuple(others), "\n".join(rows))


def _in_words(label: str) -> str:
    side, _, layer = label.rpartition(" ")
    verb = "goes" if side == "into" else "comes"
    return f"what {verb} {side} `{layer}`" if side else "the result"


def _shape(value: Any) -> tuple[int, ...]:
    return (len(value), *_shape(value[0])) if value and type(value) is list else ()


def _first_difference(own: Any, due: Any, at: tuple[int, ...] = ()) -> list[str]:
    if len(_shape(due)) > 1:
        n = [*map(close, own, due)].index(False)
        return _first_difference(own[n], due[n], (*at, n))
    return [
        f"  at {list(at)}, expected: {rounded(due, 4)}",
        f"  at {list(at)}, got:      {rounded(own, 4)}",
    ]
