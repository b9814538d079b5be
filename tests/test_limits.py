"""What is too large is refused in words, and a fault of ours keeps its traceback."""

import json
import subprocess
import sys
import zipfile

import pytest

from course_utils import transformer
from course_utils.cli import main
from course_utils.data import TextFileError, load_corpus, read_text, text
from course_utils.data.json_files import parse_json
from course_utils.retrieval import (
    BadIndex,
    SentenceEncoder,
    embed,
    search_index,
    train_contrastive,
)
from course_utils.retrieval.documents.index_file import ABOUT
from course_utils.support.limits import MOST_NESTING, MOST_TEXT_BYTES, MOST_UNBROKEN
from course_utils.tokenization import load_tokenizer, train_wordpiece
from course_utils.transformer import Config, ModelError, load_model

PIECES = train_wordpiece(["A cat sat."], 30)
SMALL = Config(vocab_size=PIECES.vocab_size, width=8, inner=8, max_length=12)
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")


@pytest.fixture
def folder(tmp_path):
    transformer.save_bert(transformer.Bert(SMALL), PIECES, tmp_path)
    return tmp_path


def capped(gigabytes, *arguments):
    """The `course` command, under a cap on its data."""
    script = f'ulimit -d {int(gigabytes * 1e6)}; OMP_NUM_THREADS=1 exec "$@"'
    command = [
        "sh",
        "-c",
        script,
        "sh",
        sys.executable,
        "-m",
        "course_utils",
        *arguments,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("num_hidden_layers", 10**7, "10,000,000 layers.*past the limit"),
        ("hidden_size", 2**40, "past the limit"),
        ("intermediate_size", 10**30, "past the limit"),
        ("vocab_size", 10**18, "past the limit"),
        ("max_position_embeddings", 10**18, "past the limit"),
        ("type_vocab_size", 10**18, "past the limit"),
        ("type_vocab_size", -1, "segments must be"),
        ("layer_norm_eps", "tiny", "epsilon must be a number"),
        ("hidden_act", ["gelu"], "not laid out as expected"),
    ],
)
def test_an_absurd_setting_is_refused(folder, setting, value, message):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {setting: value}))
    with pytest.raises(ModelError, match=message):
        load_model(folder)


def test_the_limit_counts_weights_rightly_and_lets_the_largest_gpt2_by():
    config = Config(vocab_size=500)
    real = sum(w.numel() for w in transformer.Transformer(config).parameters())
    assert 0.99 * real < config.weights <= real
    xl = Config(vocab_size=50_257, width=1_600, inner=6_400, layers=48, heads=25)
    assert xl.weights == pytest.approx(1.56e9, rel=0.01)


@pytest.mark.parametrize("depth", [MOST_NESTING + 1, 900, 10**6])
@pytest.mark.parametrize(
    ("file", "load"),
    [
        ("wordpiece.json", load_tokenizer),
        ("config.json", load_model),
        ("modules.json", SentenceEncoder),
    ],
)
def test_deep_nesting_is_refused_by_name(folder, file, load, depth):
    (folder / file).write_text("[" * depth + "]" * depth)
    with pytest.raises(
        ValueError, match=f"{file} is nested over {MOST_NESTING} levels"
    ):
        load(folder)


def test_nesting_up_to_the_limit_is_read():
    assert parse_json("[" * MOST_NESTING + "]" * MOST_NESTING, "it")


def test_a_deeply_nested_index_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "index", "w") as archive:
        archive.writestr(ABOUT, "[" * 10**6)
    with pytest.raises(BadIndex, match="nested over"):
        search_index(tmp_path / "index", "tides")


def test_text_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    for name, size in {
        "a.txt": MOST_TEXT_BYTES + 1,
        "b/1.txt": MOST_TEXT_BYTES,
        "b/2.txt": 1,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)  # which takes no room on the disk
    for read, name in ((read_text, "a.txt"), (load_corpus, "b")):
        with pytest.raises(TextFileError, match=f"{name} holds over 2 GB"):
            read(tmp_path / name)
    monkeypatch.setattr(text, "MOST_TEXT_BYTES", 100)
    with pytest.raises(TextFileError, match="A pipe holds over"):
        text.hold(iter(lambda: "without end", ""), "A pipe")


