import bz2
import shutil
import struct
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from course_utils.embeddings import VectorFileError, WordVectors, load_vectors

each_format = pytest.mark.parametrize("binary", [False, True])


@pytest.fixture
def awkward():
    words = ["the", "2026", "naïve", "猫", "no\u00a0break", "line\u2028end", "."]
    table = np.random.default_rng(0).normal(size=(7, 5)) * [1, 1e-20, 1e20, 0, -1]
    return WordVectors(words, table)


def assert_same(words, table, expected):
    assert words == expected.words
    np.testing.assert_array_equal(table, expected.table)


@each_format
def test_files_go_both_ways_with_gensim_bit_for_bit(awkward, binary, tmp_path):
    awkward.save(tmp_path / "ours", binary=binary)
    peer = KeyedVectors.load_word2vec_format(tmp_path / "ours", binary=binary)
    assert_same(peer.index_to_key, peer.vectors, awkward)
    peer.save_word2vec_format(str(tmp_path / "theirs"), binary=binary)
    for name in ("ours", "theirs"):
        loaded = load_vectors(tmp_path / name)
        assert_same(loaded.words, loaded.table, awkward)
    assert load_vectors(tmp_path / "ours", limit=2).words == awkward.words[:2]


@each_format
def test_tiny_files_are_told_apart_as_text_or_binary(binary, tmp_path):
    rng = np.random.default_rng(0)
    for shape in [(1, 1), (1, 2), (2, 1), (3, 3)] * 100:
        tiny = WordVectors("abc"[: shape[0]], rng.normal(size=shape))
        tiny.save(tmp_path / "tiny", binary=binary)
        loaded = load_vectors(tmp_path / "tiny")
        assert_same(loaded.words, loaded.table, tiny)


