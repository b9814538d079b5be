"""Each kind of file gives passages with the right text, place, title and headings."""

import base64
import json
import random
import sys

import pytest

from course_utils.data import TextFileError
from course_utils.data.formats.reading import list_documents, read_document
from course_utils.retrieval.documents.passages import cut_document
from course_utils.tokenization import load_tokenizer
from tests.retrieval.documents.making import pdf, word_file, write_files

BLOB = base64.encodebytes(random.Random(0).randbytes(600)).decode()


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer("bert-base-uncased")


@pytest.fixture
def cut(tmp_path, tokenizer):
    def cut(name, content=None, most=128):
        if content is not None:
            write_files(tmp_path, {name: content})
        return cut_document(read_document(tmp_path / name), name, tokenizer, most)

    return cut


def outline(passages):
    return [(p.place, *p.headings) for p in passages]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Bike\nPatch the tube.\n# Soup\nSimmer the lentils.",
            [("lines 1-2", "Bike"), ("lines 3-4", "Soup")],
        ),
        ("# A\n\n```sh\n\n# copy everything\ncp * b\n```", [("lines 1-7", "A")]),
        ("A\n\n    # indented code\n\n> # quoted\n\n#tag", [("lines 1-7",)]),
        (
            "Bike\n====\n\nTyres *and* [tubes](t.md)\n---\nPatch.\n## Chain ##\nOil.",
            [("lines 1-6", "Bike", "Tyres and tubes"), ("lines 7-8", "Bike", "Chain")],
        ),
        ("# Sum {#sum}\n$$\na\n=\nb\n$$", [("lines 1-6", "Sum")]),
        ("# Buy milk\n# Call home", [("line 1", "Buy milk"), ("line 2", "Call home")]),
    ],
)
def test_markdown_is_cut_at_its_real_headings(cut, text, expected):
    assert outline(cut("a.md", text)) == expected


@pytest.mark.parametrize(
    ("name", "front"),
    [
        ("a.md", "---\ntags: [note, home]\ntitle: 'Taps'\n---"),
        ("a.markdown", "---\r\ntitle: Taps\r\ntags:\r\n  - home\r\n...\r"),
        ("a.md", '\ufeff+++\ntitle = "Taps"\n[params]\ntags = ["home"]\n+++'),
        ("a.rst", ":title: Taps\n:tags: note,\n   home\n"),
    ],
)
def test_front_matter_gives_a_title_and_is_not_prose(cut, name, front):
    (passage,) = cut(name, f"{front}\nChange the washer.")
    assert (passage.title, passage.text) == ("Taps", "Change the washer.")
    assert passage.place == f"line {front.count(chr(10)) + 2}"


@pytest.mark.parametrize(
    ("front", "title"),
    [
        ('---\nauteur·e: x\ntitle: "Taps" # mine\n---', "Taps"),
        ("---\ntitle: >-\n  Old\n  taps\n---", "Old taps"),
        ("---\ntitle: {{name}}: [\n---", "a"),
        ('+++\nx = 1\n[author]\ntitle = "Dr"\n+++', "a"),
    ],
)
def test_a_title_is_read_as_yaml_or_toml_has_it(cut, front, title):
    assert [(p.title, p.text) for p in cut("a.md", f"{front}\nDrip.")] == [
        (title, "Drip.")
    ]


def test_prose_between_two_rules_is_kept(cut):
    passages = cut(
        "a.md", "---\nNote: taps drip\n\nSo turn off the water.\n\n---\nEnd."
    )
    assert "turn off the water" in "".join(passage.text for passage in passages)


@pytest.mark.parametrize(
    "data",
    [BLOB, BLOB.replace("\n", ""), f"![](data:image/png;base64,{BLOB[:60]})"],
    ids=["wrapped", "one line", "picture"],
)
def test_encoded_data_is_left_out_and_the_lines_still_count(cut, data):
    passages = cut("a.md", text := f"Before.\n{data}\n\n# Next\nAfter.")
    assert BLOB[:20] not in passages[0].text and len(passages) == 2
    assert passages[1].place.endswith(f"-{text.count(chr(10)) + 1}")


