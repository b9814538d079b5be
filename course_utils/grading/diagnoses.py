"""What can be said of wrong outputs without knowing the question.

Each finding holds for every failing case. It has two halves: how the outputs are wrong,
and what the failing inputs have in common.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from course_utils.grading.caller import Outcome
from course_utils.grading.plain import close
from course_utils.grading.question import Case, Mistake
from course_utils.grading.traits import shared_trait

Failures = Sequence[tuple[Case, Outcome]]
Test = Callable[[Any, Any], object]  # of what came back, and what was expected
ORDINALS = ("first", "second", "third", "fourth", "fifth")


def diagnose(failures: Failures, tried: Sequence[Case]) -> Mistake | None:
    """The first general finding that fits all of the failures among those `tried`."""
    with np.errstate(all="ignore"):
        how = next(_findings(failures), None)
    when = shared_trait([case for case, _ in failures], tried)
    if how and when:
        return Mistake(how.name, f"{how.advice} {when.advice}")
    return how or when


def as_array(value: Any) -> Any:
    """A number or a table of numbers as an array, and anything else as None."""
    try:
        array = np.array(value)
    except (ValueError, OverflowError):  # rows of unequal lengths
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _near(a: Any, b: Any) -> bool:
    return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-4, atol=1e-5)


def _truncated(a: Any, e: Any) -> object:
    """An expected 1 may be a rounded 0.9999999, which is cut to 0."""
    ways = np.trunc(e), np.floor(e), np.trunc(e * (1 - 1e-6))
    return a.shape == e.shape and (e % 1).any() and np.equal(a, ways).any(0).all()


def _sums_to_one(a: Any, e: Any, axis: int | None) -> bool:
    return e.ndim == a.ndim > 1 and np.allclose([*e.sum(-1).flat, *a.sum(axis).flat], 1)


def _rows_scaled(a: Any, e: Any) -> bool:
    if a.shape != e.shape or not e.ndim:
        return False
    factors = (a * e).sum(-1, keepdims=True) / (e * e).sum(-1, keepdims=True)
    return _near(a, np.nan_to_num(factors) * e)


def _count(items: Any) -> Counter[str]:
    return Counter(map(repr, items))


NUMBERS: dict[tuple[str, str], Test] = {
    (
        "not-a-number",
        "The result holds nan, which comes of 0 / 0, 0 × infinity, 0 × log 0, or the "
        "logarithm or root of a negative. Handle that case before the arithmetic.",
    ): lambda a, e: np.isnan(a).any(),
    (
        "infinite",
        "The result holds an infinity, which comes of dividing by 0, of log 0, or of "
        "a number too large for `exp`.",
    ): lambda a, e: np.isinf(a).any(),
    (
        "transposed",
        "The numbers are right, but rows and columns are swapped.",
    ): lambda a, e: a.ndim > 1 and _near(a.swapaxes(-1, -2), e),
    (
        "wrong-shape",
        "The numbers are right, but not their shape: an axis is missing, or is one "
        "too many.",
    ): lambda a, e: a.shape != e.shape and _near(a.ravel(), e.ravel()),
    (
        "truncated",
        "The fractions are cut off. An array made from whole numbers holds only whole "
        "numbers, whatever you store in it, and `//` and `int` drop fractions too.",
    ): _truncated,
    (
        "rounded",
        "The numbers are right but rounded. Return them in full.",
    ): lambda a, e: any(_near(a, e.round(digits)) for digits in range(4)),
    (
        "sign",
        "The size is right and the sign is wrong. Is a minus missing, or a "
        "subtraction the wrong way round?",
    ): lambda a, e: _near(-a, e),
    (
        "upside-down",
        "This is 1 over the right value: a fraction is upside down.",
    ): lambda a, e: _near(1 / a, e),
    (
        "complement",
        "This is 1 minus the right value: it counts the opposite of what is asked.",
    ): lambda a, e: _near(1 - a, e),
    (
        "wrong-axis",
        "Each row should sum to 1, but here the whole table does. Sum along the last "
        "axis, and keep that axis.",
    ): lambda a, e: _sums_to_one(a, e, None),
    (
        "wrong-axis",
        "Each row should sum to 1, but here each column does. Sum along the last axis.",
    ): lambda a, e: _sums_to_one(a, e, -2),
    (
        "squared",
        "This is the square of the right value. Is a square root missing?",
    ): lambda a, e: _near(a, e**2),
}
SEQUENCES: dict[tuple[str, str], Test] = {
    ("reversed", "The items are right, but in reverse order."): lambda g, e: close(
        g[::-1], e
    ),
    (
        "wrong-order",
        "The items are right, but not their order. A set keeps no order, and a sort "
        "needs the right key.",
    ): lambda g, e: _count(g) == _count(e),
    (
        "one-short",
        "The last item is missing. Does a range or a loop stop one too soon?",
    ): lambda g, e: close(g, e[:-1]),
    (
        "one-short",
        "The first item is missing. Does a range or a slice start one too late?",
    ): lambda g, e: close(g, e[1:]),
    (
        "one-too-many",
        "There is one item too many at the end. Does a loop go on one step too far?",
    ): lambda g, e: close(g[:-1], e),
    (
        "one-too-many",
        "There is one item too many at the start.",
    ): lambda g, e: close(g[1:], e),
    (
        "stops-early",
        "The result starts rightly and ends too soon. Does a loop run over the wrong "
        "length, or reach a `return` or a `break` too early?",
    ): lambda g, e: len(g) < len(e) and close(g, e[: len(g)]),
    (
        "goes-on",
        "The result starts rightly and goes on too long. Check when it should stop.",
    ): lambda g, e: close(g[: len(e)], e),
    (
        "keeps-old-results",
        "The right items come last, after others. Does a list live on between calls, "
        "as a default argument or a global does?",
    ): lambda g, e: len(g) > len(e) and close(g[len(g) - len(e) :], e),
    ("repeats", "Some items are listed more often than they should be."): lambda g, e: (
        _count(g).keys() == _count(e).keys() and _count(g) > _count(e)
    ),
    (
        "loses-repeats",
        "An item that should come more than once does not. Has a set or a dictionary "
        "merged the copies?",
    ): lambda g, e: _count(g) == Counter(_count(e).keys()),
    (
        "items-missing",
        "All that is there is right, but some items are left out.",
    ): lambda g, e: _count(g) < _count(e),
    (
        "items-added",
        "All the right items are there, but so are others that should be left out.",
    ): lambda g, e: _count(g) > _count(e),
}
LAST_RESORTS: dict[tuple[str, str], Test] = {
    (
        "wrong-shape",
        "The result has the wrong shape. Print the shape after each line, and find the "
        "first surprise. Often it is a wrong axis, or a size from the wrong place.",
    ): lambda a, e: a.size and (a.ndim, a.shape[1:]) != (e.ndim, e.shape[1:]),
    (
        "truncated",
        "The result holds only whole numbers. Is it built in an array of integers, or "
        "with `//` or `int`?",
    ): lambda a, e: a.any() and (a % 1 == 0).all() and (e % 1).any(),
    (
        "rows-scaled",
        "Each row is a multiple of the right one, so look at what you divide by.",
    ): lambda a, e: e.size > 1 and _rows_scaled(a, e),
    (
        "off-by-one",
        "Where it is wrong, it is wrong by 1. Check where each count starts, "
        "and each `<` that might be a `<=`.",
    ): lambda a, e: a.shape == e.shape == () and abs(a - e) == 1,
}
CRASHES = {
    "IndexError": "An index is past the end. Check the bounds of the loop or slice.",
    "KeyError": "A key is looked up that the dictionary does not hold.",
    "ZeroDivisionError": "It divides by zero. That case needs handling first.",
    "RecursionError": "It calls itself without end, or too deeply.",
    "TypeError": "An operation has met the wrong type of value: the message says "
    "which. Check what type each argument arrives as.",
    "AttributeError": "A value is not of the type that this line expects, or a name "
    "is misspelt. Check what type each argument arrives as.",
}
# By a pattern in the message, for exceptions whose kind says too little.
MESSAGES = {
    "shape of the mask|boolean index did not match": Mistake(
        "mask-does-not-fit",
        "A mask in square brackets must have the shape of the first axes of what it "
        "indexes. Print both shapes. If they come from a caller, look there.",
    ),
    "Dimension out of range|same number of dimensions|too many indices": Mistake(
        "axis-missing",
        "An axis is used that is not there. Print the shapes: `x[:, 0]` drops an axis, "
        "and `x[:, :1]` keeps it.",
    ),
    "Boolean value of Tensor|truth value of an array": Mistake(
        "many-as-one",
        "Python's `if`, `and`, `min` and `max` need one number, and were given many. "
        "To treat each alone, use `clip` or `where`.",
    ),
    r"missing \d+ required positional": Mistake(
        "argument-missing",
        "A call has too few arguments. If a function returned a pair, unpack that.",
    ),
    "shape|dimension|size mismatch|must match the size|broadcast": Mistake(
        "shapes-clash",
        "Two shapes do not fit at that line. Print both. Is a transpose missing, or is "
        "there an axis too many or too few? A sum drops one, unless `keepdims=True`.",
    ),
}


def _findings(failures: Failures) -> Iterator[Mistake]:
    errors = {outcome.error for _, outcome in failures}
    if errors != {None}:
        yield from _crashes(errors, [outcome.detail for _, outcome in failures])
        return
    pairs = [(outcome.value, case.expected) for case, outcome in failures]
    arrays = [(as_array(got), as_array(expected)) for got, expected in pairs]
    if any(array is None for pair in arrays for array in pair):
        arrays = []
    for place, ordinal in enumerate(ORDINALS):
        if all(c.inputs[place : place + 1] == (o.value,) for c, o in failures):
            yield Mistake("unchanged", f"It returns its {ordinal} argument unchanged.")
    yield from _that_fit(NUMBERS, arrays)
    if len(arrays) > 2 and all(a.shape == e.shape for a, e in arrays):
        yield from _offsets_and_factors(arrays, [case.inputs for case, _ in failures])
    if all(isinstance(side, list | tuple) for pair in pairs for side in pair):
        yield from _that_fit(SEQUENCES, pairs)
    if all(isinstance(side, dict) for pair in pairs for side in pair):
        items = [[sorted(side.items(), key=repr) for side in pair] for pair in pairs]
        unordered = {k: test for k, test in SEQUENCES.items() if "items-" in k[0]}
        yield from _that_fit(unordered, items)
    if len(arrays) > 2:  # fewer could fit by chance
        yield from _that_fit(LAST_RESORTS, arrays)


def _that_fit(
    tests: dict[tuple[str, str], Test], pairs: Sequence[Sequence[Any]]
) -> Iterator[Mistake]:
    for (name, advice), test in tests.items():
        if pairs and all(test(got, expected) for got, expected in pairs):
            yield Mistake(name, advice)


def _crashes(errors: set[str | None], details: list[str]) -> Iterator[Mistake]:
    if errors <= {"IndexError", "RuntimeError", "TypeError", "ValueError"}:
        messages = [detail.partition(", at the line")[0] for detail in details]
        for pattern, mistake in MESSAGES.items():
            if all(re.search(pattern, message) for message in messages):
                yield mistake
    if len(errors) == 1 and (error := str(*errors)) in CRASHES:
        yield Mistake(f"raises-{error}", CRASHES[error])


def _offsets_and_factors(
    arrays: Sequence[tuple[Any, Any]], all_inputs: Sequence[tuple[Any, ...]]
) -> Iterator[Mistake]:
    got, due = (np.concatenate([x.ravel() for x in side]) for side in zip(*arrays))  # noqa: B905
    offset, factor = np.median(got - due), (got @ due) / (due @ due)
    if offset and _near(got - offset, due):
        side = "large" if offset > 0 else "small"
        advice = f"Where it is wrong, it is too {side} by {abs(offset):.4g}."
        if abs(offset) == 1:
            advice += " Does a count start from the wrong number, or stop at it?"
        yield Mistake("off-by-a-constant", advice)
    if factor == 0 and not got.any():
        yield Mistake("all-zeros", "Where it is wrong, it gives nothing but 0.")
    elif _near(got / factor, due):
        advice = f"Where it is wrong, it is {factor:.4g} times the right value."
        if any(_near(factor, np.log(b) ** p) for b in (2, 10) for p in (1, -1)):
            advice += " So a logarithm has the wrong base."
        yield Mistake("off-by-a-factor", advice)
    for what, numbers in _numbers_given(all_inputs):
        for power, side in ((1, "large"), (-1, "small")):
            scaled = zip(arrays, numbers, strict=True)
            if all(n and _near(a, e * float(n) ** power) for (a, e), n in scaled):
                advice = (
                    f"It is too {side} by a factor of {what}. Is a division missing, "
                    "or one too many, as when a sum stands for a mean?"
                )
                yield Mistake("off-by-a-factor", advice)


def _numbers_given(
    all_inputs: Sequence[tuple[Any, ...]],
) -> Iterator[tuple[str, list[float]]]:
    """Each size or number that the cases offer, with its name."""
    for ordinal, values in zip(ORDINALS, zip(*all_inputs, strict=False), strict=False):
        if all(isinstance(value, list | tuple | dict | str) for value in values):
            yield f"the length of the {ordinal} argument", [*map(len, values)]
        if all(isinstance(v, int | float) and math.isfinite(v) for v in values):
            yield f"the {ordinal} argument", [*values]
