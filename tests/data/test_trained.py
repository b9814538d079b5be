import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from course_utils import tokenization, transformer
from course_utils.data import cached, trained
from course_utils.embeddings import (
    NextTokenModel,
    Windows,
    train_fasttext,
    train_next_token,
    train_word2vec,
)
from course_utils.retrieval import embed, train_contrastive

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


def test_other_settings_or_data_train_afresh(monkeypatch):
    train()
    assert train(seed=1)[1] and train([*TEXT, ["a"]])[1] and not train()[1]
    monkeypatch.setenv("COURSE_RETRAIN", "1")
    assert train()[1]


def test_an_edit_to_the_code_that_a_trainer_imports_trains_afresh(
    root, tmp_path, stored
):
    shutil.copytree(root / "course_utils", tmp_path / "course_utils")
    code = """
from course_utils.data import cached
from course_utils.tokenization import train_byte_bpe
cached(train_byte_bpe, ["abab"], 257)
"""

    def results_after_editing(file):
        with (tmp_path / "course_utils" / file).open("a") as source:
            assert source.tell() and source.write("# edited\n")
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
        return len(list(stored.iterdir()))

    unrelated = ["cli.py", "retrieval/bm25.py"]
    used = [
        "tokenization/bpe/byte_level.py",
        "tokenization/bpe/merges.py",
        "support/jit.py",
    ]
    assert list(map(results_after_editing, unrelated + used)) == [1, 1, 2, 3, 4]


def miss_and_hit(stored, function, *arguments):
    first, second = (cached(function, *arguments) for _ in range(2))
    assert len(list(stored.iterdir())) == 1 and type(first) is type(second)
    assert first is not second
    return first, second


@pytest.mark.parametrize("kind", ["byte_bpe", "wordpiece", "unigram", "word_tokenizer"])
def test_a_tokenizer_comes_back_able_to_encode_and_decode(stored, corpus, kind):
    trainer = getattr(tokenization, f"train_{kind}")
    first, second = miss_and_hit(stored, trainer, corpus[300:320], 500)
    ids = first.encode(corpus[320])
    assert second.encode(corpus[320]) == ids and second.decode(ids) == first.decode(ids)


def test_classic_bpe_comes_back_equal(stored):
    first, second = miss_and_hit(stored, tokenization.train_classic_bpe, {"abab": 2}, 3)
    assert first == second and second.split("ab") == first.split("ab")


def test_fasttext_comes_back_with_its_ngrams(stored):
    first, second = miss_and_hit(stored, train_fasttext, TEXT, 4, 2, 2, 1, 1, 0)
    assert np.array_equal(first["abx"], second["abx"]) and list(first) == list(second)


def test_a_tensor_comes_back_as_a_tensor(stored):
    assert torch.equal(*miss_and_hit(stored, transformer.sinusoids, 3, 4))


def test_a_tokenizer_may_be_an_argument_before_and_after_it_is_used(stored):
    pieces = tokenization.train_wordpiece(["a b. c d"], 30)
    first, second = miss_and_hit(
        stored, transformer.encode_documents, ["a. B c"] * 2, pieces
    )
    assert np.array_equal(first.sentence_starts, second.sentence_starts)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (tokenization.vocabulary_growth, [["a", "b"]]),  # its keys are numbers
        (tokenization.learn_merges, [{"ab": 1}, 1]),
        (transformer.entities, [["B-PER"]]),  # a list of tuples
    ],
)
def test_a_result_that_would_come_back_changed_is_not_kept(stored, function, arguments):
    for _ in range(2):
        with pytest.warns(UserWarning, match="no saved form"):
            assert cached(function, *arguments) == function(*arguments)


PAIRS = [([n, n], [n, 8]) for n in range(8)]


def tiny():
    torch.manual_seed(0)
    return transformer.Transformer(transformer.Config(vocab_size=9, width=8, inner=8))


def contrast(model, **options):
    return cached(train_contrastive, model, PAIRS, batch_size=4, **options)


@pytest.mark.parametrize("retrain", ["", "1"])
def test_running_a_cell_again_does_not_train_the_model_further(monkeypatch, retrain):
    monkeypatch.setenv("COURSE_RETRAIN", retrain)
    expected = train_contrastive(once := tiny(), PAIRS, batch_size=4)
    for model in (tiny(), tiny()):  # after a miss, and after a hit
        assert [contrast(model) for _ in range(3)] == [expected] * 3
        torch.testing.assert_close(model.state_dict(), once.state_dict())
    assert contrast(model, seed=1)[0] < expected[0]  # another call does go on


def test_a_cell_of_two_stages_does_not_compound_either():
    model = tiny()
    runs = [[contrast(model, seed=seed) for seed in (0, 1)] for _ in range(2)]
    assert runs[0] == runs[1]
    model.load_state_dict(tiny().state_dict())  # so it has to be trained after all
    assert contrast(model, seed=1) == train_contrastive(
        tiny(), PAIRS, batch_size=4, seed=1
    )


def test_a_result_with_dropout_on_is_not_given_for_one_without():
    model = transformer.Transformer(transformer.Config(vocab_size=9, dropout=0.5))
    cached(embed, model.train(), [[1, 2]])
    assert np.array_equal(cached(embed, model.eval(), [[1, 2]]), embed(model, [[1, 2]]))


def test_an_interrupted_run_leaves_the_model_as_it_was():
    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        contrast(model := tiny(), progress=stop)
    assert model.training
    assert contrast(model) == train_contrastive(tiny(), PAIRS, batch_size=4)


def test_a_model_that_was_only_read_is_neither_stored_nor_changed(stored):
    model = tiny()
    assert np.array_equal(*miss_and_hit(stored, embed, model, [[1, 2]]))
    assert model.training and next(stored.iterdir()).stat().st_size < 2_000


def test_a_model_gets_its_trained_weights_and_its_start_is_part_of_the_key(stored):
    def train_one(seed, tied=False):
        torch.manual_seed(seed)
        model = NextTokenModel(3, 4, tied=tied)
        history = cached(train_next_token, model, Windows([0, 1, 2] * 9, 4), 5)
        assert np.array_equal(model.table.weight.detach(), history.tables[-1])

    for arguments, files in [((0,), 1), ((0,), 1), ((1,), 2), ((1, True), 3)]:
        train_one(*arguments)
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
        trained, "MOST_BYTES", 1.5 * next(stored.iterdir()).stat().st_size
    )
    train(seed=1)
    assert len(list(stored.iterdir())) == 1


def test_what_cannot_be_keyed_is_refused():
    with pytest.raises(TypeError, match="Only a function of course_utils"):
        cached(lambda: 1)
    with pytest.raises(TypeError, match="list_iterator cannot be cached"):
        train(iter(TEXT))
