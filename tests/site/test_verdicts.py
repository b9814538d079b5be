"""The verdicts of the Python in the page, beside those of this one."""

import json
import re
from collections import Counter
from importlib import import_module

import pytest

from course_utils.grading import Checker
from course_utils.grading.definitions import definitions, gather, run_source
from course_utils.questions import EXERCISES, PROJECTS
from tests.grading.classroom import cells_of
from tests.questions.answers_projects import WRONG
from tests.site.driving import start_worker
from tools.live.exercises import describe, needs_torch

IN_PAGE = [name for name in EXERCISES if not needs_torch(name)]
# So that the modules of answers can be imported. Only a call of these is refused.
BRING_ANSWERS = """
import pathlib, sys, types
from in_page.surroundings import refuse

class Lacking(types.ModuleType):
    __path__ = []
    def __getattr__(self, name):
        return Lacking(self.__name__) if name[0] != "_" else super().__getattr__(name)
    def __call__(self, *args, **kwargs):
        refuse(self.__name__)

for name in ["torch", "torch.nn", "torch.nn.functional", "scipy", "scipy.linalg"]:
    sys.modules[name] = Lacking(name.partition(".")[0])
(folder := pathlib.Path("/answers/tests/questions")).mkdir(parents=True)
for name, text in {files}.items():
    (folder / name).write_text(text)
sys.path.append("/answers")
"""


def all_answers():
    """Each as its exercise, its question, and the cells that define it."""
    for name in IN_PAGE:
        exercise, boxes = EXERCISES[name], describe(name)["cells"]
        wanted = [n for n, c in enumerate(boxes) if c["role"] in ("start", "answer")]
        for question in exercise.questions:
            for cells in (cells_of(name), cells_of(name, solved=False)):
                yield name, question.id, [cells[n] for n in wanted]
            if name in PROJECTS:
                source = gather(definitions([exercise.stand_ins]), [question.id])
                for _, old, new in WRONG[question.id]:
                    before, _, after = source.rpartition(old)
                    yield name, question.id, [before + new + after]
                continue
            answers = import_module(module := f"tests.questions.answers_{name[:2]}")
            for table, part in [("RIGHT", ""), ("WRONG", "[1]")]:
                for n in range(len(vars(answers)[table][question.id])):
                    chosen = f"{question.id} = {table}[{question.id!r}][{n}]{part}"
                    yield name, question.id, [f"from {module} import {table}", chosen]


def verdict_here(name, question, cells):
    names = run_source("\n".join([*cells, "names = globals()"]), "names", "__main__")
    return Checker(EXERCISES[name], names).verdict(question)


def settled(evidence):
    """Less what two Pythons may differ in: an error's words, and the order of a set."""
    call, _, got = evidence.partition("\ngot:")
    return call, sorted(re.sub(r"(Error|EndlessLoop): .*", r"\1", got, flags=re.S))


@pytest.mark.usefixtures("live")
def test_every_answer_that_needs_no_torch_gets_the_same_verdict(page, root):
    page.goto(f"exercises/{IN_PAGE[0]}.html")
    ask = start_worker(page, "python-worker.js", "python")
    paths = root.glob("tests/questions/answers_[0-9]*.py")
    files = json.dumps(
        {p.name: p.read_text("utf-8") for p in paths}, ensure_ascii=False
    )
    assert not ask(cells=[[1, BRING_ANSWERS.format(files=files)]], own=1)["errors"]

    same, lacking, different = 0, [], []
    for name, question, cells in all_answers():
        numbered = [list(pair) for pair in enumerate(cells, start=1)]
        reply = ask(
            exercise=name, question=question, cells=numbered, handedOut=[], own=1
        )
        assert reply["errors"] == {}
        if (there := reply["verdict"])["lacking"]:
            lacking += there["lacking"]
            continue
        here = verdict_here(name, question, cells)
        pairs = [
            (there["score"], here.score),
            (there["status"], here.status),
            (there["summary"], here.summary),
            (there["mistake"], here.mistake and here.mistake.advice),
            (there["standIns"], here.about_stand_ins),
            (settled(there["evidence"]), settled(here.evidence)),
        ]
        different += [(cells[-1][-80:], *pair) for pair in pairs if pair[0] != pair[1]]
        same += 1
    print(f"{same} answers were compared. Left out: {Counter(lacking)}")
    assert different == []
    assert set(lacking) == {"torch", "scipy"} and lacking.count("scipy") <= 4
    assert same > 500 and same > 5 * len(lacking)
