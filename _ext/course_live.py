"""The Sphinx extension behind all that runs in the page: exercises, model and search.

A page asks for a part with `<!-- live: name -->`, which a notebook does not show.
"""

import html
import json
import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from course_address import find_address
from course_lookup import named_things, sections_of
from course_site import course_order
from sphinx.application import Sphinx

from course_utils.questions import EXERCISES
from tools.live import exercises, npm

if TYPE_CHECKING:
    from tools.live.parts import Parts

MARK = re.compile(r"<!-- live: (\w+) -->")
CELL = re.compile(r'(?=<div class="cell[ "])')
# The settings that each script needs.
NEEDS = {
    "search": ["search"],
    "exercises": ["python"],
    "progress": [],
    "pipeline": ["model", "examples"],
    "attention": ["model"],
    "senses": ["model"],
    "ask": ["model", "passages"],
}
SPHINX_SEARCH = ["searchindex.js", "_static/searchtools.js", "_static/language_data.js"]
SET_UP = "../chapters/setup.html#in-colab"  # for a site with no public address
NEEDS_A_NOTEBOOK = (
    "This next cell needs the course's data or PyTorch. To run it, "
    '<a href="#handing-in">download your notebook</a> and upload that to '
    '<a href="{}">Colab</a>.'
)
LEFT_OUT = (
    "npm was not found, so this site can be read but not worked in. Left out: "
    "answering exercises in the page, the model in the page, and the search by section "
    "(Sphinx's own stands in). Install Node.js with npm, and build again."
)


def install(app: Sphinx) -> None:
    """Before the chapters run, so that a failure comes early."""
    if program := npm.find_npm():
        npm.install(program)
    elif os.environ.get("CI"):
        raise SystemExit(f"{LEFT_OUT} Under CI that is an error.")


@cache
def parts_of(app: Sphinx) -> "Parts | None":
    if not npm.find_npm():
        return None
    from tools.live.parts import publish_parts  # which loads torch

    kept = Path(app.srcdir, "_build/live")
    sections, names = sections_of(app.env), named_things(app.env)
    return publish_parts(Path(app.outdir), kept, sections, names)


def notice(text: str, colab: str = "") -> str:
    words = "See how to open it in Colab" if colab == SET_UP else "Open it in Colab"
    link = f' <a href="{html.escape(colab)}">{words}</a>.' if colab else ""
    return f'<p class="ttv-notice">{text}{link}</p>'


def card(name: str) -> str:
    return f'<div class="ttv-live ttv-card" data-live="{name}"></div>'


def prepare_exercise(body: str, name: str, colab: str, is_live: bool) -> str:
    """Say, at the top and at each cell that needs it, what can be run where."""
    if exercises.needs_torch(name):
        opening = notice("This project needs PyTorch, which a web page lacks.", colab)
        return body.replace("<p>", f"{opening}<p>", 1)
    if is_live:
        without = notice("To answer here, allow JavaScript.", colab)
        opening = f"{card('exercise')}<noscript>{without}</noscript>"
        before, *drawn = CELL.split(body)
        needs = notice(NEEDS_A_NOTEBOOK.format(html.escape(colab)))
        cells = zip(drawn, exercises.describe(name)["cells"], strict=True)
        body = before + "".join(
            needs * (cell["role"] == "elsewhere") + text for text, cell in cells
        )
    else:
        opening = notice("This copy of the site cannot run your answers.", colab)
    first = CELL.search(body)
    assert first
    return body[: first.start()] + opening + body[first.start() :]


def progress_settings(app: Sphinx) -> list[dict[str, Any]]:
    names = [page.removeprefix("exercises/") for page in course_order(app.config)]
    return [
        {
            "name": name,
            "title": app.env.titles[f"exercises/{name}"].astext(),
            "questions": [question.id for question in EXERCISES[name].questions],
        }
        for name in names
        if name in EXERCISES and not exercises.needs_torch(name)
    ]


def add_parts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    parts, body = parts_of(app), context.get("body", "")
    wanted = ["search", *(name for name in MARK.findall(body) if name != "credits")]
    settings: dict[str, Any] = {}
    if (name := page.removeprefix("exercises/")) in EXERCISES:
        address = find_address(Path(app.srcdir))
        colab = address.colab(page) if address else SET_UP
        body = prepare_exercise(body, name, colab, is_live=bool(parts))
        if not exercises.needs_torch(name):
            wanted.append("exercises")
            settings = {"exercise": exercises.describe(name), "colab": colab}
    if "progress" in wanted:
        settings["exercises"] = progress_settings(app)

    def fill(mark: re.Match[str]) -> str:
        if parts:
            return parts.credits if mark[1] == "credits" else card(mark[1])
        without = notice("This copy of the site was built without the model.")
        return without * ("model" in NEEDS.get(mark[1], []))

    context["body"] = MARK.sub(fill, body)
    if parts:
        keys = ["scripts", *(key for script in wanted for key in NEEDS[script])]
        settings |= {key: parts.settings[key] for key in keys}
        folder = context["pathto"](parts.settings["scripts"], 1)
        context["metatags"] = context.get("metatags", "") + _head(
            settings, folder, wanted
        )


def _head(settings: dict[str, Any], folder: str, scripts: list[str]) -> str:
    data = json.dumps(settings).replace("<", r"\u003c")
    tags = [f'<script type="application/json" id="ttv-settings">{data}</script>']
    for name in scripts:
        tags.append(f'<link rel="stylesheet" href="{folder}{name}.css">')
        tags.append(f'<script defer src="{folder}{name}.js"></script>')
    return "\n".join(tags)


def finish(app: Sphinx, error: Exception | None) -> None:
    if error is None and not parts_of(app):
        print(LEFT_OUT)
    elif error is None:  # the theme loads these on every page, and ours does their job
        for name in SPHINX_SEARCH:
            Path(app.outdir, name).write_text("")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", install)
    app.connect("html-page-context", add_parts)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True}
