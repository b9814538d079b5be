import math

import numpy as np
import pytest
import torch
import transformers

from course_utils.data import fetch
from course_utils.embeddings import (
    NextTokenModel,
    Windows,
    held_out_loss,
    load_gpt2_tables,
    train_next_token,
)


def alternating(seed):
    """One of 0 and 1, then one of 2 and 3: no model can do better than ln 2."""
    coins = np.random.default_rng(seed).integers(2, size=4_000)
    return Windows(coins + np.arange(4_000) % 2 * 2, 8)


@pytest.mark.parametrize("tied", [False, True])
def test_the_loss_reaches_its_floor_and_a_dead_row_moves_only_if_tied(tied):
    torch.manual_seed(0)
    model = NextTokenModel(5, 8, tied=tied)
    history = train_next_token(model, alternating(0), 400, copies=4)
    assert held_out_loss(model, alternating(1)) == pytest.approx(math.log(2), abs=0.02)
    assert history.steps == [0, 100, 200, 300, 400]
    moved = (history.tables[0] != history.tables[-1]).any(1)
    assert moved.tolist() == [True] * 4 + [tied]


def test_scoring_each_distinct_token_once_trains_as_scoring_them_all_does():
    class EveryPlace(NextTokenModel):
        pass

    histories = []
    for kind in (NextTokenModel, EveryPlace):
        torch.manual_seed(0)
        histories.append(train_next_token(kind(5, 8, tied=True), alternating(0), 10))
    short, whole = histories
    assert short.losses == pytest.approx(whole.losses, abs=1e-5)
    np.testing.assert_allclose(short.tables[-1], whole.tables[-1], atol=1e-4)


def test_token_plus_position_is_what_transformers_feeds_to_gpt2():
    tokens, positions = load_gpt2_tables()
    ids = torch.tensor([464, 3290, 50256, 464])
    real = transformers.GPT2Model.from_pretrained(fetch("gpt2-weights"))
    states = real(ids[None], output_hidden_states=True).hidden_states
    assert torch.equal(tokens[ids] + positions[:4], states[0][0])
