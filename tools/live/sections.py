"""The book cut into its sections: what each says, explains and runs."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from docutils import nodes

GLOSSARY = "chapters/glossary"
LESSON = re.compile(r"chapters/(\d|primer|attention)")
# They repeat a lesson's terms, and explain none.
LEFT_OUT = {"Check yourself", "Further reading", "Your score", "Handing in"}
SIGNS = {"times": "×", "cdot": "·", "sqrt": "√", "approx": "≈", "le": "≤", "ge": "≥"}
SIGNS |= {name: name for name in ("ln", "log", "exp", "cos", "sin", "max", "min")}
SIGNS |= {"text": "", "mathrm": "", "infty": "∞", "top": "T", "sum": "Σ", "dots": "…"}


@dataclass(frozen=True)
class Section:
    """The part under one heading, without the parts under its subheadings."""

    page: str
    page_title: str
    anchor: str
    title: str
    prose: list[str]
    bold: list[str]
    names: list[str]  # that the prose sets as code
    code: str

    @property
    def link(self) -> str:
        return f"{self.page}.html#{self.anchor}"

    @property
    def full_title(self) -> str:
        is_first = self.page_title.endswith(self.title)
        return self.page_title if is_first else f"{self.page_title} › {self.title}"

    @property
    def is_lesson(self) -> bool:
        return bool(LESSON.match(self.page))


def read_sections(page: str, name: str, tree: nodes.document) -> Iterator[Section]:
    """`name` is what to call the page in a list of results."""
    for section in tree.findall(nodes.section):
        title, *rest = section.children
        if title.astext() in LEFT_OUT:
            continue
        parts = [part for part in rest if not isinstance(part, nodes.section)]
        cells = [part for part in parts if isinstance(part, nodes.container)]
        text = [part for part in parts if part not in cells]
        blocks = [block for part in text for block in _blocks(part)]
        code = [block for cell in cells for block in cell.findall(nodes.literal_block)]
        yield Section(
            *(page, name, section["ids"][0], title.astext()),
            prose=[words for words in map(readable, blocks) if words],
            bold=[b.astext() for part in text for b in part.findall(nodes.strong)],
            names=[n.astext() for part in text for n in part.findall(nodes.literal)],
            code="\n".join(block.astext() for block in code),
        )


def readable(node: nodes.Node) -> str:
    """Its words, with no TeX and no HTML. Code stands between backticks."""
    if isinstance(node, nodes.literal):
        return f"`{node.astext()}`"
    if isinstance(node, nodes.math):
        return plain_math(node.astext())
    if isinstance(node, nodes.raw):
        return " " * (node.astext() == "&nbsp;")
    if isinstance(node, nodes.Text):
        return node.astext().replace("\n", " ")
    between = " · " if isinstance(node, nodes.row) else ""
    return between.join(map(readable, node.children))


def plain_math(tex: str) -> str:
    r"""A simple formula as text, and any other as a gap.

    >>> plain_math(r"\sqrt{d} \times \alpha"), plain_math(r"\frac{1}{2}")
    ('√d × α', '…')
    """

    def sign(command: re.Match[str]) -> str:
        case = "SMALL" if command[1].islower() else "CAPITAL"
        with suppress(KeyError):
            name = command[1].replace("lambda", "lamda")
            return unicodedata.lookup(f"GREEK {case} LETTER {name}")
        return SIGNS.get(command[1], command[0])

    text = re.sub(r"\\([A-Za-z]+)", sign, re.sub(r"\\[,; ]", " ", tex))
    text = re.sub(r"(?<=[_^])\{(\w?[^\w{}][^{}]*)\}", r"(\1)", text)
    return "…" if "\\" in text else re.sub("[{}]", "", text)


def _blocks(node: nodes.Node) -> Iterator[nodes.Node]:
    if isinstance(node, nodes.paragraph | nodes.row):
        yield node
    elif isinstance(node, nodes.Element):
        for child in node.children:
            yield from _blocks(child)
