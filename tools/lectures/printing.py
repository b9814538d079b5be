"""The whole book as one page, and that page as a PDF."""

import hashlib
import posixpath
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from course_utils.support.atomic import open_atomically
from tools.lectures.pages import TEMPLATES, Page
from tools.serving import find_chromium


def one_page(pages: Sequence[Page]) -> str:
    """This alters the pages, so it comes last."""
    names = {page.name for page in pages}
    for page in pages:
        _link_within(page, names)
        quiz = TEMPLATES.get_template("paper_quiz.html").render(quiz=page.quiz)
        for widget in page.article.select(".ttv:has(> .ttv-quiz)"):
            widget.replace_with(BeautifulSoup(quiz, "html.parser"))
        for folded in page.article("details"):
            folded["open"] = ""
    return TEMPLATES.get_template("book.html").render(pages=pages, anchor=_anchor)


def _anchor(page: str, fragment: str = "") -> str:
    return f"{page.replace('/', '-')}-{fragment}"


def _link_within(page: Page, names: set[str]) -> None:
    for named in page.article.select("[id]:not(svg *)"):
        named["id"] = _anchor(page.name, str(named["id"]))
    for link in page.article("a", href=True):
        if not (address := urlsplit(str(link["href"]))).scheme:
            path = posixpath.join(
                posixpath.dirname(page.name), address.path or page.stem
            )
            if (name := posixpath.normpath(path).removesuffix(".html")) in names:
                link["href"] = f"#{_anchor(name, address.fragment)}"
            else:  # a download, which would become a path on the build's machine
                link.unwrap()


def write_pdf(source: Path, target: Path, kept: Path) -> bool:
    """False, if there is no Chromium. An unchanged book is not printed again."""
    earlier = kept / f"{hashlib.sha256(source.read_bytes()).hexdigest()[:16]}.pdf"
    if not earlier.exists():
        if not (program := find_chromium()):
            return False
        content = _printed(source, program)
        shutil.rmtree(kept, ignore_errors=True)
        kept.mkdir(parents=True)
        with open_atomically(earlier) as file:
            file.write(content)
    shutil.copyfile(earlier, target)
    return True


def _printed(source: Path, program: str) -> bytes:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(0)
        page.goto(source.resolve().as_uri())
        page.evaluate("MathJax.startup.promise")
        return page.pdf(
            prefer_css_page_size=True, print_background=True, outline=True, tagged=True
        )
