"""Keeping the names that a release offered, after the code has moved on from them."""

import functools
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def formerly(**renamed: str) -> Callable[[Function], Function]:
    """Let a function take one parameter by its old name too: `formerly(new="old")`."""
    ((new, old),) = renamed.items()

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def either_name(*args: Any, **kwargs: Any) -> Any:
            moved = {new: kwargs.pop(old)} if old in kwargs else {}
            return function(*args, **kwargs, **moved)

        signature = inspect.signature(function)
        now = signature.parameters[new]
        both = [
            p.replace(name=old) if p is now else p
            for p in signature.parameters.values()
        ]
        both.append(now.replace(kind=now.KEYWORD_ONLY, default=None))
        vars(either_name)["__signature__"] = signature.replace(parameters=both)
        either_name.__doc__ = (
            f"{inspect.getdoc(function)}\n\n`{old}` is the old name of `{new}`."
        )
        return cast(Function, either_name)

    return decorate


def keep_path(old: str, module: ModuleType) -> None:
    """Let `module` be imported as `old`, as learners' copies of the chapters do."""
    package, _, name = old.rpartition(".")
    sys.modules[old] = vars(sys.modules[package])[name] = module
