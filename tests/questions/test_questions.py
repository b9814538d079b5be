"""What holds for the chapters' questions. A new chapter adds only its answers_NN.py."""

import ast
from importlib import import_module

import pytest

from course_utils.grading import Question, check_answer
from course_utils.questions import EXERCISES, PROJECTS, start_exercise

SEEDS = range(10)  # 0 is the notebooks' own

CHAPTERS = {name: e for name, e in EXERCISES.items() if name not in PROJECTS}

each_exercise = pytest.mark.parametrize("exercise", CHAPTERS.values(), ids=CHAPTERS)
each_question = pytest.mark.parametrize(
    ("question", "answers"),
    [
        pytest.param(q, import_module(f"tests.questions.answers_{name[:2]}"), id=q.id)
        for name, exercise in CHAPTERS.items()
        for q in exercise.questions
    ],
)


@pytest.fixture(autouse=True)
def cases_drawn_once(request, monkeypatch):
    """A test tries many answers on the same cases, which are slow to draw."""
    if request.function is not test_cases_are_plain_data_fixed_by_the_seed:
        draw, drawn = Question.cases, {}

        def cases(question, seed):
            if (key := (question.id, seed)) not in drawn:
                drawn[key] = draw(question, seed)
            return drawn[key]

        monkeypatch.setattr(Question, "cases", cases)


@each_question
def test_a_differently_written_right_answer_passes(question, answers):
    assert answers.RIGHT[question.id]
    for answer in answers.RIGHT[question.id]:
        for seed in SEEDS:
            verdict = check_answer(question, answer, seed)
            assert verdict.score == question.points, str(verdict)


@each_question
def test_plausible_wrong_answers_fail_and_their_mistakes_are_named(question, answers):
    wrong = answers.WRONG[question.id]
    assert len({name for name, _ in wrong} - {"calls-reference"}) >= 2
    for name, answer in wrong:
        verdicts = [check_answer(question, answer, seed) for seed in SEEDS]
        assert {(v.status, v.score) for v in verdicts} == {("wrong", 0)}, name
        assert {v.mistake and v.mistake.name for v in verdicts} == {name}


@each_question
def test_the_judge_survives_any_output_of_the_right_type(question, answers):
    cases = question.cases(0)
    outputs = [case.expected for case in cases[::4]]
    outputs += [type(output)() for output in outputs if output is not None]
    for output in outputs:
        verdict = check_answer(question, lambda *inputs, output=output: output)
        assert verdict.status == "wrong"


@each_question
def test_cases_are_plain_data_fixed_by_the_seed(question, answers):
    cases = question.cases(0)
    assert cases == question.cases(0) != question.cases(1)
    assert all(ast.literal_eval(repr(case.inputs)) == case.inputs for case in cases)


@each_question
def test_the_visible_outputs_hard_coded_fail_on_another_seed(question, answers):
    known = {repr(case.inputs): case.expected for case in question.cases(0)}

    def by_heart(*inputs):
        return known[repr(inputs)]

    assert check_answer(question, by_heart, 0).status == "correct"
    assert check_answer(question, by_heart, "secret").status == "wrong"


@each_exercise
def test_an_exercise_has_every_kind_and_level_and_is_mostly_not_copyable(exercise):
    questions = exercise.questions
    assert len(questions) >= 5
    assert {q.kind for q in questions} == {
        "implement",
        "vary",
        "find the bug",
        "measure",
    }
    assert (questions[0].level, questions[-1].level) == ("warm-up", "challenge")
    assert all(len(q.hints) >= 2 for q in questions)
    copyable = sum(q.points for q in questions if q.kind == "implement")
    assert copyable <= sum(q.points for q in questions) / 2


def test_an_unknown_or_newer_exercise_is_refused():
    with pytest.raises(ValueError, match="Known: 01_text_to_tokens"):
        start_exercise("99_nothing", {}, version=1)
    with pytest.raises(ValueError, match="Update the course's package"):
        start_exercise("01_text_to_tokens", {}, version=99)
