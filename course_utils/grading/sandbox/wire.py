"""Plain data as one line of JSON, to cross between two processes. Never a pickle."""

import json
from typing import Any

MOST_BYTES = 16 << 20


def to_line(value: Any) -> bytes:
    return f"{json.dumps(_tag(value))}\n".encode()


def from_line(line: bytes) -> Any:
    """The value that was sent. Whatever else the line may be, a ValueError."""
    try:
        return _untag(json.loads(line))
    except (LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"not plain data: {error!r}") from None


def _tag(value: Any) -> Any:
    if isinstance(value, bytes):
        return ["bytes", list(value)]
    if isinstance(value, dict):
        return ["dict", [_tag(item) for item in value.items()]]
    for kind in (list, tuple, set):
        if isinstance(value, kind):
            return [kind.__name__, [_tag(item) for item in value]]
    return value


def _untag(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return value
    kind, items = value
    build = {"bytes": bytes, "dict": dict, "list": list, "tuple": tuple, "set": set}
    return build[kind](map(_untag, items))
