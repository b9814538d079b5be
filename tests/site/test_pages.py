import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

TOC = (Path(__file__).parents[2] / "_toc.yml").read_text()
PAGES = re.findall(r"(?:root|file): (\S+)", TOC)
PROSE_AND_OUTPUTS = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    const code = "script, style, .cell_input, .ttv-source, code, mjx-container";
    for (const part of copy.querySelectorAll(code)) part.remove();
    return copy.textContent;
}"""

CUT_OFF = """() => [...document.querySelectorAll(
        "article :is(.ttv-table, .pst-scrollable-table-container, pre, div.math)")]
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .map(box => box.textContent.slice(0, 60))"""
CLIPPED_LABELS = """() => [...document.querySelectorAll(".ttv-figure text")]
    .filter(label => {
        const inner = label.getBoundingClientRect();
        const outer = label.closest("svg").getBoundingClientRect();
        return inner.left < outer.left - 2 || inner.right > outer.right + 2;
    })
    .map(label => label.textContent)"""
FAINT_LABELS = """() => [...document.querySelectorAll(".ttv-figure text")]
    .filter(label => getComputedStyle(label).opacity < 0.75)
    .map(label => label.textContent)"""
LESSONS = [page for page in PAGES if re.match(r"chapters/(\d|primer|attention)", page)]


def test_every_internal_link_leads_somewhere(built):
    pages = {
        path: BeautifulSoup(path.read_text("utf-8"), "html.parser")
        for path in (built / f"{name}.html" for name in PAGES)
    }
    ids = {path: {tag["id"] for tag in soup(id=True)} for path, soup in pages.items()}
    for path, soup in pages.items():
        for link in (urlsplit(tag["href"]) for tag in soup("a", href=True)):
            if not link.scheme:
                target = (path.parent / (unquote(link.path) or path.name)).resolve()
                assert target.exists(), (path.name, link)
                assert not link.fragment or link.fragment in ids[target], (path, link)


@pytest.mark.parametrize(
    "name", [page for page in PAGES if re.search(r"\d|primer|attention", page)]
)
def test_a_notebook_page_offers_its_notebook(built, name):
    soup = BeautifulSoup((built / f"{name}.html").read_text("utf-8"), "html.parser")
    links = {a.text: a["href"] for a in soup.select(".ttv-launch a")}
    notebook = (built / "chapters" / links["Download"]).read_text("utf-8")
    assert ("published = []" in notebook) == ("Open in Colab" not in links)
    assert ("Binder" in links) == ("Open in Colab" in links)


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_its_screen_and_shows_no_litter(page, name, width):
    page.set_viewport_size({"width": width, "height": 740})
    page.goto(f"{name}.html")
    expect(page.locator(".output.stderr, .output.traceback")).to_have_count(0)
    page.evaluate("window.MathJax?.startup?.promise")
    litter = r"it/s\]|s/it\]|\w+Warning:|\$\$|\\[(\[]|\\(frac|text|sum|ln|cdot|theta)\b"
    assert not re.findall(litter, page.evaluate(PROSE_AND_OUTPUTS))
    expect(page.locator("mjx-merror, [data-mjx-error], img:not([alt])")).to_have_count(
        0
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(
        page.locator("article svg:not([aria-label], mjx-container *, button *)")
    ).to_have_count(0)


def test_a_small_phone_cuts_off_no_example_of_the_api(page):
    page.goto("chapters/api.html")
    assert page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_small_phone_cuts_off_no_formula_listing_table_or_label(page, name):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{name}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    assert page.evaluate(CUT_OFF) == page.evaluate(CLIPPED_LABELS) == []
    assert page.evaluate(FAINT_LABELS) == []
    odd_numbers = r"\de[+-]00|(?<![\w.])[-−]0\.0+(?!\d)|\*\w+\*"
    assert not re.findall(odd_numbers, page.evaluate(PROSE_AND_OUTPUTS))


def test_a_page_prints_in_black_from_the_dark_theme_and_without_buttons(page):
    page.emulate_media(color_scheme="dark")
    page.goto("chapters/09_contextual_embeddings.html")
    label, code = page.locator(".ttv-figure text"), page.locator(".highlight .n")
    expect(label.first).not_to_have_css("fill", "rgb(0, 0, 0)")
    page.emulate_media(media="print")
    expect(label.first).to_have_css("fill", "rgb(0, 0, 0)")
    expect(code.last).to_have_css("color", "rgb(0, 0, 0)")
    useless = "article :is(.ttv-launch, details.hide, .ttv-source button):visible"
    expect(page.locator(useless)).to_have_count(0)


def test_a_listing_can_be_copied(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("chapters/09_contextual_embeddings.html")
    listing = page.locator(".ttv-source").last
    listing.get_by_role("button", name="Copy").click()
    expect(listing.get_by_role("button")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == listing.locator("pre").text_content()


def test_a_name_in_a_table_stays_on_one_line(page):
    page.goto("chapters/teaching.html")
    names = page.locator("article td code span.pre")
    lines = names.evaluate_all("names => names.map(n => n.getClientRects().length)")
    assert set(lines) == {1}


def test_math_is_typeset_by_our_own_copy_of_mathjax(page):
    page.goto("chapters/01_text_to_tokens.html")
    formulas = page.locator("article .math").count()
    assert formulas > 0
    expect(page.locator("article .math mjx-container")).to_have_count(formulas)


def test_the_front_page_leads_to_a_chapter_through_the_phones_menu(page):
    page.goto("")
    page.wait_for_url("**/chapters/index.html")
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role(
        "link", name="2. Byte pair encoding"
    ).click()
    expect(page.locator("article h1")).to_contain_text("Byte pair encoding")


def test_search_finds_a_chapter_from_a_phone(page):
    page.goto("chapters/index.html")
    page.locator(".search-button:visible").first.click()
    page.keyboard.type("morpheme")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("Byte pair encoding")


def test_every_package_in_the_browser_is_checksummed_and_credited(built, root, live):
    lock = json.loads((root / "web/package-lock.json").read_bytes())["packages"]
    assert all("integrity" in about for name, about in lock.items() if name)
    credits = (built / "chapters/credits.html").read_text("utf-8")
    for name in {*lock[""]["dependencies"], "numpy"} - {"esbuild"}:
        assert re.search(rf"<code>{name}</code> [\d.]+\w*: \w", credits), name


def test_exercises_are_published_unexecuted_and_without_solutions(built):
    assert not [
        path
        for path in built.rglob("*")
        if "solution" in path.as_posix().removeprefix(built.as_posix())
    ]
    for exercise in built.glob("exercises/*.html"):
        soup = BeautifulSoup(exercise.read_text("utf-8"), "html.parser")
        assert "NotImplementedError" in soup.text
        run = [
            cell.select_one(".cell_input").text.strip().partition("\n")[0]
            for cell in soup.select(".cell:has(.cell_output)")
        ]
        allowed = {"# A picture."} if exercise.stem.startswith("project") else set()
        assert set(run) == allowed, exercise.name


@pytest.mark.parametrize("name", [page for page in PAGES if "/project" in page])
def test_a_project_shows_its_pictures_and_runs_nothing_else(built, name):
    source = (built.parents[1] / f"{name}.ipynb").read_text("utf-8")
    soup = BeautifulSoup((built / f"{name}.html").read_text("utf-8"), "html.parser")
    assert len(soup.select("figure.ttv-figure")) == source.count("# A picture.") > 3
    assert soup.text.count("NotImplementedError") == source.count("NotImplementedError")
    assert "Not attempted" not in soup.text
