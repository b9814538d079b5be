import itertools
import sys
from fractions import Fraction

import pytest

from course_utils.grading import (
    Case,
    Checker,
    Exercise,
    Mistake,
    Question,
    Unfinished,
    check_answer,
)
from course_utils.grading.question import compare

TOO_SMALL = Mistake("too-small", "Add them all.")
TOTAL = Question(
    id="total",
    title="Add up",
    level="warm-up",
    kind="implement",
    points=2,
    minutes=1,
    hints=("Loop.", "Use sum."),
    draw=lambda rng: [Case(([0.1] * n,), n / 10) for n in (9, 3, 2, 1)],
    returns=float,
    judge=compare(lambda got, case: TOO_SMALL if got < case.expected else None),
    forbids=("statistics",),
)


@pytest.fixture
def answers():
    return {}


@pytest.fixture
def checker(answers):
    return Checker(Exercise("sums", 1, (TOTAL,)), answers)


def test_rounding_error_is_tolerated():
    assert sum([0.1] * 3) != 0.3
    assert check_answer(TOTAL, sum).score == 2


def test_a_wrong_answer_shows_the_smallest_input_expected_got_and_mistake():
    assert str(check_answer(TOTAL, max)).split("\n\n")[1:] == [
        "    total([0.1, 0.1])\n    expected: 0.2\n    got:      0.1",
        "Likely mistake: Add them all.",
    ]


def test_a_stub_and_a_missing_function_are_not_attempted():
    def stub(numbers):
        raise NotImplementedError

    assert {check_answer(TOTAL, a).status for a in (stub, None)} == {"not attempted"}


def test_an_exception_is_shown_with_its_line_and_what_was_printed(
    checker, answers, capsys
):
    def total(numbers):
        print("debug", len(numbers))
        return numbers[5]

    answers["total"] = total
    checker.check("total")
    output = capsys.readouterr().out
    assert (
        "IndexError: list index out of range, at the line `return numbers[5]`" in output
    )
    assert output.count("debug") == 1 and "Traceback" not in output


def endless(numbers):
    while True:
        try:  # noqa: SIM105
            numbers.sort()
        except Exception:
            pass


def on_one_line(numbers):
    while True: pass  # noqa: E701  # fmt: skip


def catches_everything(numbers):
    while True:
        try:
            while True:
                try:  # noqa: SIM105
                    numbers.sort()
                except:  # noqa: E722
                    pass
        except:  # noqa: E722
            continue


def catches_and_returns(numbers):
    try:
        while True:
            numbers.sort()
    except:  # noqa: E722
        return sum(numbers)


def borrowed(numbers):
    import statistics

    return statistics.fmean(numbers) * len(numbers)


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (endless, "endless-loop"),
        (on_one_line, "endless-loop"),
        (catches_everything, "endless-loop"),
        (catches_and_returns, "endless-loop"),
        (lambda numbers: itertools.cycle(numbers), "too-large"),
        (lambda numbers: [0.1] * 100_000, "too-large"),
        (lambda numbers: "a" * 200_000_000, "too-large"),
        (borrowed, "calls-reference"),
        (lambda numbers: None, "no-return"),
        (lambda numbers: "0.1", "wrong-type"),
        (lambda numbers: sys.exit(), None),
        (lambda numbers: object(), "raises-TypeError"),
        (lambda numbers: float("nan"), "not-a-number"),
    ],
)
def test_a_misbehaving_answer_is_wrong_and_nothing_worse(answer, mistake):
    tracer = sys.gettrace()
    verdict = check_answer(TOTAL, answer)
    assert (verdict.status, verdict.mistake and verdict.mistake.name) == (
        "wrong",
        mistake,
    )
    assert sys.gettrace() is tracer


def test_an_object_that_equals_everything_earns_nothing():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert check_answer(TOTAL, lambda numbers: Agreeable(7)).score == 0


def test_an_answer_that_changes_its_input_does_not_change_the_report():
    assert "total([0.1])" in str(check_answer(TOTAL, lambda numbers: numbers.clear()))


def test_hints_come_one_step_at_a_time(checker, capsys):
    checker.hint("total")
    assert "Use sum." not in capsys.readouterr().out
    checker.hint("total")
    assert "Use sum." in capsys.readouterr().out


def test_finishing_judges_the_answers_as_they_are_now(checker, answers, capsys):
    answers["total"] = sum
    checker.finish()
    assert "2 / 2" in capsys.readouterr().out
    answers["total"] = max
    with pytest.raises(Unfinished, match="total"):
        checker.finish()


def test_an_exact_number_is_data():
    assert check_answer(TOTAL, lambda numbers: Fraction(len(numbers), 10)).score == 2


def test_the_stop_button_stops_the_cell_and_marks_nothing(checker, answers, capsys):
    def total(numbers):
        raise KeyboardInterrupt

    answers["total"] = total
    with pytest.raises(KeyboardInterrupt):
        checker.finish()
    assert capsys.readouterr().out == ""


def test_a_question_may_be_named_by_its_number_or_function(checker, answers, capsys):
    answers["total"] = sum
    checker.hint(1)
    checker.check(sum)
    said = capsys.readouterr().out
    assert "Loop." in said and "✓" in said
    with pytest.raises(ValueError, match="No question 'max' in sums"):
        checker.hint(max)
