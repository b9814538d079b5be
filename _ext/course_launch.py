"""The Sphinx extension behind the Colab, Binder and download buttons.

It builds the package's wheel into the site, and writes that wheel's address into the
set-up cell of each notebook that a button leads to.
"""

import hashlib
import html
import json
import re
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urljoin

import nbformat
from course_address import Address, find_address
from docutils.nodes import make_id
from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

BLANK = "published = []"
LINK = re.compile(r"\]\(([\w./]+)\.(?:md|ipynb)(#[^)]*)?\)")
BINDER_LIMITS = (
    "Binder gives 1 to 2 GB of memory, and drops your work after ten idle minutes."
)


@cache
def build_wheel(root: Path, site: Path) -> str:
    """Its path in the site, which names its content: no cache can serve another."""
    with TemporaryDirectory() as folder:
        (built,) = WheelBuilder(str(root)).build(
            directory=folder, versions=["standard"]
        )
        digest = hashlib.sha256(Path(built).read_bytes()).hexdigest()[:12]
        path = f"wheels/{digest}/{Path(built).name}"
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built, site / path)
    return path


def stamped(notebook: Path, packages: list[str], page: str = "") -> str:
    """With where its package is, and with its links leading to the site at `page`.

    Colab has no other page beside a notebook, nor has a folder of downloads.
    """

    def on_the_site(link: re.Match[str]) -> str:
        section = f"#{make_id(unquote(link[2]))}" if link[2] else ""
        return f"]({urljoin(page, link[1])}.html{section})"

    document = nbformat.read(notebook, 4)
    for cell in document.cells:
        if page and cell.cell_type == "markdown":
            cell.source = LINK.sub(on_the_site, cell.source)
        cell.source = cell.source.replace(BLANK, f"published = {json.dumps(packages)}")
    return f"{nbformat.writes(document)}\n"


def buttons(page: str, address: Address | None, wheel: str) -> str:
    def link(text: str, url: str, more: str = "") -> str:
        return f'<a href="{html.escape(url)}"{more}>{text}</a>'

    links = [link("Download", f"../_sources/{page}.ipynb", " download")]
    note = ""
    if address:
        limits = link("More on its limits", "../chapters/setup.html#in-binder")
        note = f'<p class="ttv-launch-note">{BINDER_LIMITS} {limits}.</p>'
        links[:0] = [
            link("Open in Colab", address.colab(page)),
            link("Binder", address.binder(page)),
        ]
    else:
        links += [link("Download the wheel", f"../{wheel}", " download")]
        links += [link("How to run it", "../chapters/setup.html#in-colab")]
    return f'<p class="ttv-launch">{"".join(links)}</p>{note}'


def _runnable(app: Sphinx, page: str) -> Path | None:
    path = Path(app.srcdir, f"{page}.ipynb")
    return path if path.is_file() and BLANK in path.read_text("utf-8") else None


def add_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if "body" not in context:
        return
    wheel = build_wheel(Path(app.srcdir), Path(app.outdir))
    if _runnable(app, page):
        row = buttons(page, find_address(Path(app.srcdir)), wheel)
        context["body"] = context["body"].replace("</h1>", f"</h1>{row}", 1)
    link = f'<a href="../{wheel}" download>Download it here</a>.'
    context["body"] = context["body"].replace("<!-- wheel -->", link)


def write_notebooks(app: Sphinx, error: Exception | None) -> None:
    """Over the copies of the pages' sources, which Sphinx puts in _sources/."""
    if error is None and app.builder.format == "html":
        root, site = Path(app.srcdir), Path(app.outdir)
        address = find_address(root)
        packages = address.packages(build_wheel(root, site)) if address else []
        for page in app.env.found_docs:
            if source := _runnable(app, page):
                target = site / "_sources" / f"{page}.ipynb"
                url = f"{address.site}/{page}" if address else ""
                target.write_text(stamped(source, packages, url), "utf-8")


def check_address(app: Sphinx) -> None:
    """So that a mistyped address stops the build before the chapters run."""
    find_address(Path(app.srcdir))


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", check_address)
    app.connect("html-page-context", add_buttons)
    app.connect("build-finished", write_notebooks)
    return {"parallel_read_safe": True}
