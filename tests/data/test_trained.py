import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from course_utils.data import cached
from course_utils.data import trained as results
from course_utils.embeddings import (
    NextTokenModel,
    Windows,
    train_next_token,
    train_word2vec,
)

TEXT = [list("abcabd")] * 20


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    monkeypatch.delenv("COURSE_RETRAIN", raising=False)
    return tmp_path / "trained"


def train(text=TEXT, **settings):
    """The vectors, and whether training really ran."""
    calls = []
    vectors = cached(
        train_word2vec,
        text,
        13,
        subsample=0,
        progress=lambda *at: calls.append(at),
        **settings,
    )
    return vectors, len(calls) > 1


def test_a_second_call_gets_the_same_result_without_training():
    (first, ran), (second, ran_again) = train(), train()
    assert (ran, ran_again) == (True, False)
    assert first.nearest("a") == second.nearest("a") and first.losses == second.losses
    assert np.array_equal(first.outputs, second.outputs)


def test_other_settings_data_or_code_train_afresh(monkeypatch):
    train()
    assert train(seed=1)[1] and train([*TEXT, ["a"]])[1]
    monkeypatch.setattr(results, "_code_hash", lambda module: "edited")
    assert train()[1] and not train()[1]
    monkeypatch.setenv("COURSE_RETRAIN", "1")
    assert train()[1]


def test_the_key_follows_the_code_that_a_trainer_imports(root, tmp_path):
    shutil.copytree(root / "course_utils", tmp_path / "course_utils")
    code = "from course_utils.data.results import _code_hash as h; print(h(input()))"

    def key_after_editing(file):
        with (tmp_path / "course_utils" / file).open("a") as source:
            source.write("# edited\n")
        module = train_word2vec.__module__.encode()
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, input=module, cwd=tmp_path)

    unrelated = {key_after_editing(f) for f in ("cli.py", "retrieval/bm25.py")}
    used = ("embeddings/word2vec.py", "embeddings/sampling.py", "support/jit.py")
    assert len(unrelated) == 1 and len({*unrelated, *map(key_after_editing, used)}) == 4


def test_a_model_gets_its_trained_weights_and_its_start_is_part_of_the_key(stored):
    def trained(seed, tied=False):
        torch.manual_seed(seed)
        model = NextTokenModel(3, 4, tied=tied)
        history = cached(train_next_token, model, Windows([0, 1, 2] * 9, 4), 5)
        assert np.array_equal(model.table.weight.detach(), history.tables[-1])

    for arguments, files in [((0,), 1), ((0,), 1), ((1,), 2), ((1, True), 3)]:
        trained(*arguments)
        assert len(list(stored.iterdir())) == files


@pytest.mark.parametrize("keep", [0, 10, -40])
def test_a_damaged_result_is_trained_again(stored, keep):
    train()
    (path,) = stored.iterdir()
    path.write_bytes(path.read_bytes()[:keep])
    assert train()[1] and not train()[1]


def test_an_unwritable_cache_does_not_cost_the_result(stored):
    stored.write_text("a file where the folder should be")
    assert len(train()[0]) == 4


def test_the_oldest_results_make_room(stored, monkeypatch):
    train()
    monkeypatch.setattr(
        results, "MOST_BYTES", 1.5 * next(stored.iterdir()).stat().st_size
    )
    train(seed=1)
    assert len(list(stored.iterdir())) == 1


def test_what_cannot_be_keyed_is_refused():
    with pytest.raises(TypeError, match="Only a function of course_utils"):
        cached(lambda: 1)
    with pytest.raises(TypeError, match="list_iterator cannot be cached"):
        train(iter(TEXT))
