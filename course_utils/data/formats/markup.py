"""Markdown, notebooks and reStructuredText. The text stays as it was typed."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from course_utils.data.formats.document import Document, Part, numbered
from course_utils.data.json_files import read_json
from course_utils.data.text import TextFileError, read_text
from course_utils.support.extras import require_extra

if TYPE_CHECKING:
    from docutils.nodes import Node
    from markdown_it import MarkdownIt

# Prose may stand between two rules as well, so each line must look like YAML or TOML.
KEY = r"[^\s:=#-][^:=\n]*+(?::(?=\s)|=).*\n"
FRONT_MATTER = re.compile(
    rf"\s*(---|\+\+\+)[ \t]*\n(?:#.*\n|\n)*+{KEY}"
    rf"(?:(?!\1)(?>{KEY}|[-#\[\]}} \t].*\n|\n))*+(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)
# The same in reStructuredText.
FIELDS = re.compile(r"\s*(?::\w[^:\n]*:(?: .*)?\n(?:[ \t]+\S.*\n)*)+")
TITLE_FIELD = re.compile(r"(?im)^:title: (.*)")
# Of a heading: Hugo's {#id}, and Sphinx's :role:`words <target>`.
NOT_SHOWN = re.compile(r" *\{#[\w-]+\}$|:[\w:-]+:`|(?: <[^<>]*>)?`")
UNDERLINE = re.compile(r"([^\w\s]|_)\1*\s*")


def read_markdown(path: Path) -> Document:
    return _markdown(read_text(path), is_first=True)


def read_notebook(path: Path) -> Document:
    """What was typed in each cell. Outputs are left out."""
    try:
        cells = [
            (cell.get("cell_type"), re.sub("\r\n?", "\n", "".join(cell["source"])))
            for cell in read_json(path)["cells"]
        ]
    except (LookupError, TypeError, AttributeError):
        raise TextFileError(f"{path} is not a notebook in format 4.") from None
    parts, title = [], ""
    for n, (kind, text) in enumerate(cells, start=1):
        cell = (
            Document("line", [Part(text, n)])
            if kind == "code"
            else _markdown(text, n == 1)
        )
        parts += [part._replace(number=n) for part in cell.parts]
        title = title or cell.title
    return Document("cell", parts, title)


def read_rst(path: Path) -> Document:
    require_extra("documents", "docutils")
    from docutils import nodes
    from docutils.core import publish_doctree

    text, fields = _without(FIELDS, read_text(path))
    settings = {
        **dict.fromkeys(["file_insertion_enabled", "raw_enabled"], False),
        **dict.fromkeys(["doctitle_xform", "syntax_highlight"], False),
        **dict.fromkeys(["report_level", "halt_level"], 5),  # Sphinx's directives pass
        "line_length_limit": len(text),
        "_disable_config": True,
    }
    parts = numbered(text)
    # Docutils would end a line at a form feed too, and so count them otherwise.
    source = "\n".join(" ".join(part.text.splitlines()) for part in parts)
    tree = publish_doctree(source, settings_overrides=settings)
    for section in tree.findall(nodes.section):
        name = section[0]
        if not name.line:  # Docutils' own, for its messages
            continue
        under, level = name.line - 1, _depth(section)
        heading = NOT_SHOWN.sub("", name.astext())
        parts[under - 1] = parts[under - 1]._replace(level=level, heading=heading)
        for n in (under - 2, under):
            if n >= 0 and UNDERLINE.fullmatch(parts[n].text):
                parts[n] = Part("", n + 1)
    return Document("line", parts, "".join(TITLE_FIELD.findall(fields)[:1]))


def _depth(node: "Node") -> int:
    return 1 + _depth(node.parent) if node.parent else 0


def _markdown(text: str, is_first: bool) -> Document:
    text, front = _without(FRONT_MATTER, text) if is_first else (text, "")
    parts, (blocks, inline) = numbered(text), _parsers()
    tokens = blocks.parse(text)
    for n, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            if tokens[n + 1].content.startswith("$$"):  # a formula, with a line of =
                continue
            words = inline.parseInline(tokens[n + 1].content)[0].children or []
            heading = "".join(
                " " if word.type == "softbreak" else word.content
                for word in words
                if word.type != "html_inline"
            )
            line, level = token.map[0], int(token.tag[1])
            heading = NOT_SHOWN.sub("", heading)
            parts[line] = parts[line]._replace(level=level, heading=heading)
    return Document("line", parts, _title(front))


def _without(front_matter: re.Pattern[str], text: str) -> tuple[str, str]:
    """The text with empty lines in place of its front matter, and that matter."""
    if not (found := front_matter.match(text)):
        return text, ""
    return "\n" * found[0].count("\n") + text[found.end() :], found[0]


def _title(front_matter: str) -> str:
    import yaml

    fence, _, body = front_matter.strip().rpartition("\n")[0].partition("\n")
    try:
        is_toml = fence.startswith("+")
        settings = tomllib.loads(body) if is_toml else yaml.load(body, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError):
        return ""  # then the file goes by its heading or its name
    title = settings.get("title") if isinstance(settings, dict) else None
    return title if isinstance(title, str) else ""


@cache
def _parsers() -> "tuple[MarkdownIt, MarkdownIt]":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table").disable("inline"), MarkdownIt()
