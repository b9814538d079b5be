"""The Sphinx extension that gives each page the outputs of its notebook's last run.

Jupyter Book would run the notebooks one by one, and its cache watches only their text.
`tools.runs` does that job instead.
"""

import os
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools.runs import Run, bring_up_to_date

ONLY = "COURSE_CHAPTER"  # how one chapter's file starts, to run that one alone
SHARES = "/07_"  # it goes first, so that chapter 6 finds their Word2Vec trained


def runs_of(app: Sphinx) -> list[Run]:
    """In the order in which to start them: the short early chapters fill the gaps."""
    runs = [Run(Path(app.srcdir), page) for page in app.config.external_site_map]
    due = [run for run in runs if run.page.startswith("chapters/") or run.is_project]
    return sorted(
        (run for run in due if run.source.exists()),
        key=lambda run: (SHARES in run.page, not run.is_project, run.page),
        reverse=True,
    )


def run_notebooks(app: Sphinx) -> None:
    import matplotlib.font_manager  # noqa: F401  (builds the font cache, once)

    only = os.environ.get(ONLY, "")
    runs = [run for run in runs_of(app) if run.source.name.startswith(only)]
    if errors := bring_up_to_date(runs, force=bool(only)):
        raise SystemExit(f"These failed, for the reasons above: {', '.join(errors)}")


def add_outputs(app: Sphinx, page: str, source: list[str]) -> None:
    """Under `make chapter`, another page may be out of date, or have no outputs."""
    if (notebook := Run(Path(app.srcdir), page).notebook).exists():
        source[0] = notebook.read_text("utf-8")


def copy_widget_data(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        for data in (run.widget_data for run in runs_of(app)):
            if data.is_dir():
                shutil.copytree(data, Path(app.outdir, data.name), dirs_exist_ok=True)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", run_notebooks, priority=900)  # after quicker checks
    app.connect("source-read", add_outputs)
    app.connect("build-finished", copy_widget_data)
    return {"parallel_read_safe": True}
