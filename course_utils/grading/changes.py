"""An instructor's changes to an exercise, as a released notebook carries them.

The code of their questions holds the solutions, so it stays behind. What travels is a
table of inputs with the right output for each, and with what each known mistake gives.
"""

import base64
import math
import re
import textwrap
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from types import GenericAlias, NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from course_utils.grading.definitions import Source
from course_utils.grading.question import (
    Case,
    Exercise,
    Fault,
    Mistake,
    Question,
)
from course_utils.grading.sandbox.wire import MOST_BYTES, from_line, to_line
from course_utils.support.checks import InputError

FORMAT, VERSION = "text-to-vectors changes", 1
VARIABLE = "instructor_changes"  # which holds them, in a cell of the notebook
AS_THEY_ARE = ["id", "title", "level", "kind", "points", "minutes", "hints"]
AS_THEY_ARE += ["forbids", "most_lines"]
TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (bool, int, float, str, bytes, list, tuple, dict, set, NoneType, Any)
} | {"...": ...}

Confine = Callable[[Source], Callable[..., Any]]


def pack(exercise: str, points: dict[str, float], questions: list[Any]) -> str:
    """As lines of letters, so that a glance spoils no hint."""
    about = {"format": FORMAT, "version": VERSION, "exercise": exercise}
    line = to_line(about | {"points": points, "questions": questions})
    return textwrap.fill(base64.b64encode(zlib.compress(line, 9)).decode(), 80)


def packed_in(cells: Iterable[str]) -> str:
    """The changes that a notebook carries, or ""."""
    found = re.search(rf'^{VARIABLE} = """([^"]*)', "\n".join(cells), re.M)
    return found[1] if found else ""


def exercise_in(packed: str) -> str:
    return str(_unpack(packed).get("exercise"))


def with_changes(
    exercise: Exercise, packed: str, confine: Confine = lambda source: source
) -> Exercise:
    """`confine` says where a judge that came with the notebook is to run."""
    about = _unpack(packed)
    try:
        if about["exercise"] != exercise.name:
            raise InputError(f"These changes are to {about['exercise']}.")
        questions = {question.id: question for question in exercise.questions}
        questions |= {one["id"]: thawed(one, confine) for one in about["questions"]}
        points = about["points"]
        changed = (
            replace(q, points=points.get(q.id, q.points)) for q in questions.values()
        )
        return replace(exercise, questions=tuple(changed))
    except (LookupError, TypeError, AttributeError):
        raise _damaged() from None


def thawed(fields: dict[str, Any], confine: Confine) -> Question:
    """A question that looks up what the instructor's own would work out."""
    cases = [Case(*case) for case in fields["cases"]]
    margins = dict(zip(map(id, cases), fields["margins"], strict=True))
    findings = fields["judge"] and confine(Source(*fields["judge"]))

    def looking_up(outcomes: list[Any] | None) -> Any:
        return outcomes and partial(_look_up, [c.inputs for c in cases], outcomes)

    def judge(got: Any, case: Case) -> Fault | None:
        if not findings:
            return None if within(got, case.expected, *margins[id(case)]) else Fault()
        if (found := findings(got, case.inputs, case.expected)) is None:
            return None
        return Fault(others=tuple(Mistake(*one) for one in found[0]), evidence=found[1])

    return Question(
        **{name: fields[name] for name in AS_THEY_ARE},
        draw=lambda rng: cases,
        returns=as_type(fields["returns"]),
        judge=judge,
        errors={name: Mistake(*one) for name, one in fields["errors"].items()},
        planted=looking_up(fields["planted"]),
        slips={Mistake(*key): looking_up(own) for key, own in fields["slips"].items()},
        trial=fields["trial"] and Source(*fields["trial"]),
        describe=looking_up(fields["describe"]),
    )


def within(got: Any, expected: Any, absolute: float, relative: float) -> bool:
    """Equality of plain data, with a margin for each float.

    >>> within([("a", 1.004)], [["a", 1.0]], 0.005, 0), within(1.004, 1.0, 0, 0.001)
    (True, False)
    """
    if isinstance(expected, dict) and isinstance(got, dict):
        got, expected = (
            [got.keys(), *map(got.get, expected)],
            [expected.keys(), *expected.values()],
        )
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(
            within(a, b, absolute, relative) for a, b in zip(got, expected, strict=True)
        )
    if (
        isinstance(expected, float)
        and isinstance(got, int | float)
        and math.isfinite(expected)
    ):
        return abs(got - expected) <= absolute + relative * abs(expected)
    return bool(got == expected) or repr(got) == repr(expected) == "nan"


def as_data(shape: Any) -> list[Any]:
    """A type, in a form that can be read back with no `eval`.

    >>> as_type(as_data(list[tuple[str, ...]] | None))
    list[tuple[str, ...]] | None
    """
    kind = get_origin(shape) or shape
    name = "|" if kind in (UnionType, Union) else {v: k for k, v in TYPES.items()}[kind]
    return [name, *map(as_data, get_args(shape))]


def as_type(data: list[Any]) -> Any:
    name, parts = data[0], tuple(map(as_type, data[1:]))
    if name == "|":
        return reduce(or_, parts)
    return GenericAlias(TYPES[name], parts) if parts else TYPES[name]


def _look_up(known: list[Any], outcomes: list[Any], *inputs: Any) -> Any:
    value, error = outcomes[known.index(inputs)]
    if error:
        raise type(error, (Exception,), {})
    return value


def _unpack(packed: str) -> dict[str, Any]:
    try:
        line = zlib.decompressobj().decompress(base64.b64decode(packed), MOST_BYTES)
        about = dict(from_line(line))
    except (ValueError, TypeError, zlib.error):
        raise _damaged() from None
    if (about.get("format"), about.get("version")) != (FORMAT, VERSION):
        raise InputError(
            "Your instructor made this notebook with a newer copy of the course's "
            "package. Update it, and restart the kernel."
        )
    return about


def _damaged() -> InputError:
    return InputError(
        f"The cell that sets {VARIABLE} has been altered. Copy it again from the "
        "notebook that your instructor handed out."
    )
