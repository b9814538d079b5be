"""Rewriting an exercise's notebook for other points, and other questions."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_utils.grading.batch.private import starter_of
from course_utils.grading.changes import VARIABLE
from course_utils.grading.handout.freezing import public_cases
from course_utils.grading.plain import rounded, to_plain
from course_utils.grading.question import Exercise, Question

FACTS = re.compile(r"\A## .*\n\n\*.*\*")  # a question's heading, and the line below
CHANGES_CELL = f'''\
# @title Your instructor's changes. Run this cell, and leave it as it is.
from course_utils.grading import Checker

if not hasattr(Checker, "follow"):
    raise SystemExit(
        "Your copy of the course is too old. Run `%pip uninstall -y text-to-vectors`, "
        "restart the kernel, and start again from the top."
    )
{VARIABLE} = """
{{}}
"""'''
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


@dataclass
class Section:
    """A heading of the second level, with the cells up to the next."""

    cells: list[NotebookNode] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(cell.source for cell in self.cells)


def with_own_questions(
    cells: list[NotebookNode], ours: Exercise, theirs: Exercise, packed: str
) -> list[NotebookNode]:
    """`ours` is what the cells ask now, and `theirs` what they should."""
    sections = _sections(cells)
    asked = {q.id: _section_of(q, sections) for q in ours.questions}
    end = sections.index(asked[ours.questions[-1].id]) + 1
    needed = _needed(ours, theirs, asked, sections)
    for number, question in enumerate(theirs.questions, start=1):
        if question.id not in asked:
            if question.points:
                sections.insert(end, Section(_asking(number, question)))
                end += 1
            continue
        section, heading = asked[question.id], _heading(number, question)
        if not question.points and question.id not in needed:
            dropped = f"## {number}. {question.title}\n\n*Dropped by your instructor*"
            section.cells = [new_markdown_cell(dropped)]
        elif question.statement:
            section.cells = _asking(number, question)
        else:
            first = section.cells[0]
            first.source = heading + FACTS.sub("", first.source)
            _replace_starter(section, question)
    _introduce(sections[0], ours, theirs, packed)
    if len(theirs.questions) > len(ours.questions):  # the website does not ask these
        last = sections[-1].cells[-1]
        last.source = re.sub(r"- \*\*From the website.*\n", "", last.source)
    return [cell for section in sections for cell in section.cells]


def _sections(cells: list[NotebookNode]) -> list[Section]:
    sections = [Section()]
    for cell in cells:
        parts = [cell]
        if cell.cell_type == "markdown":
            texts = re.split(r"\n+(?=## )", cell.source)
            parts = [new_markdown_cell(text) for text in texts]
        for part in parts:
            if part.cell_type == "markdown" and part.source.startswith("## "):
                sections.append(Section())
            sections[-1].cells.append(part)
    return sections


def _section_of(question: Question, sections: list[Section]) -> Section:
    return next(s for s in sections if f'exercise.check("{question.id}")' in s.text)


def _needed(
    ours: Exercise, theirs: Exercise, asked: dict[str, Section], sections: list[Section]
) -> set[str]:
    """Questions that must stay, marked or not, because what is left leans on them."""
    if ours.name.startswith("project"):
        return set(asked)
    staying = {q.id for q in theirs.questions if q.points}
    for number, question in reversed([*enumerate(ours.questions, start=1)]):
        others = [asked[name].text for name in staying & asked.keys()]
        others += [q.statement + q.starter for q in theirs.questions if q.points]
        others += re.split(r"(?m)^(?=def |class )", ours.stand_ins)
        own = re.compile(rf"(def|class) ({'|'.join(asked.keys() - staying) or '-'})\b")
        mention = re.compile(rf"\b{question.id}[(`\"]|[Qq]uestion {number}\b")
        if any(mention.search(text) for text in others if not own.match(text)):
            staying.add(question.id)
    return staying


def _heading(number: int, question: Question) -> str:
    points = f"{question.points:g} point{'s' * (question.points != 1)}"
    worth = points if question.points else "not marked, but used later"
    facts = [question.level.capitalize(), question.kind, worth]
    facts.append(f"about {question.minutes} minutes")
    return f"## {number}. {question.title}\n\n*{' · '.join(facts)}*"


def _asking(number: int, question: Question) -> list[NotebookNode]:
    statement = question.statement.strip() or _by_example(question)
    return [
        new_markdown_cell(f"{_heading(number, question)}\n\n{statement}"),
        new_code_cell(starter_of(question)),
        new_code_cell(f'exercise.check("{question.id}")'),
    ]


def _by_example(question: Question) -> str:
    calls = [
        f"{question.id}({', '.join(map(repr, case.inputs))})"
        # Beside a public judge, what is expected need not be an answer.
        + f"  # {rounded(to_plain(case.expected))!r}" * (not question.public_judge)
        for case in public_cases(question)[1:7:2]
    ]
    lines = "\n".join(call for call in calls if len(call) < 200)
    return f"Write `{question.id}`." + f"\n\n```python\n{lines}\n```" * bool(lines)


def _replace_starter(section: Section, question: Question) -> None:
    for cell in section.cells if question.starter else []:
        if re.search(rf"^(def|class) {question.id}\b", cell.source, re.M):
            cell.source = (
                starter_of(question) if cell.cell_type == "code" else cell.source
            )


def _introduce(opening: Section, ours: Exercise, theirs: Exercise, packed: str) -> None:
    marked = [question for question in theirs.questions if question.points]
    total = sum(question.points for question in marked)
    title = opening.cells[0]
    title.source = re.sub(r"worth \d+ points", f"worth {total:g} points", title.source)
    if [q.id for q in marked] != [q.id for q in ours.questions]:
        title.source = re.sub(r"(?m)^\w+ questions on", "Questions on", title.source)
        title.source = re.sub(
            r"has \d+ steps", f"has {len(marked)} marked steps", title.source
        )
    title.source += (
        "\n\n**Your instructor has changed this notebook.** Work in this copy, and not "
        "in the one on the course's website."
    )
    place = next(
        n for n, c in enumerate(opening.cells) if "start_exercise(" in c.source
    )
    opening.cells[place].source += f"\nexercise.follow({VARIABLE})"
    opening.cells.insert(
        place, new_code_cell(CHANGES_CELL.format(packed), metadata=FOLDED)
    )
