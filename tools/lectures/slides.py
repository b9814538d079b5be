"""A lesson as slides: its puzzle, aims, predictions, formulas, figures, recap and quiz.

A prediction is a paragraph that asks something just before a cell. Its slide comes
before that of the cell's output, so that a room can answer first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from bs4.element import NavigableString, Tag

from tools.lectures.pages import TEMPLATES, Page

ASKS = re.compile(r"\?\W*$|^(Predict|Guess)\b|\bto (guess|predict) (how|which|what)\b")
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
    return template.render(page=page, slides=slides, has_math=has_math)


def slides_of(page: Page) -> list[Slide]:
    slides: list[Slide] = []
    for number, section in enumerate(page.article("section")):
        heading, *blocks = section.find_all(recursive=False)
        blocks = [block for block in blocks if block.name != "section"]
        title = heading.get_text() if number else "A puzzle"
        if title == "Recap":
            slides += [Slide("recap", title, str(block)) for block in blocks]
        elif title not in SKIPPED:
            slides += _of_section(title, blocks, is_opening=not number)
        if not number:
            aims = "".join(f"<li>{aim}</li>" for aim in page.objectives)
            slides.append(Slide("aims", "You will be able to", f"<ul>{aims}</ul>"))
    question = TEMPLATES.get_template("question.html")
    return slides + [
        Slide("quiz", "Check yourself", question.render(q)) for q in page.quiz
    ]


def _of_section(title: str, blocks: list[Tag], is_opening: bool) -> Iterator[Slide]:
    is_answer = is_opening  # whether the outputs that come next are wanted, all of them
    for place, block in enumerate(blocks):
        later = blocks[place + 1 :]
        notes = next((str(one) for one in later if one.name == "p"), "")
        if block.name == "p":
            has_result = any(map(_outputs, takewhile(_is_cell, later)))
            sentences = _sentences(block)
            asks = has_result and any(ASKS.search(text) for text, _ in sentences)
            if asks or (is_opening and has_result):
                yield Slide("predict" if asks else "puzzle", title, _asking(sentences))
            is_answer = asks or is_opening
        elif _is_formula(block) and not (place and _is_formula(blocks[place - 1])):
            lead = (
                _sentences(blocks[place - 1])[-2:]
                if blocks[place - 1].name == "p"
                else []
            )
            formulas = "".join(map(str, [block, *takewhile(_is_formula, later)]))
            yield Slide("formula", title, _asking(lead) + formulas, notes)
        elif block.name == "blockquote":
            yield Slide("rule", title, str(block), notes)
        for output in _outputs(block):
            if output.select_one(".ttv-figure"):
                yield Slide("figure", title, str(output), notes)
            elif is_answer or output.select_one(".ttv-widget"):
                # Printed numbers mean little without the lines that print them.
                code = (
                    block.select(".cell_input")
                    if "stream" in _classes(output) or "text_plain" in _classes(output)
                    else []
                )
                yield Slide("result", title, "".join(map(str, [*code, output])), notes)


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
            texts = re.split(r"(?<=[.?!]) (?=[A-Z“]|$)", child)
            parts = [(text, NavigableString(text).output_ready()) for text in texts]
        text, html = sentences.pop()
        sentences += [(text + parts[0][0], html + parts[0][1]), *parts[1:]]
    return sentences


def _asking(sentences: list[tuple[str, str]]) -> str:
    marked = (
        f"<mark>{html}</mark>" if ASKS.search(text) else html
        for text, html in sentences
    )
    return f"<p>{' '.join(marked)}</p>"
