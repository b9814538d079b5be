"""A package's public names, with their signatures and docstrings."""

import inspect
import re
from types import ModuleType
from typing import Any

from course_utils.display.output import escape, show


def show_api(package: ModuleType) -> None:
    """Everything in the package's `__all__`, and the methods of its classes."""
    home = package.__name__.removeprefix("course_utils.")
    entries = "".join(
        _entry(name, getattr(package, name), f"{home}.") for name in package.__all__
    )
    body = f'{_prose(package)}<dl class="ttv-api">{entries}</dl>'
    show(body, ", ".join(package.__all__), "api.css")


def _entry(name: str, value: Any, within: str) -> str:
    term = f'<dt id="{within}{name}">'
    if not str(getattr(value, "__module__", "")).startswith("course_utils."):
        shown = repr(value) if isinstance(value, int | float | str) else ""
        shown = shown or f"a {type(value).__name__}"
        return f"{term}<code><b>{name}</b> = {escape(shown)}</code></dt><dd></dd>"
    members = vars(value).items() if inspect.isclass(value) else []
    methods = "".join(
        _entry(f".{key}", getattr(value, key), within + name)
        for key, member in members
        if key[0] != "_" and (inspect.isfunction(member) or type(member) is classmethod)
    )
    inner = f"<dl>{methods}</dl>" if methods else ""
    heading = f"<code><b>{name}</b>{escape(_parameters(value))}</code>"
    return f"{term}{heading}</dt><dd>{_prose(value)}{inner}</dd>"


def _parameters(value: Any) -> str:
    try:
        signature = inspect.signature(inspect.unwrap(value))
    except ValueError:  # an exception, with nothing of its own
        return ""
    plain = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(plain)))


def _prose(value: Any) -> str:
    text = inspect.cleandoc(value.__doc__ or "")
    if text.startswith(f"{value.__name__}("):  # which a dataclass makes up for itself
        return ""
    return "".join(_paragraph(part) for part in text.split("\n\n") if part)


def _paragraph(text: str) -> str:
    if text.startswith(">>>"):
        return f'<pre tabindex="0">{escape(text)}</pre>'
    return re.sub("`([^`]+)`", r"<code>\1</code>", f"<p>{escape(text)}</p>")
