"""The Sphinx extension that makes the material for lectures from the built pages."""

import os
from pathlib import Path
from typing import Any

from course_site import course_order
from sphinx.application import Sphinx

from course_utils.support.zips import zipped
from tools.lectures.figures import figure_files
from tools.lectures.pages import TEMPLATES, Page, read_page
from tools.lectures.printing import one_page, write_pdf
from tools.lectures.slides import deck, slides_of

LIST, MARK = "chapters/lectures", "<!-- lectures -->"
FOLDER, PDF = "lectures", "text-to-vectors.pdf"
NO_PDF = "Chromium was not found, so the site has no PDF."


def write_lesson(page: Page, folder: Path) -> dict[str, Any]:
    slides, figures = slides_of(page), figure_files(page)
    (folder / page.stem).mkdir(parents=True, exist_ok=True)
    (folder / f"{page.stem}.html").write_text(deck(page, slides), "utf-8")
    (folder / f"{page.stem}-figures.zip").write_bytes(zipped(figures))
    for name, text in figures.items():
        (folder / page.stem / name).write_text(text, "utf-8")
    predictions = sum(slide.kind == "predict" for slide in slides)
    return {
        "title": page.title,
        "stem": page.stem,
        "objectives": page.objectives,
        "counts": (len(slides) + 1, predictions, len(figures)),
    }


def write_material(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    site = Path(app.outdir)
    pages = [read_page(site, name) for name in course_order(app.config) if name != LIST]
    lessons = [write_lesson(page, site / FOLDER) for page in pages if page.objectives]
    (book := site / FOLDER / "book.html").write_text(one_page(pages), "utf-8")
    is_preview = bool(os.environ.get("COURSE_CHAPTER"))
    kept = Path(app.srcdir, "_build/pdf")
    has_pdf = not is_preview and write_pdf(book, site / FOLDER / PDF, kept)
    if not (has_pdf or is_preview):
        if os.environ.get("CI"):
            raise SystemExit(f"{NO_PDF} Under CI that is an error.")
        print(NO_PDF)
    size = round((site / FOLDER / PDF).stat().st_size / 1e6) if has_pdf else None
    listing = TEMPLATES.get_template("list.html").render(
        lessons=lessons, pdf=PDF, size=size
    )
    path = site / f"{LIST}.html"
    path.write_text(path.read_text("utf-8").replace(MARK, listing), "utf-8")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect(
        "build-finished", write_material, priority=900
    )  # after MathJax is copied
    return {"parallel_read_safe": True}
