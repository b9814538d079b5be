import json
import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from course_utils.data import load_parallel
from course_utils.display.widgets.playground import TOKENIZERS
from course_utils.display.widgets.quiz import read_quizzes
from course_utils.tokenization import load_tokenizer
from course_utils.transformer import rope
from tests.site.driving import MARKUP

TEXTS = [
    *("", "I'LL pay, she'S 1234567 o'ſ\t\ttabs  \n\n  end  ", "a\n\nb\n", MARKUP),
    *("camelCaseHTTP/x//\n", "Café man\u0303ana ΟΔΟΣ İı ﬁ 한국어 哈爾濱 🐍👩‍👩‍👧"),
    *("\ufeffa\x85b\xa0c\u2028d\x1ce\u200b\ufffd", "<|endoftext|> [SEP]", "x" * 101),
    *(" " * 1_999 + "a", "constructor __proto__"),
]


def open_widget(page, chapter, name):
    page.goto(f"chapters/{chapter}.html")
    widget = page.locator(f".ttv-{name}")
    return widget, json.loads(widget.get_attribute("data-settings"))


def test_the_playgrounds_ids_are_pythons(page, corpus):
    fetched = []
    page.on("request", lambda r: "widget-data" in r.url and fetched.append(r.url))
    widget, _ = open_widget(page, "04_what_tokens_cost", "playground")
    assert fetched == []
    foreign = [pairs[0][1] for pairs in load_parallel().values()]
    texts = [*TEXTS, *(text[:1_500] for text in corpus[::9_000])]
    texts += ["\n".join(foreign[n::8])[:1_500] for n in range(8)]
    tokenizers = {label: load_tokenizer(name) for label, name in TOKENIZERS.items()}
    for text in texts:
        widget.get_by_label("Type anything").fill(text)
        expect(widget).to_contain_text(f" {len(text.encode()):,} byte")
        widget.locator("button").evaluate_all("all => all.forEach(b => b.click())")
        for label, tokenizer in tokenizers.items():
            shown = widget.locator(f"[data-part={label}] small").all_text_contents()
            assert list(map(int, shown)) == tokenizer.encode(text), (label, text)
        expect(widget.locator("img")).to_have_count(0)
    assert len(fetched) == 4


def test_the_playground_counts_all_of_a_long_text_and_draws_its_ends(page, corpus):
    widget, _ = open_widget(page, "04_what_tokens_cost", "playground")
    prose = " ".join(corpus[:20])[:50_000]
    for text in (prose, re.sub("[^a-z]", "", prose)):  # and as one huge piece
        widget.get_by_label("Type anything").fill(text)
        expect(widget).to_contain_text(f"{len(text):,} characters")
        for label, name in TOKENIZERS.items():
            ids = load_tokenizer(name).encode(text)
            panel = widget.locator(f"[data-part={label}]")
            expect(panel).to_contain_text(f"{label} {len(ids):,} token")
            shown = list(map(int, panel.locator("small").all_text_contents()))
            assert shown == (ids[:60] + ids[-60:] if len(ids) > 150 else ids)


@pytest.mark.parametrize(
    ("chapter", "name"),
    [
        ("02_byte_pair_encoding", "stepper"),
        ("04_what_tokens_cost", "playground"),
        ("07_the_geometry_of_meaning", "explorer"),
        ("08_positional_encoding", "dial"),
        ("09_contextual_embeddings", "layers"),
    ],
)
def test_after_back_a_widgets_inputs_and_results_agree(page, chapter, name):
    def state():
        values = "all => all.map(one => [one.value, one.checked])"
        return widget.locator("input, select, textarea").evaluate_all(values)

    widget, _ = open_widget(page, chapter, name)
    at_first = state(), widget.inner_text()
    for slider in widget.get_by_role("slider").all():
        slider.press("ArrowRight")
    for box in widget.get_by_role("textbox").all():
        box.fill("otter")
    assert state() != at_first[0]
    page.goto("chapters/references.html")
    page.go_back()
    assert (state(), widget.inner_text()) == at_first


def test_the_explorer_offers_a_next_step_for_a_word_that_it_lacks(page):
    widget, _ = open_widget(page, "07_the_geometry_of_meaning", "explorer")
    for label in ("minus", "plus"):
        widget.get_by_label(label).fill("")
    for typed, offered in [("gitar", "guitar"), ("new york", "york")]:
        widget.get_by_label("Near").fill(typed)
        widget.get_by_role("button", name=offered, exact=True).press("Enter")
        expect(widget.get_by_label("Near")).to_have_value(offered)
        expect(widget).to_contain_text("By cosine")
    for typed, known in [
        ("qqqzzz", False),
        ("dog.", True),
        ("", False),
        ("don’t", True),
    ]:
        widget.get_by_label("Near").fill(typed)
        expect(widget).to_contain_text("By cosine" if known else re.compile("Try|Type"))


