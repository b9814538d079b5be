import inspect
import re

import numpy as np
import pytest
import torch
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

from course_utils import display, transformer
from course_utils.tokenization import merge_pair

NASTY = '<img src=x onerror="alert(1)"></script>$x$'


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "course_utils.display.output.display", lambda data, raw: outputs.append(data)
    )
    return lambda: BeautifulSoup(outputs[-1]["text/html"], "html.parser")


@pytest.mark.parametrize(
    "show",
    [
        lambda: display.show_tokens([NASTY], [1]),
        lambda: display.show_tokens({NASTY: [NASTY.encode()]}),
        lambda: display.show_table([NASTY], [[NASTY]]),
        lambda: display.show_bars({NASTY[:12]: 1}, x="x", title=NASTY, alt=NASTY),
        lambda: display.show_merge_stepper({NASTY: 1}, 3, word=NASTY),
    ],
)
def test_text_stays_text(shown, show):
    show()
    page = shown()
    assert not page.find("img") and not page.find(onerror=True)
    assert not page.find(string=lambda text: "$x$" in text)


def test_white_space_and_parts_of_characters_are_made_visible():
    assert display.visible(" a\n\u200b") == "␣a↵\\u200b"
    assert display.visible("é🐍".encode()[:4]) == "é\\xf0\\x9f"


def test_the_unmarked_bits_of_utf8_are_the_code_point(shown):
    for character in "\0añ語🐍":
        display.show_utf8(character)
        bits = "".join(marker.next_sibling for marker in shown().find_all("u"))
        assert int(bits, 2) == ord(character)


def test_a_listing_is_the_real_source(shown):
    display.show_source(merge_pair)
    assert shown().pre.get_text() == inspect.getsource(merge_pair)


def test_a_figure_has_alt_text_and_takes_the_pages_colour(shown):
    display.show_lines(
        {"a": {1: 1, 2: 4}}, x="n", y="n²", title="It grows", alt="A line"
    )
    svg = shown().svg
    assert (svg["role"], svg["aria-label"]) == ("img", "A line")
    assert all("currentColor" in text["style"] for text in svg.find_all("text"))
    assert not svg.find("style")  # it would restyle the whole page


def test_a_listing_and_the_reference_give_only_the_present_names(shown):
    display.show_source(transformer.mask_tokens)
    listing = shown().pre.get_text()
    assert listing.startswith("def mask_tokens(") and "dice" not in listing
    display.show_api(transformer)
    assert "mask_tokens(ids, tokenizer, seed, rate=0.15)" in shown().get_text()
    assert any(pre.get_text().startswith(">>> half_order(") for pre in shown()("pre"))


def test_a_table_shows_every_kind_of_number_alike(shown):
    thirds = [1 / 3, np.float32(1 / 3), np.float16(1 / 3), torch.tensor(1 / 3)]
    display.show_table(list("abcdef"), [[*thirds, np.int64(1234), torch.tensor(1234)]])
    assert [td.get_text() for td in shown()("td")] == ["0.33"] * 4 + ["1,234"] * 2


WORDS = {"title": "A title", "alt": "A picture"}
CHARTS = {
    "intervals": lambda names: display.show_intervals(
        {"a": {names[0]: (2, 1, 3)}, "b": dict.fromkeys(names, (2, 1, 3))},
        x="x",
        **WORDS,
    ),
    "bars": lambda names: display.show_bars(
        {"a": {names[0]: 1}, "b": dict.fromkeys(names, 2)}, x="x", **WORDS
    ),
    "lines": lambda names: display.show_lines(
        {name: {0: n, 1: n} for n, name in enumerate(names)}, x="x", y="y", **WORDS
    ),
    "points": lambda names: display.show_points(
        {name: {f"_{n}": (n, n)} for n, name in enumerate(names)}, x="x", y="y", **WORDS
    ),
    "histograms": lambda names: display.show_histograms(
        {name: [n] for n, name in enumerate(names)}, x="x", **WORDS
    ),
    "spans": lambda names: display.show_spans(
        ["t"] * len(names), [dict(enumerate(names))], **WORDS
    ),
}


@pytest.mark.filterwarnings("error:constrained_layout")  # no room beside the legend
@pytest.mark.parametrize("count", [6, 12])
@pytest.mark.parametrize("chart", CHARTS)
def test_every_series_is_drawn_and_no_two_look_alike(shown, monkeypatch, chart, count):
    legends, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure,
        "savefig",
        lambda f, *a, **k: legends.extend(f.legends) or save(f, *a, **k),
    )
    CHARTS[chart](names := [f"s{n}" for n in range(count)])
    assert [text.get_text() for text in legends[0].texts] == names
    traits = ["color", "facecolor", "edgecolor", "marker", "hatch", "linestyle"]
    looks = {
        str([getattr(key, f"get_{trait}", str)() for trait in traits])
        for key in legends[0].legend_handles
    }
    assert len(looks) == count


def test_a_grid_shows_a_column_that_its_first_row_lacks(shown):
    display.show_grid({"a": {"x": 1}, "b": {"x": 2, "late": 77}}, x="", y="", **WORDS)
    assert {"late", "77"} <= {text.get_text() for text in shown().svg("text")}


def test_a_grid_is_shaded_by_value_and_not_by_rank(shown):
    display.show_grid({"a": {"x": 0.01, "y": 0.02, "z": 1}}, x="", y="", **WORDS)
    shades = list(map(float, re.findall(r"opacity: ([\d.]+)", str(shown().svg))))
    assert len(shades) == 3 and shades[0] < shades[1] < shades[2] / 5


def test_a_role_for_a_token_that_is_not_there_is_refused():
    with pytest.raises(ValueError, match="no place 2 among 2 tokens"):
        display.show_spans(["a", "b"], [{2: "Hidden"}], **WORDS)
