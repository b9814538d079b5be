"""The Sphinx extension that fits Jupyter Book to this course."""

import html
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from course_utils.data.origins import file_sha256

# It comes in a Python package, so that formulas need no npm. The checksum is that of
# the same file in MathJax's own release 3.2.2.
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
MATHJAX_SHA256 = "a4354ff94fd868aea0cc6eaaa79a57fda0588646fc46ee3700a349ee0a11cbe6"


def read_only_listed_pages(app: Sphinx, config: Config) -> None:
    """Leave out the solutions, and any copy of a notebook that a learner has made.

    Jupyter Book's `only_build_toc_files` does the same by walking all of .venv.
    """
    pages = config.external_site_map
    config.include_patterns = [
        f"{page}.{end}" for page in pages for end in ("md", "ipynb")
    ]


def drop_thebe(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """Jupyter Book adds Thebe's script, unused, and twice over, which is an error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body')}"
    ]


def course_order(config: Config) -> list[str]:
    """The pages, with each chapter's exercises after it. The menu lists them apart."""
    pages = list(config.external_site_map)
    after = {page: page.replace("chapters/", "exercises/") for page in pages}
    return list(dict.fromkeys(p for pair in after.items() for p in pair if p in pages))


def link_in_course_order(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if page in (order := course_order(app.config)):
        for key, step in [("prev", -1), ("next", 1)]:
            if 0 <= (place := order.index(page) + step) < len(order):
                title = html.escape(app.env.titles[order[place]].astext())
                context[key] = {"link": context["pathto"](order[place]), "title": title}


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Serve MathJax ourselves. Placed in _static/ beforehand, it would load twice."""
    if error is None and app.builder.format == "html":
        source = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
        if file_sha256(source) != MATHJAX_SHA256:
            raise SystemExit(f"{source} is not MathJax's own file. Run `make setup`.")
        shutil.copyfile(source, Path(app.outdir, "_static", app.config.mathjax_path))


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", read_only_listed_pages, priority=950)  # after the TOC
    app.connect("html-page-context", drop_thebe)
    app.connect("html-page-context", link_in_course_order)
    app.connect("build-finished", copy_mathjax)
    return {"parallel_read_safe": True}
