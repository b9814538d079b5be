"""Every trainer is decided by its seed, and leaves the global generators alone."""

import random

import numpy as np
import pytest
import torch

from course_utils import embeddings, retrieval, tokenization, transformer
from course_utils.data import cached
from course_utils.transformer import Config, Transformer

TEXTS = ["The cat sat. A dog ran. It hid.", "A cat ran. The dog sat. It slept."]
PIECES = tokenization.train_wordpiece(TEXTS, 60)
SMALL = Config(vocab_size=PIECES.vocab_size, width=8, inner=8, layers=1, dropout=0.3)
ROW = torch.arange(60) % 9
DOCUMENTS = transformer.encode_documents(TEXTS, PIECES)
EXAMPLES = [transformer.Example([n, 8], [0, 0], n % 2) for n in range(8)]
TEST = transformer.draw_test(DOCUMENTS, PIECES, 16, 12)

# A trainer -> how to make its model, and the rest of its arguments.
TRAINERS = {
    embeddings.train_next_token: (
        lambda: embeddings.NextTokenModel(9, 4),
        [embeddings.Windows(ROW, 1), 3],
    ),
    transformer.train_echo: (lambda: transformer.EchoModel("rope"), [8, 2]),
    transformer.train_elmo: (lambda: transformer.Elmo(9, 4), [ROW, 3]),
    transformer.fine_tune: (
        lambda: transformer.Classifier(Transformer(SMALL), "ab"),
        [EXAMPLES, 2],
    ),
    retrieval.train_contrastive: (
        lambda: Transformer(SMALL),
        [[([n % 9], [n % 7, 8]) for n in range(128)]],
    ),
    transformer.pretrain: (lambda: transformer.Bert(SMALL), [DOCUMENTS, PIECES]),
}


def weights_after(trainer, seed, call):
    """Checks on the way that no global generator has moved."""
    make, arguments = TRAINERS[trainer]
    torch.manual_seed(0)
    model, options = make(), {"seed": seed}
    if trainer is transformer.pretrain:
        recipe = transformer.Recipe(steps=3, batch_size=4, length=12, seed=seed)
        arguments, options = [*arguments, recipe, TEST], {}
    torch.seed()  # whatever the global generator holds must not matter
    before = torch.get_rng_state(), random.getstate(), np.random.get_state()[1].copy()
    call(trainer, model, *arguments, **options)
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == random.getstate()
    assert np.array_equal(before[2], np.random.get_state()[1])
    return torch.cat([w.flatten() for w in model.parameters()])


@pytest.mark.parametrize("trainer", TRAINERS, ids=lambda trainer: trainer.__name__)
def test_a_trainer_depends_on_its_seed_alone(trainer, tmp_path, monkeypatch):
    def directly(function, *arguments, **options):
        return function(*arguments, **options)

    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    first = weights_after(trainer, 0, directly)
    for call in (directly, cached, cached):  # a miss, and then a hit
        assert torch.equal(weights_after(trainer, 0, call), first)
    assert len(list(tmp_path.glob("trained/*"))) == 1
    assert not torch.equal(weights_after(trainer, 1, directly), first)


def test_scoring_and_loading_leave_the_global_generator_alone(tmp_path):
    model = embeddings.NextTokenModel(9, 4)
    transformer.save_bert(transformer.Bert(SMALL), PIECES, tmp_path)
    before = torch.get_rng_state()
    embeddings.held_out_loss(model, embeddings.Windows(ROW, 2))
    transformer.score_bert(transformer.load_bert(tmp_path), TEST)
    assert torch.equal(before, torch.get_rng_state())


def torch_generator(number):
    return torch.Generator().manual_seed(number)


WORD, IDS = "a" * 30, torch.tensor([PIECES.encode(" ".join(TEXTS * 9))])
LOG_P, RANKS = {"▁": -1, "a": -1, "aa": -2}, {b"aa": 0, b"aaa": 1}
BERT = transformer.Bert(SMALL).eval()
# A function, its arguments before the seed, the seed's old name, and its old kind.
STEPS = [
    (
        tokenization.merge_with_dropout,
        [WORD.encode(), RANKS, 0.9],
        "rng",
        random.Random,
    ),
    (tokenization.sample_segmentation, [WORD, LOG_P], "rng", random.Random),
    (tokenization.Unigram(LOG_P).sample, [WORD], "rng", random.Random),
    (transformer.choose_groups, [range(40), 0.5], "rng", np.random.default_rng),
    (transformer.choose_spans, [80, 0.5], "rng", np.random.default_rng),
    (
        transformer.draw_pair,
        [transformer.encode_documents(TEXTS * 9, PIECES), 12],
        "rng",
        np.random.default_rng,
    ),
    (transformer.mask_tokens, [IDS, PIECES], "dice", torch_generator),
    (transformer.replace_tokens, [BERT, PIECES, IDS], "dice", torch_generator),
]


@pytest.mark.parametrize(("step", "arguments", "old_name", "old_kind"), STEPS)
def test_a_seed_may_be_a_number_or_any_generator(step, arguments, old_name, old_kind):
    def drawn(*seed, **named):
        return str(step(*arguments, *seed, **named))

    assert drawn(7) == drawn(seed=7) == drawn(old_kind(7))
    assert drawn(7) == drawn(**{old_name: old_kind(7)})
    for kind in (random.Random, np.random.default_rng, torch_generator):
        stream = kind(7)
        draws = [drawn(stream) for _ in range(9)]
        assert draws[0] == drawn(kind(7)) and len(set(draws)) > 1
    with pytest.raises(TypeError, match="multiple values"):
        step(*arguments, seed=1, **{old_name: 2})


def test_the_probes_penalty_keeps_its_old_name():
    X, y = torch.eye(3), torch.arange(3)
    W = transformer.fit_linear(X, y, caution=3)
    torch.testing.assert_close(W, torch.eye(3) / 10)
    torch.testing.assert_close(W, transformer.fit_linear(X, y, alpha=3))
