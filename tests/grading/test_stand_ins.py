"""One slip costs only its own points, in the notebook and in the grader alike."""

import pytest

from course_utils.grading.batch.kernel import Kernel
from course_utils.grading.definitions import definitions
from course_utils.grading.stand_ins import our_sources
from course_utils.questions import EXERCISES, start_exercise
from tests.grading.classroom import (
    BPE,
    answers,
    cells_of,
    feedback,
    grade,
    hand_in,
    lost,
)

DROPS_LAST = "def merge_pair(word, pair):\n    return word[:-1]"
# Wrong by its own statement, but the step that calls it makes up for that.
AS_A_LIST = answers()[0].replace("return counts", "return list(counts.items())")
EXPECTS_A_LIST = answers()[3].replace(
    "count_pairs(words)", "dict(count_pairs(words)[:])"
)
ALSO_WRONG = answers()[4].replace("frequency * ", "")


def notebook_with(cells, name=BPE):
    namespace = {"__name__": "__main__"}
    for cell in cells:
        exec(cell, namespace)
    return start_exercise(name, namespace, version=1), namespace


def test_a_later_step_is_right_and_the_faulty_one_is_named(capsys):
    exercise, namespace = notebook_with(answers(merge_pair=DROPS_LAST))
    theirs = namespace["merge_pair"]
    exercise.check("savings")
    said = " ".join(capsys.readouterr().out.split())
    assert said.startswith("✓") and "Your `merge_pair` is not right yet" in said
    assert namespace["merge_pair"] is theirs


def test_a_cell_that_would_run_the_faulty_step_waits_for_it(capsys):
    exercise, _ = notebook_with(answers(merge_pair=DROPS_LAST))
    assert not exercise.passed("savings")
    assert "once `merge_pair` is correct" in capsys.readouterr().out


def test_the_grader_takes_only_the_points_of_the_steps_at_fault(tmp_path):
    files = {
        "one.ipynb": answers(merge_pair=DROPS_LAST),
        "missing.ipynb": answers(merge_pair="pass"),
        "two.ipynb": answers(merge_pair=DROPS_LAST, savings=ALSO_WRONG),
        "quirk.ipynb": answers(count_pairs=AS_A_LIST, learn_capped=EXPECTS_A_LIST),
    }
    rows = grade(hand_in(tmp_path / "in", files), out := tmp_path / "out")
    assert {name: lost(row) for name, row in rows.items()} == {
        "one.ipynb": {"merge_pair"},
        "missing.ipynb": {"merge_pair"},
        "two.ipynb": {"merge_pair", "savings"},
        "quirk.ipynb": {"count_pairs"},
    }
    assert "Your `merge_pair` is not right yet" in feedback(out, "one")
    assert "5 times" in feedback(out, "two") and "separate fault" in feedback(
        out, "two"
    )


def test_no_answer_reaches_the_student_until_its_step_is_judged(tmp_path, monkeypatch):
    name, ask, calls = "project_1_tokenizer", Kernel.ask, []

    def spy(kernel, kind, *arguments):
        if kind == "call":
            calls.append((arguments[0], set(definitions(arguments[-1].values()))))
        return ask(kernel, kind, *arguments)

    monkeypatch.setattr(Kernel, "ask", spy)
    ids = [question.id for question in EXERCISES[name].questions]
    # Each asks for every step, its own and the later ones among them.
    greedy = [f"def {one}(*inputs):\n    return {', '.join(ids)}" for one in ids]
    grade(hand_in(tmp_path / "in", {"a.ipynb": greedy}), tmp_path / "out")
    assert any(sent for _, sent in calls)
    for place, (_, sent) in enumerate(calls):
        assert sent.isdisjoint(judged for judged, _ in calls[place:])


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_a_stand_in_holds_no_later_answer(exercise):
    ids = [question.id for question in exercise.questions]
    for name, source in our_sources(exercise, ids[:-1]).items():
        assert definitions([source]).keys().isdisjoint(ids[ids.index(name) + 1 :])


def test_a_slip_deep_inside_bert_costs_one_step(tmp_path):
    name = "project_3_bert"
    cells = [cell.replace(" / math.sqrt(q.shape[3])", "") for cell in cells_of(name)]
    (row,) = grade(
        hand_in(tmp_path / "in", {"a.ipynb": cells}), tmp_path / "out"
    ).values()
    questions = EXERCISES[name].questions
    assert [q.id for q in questions if float(row[q.id]) < q.points] == ["attend"]
    assert feedback(tmp_path / "out", "a").count("Your `attend` is not right yet") == 3


def test_a_borrowed_step_earns_nothing_and_lets_the_rest_run(capsys):
    exercise, namespace = notebook_with(answers(merge_pair=DROPS_LAST))
    exercise.borrow("merge_pair")
    assert namespace["savings"]({"ab": 3}, [("a", "b")]) == [3]
    assert exercise.ready()
    with pytest.raises(AssertionError, match=r"Not finished yet: merge_pair\."):
        exercise.finish()
    with pytest.raises(ValueError, match="none to lend"):
        exercise.borrow("recover_merges")