def test_a_hash_an_address_and_a_gene_are_not_taken_for_encoded_data(cut):
    for text in ("a1" * 32, "https://example.org/" + "chapter-2/" * 9, "GATTACA" * 40):
        assert "".join(passage.text for passage in cut("a.txt", text)) == text


def test_a_list_of_paths_and_the_word_after_a_key_are_kept(cut):
    paths = ("src/main/java/" * 5 + "Service2\n") * 4
    text = "".join(p.text for p in cut("a.txt", f"{paths}\n{BLOB[: 77 * 4]}Important"))
    assert text.count("Service2") == 4 and "Important" in text and BLOB[:20] not in text


def test_a_title_is_the_heading_over_all_the_rest_or_else_the_files_name(cut):
    assert cut("my_notes.md", "# Bike\n## Tyres\nPatch.")[0].title == "Bike"
    soup = cut("my_notes.md", "# Bike\nPatch.\n# Soup\nSimmer.")[1]
    assert soup.in_context == "my notes > Soup\n# Soup\nSimmer."


def test_rst_has_sections_keeps_directives_and_includes_no_file(cut, tmp_path, capsys):
    (tmp_path / "secret").write_text("Hidden\n------\n\nwords")
    text = (
        "=====\nGuide\n=====\n\nIntro.\x0c\n\nUse :func:`open`\n----------------\n\n"
        f".. unknown:: kept\n\n.. include:: {tmp_path / 'secret'}\n\n::\n\n"
        "  Not\n  ---\n\nLast\n----\nEnd `broken"
    )
    passages = cut("a.rst", text)
    assert outline(passages) == [
        ("lines 2-5", "Guide"),
        ("lines 7-17", "Guide", "Use open"),
        ("lines 19-21", "Guide", "Last"),
    ]
    assert "kept" in passages[1].text and capsys.readouterr().err == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-2"])
def test_html_gives_what_a_reader_sees(cut, encoding):
    page = (
        f"<head><meta charset={encoding}><title>Trains &amp; trams</title>\n"
        "<style>p {}</style><script>let a;\n</script>\n"
        "<nav><a>Home</a><h1>Łódź<a class=headerlink>&para;</a></h1><!-- no -->\n"
        "<p>\nTake the <b>f</b>irst<br>tram.<h2>Fares</h2>\n"
        "<table><tr><td>Child</td><td>2</td></table>"
    )
    first, second = cut("a.html", page.encode(encoding))
    assert (first.title, first.text) == (
        "Trains & trams",
        "Łódź\n\nTake the first tram.",
    )
    assert second.text == "Fares\n\nChild 2"
    assert outline([first, second]) == [
        ("lines 4-6", "Łódź"),
        ("lines 6-7", "Łódź", "Fares"),
    ]


@pytest.mark.parametrize(
    ("name", "codec", "text"),
    [("iso-8859-1", "cp1252", "5 €"), ("gb2312", "gbk", "镕")],
)
def test_a_page_is_decoded_as_a_browser_would(cut, name, codec, text):
    assert cut("a.html", f"<meta charset={name}>{text}".encode(codec))[0].text == text


def test_a_pdf_that_breaks_no_words_keeps_a_hyphen_at_a_lines_end(cut):
    assert cut("a.pdf", pdf([["It is well-", "known."]]))[0].text == "It is well-known."


def test_a_pdf_gives_pages_and_bookmarks_and_names_its_scanned_pages(cut, tmp_path):
    pages = [
        ["An example."],
        ["They fall.", "2 Moon", "It is an ex-", "ample."],
        None,
        [],
    ]
    passages = cut("a.pdf", pdf(pages, [("Sea", 1), ("Moon", 2)], title="Coasts"))
    assert outline(passages) == [
        ("page 1", "Sea"),
        ("page 2", "Sea"),
        ("page 2", "Moon"),
    ]
    assert passages[2].in_context == "a > Coasts > Moon\n2 Moon\nIt is an example."
    assert "any text on page 3." in read_document(tmp_path / "a.pdf").lost


