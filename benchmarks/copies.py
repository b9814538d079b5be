"""How often independent right answers are flagged as copies, and how many copies are.

`independent_answers.jsonl` has 24 writers' answers to four exercises. Each writer was a
language model that saw only the statements, and was told of another background. The
thresholds were chosen on the first eight, and so the figures are for the other 16.
"""

import ast
import json
from collections.abc import Callable
from math import comb
from pathlib import Path

from benchmarks.harness import print_header, print_row
from course_utils.book.start import handed_out
from course_utils.grading import check_answer
from course_utils.grading.batch.cells import Cell, own_code
from course_utils.grading.copies.pairs import Answers, Pair, likely_copies
from course_utils.questions import EXERCISES

ANSWERS = Path(__file__).with_name("independent_answers.jsonl")
TUNED_ON = 8


def held_out() -> dict[str, list[str]]:
    """Each exercise's answers, a text for each writer."""
    found: dict[str, list[str]] = {}
    for one in map(json.loads, ANSWERS.read_text("utf-8").splitlines()):
        if one["writer"] > TUNED_ON:
            found.setdefault(one["exercise"], []).append(one["code"])
    return found


def answers_in(name: str, sources: list[str]) -> Answers:
    ids = [question.id for question in EXERCISES[name].questions]
    return own_code(ids, [Cell(n, source) for n, source in enumerate(sources)])


def flagged(name: str, works: list[Answers]) -> list[Pair]:
    return likely_copies([*enumerate(works)], answers_in(name, handed_out(name)))


def renamed(code: str) -> str:
    """With other names for its variables, other layout, and no comments."""
    nodes = [*ast.walk(tree := ast.parse(code))]
    own = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id}"
        elif isinstance(node, ast.arg):
            node.arg = f"my_{node.arg}"
    return ast.unparse(tree)


def padded(code: str) -> str:
    """Renamed, and with two idle lines in each function."""
    tree = ast.parse(renamed(code))
    for node in [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]:
        node.body.insert(0, ast.parse("unused = []").body[0])
        node.body.insert(-1, ast.parse("done = len(unused) == 0").body[0])
    return ast.unparse(tree)


def longest_only(source: Answers, own: Answers) -> Answers:
    question = max(source, key=lambda q: len(ast.unparse(ast.parse(source[q]))))
    return {**own, question: renamed(source[question])}


DISGUISES: dict[str, Callable[[Answers, Answers], Answers]] = {
    "Renamed": lambda source, own: {q: renamed(code) for q, code in source.items()},
    "Padded too": lambda source, own: {q: padded(code) for q, code in source.items()},
    "One answer": longest_only,
}


def caught(name: str, works: list[Answers], disguise: str) -> int:
    """Each writer in turn hands in the next one's work."""
    count = 0
    for copier in range(len(works)):
        source, changed = (copier + 1) % len(works), list(works)
        changed[copier] = DISGUISES[disguise](works[source], works[copier])
        pairs = [{pair.first, pair.second} for pair in flagged(name, changed)]
        count += {copier, source} in pairs
    return count


def main() -> None:
    print_header("Exercise", "Independent pairs flagged", "Their writers", *DISGUISES)
    for name, sources in held_out().items():
        for source in sources:
            exec(source, own := {"__name__": "answers"})
            verdicts = [check_answer(q, own[q.id]) for q in EXERCISES[name].questions]
            assert all(verdict.status == "correct" for verdict in verdicts)
        works = [answers_in(name, [source]) for source in sources]
        pairs, size = flagged(name, works), len(works)
        writers = {place for pair in pairs for place in (pair.first, pair.second)}
        print_row(
            name[:2],
            f"{len(pairs)} of {comb(size, 2)}",
            f"{len(writers)} of {size}",
            *(f"{caught(name, works, disguise)} of {size}" for disguise in DISGUISES),
        )


if __name__ == "__main__":
    main()
