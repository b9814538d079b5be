import codecs
import gzip
import random
import warnings

import pytest

from course_utils.data import EncodingNotice, TextFileError, read_text, text
from course_utils.support.atomic import write_atomically

WESTERN = "“Déjà vu,” she said.\nIt costs €5.\n\nÇa va?\n"
WORLD = WESTERN + "中文 🙂 Привет\n"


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
        b"%PDF-1.4\n1 0 obj\n",
        gzip.compress(b"words"),
        random.Random(0).randbytes(5000),
        random.Random(0).randbytes(5000).replace(b"\0", b""),
        bytes(100),
        b"hello\0",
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
    with pytest.raises(TextFileError, match="UTF-16 but is damaged or cut short"):
        read_text(saved(WORLD.encode("utf-16")[:-1]))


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
