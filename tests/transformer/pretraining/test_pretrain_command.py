import subprocess
import sys

import pytest
import torch
import transformers
from filelock import FileLock
from safetensors.torch import load_file

from course_utils.cli import main
from course_utils.transformer import load_bert
from course_utils.transformer.pretraining.resuming import read_notes
from tests.data.test_text import PDF


@pytest.fixture(scope="module")
def text(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "my notes.txt"
    path.write_bytes(corpus[5].replace("\n", "\r\n").encode("utf-16"))
    return path


def command(text, out, *more):
    small = ["--vocab-size=300", "--batch-size=5", "--length=16", "--steps=6"]
    return ["pretrain", str(text), f"--out={out}", *small, *more]


def weights(out):
    return load_file(out / "model.safetensors")


def test_a_killed_run_resumes_to_the_very_same_weights(text, tmp_path):
    settings = "--steps=60", "--save-every=15", "--dropout=0.1"
    assert main(command(text, tmp_path / "whole", *settings)) == 0
    again = command(text, tmp_path / "killed", *settings)
    with subprocess.Popen(
        [sys.executable, "-m", "course_utils", *again],
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stdout if "Saved" in line)
        process.kill()
    assert 0 < read_notes(tmp_path / "killed/training.safetensors")["step"] < 60
    draft = tmp_path / "killed" / f".{'0' * 32}.partial"
    draft.write_text("as if killed while saving")
    assert main(again) == 0
    torch.testing.assert_close(
        weights(tmp_path / "killed"), weights(tmp_path / "whole"), atol=0, rtol=0
    )
    assert not draft.exists()


def test_two_processes_reach_the_weights_of_one(text, tmp_path):
    assert main(command(text, tmp_path / "one")) == 0
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += [
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    printed = subprocess.check_output(
        [*torchrun, "-m", "course_utils", *command(text, tmp_path / "two")],
        text=True,
        timeout=300,
    )
    assert printed.count("Done.") == 1
    torch.testing.assert_close(
        weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=0
    )


def test_the_standard_architecture_opens_in_transformers(text, tmp_path):
    assert main(command(text, tmp_path, "--positions=learned")) == 0
    ids = transformers.AutoTokenizer.from_pretrained(tmp_path)(
        "The [MASK] of Congress", return_tensors="pt"
    )["input_ids"]
    expected = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path)(ids).logits[
        0
    ]
    torch.testing.assert_close(
        load_bert(tmp_path)(ids, None, None, ids >= 0)[0], expected
    )


def test_a_folder_in_use_for_anything_else_is_left_alone(text, tmp_path, capsys):
    def refusal(*more, out=tmp_path, source=text):
        before = {p: p.read_bytes() for p in tmp_path.glob("[!.]*")}
        assert main(command(source, out, *more)) == 1
        assert before == {p: p.read_bytes() for p in tmp_path.glob("[!.]*")}
        return capsys.readouterr().err

    assert main(command(text, tmp_path)) == 0
    assert "began with steps 6 (now 9)" in refusal("--steps=9")
    assert "must name a folder" in refusal(out=tmp_path / "config.json")
    assert "lies outside" in refusal(out=text.parent / "bert", source=text.parent)
    with FileLock(tmp_path / ".lock"):
        assert "Another `course pretrain`" in refusal()
    (tmp_path / "training.safetensors").write_text("cut")
    assert "is damaged" in refusal()
    (tmp_path / "training.safetensors").unlink()
    assert "no run to go on with" in refusal()


@pytest.mark.parametrize(
    ("content", "option", "message"),
    [
        (b"", "--seed=0", "has 0 words"),
        (b"Too short.", "--seed=0", "has 2 words"),
        (PDF, "--seed=0", "is a binary file"),
        (b"word " * 300, "--steps=0", "steps must be"),
        (b"word " * 300, "--length=4", "length must be a whole number from 8 up"),
        (b"word " * 300, "--vocab-size=6", "vocab_size must be at least"),
    ],
    ids=range(6),
)
def test_bad_input_is_named(content, option, message, tmp_path, capsys):
    (tmp_path / "text.txt").write_bytes(content)
    assert main(command(tmp_path / "text.txt", tmp_path / "out", option)) == 1
    assert message in capsys.readouterr().err
