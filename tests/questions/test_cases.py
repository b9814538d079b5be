"""The cases are strong enough: they hold each example, and no mutant gets past them."""

import ast
import builtins
import contextlib
import dis
import json
import re
import warnings
from collections import Counter
from dataclasses import astuple
from functools import cache
from importlib import import_module
from types import CodeType

import pytest
import torch

from course_utils.grading.caller import call_answer
from course_utils.grading.definitions import gather, run_source, source_of
from course_utils.grading.plain import rounded, to_plain
from course_utils.grading.verdict import fault_of
from course_utils.questions import EXERCISES
from tests.questions.mutants import mutants
from tools.stand_ins import MASTERS, due, solved

SEEDS = [0, "course check", 1, 2, "a secret"]

solved = cache(solved)
each_question = pytest.mark.parametrize(
    ("name", "question"),
    [
        pytest.param(name, question, id=f"{name}-{question.id}")
        for name, exercise in EXERCISES.items()
        for question in exercise.questions
    ],
)


def passes(question, source, cases):
    """Like a check, but it stops at the first failure, and soon in an endless loop."""
    try:
        answer = run_source(source, question.id, "mutant")
    except Exception:
        return False
    for case in cases:
        (outcome,) = call_answer(answer, [case.inputs], (), question.trial, 200_000)
        if fault_of(question, case, outcome):
            return False
    return True


def own_code(name, question):
    """The solution's module, and those parts that no earlier step has."""
    known, questions = solved(name), EXERCISES[name].questions
    earlier = gather(known, [q.id for q in questions[: questions.index(question)]])
    module = gather(known, [question.id])
    parts = {definition.source for definition in known.values()}
    return module, sorted(p for p in parts if p in module and p not in earlier)


@each_question
def test_no_mutant_passes_unless_it_is_known_to_change_no_result(name, question):
    number = name[:2] if name[0].isdigit() else "projects"
    listed = vars(import_module(f"tests.questions.answers_{number}")).get(
        "HARMLESS", {}
    )
    module, parts = own_code(name, question)
    all_cases = [question.cases(seed) for seed in SEEDS]
    assert all(passes(question, module, cases) for cases in all_cases)
    survived = {}
    with warnings.catch_warnings(action="ignore"):
        for part in parts:
            for label, mutant in mutants(part).items():
                source = module.replace(part, mutant)
                if count := sum(passes(question, source, c) for c in all_cases):
                    survived[label] = count
    # One that is caught on some seeds is not harmless, and cannot be listed.
    assert survived == dict.fromkeys(listed.get(question.id, {}), len(SEEDS))


def test_the_mutants_cover_comparisons_bounds_axes_signs_and_types():
    source = "for i in range(n):\n    y = -np.array(x).sum(axis=0) < i"
    assert set(mutants(source)) >= {
        "for i in range(n - 1):",
        "y = -np.array(x).sum(axis=0) <= i",
        "y = -np.array(x).sum(axis=1) < i",
        "y = np.array(x).sum(axis=0) < i",
        "y = -np.array(x, dtype=int).sum(axis=0) < i",
    }


def statement_of(name, question):
    cells = json.loads((MASTERS / f"{name}.ipynb").read_bytes())["cells"]
    prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] != "code")
    return re.search(rf"## \d+\. {re.escape(question.title)}\n.*?\n## ", prose, re.S)[0]


@each_question
def test_the_statement_has_an_example_and_each_is_a_case(name, question):
    blocks = re.findall(r"```python\n(.*?)```", statement_of(name, question), re.S)
    namespace, calls = {}, []
    exec(gather(solved(name), re.findall(r"(\w+)[(.]", "".join(blocks))), namespace)
    answer = namespace[question.id]

    def recorded(*arguments):
        given = []
        with contextlib.suppress(TypeError):  # a model is not data, and comes last
            given.extend(rounded(to_plain(argument)) for argument in arguments)
        calls.append(given)
        return answer(*arguments)

    namespace[question.id] = recorded
    for block in blocks:
        exec(block, namespace)
    assert calls
    for seed in SEEDS:
        drawn = [list(case.inputs) for case in question.cases(seed)]
        for call in calls:  # by repr, since 1 == 1.0
            assert repr(call) in {repr(inputs[: len(call)]) for inputs in drawn}


def value_said(comment):
    """The value that a comment starts with, or None if it only describes one."""
    text = re.sub(r"^(should be|about) ", "", comment)
    known = {"Counter": Counter, "tensor": torch.tensor, "torch": torch}
    for end in [len(text), *(m.start() for m in re.finditer("[,:.] ", text))]:
        with contextlib.suppress(SyntaxError, NameError):
            return to_plain(eval(text[:end], known))
    return None


@each_question
def test_an_example_gives_what_its_comment_says(name, question):
    blocks = re.findall(r"```python\n(.*?)```", statement_of(name, question), re.S)
    source, namespace = "".join(blocks), {}
    exec(gather(solved(name), re.findall(r"(\w+)[(.]", source)), namespace)
    torch.manual_seed(0)
    for node in ast.parse(source).body:
        if not isinstance(node, ast.Expr):
            exec(ast.unparse(node), namespace)
            continue
        got = eval(ast.unparse(node), namespace)
        rest = "".join(source.splitlines(True)[node.end_lineno - 1 :]).encode()
        lines = re.match(r"(\s*#.*)*", rest[node.end_col_offset :].decode())[0]
        comment = re.sub(r"\s*# ", " ", lines).strip()
        if (said := value_said(comment)) is not None:
            digits = max(map(len, re.findall(r"\.(\d+)", comment)), default=4)
            margin = 0.15 if comment.startswith("about") else 0.51 * 10**-digits
            assert agree(to_plain(got), said, margin), comment


def agree(got, said, margin):
    if isinstance(said, list | tuple):
        pairs = zip(got, said, strict=True)
        return all(agree(one, other, margin) for one, other in pairs)
    return got == (pytest.approx(said, abs=margin) if type(said) is float else said)


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_the_stand_ins_are_the_masters_answers(exercise):
    assert exercise.stand_ins == due(exercise), "run `make exercises`"


def globals_of(code):
    steps = dis.get_instructions(code)
    inner = [globals_of(part) for part in code.co_consts if isinstance(part, CodeType)]
    return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}.union(*inner)


def test_a_trial_needs_no_name_from_its_module_as_it_is_sent_as_text():
    trials = {q.trial for e in EXERCISES.values() for q in e.questions} - {None}
    assert len(trials) > 10
    for source, name in (astuple(source_of(trial)) for trial in trials):
        needed = globals_of(compile(source, name, "exec"))
        assert needed <= {*vars(builtins), name}, name
