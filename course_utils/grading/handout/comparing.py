"""Finding out whether a table can take a judge's place, by trying outputs on it."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from course_utils.grading.changes import within
from course_utils.grading.plain import conform, to_plain
from course_utils.grading.question import Case, Question

Put = Callable[[Any], Any]  # gives the whole output, with one part of it replaced


def margins_of(
    question: Question, case: Case, others: Sequence[Any]
) -> tuple[float, float] | None:
    """The absolute and the relative margin with which `within` acts as the judge does.

    None, if the two still differ on the right output, on one near it, or on `others`.
    """
    accepts = partial(passes, question, case)
    right = to_plain(case.expected)
    parts = list(_parts(right, lambda whole: whole))
    floats = sorted(
        (p for p in parts if type(p[0]) is float and math.isfinite(p[0])),
        key=lambda p: abs(p[0]),
    )
    absolute = relative = 0.0
    if floats:
        (small, put_small), (large, put_large) = floats[0], floats[-1]
        narrow, wide = (
            _reach(small, put_small, accepts),
            _reach(large, put_large, accepts),
        )
        if abs(large) > 2 * abs(small):
            relative = max(0, (wide - narrow) / (abs(large) - abs(small)))
        absolute = max(wide - relative * abs(large), narrow - relative * abs(small))
    outputs = [right, *others]
    for part, put in parts:
        margin = absolute + relative * abs(part) if isinstance(part, float) else 0
        outputs += map(put, _near(part, margin))
    for output in outputs:
        is_of_its_type = output is right or _conforms(output, question)
        if is_of_its_type and accepts(output) != within(
            output, right, absolute, relative
        ):
            return None
    return absolute, relative


def passes(question: Question, case: Case, output: Any) -> bool:
    try:
        return not question.judge(conform(output, question.returns), case)
    except Exception:  # no answer could give this, or it is plainly wrong
        return False


def _conforms(output: Any, question: Question) -> bool:
    try:
        conform(output, question.returns)
    except TypeError:
        return False
    return True


def _parts(value: Any, put: Put) -> Iterator[tuple[Any, Put]]:
    """The value, and its first, middle and last parts at every depth."""
    yield value, put
    keys: list[Any] = []
    if isinstance(value, list | tuple | dict) and value:
        every = list(value) if isinstance(value, dict) else range(len(value))
        keys = [*dict.fromkeys([every[0], every[len(every) // 2], every[-1]])]
    for key in keys:

        def put_inside(new: Any, key: Any = key) -> Any:
            if isinstance(value, dict):
                return put(value | {key: new})
            return put(type(value)([*value[:key], new, *value[key + 1 :]]))

        yield from _parts(value[key], put_inside)


def _reach(number: float, put: Put, accepts: Callable[[Any], bool]) -> float:
    """How far the number can be raised and still pass, by bisecting the exponent."""
    low, high = math.log10(abs(number) or 1) - 18, math.log10(abs(number) + 1) + 3
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if accepts(put(number + 10**middle)) else (low, middle)
        )
    return float(10**low)


def _near(value: Any, margin: float) -> Iterator[Any]:
    if isinstance(value, float) and math.isfinite(value):
        far = 20 * margin + 1e-12 * (1 + abs(value))
        yield from (value + margin / 20, value - margin / 20, value + far, value - far)
    elif isinstance(value, str):
        yield from (value.swapcase(), f"{value} ", value[::-1])
    elif isinstance(value, int):
        yield from (value - 1, value + 1)
    elif isinstance(value, list | tuple):
        yield from (value[::-1], value[1:], [*value, *value[:1]])
