import numpy as np
import pytest
import torch

from course_utils.tokenization import WordPiece
from course_utils.tokenization.wordpiece.wordpiece_tokenizer import SPECIAL_TOKENS
from course_utils.transformer import (
    Bert,
    Blank,
    Config,
    Transformer,
    blanks_right,
    boundary_inputs,
    choose_groups,
    choose_spans,
    fill_rows,
    permutation_masks,
    read_with_memory,
    replace_tokens,
    split_word_blanks,
    translation_input,
)
from course_utils.transformer.family.masking_schemes import span_length

TOKENIZER = WordPiece([*SPECIAL_TOKENS, "a", "b", "c", "##b", "##c"], lowercase=True)


@pytest.fixture
def always_a():
    model = Bert(Config(vocab_size=10, width=8, inner=8)).requires_grad_(False)
    model.bias[5] = 99
    return model


def test_rows_are_full_and_follow_on():
    assert fill_rows(torch.arange(10, 17), TOKENIZER, 5).tolist() == [
        [2, 10, 11, 12, 3],
        [2, 13, 14, 15, 3],
    ]


def test_a_group_is_chosen_whole_and_the_rate_holds():
    chosen = choose_groups(
        np.arange(30_000) // 3, 0.15, np.random.default_rng(0)
    ).reshape(-1, 3)
    assert torch.equal(chosen.all(1), chosen.any(1))
    assert chosen.float().mean() == pytest.approx(0.15, abs=0.01)


def test_spans_have_the_papers_mean_length_and_meet_the_budget():
    rng = np.random.default_rng(0)
    lengths = [span_length(rng) for _ in range(20_000)]
    assert (np.mean(lengths), max(lengths)) == (pytest.approx(3.8, abs=0.05), 10)
    for words, rate in [(1, 0.15), (7, 1), (200, 0.15)]:
        assert choose_spans(words, rate, rng).sum() == round(words * rate)


def test_a_span_is_guessed_from_its_two_edges_and_the_place_within_it():
    h, places = torch.arange(7)[:, None], 100 + torch.arange(5)[:, None]
    chosen = torch.tensor([0, 1, 1, 1, 0, 1, 0]).bool()
    assert boundary_inputs(h, chosen, places).tolist() == [
        [0, 4, 100],
        [0, 4, 101],
        [0, 4, 102],
        [4, 6, 100],
    ]


def test_a_translation_starts_its_positions_again():
    assert translation_input(TOKENIZER, "a b", "c") == (
        [2, 5, 6, 3, 7, 3],
        [0, 0, 0, 0, 1, 1],
        [0, 1, 2, 3, 0, 1],
    )


def test_a_lucky_guess_is_not_a_fake_and_markers_stay(always_a):
    ids = torch.tensor([[2, 5, 6, 7, 3, 0]])
    seen, fake = replace_tokens(always_a, TOKENIZER, ids, torch.Generator(), rate=1)
    assert seen.tolist() == [[2, 5, 5, 5, 3, 0]] and fake.tolist() == [
        [0, 0, 1, 1, 0, 0]
    ]


@pytest.mark.parametrize("positions", ["rope", "alibi"])
def test_full_memory_equals_one_pass_and_a_short_one_reaches_a_segment_a_layer(
    positions,
):
    torch.manual_seed(0)
    config = Config(
        vocab_size=20, width=16, positions=positions, causal=True, norm_first=True
    )
    model, ids = Transformer(config).double(), torch.arange(12)[None]
    torch.testing.assert_close(read_with_memory(model, ids, 5, 99), model(ids))
    for memory, reach in [(0, 3), (3, 9)]:
        usual, changed = (
            read_with_memory(model, x, 3, memory) for x in (ids, ids.where(ids > 0, 19))
        )
        assert (usual != changed).any(-1)[0].tolist() == [n < reach for n in range(12)]


def test_permutation_masks_are_causal_masks_in_the_given_order():
    order = [2, 0, 3, 1]
    guessing, offering = (mask[order][:, order] for mask in permutation_masks(order))
    assert torch.equal(guessing, torch.ones(4, 4).tril(-1).bool())
    assert torch.equal(offering, torch.ones(4, 4).tril().bool())


def test_the_same_piece_is_scored_alone_and_with_its_word(always_a):
    (alone,), (together,) = split_word_blanks(TOKENIZER, ["c abc b", "a b"])
    assert alone.hidden == [alone.place] == [together.place] and together.hidden == [
        2,
        3,
        4,
    ]
    blanks = [Blank([2, 5, 6, 3], [0] * 4, place, [1, 2]) for place in (1, 1, 1, 2)]
    assert blanks_right(always_a, TOKENIZER, blanks) == 0.75
