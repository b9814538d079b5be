import pytest
import torch

from course_utils.transformer import (
    Config,
    Elmo,
    SelfAttention,
    Transformer,
    attend,
    pad,
    train_elmo,
)


def small(**settings):
    torch.manual_seed(0)
    return Transformer(Config(vocab_size=9, width=16, max_length=6, **settings))


def test_the_fused_attention_equals_the_plain_one():
    layer = SelfAttention(Config(vocab_size=9, width=16))
    x, bias = torch.randn(2, 5, 16), torch.randn(2, 4, 5, 5)
    plain = attend(*layer.project(x), bias).transpose(1, 2).flatten(2)
    torch.testing.assert_close(layer(x, bias), layer.output(plain))


@pytest.mark.parametrize("positions", ["learned", "rope", "alibi"])
@pytest.mark.parametrize("causal", [False, True])
def test_padding_changes_nothing_and_only_a_two_way_model_sees_ahead(positions, causal):
    model = small(positions=positions, causal=causal)
    batch = model(*pad([[1, 2, 3], [1, 2, 4, 5, 6], []]))
    torch.testing.assert_close(batch[0, :3], model([[1, 2, 3]])[0])
    assert torch.allclose(batch[0, :2], batch[1, :2], atol=1e-6) == causal
    assert batch.isfinite().all()


def test_long_input_is_refused_unless_the_caller_asks_for_a_cut():
    model, ids = small(), [[1, 2, 3, 4, 5, 6, 7]]
    with pytest.raises(ValueError, match=r"7 tokens.*positions for 6.*truncate=True"):
        model.hidden_states(ids)
    cut = model.hidden_states(ids, [[1] * 7], [[0] * 7], truncate=True)
    torch.testing.assert_close(cut, model.hidden_states([ids[0][:6]]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), r"shape \(batch, length\)"),
        (([[]],), "neither 0"),
        (([[1], [1, 2]],), "use `pad`"),
        ((["a text"],), "Encode each"),
        (([[1, 9]],), "holds 9.* 0 to 8"),
        (([[1.5]],), "holds 1.5"),
        (([[1, 2]], [[1]]), "`mask` has the shape"),
        (([[1]], None, [[2]]), "`segments` holds 2"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        small().hidden_states(*arguments)


def test_each_half_of_elmo_sees_one_side_and_no_padding():
    model = Elmo(9, width=4)
    states = model.hidden_states(*pad([[1, 2, 3], [1, 2, 4], [5, 2, 3], [1] * 6]))
    torch.testing.assert_close(
        states[-1][0, :3], model.hidden_states(torch.tensor([[1, 2, 3]]))[-1][0]
    )
    for layer in states[1:]:
        usual, new_end, new_start = layer[:3, 1].unflatten(-1, (2, 4))
        assert torch.isclose(usual, new_end).all(1).tolist() == [True, False]
        assert torch.isclose(usual, new_start).all(1).tolist() == [False, True]


def test_elmo_learns_a_cycle_and_cannot_cheat_on_noise():
    torch.manual_seed(0)
    assert train_elmo(Elmo(4, 8), torch.arange(900) % 4, 80)[-1] < 0.1
    assert train_elmo(Elmo(4, 8), torch.randint(4, (9_000,)), 80)[-1] > 1.3
