"""On a CUDA GPU each trainer does what it does on the CPU. Nothing is downloaded."""

import random
import re

import pytest
import torch

from course_utils import embeddings, retrieval, transformer
from course_utils.cli import main

pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available(), reason="There is no GPU."
)

ROW = torch.arange(600) % 9
EXAMPLES = [transformer.Example([n % 8, 8], [0, 0], n % 2) for n in range(64)]
PAIRS = [([n % 9], [n % 7, 8]) for n in range(128)]


def body():
    return transformer.Transformer(transformer.Config(vocab_size=9, width=8, inner=8))


TRAINERS = {
    embeddings.train_next_token: (
        lambda: embeddings.NextTokenModel(9, 4),
        [embeddings.Windows(ROW, 1), 10],
    ),
    transformer.train_echo: (lambda: transformer.EchoModel("rope"), [8, 10]),
    transformer.train_elmo: (lambda: transformer.Elmo(9, 4), [ROW, 10]),
    transformer.fine_tune: (
        lambda: transformer.Classifier(body(), "ab"),
        [EXAMPLES, 2],
    ),
    retrieval.train_contrastive: (body, [PAIRS, 10]),
}


def on_both(run, monkeypatch):
    """What `run` gives on the GPU, which it must really use, and then on the CPU."""
    torch.cuda.reset_peak_memory_stats()
    before, on_gpu = torch.cuda.max_memory_allocated(), run("gpu")
    assert torch.cuda.max_memory_allocated() > before
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    return on_gpu, run("cpu")


@pytest.mark.parametrize("trainer", TRAINERS, ids=lambda trainer: trainer.__name__)
def test_a_trainer_has_the_same_losses_and_hands_the_model_back(trainer, monkeypatch):
    make, arguments = TRAINERS[trainer]

    def run(where):
        torch.manual_seed(0)
        result = trainer(model := make(), *arguments)
        assert {weight.device.type for weight in model.parameters()} == {"cpu"}
        return getattr(result, "losses", result)

    on_gpu, on_cpu = on_both(run, monkeypatch)
    assert on_gpu == pytest.approx(on_cpu, rel=1e-2)


@pytest.mark.parametrize("has_bfloat16", [True, False])
def test_pretraining_in_mixed_precision_learns_as_much(
    has_bfloat16, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)
    rng, phrases = random.Random(0), ["red fox runs", "old owl waits", "wet eel hides"]
    (text := tmp_path / "text").mkdir()
    for n in range(60):
        (text / f"{n}.txt").write_text(". ".join(rng.choices(phrases, k=40)))

    def run(where):
        small = ["--vocab-size=80", "--length=24", "--steps=200"]
        assert main(["pretrain", str(text), f"--out={tmp_path / where}", *small]) == 0
        assert transformer.load_model(tmp_path / where).hidden_states([[2, 3]])
        return float(re.findall(r"loss (\d+\.\d+)", capsys.readouterr().out)[-1])

    on_gpu, on_cpu = on_both(run, monkeypatch)
    assert on_gpu == pytest.approx(on_cpu, abs=0.1) and on_gpu < 1
