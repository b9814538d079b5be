"""What the widgets share. Each runs in the page, with no kernel and no server."""

import html
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from course_utils.display.output import show
from course_utils.support.atomic import write_atomically

SITE_DATA = "COURSE_SITE_DATA"  # the site's build names a folder of its own here


def show_widget(
    name: str,
    label: str,
    controls: str,
    settings: object,
    text: str,
    needs: Sequence[str] = (),
) -> None:
    """Display `controls`, driven by static/<name>.js, which is handed `settings`."""
    body = (
        f'<div class="ttv-widget ttv-{name}" role="group" aria-label="{label}" '
        f'data-settings="{html.escape(json.dumps(settings))}">{controls}</div>'
    )
    styles = ["tokens.css", "widget.css", f"{name}.css"]
    show(body, text, *styles, "widget.js", *needs, f"{name}.js")


def publish(name: str, make: Callable[[], object]) -> str | None:
    """Put large data on the site and return its address, or None in a notebook.

    It is a script and not JSON, so that it also loads in a page opened from disk.
    """
    if not (folder := os.environ.get(SITE_DATA)):
        return None
    path = Path(folder, f"{name}.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f"document.currentScript.data = {json.dumps(make())};")
    return f"../{path.parent.name}/{path.name}"
