"""What is said of a wrong answer to a question that foresaw no mistake at all."""

from dataclasses import replace

import numpy as np
import pytest

from course_utils.grading import Fault, Mistake, Question, check_answer
from course_utils.questions.arrays import Rows, by_formula, draw_rows, softmax, whole


def question(draw, formula, returns):
    about = {"id": "f", "title": "", "level": "core", "kind": "vary", "hints": ()}
    made = by_formula(draw, lambda *inputs: formula(*inputs), {})
    return Question(**about, **made, points=1, minutes=1, returns=returns)


def tables(rng):
    for rows, columns in [(2, 2), (2, 3), (3, 3)] * 6:
        yield (draw_rows(rng, rows, columns),)
    for _ in range(3):
        yield (whole(draw_rows(rng, 2, 3)),)


def lists(rng):
    yield ([],)
    for length in [2, 3, 4, 5] * 8:
        yield (rng.sample(range(1, 99), length),)
    for _ in range(3):
        yield (rng.sample(range(1, 99), 2) * 2,)


def stored_in_place(table):
    table = np.array(table)
    table[:] = softmax(table)
    return table


SOFTMAX = question(tables, softmax, Rows)
MEAN = question(lists, lambda x: sum(x) / max(len(x), 1), float)
SORTED = question(lists, sorted, list[int])


@pytest.mark.parametrize(
    ("asked", "answer", "name", "words"),
    [
        (SOFTMAX, lambda x: softmax(x).T, "transposed", "swapped"),
        (SOFTMAX, lambda x: softmax(x).ravel(), "wrong-shape", "axis is missing"),
        (SOFTMAX, lambda x: softmax(x).max(0), "wrong-shape", "wrong axis"),
        (SOFTMAX, lambda x: softmax(np.transpose(x)).T, "wrong-axis", "each column"),
        (SOFTMAX, lambda x: np.exp(x) / np.exp(x).sum(), "wrong-axis", "whole table"),
        (SOFTMAX, np.exp, "rows-scaled", "divide by"),
        (SOFTMAX, lambda x: softmax(x) * np.nan, "not-a-number", "0 × log 0"),
        (SOFTMAX, lambda x: softmax(x).round(2), "rounded", "in full"),
        (SOFTMAX, stored_in_place, "truncated", "holds whole numbers"),
        (SOFTMAX, lambda x: np.ones(4) * x, "shapes-clash", "keepdims"),
        (MEAN, lambda x: sum(x) / max(len(x), 1) + 1, "off-by-a-constant", "by 1."),
        (MEAN, lambda x: 100 * sum(x) / max(len(x), 1), "off-by-a-factor", "100 times"),
        (MEAN, sum, "off-by-a-factor", "the length of the first argument"),
        (MEAN, lambda x: sum(x) // max(len(x), 1), "truncated", "`//`"),
        (MEAN, lambda x: -sum(x) / max(len(x), 1), "sign", "minus"),
        (MEAN, lambda x: sum(x) / len(x), "raises-ZeroDivisionError", "is empty"),
        (SORTED, lambda x: sorted(x)[::-1], "reversed", "reverse"),
        (SORTED, lambda x: sorted(x)[:-1], "one-short", "last item"),
        (SORTED, lambda x: sorted({*x}), "loses-repeats", "has a tie"),
        (SORTED, lambda x: x, "unchanged", "first argument"),
    ],
)
def test_a_general_fault_is_named(asked, answer, name, words):
    for seed in range(5):
        mistake = check_answer(asked, answer, seed).mistake
        assert mistake.name == name and words in mistake.advice


def test_an_answer_with_no_pattern_is_told_no_cause():
    verdict = check_answer(MEAN, lambda x: float(sum(n * n for n in x) % 89))
    assert (verdict.status, verdict.mistake) == ("wrong", None)


def test_a_mistake_that_fits_most_failures_but_not_all_is_not_named():
    def judge(got, case):
        return Fault(Mistake("short", "") if len(case.inputs[0]) < 5 else None)

    verdict = check_answer(replace(MEAN, judge=judge), lambda x: hash(str(x)) / 7)
    assert verdict.mistake is None


def test_of_two_slips_that_fit_the_one_that_is_right_where_the_answer_is_wins():
    def answer(x):
        return sorted(x)[: 4 if x[4:] else None]

    broad, narrow = Mistake("broad", ""), Mistake("narrow", "")
    slips = {broad: lambda x: sorted(x)[:-1], narrow: lambda x: sorted(x)[:4]}
    assert check_answer(replace(SORTED, slips=slips), answer).mistake == narrow
