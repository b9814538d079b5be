"""Keeping what has been trained, so that running a chapter again is quick.

A result is filed under a hash of its settings, its data and the code that made it, so
a stale one is never used.
"""

import copy
import hashlib
import json
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from course_utils.data.cache import cache_dir
from course_utils.data.saved_forms import NoSavedForm, as_array, read_forms, write_forms
from course_utils.support.code_hash import code_hash

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_BYTES = 1 << 30  # beyond this, the results used longest ago are dropped

_IN_PLACE: set[object] = set()
# A model -> a hash of it as `cached` last left it, and the calls that brought it there.
_TRAINED: WeakKeyDictionary[Any, tuple[str, dict[str, Any]]] = WeakKeyDictionary()


def in_place(train: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a function that trains the model which it is given, for `cached`."""
    _IN_PLACE.add(train)
    return train


def cached(
    train: Callable[Arguments, Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """`train(*args, **kwargs)`, or its result from an earlier call with the same.

    `train` is one of this package's functions. A torch model among the arguments gets
    the weights that training left in it, or keeps its own if training is interrupted.
    The same call again trains it no further. `COURSE_RETRAIN=1` ignores what is stored.
    """
    if not getattr(train, "__module__", "").startswith("course_utils."):
        raise TypeError(
            "Only a function of course_utils can be cached, since a change in other "
            "code would go unnoticed. Call your own function directly."
        )
    settings = {name: kwargs[name] for name in sorted(kwargs) if name != "progress"}
    given: list[Any] = [*args, *settings.values()]
    model = next(filter(_is_model, given), None) if train in _IN_PLACE else None
    # A model that is only read gives another result if its dropout is on.
    others = [None if x is model else [x, getattr(x, "training", 0)] for x in given]
    code = code_hash(train.__module__, __name__)
    call = _key([code, train.__module__, train.__name__, list(settings), others])
    start = _key(model)
    name = f"{train.__name__}-{_key([call, start])[:24]}.npz"
    run, progress = partial(train, *args, **kwargs), kwargs.get("progress")
    if model is None:
        return cast(Result, _read_or_run(name, run, None, progress))

    left_as, results = _TRAINED.get(model, ("", {}))
    if left_as != start:  # something else has changed the model since
        results = {}
    if call not in results:
        results[call] = _read_or_run(name, run, model, progress)
        _TRAINED[model] = _key(model), results
    return cast(Result, copy.deepcopy(results[call]))


def _read_or_run(name: str, run: Callable[[], Any], model: Any, progress: Any) -> Any:
    path = cache_dir() / "trained" / name
    if not os.environ.get("COURSE_RETRAIN") and (stored := read_forms(path)):
        result, state = stored
        _restore(model, state)
        if progress:
            progress(1, 1)
        return result
    before = copy.deepcopy(_state(model))
    try:
        result = run()
    except BaseException:
        _restore(model, before)
        raise
    _store(path, result, _state(model))
    return result


def _is_model(value: object) -> bool:
    return hasattr(value, "state_dict")


def _state(model: Any) -> dict[str, Any]:
    """A model's state dict, whether dropout is on, and which weights can learn."""
    if model is None:
        return {}
    flags = [model.training, *(w.requires_grad for w in model.parameters())]
    return {**model.state_dict(), "flags": flags}


def _restore(model: Any, state: dict[str, Any]) -> None:
    if model is None:
        return
    training, *flags = state.pop("flags")
    for weights, trainable in zip(model.parameters(), flags, strict=True):
        weights.requires_grad_(trainable)
    model.cpu().train(training).load_state_dict(state)
    model.zero_grad()


def _key(call: object) -> str:
    return hashlib.sha256(json.dumps(call, default=_describe).encode()).hexdigest()


def _describe(value: Any) -> Any:
    """What stands in the key for an argument that JSON cannot write."""
    if (array := as_array(value)) is not None:
        digest = hashlib.sha256(array.tobytes()).hexdigest()
        learns = getattr(value, "requires_grad", False)
        return [array.dtype.str, array.shape, digest, learns]
    kind = f"{type(value).__module__}.{type(value).__name__}"
    if is_ours := kind.startswith("course_utils."):
        kind += code_hash(type(value).__module__)
    if _is_model(value) and (is_ours or kind.startswith("torch.")):
        public = {k: v for k, v in vars(value).items() if k[0] != "_"}
        public.pop("training")
        return [kind, public, value._parameters, value._buffers, value._modules]
    if is_ours:
        has_form = hasattr(value, "_saved_form")
        return [kind, value._saved_form() if has_form else vars(value)]
    if hasattr(value, "indptr"):  # a sparse table
        return [kind, value.shape, value.indptr, value.indices, value.data]
    raise TypeError(
        f"A result that depends on a {kind} cannot be cached. Pass numbers, lists, "
        "arrays and the package's own classes, or call the function directly."
    )


def _store(path: Path, result: object, state: dict[str, Any]) -> None:
    """A full or read-only cache must not cost the result."""
    with suppress(OSError):
        try:
            write_forms(path, result, state)
        except NoSavedForm:
            notice = f"This {type(result).__name__} has no saved form, so was not kept."
            warnings.warn(notice, stacklevel=4)
        total = 0
        for file in sorted(path.parent.glob("*.npz"), key=lambda p: -p.stat().st_mtime):
            if (total := total + file.stat().st_size) > MOST_BYTES:
                file.unlink()
