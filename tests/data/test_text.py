import codecs
import gzip
import random
import warnings
import zlib

import pytest

from course_utils.data import (
    EncodingNotice,
    TextFileError,
    load_parallel,
    read_text,
    text,
)
from course_utils.support.atomic import write_atomically

WESTERN = "“Déjà vu,” she said.\nIt costs €5.\n\nÇa va?\n"
WORLD = WESTERN + "中文 🙂 Привет\n"
NOISE = zlib.compress(random.Random(0).randbytes(300))
PDF = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<<>>\nstream\n" + NOISE + b"\nendstream"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + NOISE


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "notes.txt").write_bytes(data)
        return tmp_path / "notes.txt"

    return save


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [(e, m) for e in ("utf-8", "utf-16-le", "utf-16-be") for m in ("", "\ufeff")]
    + [("utf-32-le", "\ufeff"), ("utf-32-be", "\ufeff")],
)
def test_unicode_is_read_silently_however_it_was_saved(saved, encoding, mark, line_end):
    file = saved((mark + WORLD.replace("\n", line_end)).encode(encoding))
    with warnings.catch_warnings(action="error"):
        assert read_text(file) == WORLD


def test_windows_1252_is_read_with_a_notice_that_names_the_file(saved):
    with pytest.warns(EncodingNotice, match=r"notes\.txt.*Windows-1252"):
        assert read_text(saved(WESTERN.encode("cp1252"))) == WESTERN


def test_the_only_accent_may_come_long_after_the_first_block(saved):
    content = "plain " * text.BLOCK + "café"
    with pytest.warns(EncodingNotice):
        assert read_text(saved(content.encode("cp1252"))) == content


@pytest.mark.parametrize("block", [5, 6, 7])
def test_a_block_may_end_inside_a_character_or_a_line_end(saved, monkeypatch, block):
    monkeypatch.setattr(text, "BLOCK", block)
    assert read_text(saved(WORLD.replace("\n", "\r\n").encode() * 7)) == WORLD * 7


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE])
def test_an_empty_file_is_empty_text(saved, data):
    assert read_text(saved(data)) == ""


@pytest.mark.parametrize(
    "data",
    [
        PDF,
        PNG,
        gzip.compress(b"words"),
        random.Random(0).randbytes(5000),
        random.Random(0).randbytes(5000).replace(b"\0", b""),
        bytes(100),
        b"hello there, with a zero\0",
        b"".join(n.to_bytes(2, "little") for n in range(1, 200)),
        b"text at first " * 10_000 + b"\0\1\2",
    ],
    ids=len,
)
def test_a_binary_file_is_refused_by_name(saved, data):
    with pytest.raises(TextFileError, match=r"notes\.txt is a binary file"):
        read_text(saved(data))


def test_utf8_with_one_bad_byte_names_the_line_instead_of_garbling_the_rest(saved):
    with pytest.raises(TextFileError, match="line 5 is not"):
        read_text(saved(WESTERN.encode() + b"caf\xe9\n"))


def test_a_cut_off_utf16_file_is_named(saved):
    with pytest.raises(TextFileError, match=r"notes\.txt .* damaged, cut short"):
        read_text(saved(WORLD.encode("utf-16")[:-1]))


@pytest.mark.parametrize(
    "content", ["The sign said “CAFÉ” in red.", "„Das ist groß“", "Zoë; 12,5"]
)
def test_windows_1252_that_looks_a_little_like_utf8_is_read(saved, content):
    with pytest.warns(EncodingNotice):
        assert read_text(saved(content.encode("cp1252"))) == content


@pytest.mark.parametrize("content", ["€5", "L’", "é", "🙂", "ÀÁÂÃÄÅÆÇÈÉÊË", "→←↑↓"])
def test_short_or_odd_utf8_is_never_garbled_in_silence(saved, content):
    with warnings.catch_warnings(record=True, action="always") as notices:
        assert read_text(saved(content.encode())) == content or notices


@pytest.mark.parametrize(
    "encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
)
@pytest.mark.parametrize("times", [1, 200, 9_000])
def test_english_with_no_mark_is_read_in_either_byte_order(saved, encoding, times):
    content = "Hello world, this is my file.\n" * times
    assert read_text(saved(content.encode(encoding))) == content


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_atomically("~notes.txt", "mine")
    assert read_text("~notes.txt") == "mine"


def test_text_about_a_format_is_not_taken_for_that_format(saved):
    content = "%PDF-1.7 is the header, and “PK” is a zip’s."
    assert read_text(saved(content.encode())) == content


def test_real_text_in_many_languages_is_never_taken_for_another_encoding(saved):
    for language, pairs in load_parallel().items():
        content = "\n".join(translation for _, translation in pairs[:3])
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
            assert read_text(saved(content.encode(encoding))) == content, language


def test_our_own_source_is_read_as_the_utf8_that_it_is(root):
    for path in [*root.glob("course_utils/**/*.py"), *root.glob("chapters/*.*")]:
        assert read_text(path) == path.read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("unit", ["é", "猫", "🙂", "Привет, 🙂 "])
@pytest.mark.parametrize("lead", range(4))
def test_the_sample_may_end_inside_a_character(saved, encoding, unit, lead):
    content = "A note on the text: " * 40 + "x" * lead + unit * (150_000 // len(unit))
    assert read_text(saved(content.encode(encoding))) == content


def test_damage_far_into_a_file_is_named_by_its_line(saved):
    file = saved("é\n".encode() * 100_000 + b"caf\xe9\n")
    with pytest.raises(TextFileError, match="line 100001 is not UTF-8"):
        read_text(file)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "gone.txt", tmp_path):
        with pytest.raises(TextFileError, match=path.name):
            read_text(path)


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(saved, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    file = saved(b"old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match=r"No space.*notes\.txt"):
        write_atomically(file, "new")
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == b"old"
