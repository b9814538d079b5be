import pytest
import torch
from transformers import LlamaConfig
from transformers.models.bloom.modeling_bloom import build_alibi_tensor
from transformers.models.distilbert.modeling_distilbert import (
    create_sinusoidal_embeddings,
)
from transformers.models.gptj import modeling_gptj as gptj
from transformers.models.llama import modeling_llama as llama

from course_utils.transformer import (
    Config,
    EchoModel,
    Transformer,
    alibi,
    echo_accuracy,
    frequencies,
    half_order,
    rope,
    sinusoids,
    stretched_base,
    train_echo,
)

Q = torch.randn(2, 3, 70, 16, generator=torch.Generator().manual_seed(0))
PLACES = torch.arange(70)


def test_sinusoids_are_distilberts():
    theirs = torch.empty(70, 16)
    create_sinusoidal_embeddings(70, 16, theirs)
    torch.testing.assert_close(sinusoids(70, 16), theirs)


@pytest.mark.parametrize(
    ("theirs", "scale", "base"),
    [
        ({"rope_type": "default"}, 1, 500),
        ({"rope_type": "linear", "factor": 4.0}, 4, 500),
        ({"rope_type": "dynamic", "factor": 1.0}, 1, stretched_base(500, 7, 16)),
    ],
)
def test_half_split_rope_and_its_scalings_are_llamas(theirs, scale, base):
    config = LlamaConfig(
        head_dim=16,
        max_position_embeddings=10,
        rope_parameters=theirs | {"rope_theta": 500.0},
    )
    expected, _ = llama.apply_rotary_pos_emb(
        Q, Q, *llama.LlamaRotaryEmbedding(config)(Q, PLACES[None])
    )
    torch.testing.assert_close(
        rope(Q, PLACES / scale, base), expected, atol=5e-5, rtol=0
    )


def test_interleaved_rope_is_gptjs_and_a_reordering_of_the_other():
    sin, cos = gptj.create_sinusoidal_positions(70, 16)[None].chunk(2, dim=-1)
    expected = gptj.apply_rotary_pos_emb(Q.transpose(1, 2), sin, cos).transpose(1, 2)
    torch.testing.assert_close(rope(Q, PLACES, pairing="interleaved"), expected)
    order = half_order(16)
    torch.testing.assert_close(rope(Q[..., order], PLACES), expected[..., order])


@pytest.mark.parametrize("heads", [1, 3, 8, 12])
def test_alibi_gives_blooms_weights(heads):
    future = torch.full((9, 9), -torch.inf).triu(1)
    theirs = build_alibi_tensor(torch.ones(1, 9), heads, torch.float32)
    torch.testing.assert_close(
        (alibi(9, heads) + future).softmax(-1), (theirs + future).softmax(-1)
    )


@pytest.mark.parametrize(
    ("positions", "sees_order", "sees_a_shift"),
    [
        ("none", False, False),
        ("learned", True, True),
        ("sinusoids", True, True),
        ("rope", True, False),
        ("alibi", True, False),
    ],
)
def test_what_each_scheme_lets_a_model_see(positions, sees_order, sees_a_shift):
    torch.manual_seed(0)
    model = Transformer(Config(vocab_size=9, positions=positions)).double()
    first = model([[1, 2, 3]])[0, 0]
    swapped = model([[1, 3, 2]])[0, 0]
    shifted = model([[0, 0, 1, 2, 3]], [[0, 0, 1, 1, 1]])[0, 2]
    assert ((first - swapped).abs().max() > 1e-5) == sees_order
    assert ((first - shifted).abs().max() > 1e-5) == sees_a_shift


@pytest.mark.parametrize(
    ("positions", "low", "high"), [("rope", 0.98, 1), ("none", 0, 0.6)]
)
def test_the_echo_task_needs_positions(positions, low, high):
    torch.manual_seed(0)
    model = EchoModel(positions)
    train_echo(model, length=16, steps=150)
    assert low <= echo_accuracy(model, 16)[15] <= high


def test_an_odd_width_or_unknown_pairing_is_an_error():
    with pytest.raises(ValueError, match="must be even"):
        frequencies(7)
    with pytest.raises(ValueError, match="'half' or 'interleaved'"):
        rope(Q, PLACES, pairing="llama")