@pytest.mark.parametrize("header", ["", "2 2\n"], ids=["glove", "word2vec"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("gap", "end"), [(" ", "\n"), ("\t", " \r\n\r\n")])
def test_text_loads_however_it_was_saved(header, encoding, gap, end, tmp_path):
    text = f"{header}café 1 -2.5\n7 3e-1 4".replace(" ", gap).replace("\n", end)
    (tmp_path / "v").write_bytes(text.encode(encoding))
    loaded = load_vectors(tmp_path / "v")
    assert_same(
        loaded.words, loaded.table, WordVectors(["café", "7"], [[1, -2.5], [0.3, 4]])
    )


def test_gloves_words_with_spaces_and_repeats_load(tmp_path):
    (tmp_path / "v").write_text("a 1 2\n. . . 3 4\na 5 6\n")
    with pytest.warns(UserWarning, match="Line 3 repeats 'a'"):
        loaded = load_vectors(tmp_path / "v")
    assert_same(
        loaded.words, loaded.table, WordVectors(["a", ". . ."], [[1, 2], [3, 4]])
    )


ONE = np.float32([1, 1]).tobytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no vectors"),
        (b"2 2\na 1 2\nb 3\n", "Line 3 has 1 values after 'b', where 2"),
        (b"2 2\na 1\nb 3 4\n", "Line 2 has 1 values"),
        (b"a 1 2\nb 3 4 5\n", "Line 2 has 3 values"),
        (b"a 1 2\n\nb 3 x\n", "Line 3 has 'x' where a number"),
        (b"1 2\na 1,5 2\n", "Line 2 has '1,5'.*with a point"),
        (b"a 1 2\nb nan 4\n", "Line 2 holds NaN"),
        (b"a 1 1e99\n", "Line 1 holds NaN, or a number that is too large"),
        (b"3 2\na 1 2\nb 3 4\n", "ends at line 3, after 2 of the 3"),
        (b"1 2\na 1 2\nb 3 4\n", "Line 3 is beyond"),
        (b"a,1,2\n", "Line 1 should be a word and its numbers"),
        (b"2 2\na " + ONE + b"\nb " + ONE[:5], r"Word 2 \(at byte 14\) is cut short"),
        (b"99999999999 2\na " + ONE, "Word 2 .* is cut short"),
        (b"1 2\na " + ONE + b"\nb " + ONE, "goes on after the 1 words"),
        (b"\x1f\x8b\x08\0", "gzip"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place_named(content, message, tmp_path):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(VectorFileError, match=rf"bad\.vec.*{message}"):
        load_vectors(tmp_path / "bad.vec")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(VectorFileError, match=r"Cannot read .*nowhere"):
        load_vectors(tmp_path / "nowhere")


@pytest.mark.parametrize("word", ["new york", "", "\ud800"])
def test_a_failed_save_leaves_the_old_file(word, tmp_path):
    (tmp_path / "v").write_text("old")
    with pytest.raises(ValueError):
        WordVectors(["fine", word], np.ones((2, 2))).save(tmp_path / "v")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def five_rows(bad, binary, header=True):
    """The third word is `bad`, as the original program leaves one that it has cut."""
    numbers = ONE if binary else b"1.0 1.0 "
    rows = [word + b" " + numbers + b"\n" for word in (b"a", b"b", bad, b"d", b"e")]
    return b"5 2\n" * header + b"".join(rows)


@pytest.mark.parametrize(
    ("binary", "header"), [(True, True), (False, True), (False, False)]
)
@pytest.mark.parametrize(
    "bad",
    [
        "café".encode()[:-1],
        "猫犬".encode()[:-1],
        "猫犬".encode()[:-2],
        "да".encode()[:-1],
    ],
)
def test_a_word_cut_inside_a_character_costs_only_its_row(
    binary, header, bad, tmp_path
):
    (path := tmp_path / "v").write_bytes(five_rows(bad, binary, header))
    place = "Word 3" if binary else f"Line {3 + header}"
    with pytest.raises(VectorFileError, match=f'{place} .*not UTF-8.*bad_rows="skip"'):
        load_vectors(path)
    with pytest.warns(UserWarning, match=f"{place} .*skipped: 1"):
        assert list(load_vectors(path, bad_rows="skip")) == ["a", "b", "d", "e"]
    with warnings.catch_warnings(action="error"):
        assert list(load_vectors(path, limit=2)) == ["a", "b"]


@pytest.mark.parametrize("bad", [b"don\xe2", b"Vi\xe1", b"t\xc6"])
@pytest.mark.parametrize("before", [1, 3_000])
def test_a_cut_word_does_not_garble_the_good_ones(bad, before, tmp_path):
    good = [f"é{n}" for n in range(before)]
    rows = [word + b" 1 2\n" for word in [*map(str.encode, good), bad]]
    (tmp_path / "v").write_bytes(b"".join(rows))
    with pytest.warns(UserWarning, match="skipped: 1"):
        assert list(load_vectors(tmp_path / "v", bad_rows="skip")) == good


def test_every_kind_of_bad_row_can_be_skipped_but_not_a_broken_file(tmp_path):
    (path := tmp_path / "v").write_bytes(b"5 2\na 1 2\nb 1\nc x 2\nd nan 2\ne 3 4\n")
    with pytest.warns(UserWarning, match="Line 3 has 1 values.*skipped: 3"):
        assert list(load_vectors(path, bad_rows="skip")) == ["a", "e"]
    path.write_bytes(b"5 2\na 1 2\n")
    with pytest.raises(VectorFileError, match="after 1 of the 5"):
        load_vectors(path, bad_rows="skip")
    with pytest.raises(ValueError, match="bad_rows must be"):
        load_vectors(path, bad_rows="ignore")


@pytest.mark.parametrize("word", ["café", "groß", "naïve", "à", "PÅ"])
def test_windows_1252_is_not_taken_for_a_cut_word(word, tmp_path):
    (tmp_path / "v").write_bytes(five_rows(word.encode("cp1252"), binary=False))
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert word in load_vectors(tmp_path / "v")


def test_a_limit_reads_no_further_than_it_must(tmp_path):
    with (tmp_path / "v").open("wb") as file:
        file.write(b"".join(b"w%d 1 2\n" % n for n in range(50_000)))
        file.truncate(10**9)  # zeros, which no reader would accept
    assert len(load_vectors(tmp_path / "v", limit=100)) == 100


def packed(kind, folder):
    (folder / "v.vec").write_text("a 1 2\n")
    return Path(shutil.make_archive(folder / "v", kind, folder, "v.vec")).read_bytes()


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        *((partial(packed, k), "Unpack it") for k in ("zip", "tar", "bztar", "xztar")),
        (lambda _: bz2.compress(b"a 1 2\n"), "bzip2. Unpack it"),
        (lambda _: struct.pack("<3i", 793712314, 12, 300), "Take its .vec file"),
    ],
)
def test_another_format_gets_advice_that_can_be_followed(make, advice, tmp_path):
    (tmp_path / "download").write_bytes(make(tmp_path))
    with pytest.raises(VectorFileError, match=advice):
        load_vectors(tmp_path / "download")
