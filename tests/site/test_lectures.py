"""The slides, the figures and the PDF say what the book says, and can be read."""

import re
import zipfile
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.site.test_pages import LESSONS, PAGES

STEMS = [name.removeprefix("chapters/") for name in LESSONS]
OVERFLOWING = """() => [...document.querySelectorAll(".room")]
    .filter(room => {
        const outer = room.getBoundingClientRect();
        const inner = room.firstChild.getBoundingClientRect();
        return inner.height > outer.height + 2 || inner.width > outer.width + 2
            || Number(room.firstChild.style.zoom || 1) < 0.65;
    })
    .map(room => room.parentElement.id)"""


def soup_of(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("stem", STEMS)
def test_a_lesson_has_all_its_figures_as_slides_and_as_files(built, stem):
    titles = [c.text for c in soup_of(built / f"chapters/{stem}.html")("figcaption")]
    deck = soup_of(built / f"lectures/{stem}.html")
    assert [caption.text for caption in deck.select(".figure figcaption")] == titles
    with zipfile.ZipFile(built / f"lectures/{stem}-figures.zip") as archive:
        drawings = [ElementTree.fromstring(archive.read(n)) for n in archive.namelist()]
    assert [drawing[0].text for drawing in drawings] == titles
    assert len(deck.select(".aims li")) >= 3 and len(deck.select(".quiz")) == 4
    opening = deck.select(".slide")[1]
    assert "A puzzle" in opening.h2.text and len(opening.p.parent.text.split()) > 10
    predictions = deck.select(".predict")
    assert len(predictions) >= 3
    for slide in predictions:
        assert {"figure", "result"} & {*slide.find_next_sibling("section")["class"]}


@pytest.mark.parametrize("stem", STEMS)
def test_every_slide_fits(page, stem):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"lectures/{stem}.html")
    page.evaluate("MathJax.startup?.promise")
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator(".math").count() == page.locator(".math mjx-container").count()


def test_a_result_waits_until_the_slide_is_turned(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto("lectures/02_byte_pair_encoding.html")
    number = int(page.locator(".predict").first.get_attribute("id"))
    asked, answer = (page.locator(f"[id='{n}']") for n in (number, number + 1))
    for _ in range(number - 1):
        page.keyboard.press("ArrowRight")
    expect(asked).to_be_in_viewport(ratio=0.99)
    expect(answer).not_to_be_in_viewport()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    expect(answer.locator("aside")).to_be_in_viewport()


def test_the_pdf_has_every_page_and_no_path_of_this_machine(built):
    book = soup_of(built / "lectures/book.html")
    assert len(book("article")) == len(PAGES) - 1  # all but the list of slides
    targets = {f"#{tag['id']}" for tag in book(id=True)}
    assert {
        a["href"] for a in book("a", href=True) if "://" not in a["href"]
    } <= targets
    pdf = (built / "lectures/text-to-vectors.pdf").read_bytes()
    bookmarks = b" ".join(re.findall(rb"/Title \((.*)\)", pdf)).decode("latin-1")
    for title in (heading.text for heading in book.select("article h1")):
        assert not title.isascii() or title.replace(" ", "") in bookmarks.replace(
            " ", ""
        )
    assert b"file:" not in b"".join(re.findall(rb"/URI \(.*", pdf))
