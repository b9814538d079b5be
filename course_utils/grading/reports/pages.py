"""A page of feedback for each submission, and a summary of the class."""

import hashlib
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from course_utils.grading.batch.results import GRADED, Entry, Result
from course_utils.support.atomic import write_atomically

SUMMARY = "summary.html"
TEMPLATES = Environment(
    loader=PackageLoader("course_utils.grading", "static"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    finalize=lambda value: f"{value:g}" if isinstance(value, float) else value,
)


# A verdict is wrapped for a terminal. A browser wraps it for itself.
TEMPLATES.filters["unwrapped"] = lambda text: re.sub(r"(?<=\S)\n(?=\S)", " ", text)


def write_feedback(folder: Path, entry: Entry) -> None:
    (folder / "feedback").mkdir(exist_ok=True)
    _write(folder / page_of(entry.file), "feedback.html", **vars(entry))


def write_summary(
    folder: Path, rows: Sequence[Mapping[str, str]], results: Sequence[Result]
) -> None:
    """The figures are from the grader's `results`, and the list from grades.csv."""
    graded = defaultdict(list)
    for result in results:
        if result.status == GRADED:
            graded[result.exercise].append(result)
    sent = Counter((row["student"], row["exercise"]) for row in rows)
    links = (page_of(row["file"]) for row in rows)
    _write(
        folder / SUMMARY,
        SUMMARY,
        exercises={name: _summarise(graded[name]) for name in sorted(graded)},
        rows=[
            (row, link if (folder / link).exists() else "")
            for row, link in zip(rows, links, strict=True)
        ],
        repeated={key for key, n in sent.items() if n > 1 and key[0]},
    )


def _summarise(results: Sequence[Result]) -> dict[str, Any]:
    scores = [result.score for result in results]
    most = max(result.max_score for result in results)
    tenths = Counter(min(9, int(10 * score / most)) if most else 0 for score in scores)
    marks = [mark for result in results for mark in result.marks]
    questions = [
        (first, Counter(m.status for m in marks if m.question == first.question))
        for first in {mark.question: mark for mark in marks}.values()
    ]
    named = [mark for mark in marks if mark.mistake]
    example = {(mark.question, mark.mistake): mark for mark in named}
    counts = Counter((mark.question, mark.mistake) for mark in named)
    return {
        "scores": scores,
        "most": most,
        "mean": round(statistics.fmean(scores), 1),
        "median": statistics.median(scores),
        "tenths": [tenths[n] for n in range(10)],
        "questions": sorted(questions, key=lambda pair: pair[1]["correct"]),
        "mistakes": [(example[key], n) for key, n in counts.most_common(10)],
    }


def page_of(file: str) -> str:
    """Like the file's name, but safe on any system and never another file's."""
    tag = hashlib.sha256(f"1/{file!a}".encode()).hexdigest()[:8]
    words = re.findall(r"\w+", file.removesuffix(".ipynb"), re.ASCII)
    return f"feedback/{'-'.join(words)[:80] or 'file'}-{tag}.html"


def _write(path: Path, template: str, **values: Any) -> None:
    page = TEMPLATES.get_template(template).render(values)
    write_atomically(path, page.encode(errors="backslashreplace").decode())