def test_a_stream_with_no_gap_is_refused():
    with pytest.raises(TextFileError, match=f"over {MOST_UNBROKEN:,} characters"):
        list(PIECES.encode_stream(iter(lambda: "a" * 10**6, "")))


@linux
def test_forty_megabytes_are_counted_in_under_a_gigabyte(tmp_path):
    line, times = "The tide is low, señor.\n", 1_600_000
    (tmp_path / "big.txt").write_text(line * times, "utf-8")
    done = capped(1, "tokenize", tmp_path / "big.txt", "--tokenizer=t5-small", "--json")
    expected = times * len(load_tokenizer("t5-small").encode(line))
    assert json.loads(done.stdout)[0]["tokens"] == expected


@linux
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--size=large"], "takes over 4.8 GB of memory"),
        (["--length=512", "--batch-size=4000"], "there is not enough memory"),
    ],
)
def test_pretraining_that_cannot_fit_says_so(tmp_path, options, message):
    (tmp_path / "text.txt").write_text("The tide is low. " * 20_000)
    done = capped(
        4, "pretrain", tmp_path / "text.txt", "--out", tmp_path / "b", *options
    )
    assert done.returncode == 1 and message in done.stderr


LONG = [5] * 902
EXAMPLES = [transformer.Example([5], [0], 0), transformer.Example(LONG, [0] * 902, 0)]


@pytest.mark.parametrize(
    "call",
    [
        lambda bert, head: transformer.fine_tune(head, EXAMPLES, batch_size=1),
        lambda bert, head: transformer.accuracy(head, EXAMPLES),
        lambda bert, head: transformer.run_head(head, EXAMPLES),
        lambda bert, head: transformer.frozen_features(bert.body, EXAMPLES),
        lambda bert, head: transformer.fill_blanks(bert, PIECES, "a " * 899 + "[MASK]"),
        lambda bert, head: transformer.word_states(
            bert.body, PIECES, ["a " * 899 + "*a*"]
        ),
        lambda bert, head: embed(bert.body, [LONG]),
        lambda bert, head: train_contrastive(
            bert.body, [([5], LONG)] * 2, batch_size=2
        ),
    ],
)
def test_too_long_a_text_gets_advice_that_can_be_followed(call):
    bert = transformer.Bert(SMALL)
    with pytest.raises(
        ValueError, match=r"902 tokens.*for 12.*Split the text"
    ) as refusal:
        call(bert, transformer.Classifier(bert.body, "ab"))
    assert "truncate" not in str(refusal.value)


def test_a_setting_is_called_by_its_own_name():
    model = transformer.Transformer(Config(vocab_size=9, causal=True, positions="rope"))
    with pytest.raises(
        ValueError, match=r"^memory must be a whole number from 0 up, not -1"
    ):
        transformer.read_with_memory(model, None, 4, memory=-1)
    with pytest.raises(ValueError, match=r"^length must be .* from 2 up, not 1"):
        transformer.train_elmo(transformer.Elmo(9), None, length=1)


@pytest.mark.parametrize("kind", [ValueError, KeyError, TypeError, RuntimeError])
@pytest.mark.parametrize(
    ("place", "command"),
    [
        (
            "tokenization.wordpiece.wordpiece_tokenizer.longest_match",
            "tokenize {0}/vocab.txt --tokenizer {0}",
        ),
        ("transformer.checkpoints.loading._match", "index {0} --out {0}/i --model {0}"),
    ],
)
def test_a_fault_of_ours_is_not_passed_off_as_bad_input(
    folder, monkeypatch, kind, place, command
):
    def fault(*arguments):
        raise kind("ours")

    monkeypatch.setattr(f"course_utils.{place}", fault)
    with pytest.raises(kind, match="ours"):
        main([word.format(folder) for word in command.split()])
