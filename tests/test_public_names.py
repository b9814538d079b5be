"""What `__all__` offers can be read about, typed against, and tried out."""

import doctest
import importlib
import inspect
import typing

import numpy as np
import pytest
import tiktoken

from course_utils import PACKAGE
from course_utils.support.randomness import Seed
from tests.release.record import PACKAGES

PUBLIC = {
    f"{package}.{name}": getattr(module, name)
    for package in PACKAGES
    for module in [importlib.import_module(f"course_utils.{package}")]
    for name in module.__all__
}
OURS = {
    name: thing
    for name, thing in PUBLIC.items()
    if (inspect.isclass(thing) or inspect.isfunction(thing))
    and thing.__module__.startswith("course_utils")
}


def function_in(member):
    """Of a method or a property, however it is decorated."""
    for inner in ("fget", "func", "__func__"):
        member = getattr(member, inner, member)
    return member if inspect.isfunction(member) else None


METHODS = {
    f"{name}.{key}": function
    for name, thing in OURS.items()
    for key, member in (vars(thing).items() if inspect.isclass(thing) else ())
    if key[0] != "_" and (function := function_in(member))
}
FUNCTIONS = {n: f for n, f in (OURS | METHODS).items() if inspect.isfunction(f)}
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if " >>> " in path.read_text("utf-8")
]


def test_every_public_name_has_a_docstring_of_its_own():
    bare = [
        name
        for name, thing in (OURS | METHODS).items()
        # A dataclass makes one up from its fields.
        if not thing.__doc__ or thing.__doc__.startswith(f"{thing.__name__}(")
    ]
    assert bare == [] and len(METHODS) > 50


def unusable_parts(hint):
    origin = typing.get_origin(hint)
    if origin is np.ndarray:  # whose shape is Any
        return []
    is_ours = getattr(origin or hint, "__module__", "").startswith("course_utils")
    private = (
        is_ours
        and inspect.isclass(origin or hint)
        and (origin or hint) not in OURS.values()
    )
    inner = hint if isinstance(hint, list) else typing.get_args(hint)
    found = [hint] if hint is typing.Any or private else []
    return found + [part for one in inner for part in unusable_parts(one)]


def test_nothing_public_returns_any_or_a_type_that_cannot_be_imported():
    returned = {
        name: typing.get_type_hints(function, localns={"tiktoken": tiktoken})["return"]
        for name, function in FUNCTIONS.items()
    }
    faults = {name: unusable_parts(hint) for name, hint in returned.items()}
    assert {name: parts for name, parts in faults.items() if parts} == {}
    assert unusable_parts(list[tuple[int, typing.Any]]) == [typing.Any]


def test_randomness_is_always_passed_as_a_seed():
    takers = 0
    for name, thing in (FUNCTIONS | OURS).items():
        function = thing.__init__ if inspect.isclass(thing) else inspect.unwrap(thing)
        for parameter, hint in getattr(function, "__annotations__", {}).items():
            is_random = parameter in ("seed", "rng", "dice") or "Generator" in str(hint)
            # The grader's seed is a secret text, and a recipe's is stored as a number.
            if is_random and not name.startswith(("grading", "transformer.Recipe")):
                assert (parameter, hint) == ("seed", Seed), name
                takers += 1
    assert takers > 20


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_docstrings_are_true(module):
    failed, tried = doctest.testmod(importlib.import_module(module))
    assert tried and not failed
