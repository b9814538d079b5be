"""Whatever an instructor's judge allows, the notebook allows too, or it is refused."""

import math
from typing import Optional

import numpy as np
import pytest

from course_utils.grading import Case, Fault, Question, check_answer
from course_utils.grading.changes import thawed
from course_utils.grading.handout.freezing import frozen
from course_utils.grading.sandbox.wire import from_line, to_line
from tests.grading.classroom import BPE, course, hand_in
from tests.grading.handout.test_release import OWN, PRIVATE


def asking(solution, returns, is_right):
    def draw(rng):
        for x in (rng.uniform(0.1, 50) for _ in range(8)):
            yield Case((x,), solution(x))

    def judge(got, case):
        return None if is_right(got, case.expected) else Fault()

    facts = {"level": "core", "kind": "vary", "points": 1, "minutes": 1, "hints": ()}
    return Question(id="f", title="F", draw=draw, returns=returns, judge=judge, **facts)


# name: (the output, from a number; its type; the judge)
KINDS = {
    "isclose": (lambda x: x, float, math.isclose),
    "exact": (lambda x: x, float, lambda a, b: a == b),
    "three-places": (lambda x: x, float, lambda a, b: abs(a - b) < 1e-3),
    "array": (lambda x: np.array([x / 100, x, x * 100]), list[float], np.allclose),
    "in-a-pair": (
        lambda x: (2, x),
        tuple[int, float],
        lambda a, b: a[0] == b[0] and abs(a[1] - b[1]) < 0.02,
    ),
    "in-a-dict": (
        lambda x: {"a": x},
        dict[str, float],
        lambda a, b: a.keys() == b.keys() and abs(a["a"] - b["a"]) < 2e-6,
    ),
    "set": (lambda x: {f"{x:.2f}", "a"}, set[str], lambda a, b: a == b),
    "optional": (
        lambda x: int(x) if x > 9 else None,
        Optional[int],  # noqa: UP045
        lambda a, b: a == b,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_notebook_draws_the_line_where_the_judge_does(kind):
    solution = KINDS[kind][0]
    live = asking(*KINDS[kind])
    table = thawed(from_line(to_line(frozen(live, []))), lambda source: source)
    statuses = []
    for error in [0, 1e-13, 1e-7, 5e-5, 5e-3, 5]:
        verdicts = [
            check_answer(q, lambda x, e=error: solution(x + e)) for q in (live, table)
        ]
        assert verdicts[0].status == verdicts[1].status, error
        statuses.append(verdicts[0].status)
    assert (statuses[0], statuses[-1]) == ("correct", "wrong")


@pytest.mark.parametrize(
    "is_right", [lambda a, b: sorted(a) == sorted(b), lambda a, b: a[0] == b[0]]
)
def test_a_judge_that_takes_other_outputs_is_found_out(is_right):
    with pytest.raises(ValueError, match="public_judge"):
        frozen(asking(lambda x: [int(x * 100), -1, -2], list[int], is_right), [])


SOLVES = "def solve(w):\n    import math\n    return 1\n\ndef draw("


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {
                "def draw(": SOLVES,
                "count_vowels(word)": "solve(word)",
                "len(got) != 1": "solve(got) > 1",
            },
            "uses solve, as `draw` does",
        ),
        ({"(word,)": "(__import__('numpy').ones(2),)"}, "use .tolist()"),
        ({"hints=(),": "hints=(), trial=lambda f, w: f(w),"}, "with `def`"),
        ({"hints=(),": "hints=(), planted=len,"}, "needs starter="),
        (
            {
                "count_vowels(word))": "__import__('numpy').array('a'))",
                "returns=int": "returns=str",
                "len(got) != 1 or got not in case.inputs[0]": "case.expected.ndim",
            },
            "lists in place of arrays",
        ),
    ],
)
def test_what_would_leak_or_could_not_be_passed_is_refused(
    tmp_path, capsys, changes, words
):
    source = OWN
    for old, new in changes.items():
        source = source.replace(old, new)
    private = hand_in(tmp_path / "p", PRIVATE | {f"{BPE}.py": source})
    course("release", "2", "--private", private, "--out", tmp_path / "out", status=1)
    assert words in capsys.readouterr().err
