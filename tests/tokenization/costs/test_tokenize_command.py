import io
import json
import re

import pytest

from course_utils.cli import main
from course_utils.tokenization import load_tiktoken, load_tokenizer
from tests.data.test_text import PNG
from tests.retrieval.documents.making import pdf, write_files

TEXT = "Déjà vu costs €5.\n\nA second line.\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "notes.txt").write_bytes(TEXT.encode())
    return tmp_path / "notes.txt"


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(["tokenize", "--tokenizer", "gpt2", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_count_does_not_depend_on_how_the_file_was_saved(
    run, file, encoding, line_end
):
    file.write_text(TEXT, encoding=encoding, newline=line_end)
    output = run(file, "--json")
    (row,) = json.loads(output.out)
    expected = len(load_tiktoken("gpt2").encode(TEXT))
    assert (row["file"], row["tokenizer"], row["tokens"]) == (
        str(file),
        "gpt2",
        expected,
    )
    assert row["bytes_per_token"] == len(TEXT.encode()) / expected
    assert ("Windows-1252" in output.err) == (encoding == "cp1252")


def test_standard_input_is_counted_by_each_tokenizer(run, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16")))
    )
    names = ["gpt2", "bert-base-cased", "t5-small"]
    rows = json.loads(run("--json", *(f"--tokenizer={name}" for name in names)).out)
    assert [row["tokens"] for row in rows] == [
        len(load_tokenizer(n).encode(TEXT)) for n in names
    ]


def test_the_cost_is_per_million_tokens(run, file):
    tokens, _, cost = run(file, "--price", "2000000").out.split()[-3:]
    assert float(cost) == 2 * int(tokens)
    with pytest.raises(SystemExit):
        run(file, "--price", "nan")


def test_showing_colours_tokens_and_passes_on_no_control_code(run, file, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    file.write_text("hello \x1b[2J world")
    output = run(file, "--show").out
    plain = re.sub(r"\x1b\[[\d;]+m", "", output)
    assert plain != output and "hello␣\\x1b[2J␣world" in plain


def test_bad_files_are_named_and_the_rest_are_counted(run, file, tmp_path):
    (tmp_path / "photo.png").write_bytes(PNG)
    (tmp_path / "empty.txt").touch()
    others = [tmp_path / name for name in ("photo.png", "gone.txt", "empty.txt")]
    output = run(*others, file, "--json", status=1)
    assert "photo.png is a binary file" in output.err and "gone.txt" in output.err
    assert [row["tokens"] > 0 for row in json.loads(output.out)] == [False, True]


def test_an_unknown_tokenizer_lists_the_known_ones(run, file):
    error = run(file, "--tokenizer", "gpt-9", status=1).err
    assert all(name in error for name in ("gpt-9", "o200k_base", "bert-base-uncased"))


def test_a_count_that_is_low_because_text_was_lost_says_so(run, file):
    file.write_text("cats🙂 sleep", encoding="utf-8")
    output = run(file, "--tokenizer", "bert-base-uncased", "--json")
    assert [row["unknown"] for row in json.loads(output.out)] == [0, 1]
    assert "bert-base-uncased loses a part" in output.err and "gpt2" not in output.err


def test_a_folder_is_counted_by_the_text_that_its_files_show(run, tmp_path):
    page = "<script>let a;</script><p>Tides <b>rise</b>."
    shown = {"a.html": "Tides rise.\n", "b.pdf": "They fall.", "sub/c.md": "# Moon\n"}
    files = {"a.html": page, "b.pdf": pdf([["They fall."]]), "d.png": PNG, "e.txt": PNG}
    write_files(tmp_path, shown | files)
    out, err = run(tmp_path, "--json")
    encode = load_tiktoken("gpt2").encode
    expected = {str(tmp_path / name): len(encode(text)) for name, text in shown.items()}
    assert {count["file"]: count["tokens"] for count in json.loads(out)} == expected
    assert "d.png" in err and "e.txt" in err
    assert re.search(rf"in all +gpt2 +{sum(expected.values())} ", run(tmp_path).out)
    (raw,) = json.loads(run(tmp_path / "a.html", "--raw", "--json").out)
    assert raw["tokens"] == len(encode(page))
