"""A lesson as slides: its puzzle, aims, predictions, formulas, figures, recap and quiz.

A prediction is a paragraph that asks something just before a cell. Its slide comes
before that of the cell's output, so that a room can answer first.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from bs4.element import NavigableString, Tag

from tools.lectures.pages import AIMS, TEMPLATES, Page

ASKS = re.compile(r"\?\W*$|^(Predict|Guess)\b|^Use .* to (guess|predict)\b")
SKIPPED = ("Check yourself", "Further reading")


@dataclass(frozen=True)
class Slide:
    kind: str
    heading: str
    body: str  # HTML, as are the notes
    notes: str = ""


def deck(page: Page, slides: list[Slide]) -> str:
    has_math = any('class="math' in slide.body + slide.notes for slide in slides)
    template = TEMPLATES.get_template("slides.html")
    text = template.render(page=page, slides=slides, has_math=has_math)
    return re.sub(
        r'(?s)<a class="reference[^>]*>(.*?)</a>', r"\1", text
    )  # not to follow


def slides_of(page: Page) -> list[Slide]:
    slides: list[Slide] = []
    for number, section in enumerate(page.article("section")):
        heading, *blocks = section.find_all(recursive=False)
        blocks = [block for block in blocks if block.name != "section"]
        if not number:
            slides += _opening(page, blocks)
        elif (title := heading.get_text()) == "Recap":
            slides += [Slide("recap", title, str(block)) for block in blocks]
        elif title not in SKIPPED:
            slides += _of_section(title, blocks, is_opening=False)
    question = TEMPLATES.get_template("question.html")
    return slides + [
        Slide("quiz", "Check yourself", question.render(q)) for q in page.quiz
    ]


def _opening(page: Page, blocks: list[Tag]) -> Iterator[Slide]:
    puzzle = list(takewhile(lambda block: AIMS not in block.get_text(), blocks))
    # A puzzle that no cell shows is told in words, before the aims or after them.
    words = puzzle or [block for block in blocks if "?" in block.get_text()]
    told = _joined(block for block in words if not _is_cell(block))
    shown = [*_of_section("A puzzle", puzzle, is_opening=True)]
    yield from shown or [Slide("puzzle", "A puzzle", told)]
    aims = "".join(f"<li>{aim}</li>" for aim in page.objectives)
    yield Slide("aims", "You will be able to", f"<ul>{aims}</ul>")
    cells = list(filter(_is_cell, blocks[len(puzzle) :]))
    yield from _of_section("The plan", cells, is_opening=False)


def _of_section(title: str, blocks: list[Tag], is_opening: bool) -> Iterator[Slide]:
    is_answer = is_opening  # whether the outputs that come next are wanted, all of them
    for place, block in enumerate(blocks):
        earlier, later = blocks[:place], blocks[place + 1 :]
        notes = next((str(one) for one in later if one.name == "p"), "")
        if block.name == "p":
            cells = list(takewhile(_is_cell, later))
            asking = _prediction(title, block, earlier, cells)
            if any(map(_outputs, cells)) and (asking or is_opening):
                yield asking or Slide("puzzle", title, str(block))
            is_answer = bool(asking) or is_opening
        elif _is_formula(block) and not _is_formula(earlier[-1]):
            lead = _sentences(earlier[-1])[-2:] if earlier[-1].name == "p" else []
            formulas = _joined([block, *takewhile(_is_formula, later)])
            yield Slide("formula", title, _paragraph(lead) + formulas, notes)
        elif block.name == "blockquote":
            yield Slide("rule", title, str(block), notes)
        else:
            yield from _of_cell(title, block, notes, is_answer)


def _prediction(
    title: str, paragraph: Tag, earlier: list[Tag], cells: list[Tag]
) -> Slide | None:
    """It stops at its last question, since what follows may hold the answer."""
    sentences = _sentences(paragraph)
    asking = [n for n, (text, _) in enumerate(sentences) if ASKS.search(text)]
    if not asking:
        return None
    asked, rest = sentences[: asking[-1] + 1], sentences[asking[-1] + 1 :]
    if len(asked) == 1 and len(asked[0][0].split()) < 10:  # too bare to be answered
        asked, rest = sentences, []
    # A room needs what the reader has in sight: the table above, or the code below.
    shown = [code for cell in cells for code in cell.select(".cell_input")][:1]
    if re.search(r"\b(table|figure|picture) above", paragraph.get_text()):
        shown = [output for block in earlier for output in _outputs(block)][-1:]
    body = _paragraph(asked) + _joined(shown)
    return Slide("predict", title, body, _paragraph(rest) if rest else "")


def _of_cell(title: str, cell: Tag, notes: str, is_answer: bool) -> Iterator[Slide]:
    for is_figure, group in groupby(_outputs(cell), lambda o: bool(o("figure"))):
        outputs = list(group)
        if is_figure:
            yield from (Slide("figure", title, str(one), notes) for one in outputs)
        elif is_answer or cell.select_one(".ttv-widget"):
            # Printed numbers mean little without the lines that print them.
            is_printed = any(not one.select_one(".ttv") for one in outputs)
            code = cell.select(".cell_input") if is_printed else []
            yield Slide("result", title, _joined([*code, *outputs]), notes)


def _joined(tags: Iterable[Tag]) -> str:
    return "".join(map(str, tags))


def _outputs(block: Tag) -> list[Tag]:
    outputs = block.select(".cell_output > .output")
    return [one for one in outputs if not one.select_one(".ttv-source")]


def _is_cell(block: Tag) -> bool:
    return "cell" in _classes(block)


def _is_formula(block: Tag) -> bool:
    return "math" in _classes(block)


def _classes(block: Tag) -> list[str]:
    return [*block.get_attribute_list("class")]


def _sentences(paragraph: Tag) -> list[tuple[str, str]]:
    """Each as text and as HTML. None is cut inside a formula, a name or a link."""
    sentences = [("", "")]
    for child in paragraph.children:
        parts = [(child.get_text(), str(child))]
        if isinstance(child, NavigableString):
            texts = re.split(r"(?<=[.?!]) (?=[A-Z“(]|$)", child)
            parts = [(text, NavigableString(text).output_ready()) for text in texts]
        text, html = sentences.pop()
        sentences += [(text + parts[0][0], html + parts[0][1]), *parts[1:]]
    return sentences


def _paragraph(sentences: list[tuple[str, str]]) -> str:
    marked = (
        f"<mark>{html}</mark>" if ASKS.search(text) else html
        for text, html in sentences
    )
    return f"<p>{' '.join(marked)}</p>"
