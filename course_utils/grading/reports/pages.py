"""What the grader's pages share. Whatever anyone wrote stays text in them."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from course_utils.support.atomic import write_atomically

TEMPLATES = Environment(
    loader=PackageLoader("course_utils.grading", "static"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    finalize=lambda value: (
        f"{round(value, 2):g}" if isinstance(value, float) else value
    ),
)
# A verdict is wrapped for a terminal. A browser wraps it for itself.
TEMPLATES.filters["unwrapped"] = lambda text: re.sub(r"(?<=\S)\n(?=\S)", " ", text)


def rendered(template: str, **values: Any) -> str:
    page = TEMPLATES.get_template(template).render(values)
    return page.encode(errors="backslashreplace").decode()


def write_page(path: Path, page: str) -> None:
    if not path.is_file() or path.read_bytes() != page.encode():
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, page)