def test_word_gives_headings_tables_and_tracked_insertions(cut, tmp_path):
    roses, prices = cut(word_file(tmp_path / "a.docx").name)
    assert (roses.title, roses.place) == ("Garden", "paragraphs 1-3")
    assert prices.headings == ("Garden", "Prices")
    assert prices.text == "Prices\n\nCompost costs nine pounds.\n\nSeeds are free."


def test_python_is_cut_at_its_definitions_and_other_code_at_no_comment(cut):
    code = (
        "import a\n# Pumps.\n@a\nclass Pump:\n  x = 1\n  def run(s):\n    pass\nb = 2"
    )
    assert outline(cut("a.py", code)) == [
        ("line 1",),
        ("lines 2-5", "Pump"),
        ("lines 6-7", "Pump", "run"),
        ("line 8",),
    ]
    for name in ("a.sh", "broken.py"):
        assert outline(cut(name, "ls (\n\n# copy everything\ncp")) == [("lines 1-4",)]


def test_a_notebooks_headings_reach_the_cells_below(cut):
    sources = [("markdown", "# Sky\nLook up."), ("code", "# not one\nx = 1")]
    sources += [("markdown", "---\nHint: count\n---")]
    cells = [{"cell_type": kind, "source": text} for kind, text in sources]
    passages = cut("a.ipynb", json.dumps({"cells": cells}))
    assert outline(passages) == [
        ("cell 1", "Sky"),
        ("cell 2", "Sky"),
        ("cell 3", "Sky", "Hint: count"),
    ]


def test_no_word_is_lost_and_each_passage_is_on_the_lines_that_it_names(cut, root):
    text = (root / "docs/architecture.md").read_text("utf-8")
    passages, lines = cut("a.md", text, most=40), text.split("\n")
    for passage in passages:
        numbers = [int(n) for n in passage.place.split()[1].split("-")]
        assert passage.text in "\n".join(lines[numbers[0] - 1 : numbers[-1]])
        assert passage.text.count("\n") == numbers[-1] - numbers[0]
    kept = "".join(passage.text for passage in passages)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", pdf([None]), "as if it were a scan"),
        ("a.pdf", pdf([["Tides"]])[:99], "is damaged"),
        ("a.docx", b"PK\3\4 and no more", "is damaged"),
        ("a.html", b"\x89PNG\0\0", "not a web page"),
        ("a.ipynb", b'{"cells": [1]}', "not a notebook"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(cut, name, content, reason):
    with pytest.raises(TextFileError, match=f"{name} .*{reason}"):
        cut(name, content)


@pytest.mark.parametrize(
    ("name", "module"),
    [("a.pdf", "pypdfium2"), ("a.docx", "mammoth"), ("a.rst", "docutils")],
)
def test_without_the_extra_it_says_what_to_install(cut, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(TextFileError, match=rf"\[documents\].*pip install .*{module}"):
        cut(name, "text")


def test_every_file_is_listed_to_read_or_has_a_reason(tmp_path):
    wanted = ["Makefile", "a.RST", "b.org", "c.rs", "sub/README", "sub/d.htm", "v1.2"]
    others = [".env", "a.doc", "b.csv", "c.png", "d.min.js", "~$a.docx"]
    inside = [".git/config", "node_modules/a.js", "env/pyvenv.cfg"]
    top = write_files(tmp_path / "top", dict.fromkeys(wanted + others + inside, "text"))
    write_files(tmp_path / "outside", {"e.md": "text"})
    links = {"link": "../outside", "again": "sub", "gone.md": "nothing", "up": ".."}
    for name, target in (links | {"self": "self", "link/back": "../top"}).items():
        (top / name).symlink_to(target)
    files, reasons = list_documents(top)
    names = {path.relative_to(top).as_posix() for path in files}
    assert names == {*wanted, "link/e.md"}
    assert {reason.removeprefix(f"{top}/").split()[0] for reason in reasons} == {
        *others,
        *(name.partition("/")[0] for name in inside),
        *("again", "gone.md", "up", "self", "link/back"),
    }
