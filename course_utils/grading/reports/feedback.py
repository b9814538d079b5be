"""What one student is told: as a page, as a notebook, and as a short comment."""

import html
import json
import re
from dataclasses import dataclass

from course_utils.grading.batch.results import Mark
from course_utils.grading.reports.pages import rendered
from course_utils.grading.scores.standing import Standing

AS_CODE: dict[str, object] = {
    "cell_type": "code",
    "outputs": [],
    "execution_count": None,
}
SIGNATURE = (
    "(Filled in by the grading tool.)"  # so that we replace no comment but our own
)


@dataclass(frozen=True)
class Line:
    """One question, with the instructor's word on it."""

    number: int
    mark: Mark
    score: float
    remarks: list[str]


@dataclass(frozen=True)
class Feedback:
    who: str
    standing: Standing
    in_gradebook: str = ""  # the score, if it is scaled there

    @property
    def headline(self) -> str:
        standing = self.standing
        if standing.excused:
            return "Excused"
        if standing.score is None:
            return (
                f"Not graded: {standing.grade.status if standing.grade else 'no file'}"
            )
        most = f" / {standing.max_score:g}" if standing.max_score else ""
        return f"Score: {round(standing.score, 2):g}{most}"

    @property
    def remarks(self) -> list[str]:
        """On the score as a whole."""
        standing, grade, said = self.standing, self.standing.grade, []
        if "" in standing.overruled:
            was = (
                f" The grader gave {grade.score:g}."
                if grade and grade.marks and grade.score is not None
                else ""
            )
            said.append(f"Your instructor set this score.{was}")
        if self.in_gradebook and not standing.excused:
            said.append(f"In the gradebook that is {self.in_gradebook}.")
        if standing.about_lateness:
            said.append(f"It was {standing.about_lateness}.")
        if standing.rivals and "" not in standing.overruled:
            each = ", ".join(f"{round(score, 2):g}" for score in standing.rivals)
            said.append(f"Your files scored {each}. This is the one that counts.")
        return said + self._comments("")

    @property
    def lines(self) -> list[Line]:
        grade, own = self.standing.grade, self.standing.own_scores
        lines = []
        for number, mark in enumerate(grade.marks if grade else [], start=1):
            score, said = (
                own.get(mark.question, mark.score),
                self._comments(mark.question),
            )
            if mark.question in own:
                said.insert(
                    0,
                    f"Your instructor gave {score:g}. The grader gave {mark.score:g}.",
                )
            if mark.points or said:
                lines.append(Line(number, mark, score, said))
        return lines

    @property
    def notes(self) -> list[str]:
        grade = self.standing.grade
        if grade and not grade.marks and self.standing.score is not None:
            return []  # it was marked by hand, so why it could not be graded is no news
        return grade.entry.result.notes if grade and grade.entry else []

    def _comments(self, question: str) -> list[str]:
        said = self.standing.comments.get(question, [])
        return [f"Your instructor says: {text}" for text in said]

    def as_page(self) -> str:
        return rendered("feedback.html", feedback=self, grade=self.standing.grade)

    def as_comment(self) -> str:
        """For Moodle, which takes it for HTML."""
        return html.escape(f"{self.as_text()} {SIGNATURE}", quote=False)

    def as_text(self) -> str:
        parts = [f"{self.headline}.", *self.remarks]
        for line in self.lines:
            is_lost = line.score < line.mark.points and not self.standing.excused
            if is_lost or line.remarks:
                score = f"{line.score:g} / {line.mark.points:g}"
                parts += [f"{line.mark.title} ({score}).", *line.remarks]
        return " ".join(" ".join(parts).split())

    def as_notebook(self) -> str:
        """For Canvas, which gives a returned file the name of the one handed in."""
        opening = [f"# Feedback for {_literal(self.who)}", f"**{self.headline}**"]
        opening += map(_literal, [*self.remarks, *self.notes])
        cells = [_text(opening)]
        for line in self.lines:
            mark = line.mark
            title = f"{line.number}. {mark.title} ({line.score:g} / {mark.points:g})"
            cells.append(_text([f"## {_literal(title)}", *map(_literal, line.remarks)]))
            cells += [_text([mark.code]) | AS_CODE] * bool(mark.code)
            cells.append(
                _text([re.sub(r"(?m)^", "    ", "\n".join(mark.feedback.splitlines()))])
            )
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1)


def _text(paragraphs: list[str]) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(paragraphs)}


def _literal(text: str) -> str:
    """Text in which Markdown finds no mark of its own, nor any tag or formula."""
    return re.sub(
        r"[\\`*_\[\]<>&$#|~]", lambda m: f"&#{ord(m[0])};", " ".join(text.split())
    )
