import pytest
from playwright.sync_api import expect

from course_utils.tokenization import train_classic_bpe

TOY = {"low": 5, "lower": 2, "newest": 6, "widest": 3}


@pytest.fixture
def stepper(page):
    page.goto("chapters/02_byte_pair_encoding.html")
    return page.locator(".ttv-stepper")


def own_tokens(stepper):
    return stepper.locator("[data-part=own] code").all_inner_texts()


def test_a_typed_word_is_split_as_python_splits_it_at_every_step(stepper):
    words = ["lowest", "newer", "glow", "widestest", "lolow🐍"]
    stepper.get_by_label("Your own word").fill(" ".join(words))
    for step in range(len(train_classic_bpe(TOY, 100).merges) + 1):
        trained = train_classic_bpe(TOY, step)
        assert own_tokens(stepper) == [t for word in words for t in trained.split(word)]
        corpus = stepper.locator("[data-part=words] code").all_inner_texts()
        assert corpus == [token for word in TOY for token in trained.split(word)]
        stepper.get_by_role("button", name="Next").press("Enter")
    expect(stepper).to_contain_text("No pair is left")


def test_stepping_back_undoes_a_merge(stepper):
    start = own_tokens(stepper)
    expect(stepper).to_contain_text("first met of 3 pairs that tie")
    stepper.get_by_role("slider").press("ArrowRight")
    assert "es" in own_tokens(stepper)
    stepper.get_by_role("button", name="Back").click()
    assert own_tokens(stepper) == start


def test_typed_markup_stays_text(stepper):
    stepper.get_by_label("Your own word").fill("<img/src=x>")
    expect(stepper.locator("img")).to_have_count(0)
    assert own_tokens(stepper)[0] == "<|unk|>"


def test_a_long_word_is_not_cut_short(stepper):
    stepper.get_by_label("Your own word").clear()
    stepper.get_by_label("Your own word").press_sequentially("lo" * 40)
    assert len(own_tokens(stepper)) == 81
