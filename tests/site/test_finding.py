"""The search, the glossary, the API reference and the list of a page's contents."""

import re
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.site.driving import MARKUP

# What is asked, and the section that should come first.
LEADS = {
    "RoPE": "08_positional_encoding.html#rotary-positions",
    "cosine": "07_the_geometry_of_meaning.html#neighbours",
    "cosine similarity": "07_the_geometry_of_meaning.html#neighbours",
    "negative sampling": "06_word2vec.html#negative-sampling",
    "logits": "primer.html#tensors-and-shapes",
    "perplexity": "05_the_embedding_table.html#one-table-or-two",
    "OOV": "01_text_to_tokens.html#counting-words-in-real-text",
    "tokenisation": "01_text_to_tokens.html#why-numbers-and-which-numbers",
    "what is layer normalization?": "09_contextual_embeddings.html#part-3-normalise",
    "positional encoding": "08_positional_encoding.html#positional-encoding",
    "SpanBERT": "12_the_bert_family.html#spanbert",
    "<|endoftext|>": "special-tokens",
    "gradescope": "teaching.html#on-gradescope",
    "load_tokenizer": "api.html#tokenization.load_tokenizer",
}


def soup_of(built, page):
    return BeautifulSoup((built / f"chapters/{page}").read_text("utf-8"), "html.parser")


@pytest.mark.usefixtures("live")
def test_a_search_leads_to_the_section_that_explains_with_a_readable_excerpt(page):
    page.goto("search.html")
    results = page.locator("#search-results")
    for query, section in LEADS.items():
        page.locator("main input[type=search]").fill(query)
        expect(results).to_contain_text(f"for “{query}”")
        assert section in results.locator("a").first.get_attribute("href"), query
        for excerpt in results.locator("li p").all_inner_texts():
            assert not re.search(r"\\[a-z]{3}|\$|def \w+\(|<\w+>", excerpt), excerpt
    page.locator("main input[type=search]").fill(MARKUP)
    expect(results).to_contain_text(f"“{MARKUP}”")
    expect(results.locator("img")).to_have_count(0)


@pytest.mark.usefixtures("live")
def test_results_come_as_one_types_and_a_tap_opens_the_section(page):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto("chapters/08_positional_encoding.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("rope")
    page.locator("#pst-search-dialog").get_by_role("link", name="Rotary pos").click()
    expect(page.locator("#rotary-positions > h2")).to_be_in_viewport()
    expect(page.locator("#pst-search-dialog")).to_be_hidden()
    assert not [url for url in asked if "/live/model" in url]


def test_each_term_has_an_anchor_and_leads_to_a_section_that_uses_it(built):
    glossary, pages = soup_of(built, "glossary.html"), {}
    entries = glossary.select("article p:has(> strong)")
    assert len({entry["id"] for entry in entries}) == len(entries) > 150
    letters = [link.text for link in glossary.select(".ttv-letters a")]
    assert letters == sorted({entry.text[0].upper() for entry in entries})
    strays = []
    for entry in entries:
        page, _, anchor = entry.a["href"].partition("#")
        pages[page] = pages.get(page) or soup_of(built, page)
        text = pages[page].find("section", id=anchor).text.lower()
        if not any(
            w[:5] in text for w in re.findall(r"\w+", entry.strong.text.lower())
        ):
            strays.append(entry.strong.text)
    assert strays == []


def test_each_public_name_has_an_anchor_and_a_link_into_the_book(built):
    entries = soup_of(built, "api.html").select(".ttv-api > dt")
    links = {entry["id"]: entry.select_one("small a")["href"] for entry in entries}
    assert len(links) == len(entries) > 200
    for name, section in {
        "tokenization.viterbi": "#encoding-the-viterbi-algorithm",
        "embeddings.train_glove": "#glove",
        "transformer.frequencies": "#rotary-positions",  # and not chapter 1's variable
        "retrieval.bm25_score": "#the-baseline-bm25",
    }.items():
        assert links[name].endswith(section)


def test_the_papers_are_in_order(built):
    papers = soup_of(built, "references.html").select("#papers > p")[1:]
    surnames = [re.match(r"\w+", paper.text)[0] for paper in papers]
    assert surnames == sorted(surnames) and len(surnames) > 40


def test_next_leads_from_a_chapter_through_its_exercises_to_the_next(built):
    page, visited = "chapters/03_wordpiece_and_unigram.html", []
    for _ in range(4):
        page = urljoin(
            page, soup_of(built, f"../{page}").select_one(".right-next")["href"]
        )
        visited.append(page[:12])
    assert visited == ["exercises/03", "chapters/04_", "exercises/04", "exercises/pr"]


def test_the_contents_follow_the_reader_and_close_after_a_tap(page):
    page.goto("chapters/08_positional_encoding.html")
    page.locator("button.secondary-toggle").click()
    page.locator("#pst-page-toc-nav").get_by_role(
        "link", name="Sinusoids"
    ).first.click()
    expect(page.locator("#pst-secondary-sidebar-modal")).to_be_hidden()
    expect(page.locator("#sinusoids > :is(h2, h3)")).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 740})
    for section in ("#the-race", "#rotary-positions"):  # a jump down, and one back
        page.evaluate(
            "s => scrollBy({top: document.querySelector(s).getBoundingClientRect().top"
            " + 200, behavior: 'instant'})",
            section,
        )
        current = page.locator("#pst-page-toc-nav a[aria-current]")
        expect(current).to_have_attribute("href", section)


def test_the_set_up_page_links_to_the_wheel_wherever_it_asks_for_it(built):
    soup = soup_of(built, "setup.html")
    for section in ("in-colab", "on-your-own-machine"):
        link = soup.select_one(f"#{section} a[href$='.whl']")["href"]
        assert (built / urljoin("chapters/", link)).is_file()
