"""What holds for the projects' steps. tests/questions/test_cases.py covers them too."""

import ast

import numpy as np
import pytest
import torch

from course_utils.grading import check_answer
from course_utils.grading.definitions import definitions, gather, run_source
from course_utils.grading.plain import to_plain
from course_utils.questions import PROJECTS
from tests.questions.answers_projects import WRONG

SEEDS = range(5)

each_step = pytest.mark.parametrize(
    ("project", "step"),
    [pytest.param(p, q, id=q.id) for p in PROJECTS.values() for q in p.questions],
)


def changed(project, step, old, new):
    """Our answer, with a part replaced where it last stands."""
    source = gather(definitions([project.stand_ins]), ["torch", step.id])
    before, found, after = source.rpartition(old)
    assert found
    return run_source(before + new + after, step.id, "learner")


@each_step
def test_a_wrong_answer_fails_and_its_mistake_is_named(project, step):
    for name, old, new in WRONG[step.id]:
        answer = changed(project, step, old, new)
        for verdict in (check_answer(step, answer, seed) for seed in SEEDS):
            assert verdict.status == "wrong", name
            assert verdict.mistake and verdict.mistake.name == name, str(verdict)


@each_step
def test_each_known_mistake_shows_on_every_seed(project, step):
    def differs(slip, case):
        try:
            return not step.alike(to_plain(slip(*to_plain(case.inputs))), case.expected)
        except (ValueError, LookupError, TypeError):
            return True

    for cases in map(step.cases, SEEDS):
        with np.errstate(all="ignore"):
            hidden = [
                mistake.name
                for mistake, slip in step.slips.items()
                if not any(differs(slip, case) for case in cases)
            ]
        assert hidden == []


@each_step
def test_cases_are_plain_data_fixed_by_the_seed(project, step):
    cases = step.cases(0)
    assert cases == step.cases(0) != step.cases(1)
    assert all(ast.literal_eval(repr(case.inputs)) == case.inputs for case in cases)


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
def test_a_project_is_an_afternoon_of_small_steps_with_hints(project):
    assert 8 <= len(project.questions) <= 14
    assert 180 <= sum(step.minutes for step in project.questions) <= 300
    assert all(len(step.hints) >= 2 for step in project.questions)


def test_a_module_that_differs_is_told_the_stage_and_the_shapes():
    project = PROJECTS["project_3_bert"]
    step = project.question("FeedForward")
    answer = changed(project, step, "self.up(x))", "self.up(x))[:, 0]")
    said = " ".join(str(check_answer(step, answer)).split())
    assert "out of up right, of shape (1, 2, 8)" in said
    assert "into down of shape (1, 8), and should be (1, 2, 8)" in said
    assert "between what comes out of `up` and what goes into `down`" in said
    answer = changed(project, step, "self.up(x))", "self.up(x)).mT")
    assert "last stage: into down, of shape (1, 8, 2)" in str(
        check_answer(step, answer)
    )


def test_a_check_leaves_the_notebooks_random_numbers_as_they_were():
    project = PROJECTS["project_2_word_vectors"]
    before = torch.get_rng_state()
    for step in project.questions:
        check_answer(step, run_source(project.stand_ins, step.id))
    assert torch.equal(torch.get_rng_state(), before)