def test_the_layer_slider_covers_no_number_and_names_each_point(page):
    widget, words = open_widget(page, "09_contextual_embeddings", "layers")
    boxes = """all => all.map(one => one.getBoundingClientRect())
        .map(box => [box.x / box.width, box.y / box.height])"""
    for word in words:
        widget.get_by_role("combobox").select_option(word["word"])
        for layer in range(13):
            widget.get_by_role("slider").fill(str(layer))
            corners = np.array(widget.locator("rect").evaluate_all(boxes))
            apart = np.abs(corners[:, None] - corners).max(-1) + np.eye(len(corners))
            assert apart.min() > 0.95
    sense, use = words[-1]["uses"][-1]
    widget.locator("svg g").last.hover()
    expect(widget.locator("div.ttv-lit")).to_contain_text(use.replace("*", ""))
    expect(widget.locator("[data-part=uses] > b").last).to_have_text(sense)


def test_the_explorer_agrees_with_python_and_takes_other_words(page):
    widget, settings = open_widget(page, "07_the_geometry_of_meaning", "explorer")
    answers = widget.locator("[data-part=answers] > div")
    widget.get_by_label("Allow the inputs").press("Space")
    expect(answers.first).to_contain_text(re.compile(r"^see\d"))
    widget.get_by_label("Allow the inputs").press("Space")
    expect(answers.first).to_contain_text(re.compile(r"^saw\d"))
    shown = {a.locator("code").inner_text(): a.locator("span") for a in answers.all()}
    for word, cosine in settings["answers"][:3]:
        assert float(shown[word].inner_text()) == pytest.approx(cosine, abs=0.011)
    for label, word in [("minus", ""), ("plus", ""), ("Near", " Violin ")]:
        widget.get_by_label(label).fill(word)
    expect(widget).to_contain_text(re.compile("piano|guitar|instrument"))
    widget.get_by_label("Near").fill(MARKUP)
    expect(widget).to_contain_text(f"“{MARKUP}” has no vector")


def test_the_dials_score_is_ropes_and_follows_the_offset_alone(page):
    widget, settings = open_widget(page, "08_positional_encoding", "dial")

    def shown():
        return float(
            widget.locator("[data-part=story] b").inner_text().replace("−", "-")
        )

    def expected(m, n):
        q, k = (
            rope(
                torch.tensor(settings[v]).flatten(),
                torch.tensor(at),
                100,
                "interleaved",
            )
            for v, at in [("q", m), ("k", n)]
        )
        return pytest.approx(float(q @ k), abs=1e-3)

    start = shown()
    for _ in range(3):
        widget.get_by_role("button", name="On").press("Enter")
    assert shown() == start == expected(8, 5)
    widget.get_by_role("slider").first.press("ArrowRight")
    assert shown() == expected(9, 5) and shown() != start


def test_the_layer_slider_parts_the_senses(page):
    widget, _ = open_widget(page, "09_contextual_embeddings", "layers")

    def gap():
        cosines = widget.locator("[data-part=story] b").all_inner_texts()
        return -np.diff(list(map(float, cosines)))[0]

    assert abs(gap()) < 0.05
    for _ in range(8):
        widget.get_by_role("slider").press("ArrowRight")
    assert gap() > 0.15
    widget.get_by_role("combobox").select_option("apple")
    expect(widget).to_contain_text("peeled")
    assert gap() > 0.15


@pytest.mark.parametrize("chapter", read_quizzes())
def test_a_quiz_has_one_right_choice_and_explains_each(page, built, chapter):
    (path,) = built.glob(f"chapters/{chapter}*.html")
    widget, questions = open_widget(page, path.stem, "quiz")
    for box, question in zip(widget.locator("fieldset").all(), questions, strict=True):
        assert sum("right" in choice for choice in question["choices"]) == 1
        for button, choice in zip(
            box.locator("button").all(), question["choices"], strict=True
        ):
            button.press("Enter")
            why = (
                f"✓ Yes. {choice['right']}"
                if "right" in choice
                else f"✗ No. {choice['wrong']}"
            )
            expect(box.locator("p")).to_have_text(why)
