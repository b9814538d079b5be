"""A released notebook checks what the grader will, and gives nothing away."""

import base64
import json
import subprocess
import sys
import zipfile
import zlib
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient

from course_utils.grading import check_answer
from course_utils.grading.batch.private import Private
from course_utils.grading.changes import pack, packed_in, with_changes
from course_utils.grading.handout.freezing import frozen
from course_utils.grading.handout.release import released
from course_utils.questions import EXERCISES
from tests.grading.batch.test_grade_command import EXTRA, run_autograder
from tests.grading.classroom import BPE, ROOT, answers, course, grade, hand_in
from tests.questions import answers_02

OWN = """
from pathlib import Path
from course_utils.grading import Case, Fault, Mistake, Question
from secret_ways import count_vowels

WORDS = (Path(__file__).parent / "data/words.txt").read_text().split()
ABSENT = Mistake("not-there", "That letter is not in the word.")

def draw(rng):
    for _ in range(8):
        word = "".join(rng.sample(WORDS, 3))
        yield Case((word,), count_vowels(word))

def any_letter(got, case):
    if len(got) != 1 or got not in case.inputs[0]:
        return Fault(ABSENT)

FACTS = dict(level="core", kind="implement", minutes=5, draw=draw)
QUESTIONS = [
    Question(
        id="vowels", title="Count the vowels", points=3, hints=("There are five.",),
        statement="How many vowels has `word`?", starter="def vowels(word):\\n    ...",
        returns=int, judge=lambda got, case: None if got == case.expected else Fault(),
        slips={Mistake("counts-all", "That is every letter."): len}, **FACTS,
    ),
    Question(
        id="letter", title="Any letter", points=1, hints=(), returns=str,
        judge=any_letter, public_judge=True, **FACTS,
    ),
]
"""
PRIVATE = {
    f"{BPE}.py": OWN,
    "secret_ways.py": "count_vowels = lambda word: sum(map(word.count, 'uoiea'))",
    "data/words.txt": "ant bee cat dog eel fox gnu hen ibis jay koi",
    "seed.txt": "a most secret seed",
    "points.toml": f"[{BPE}]\nrecover_merges = 0\nmerge_pair = 0\n"
    "savings = { points = 2.5, hidden = true }",
}
TOTAL = 1 + 2 + 4 + 2.5 + 3 + 1
RIGHT = ["vowels = lambda w: sum(c in 'aeiou' for c in w)", "letter = lambda w: w[-1]"]


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("release")
    course(
        "release",
        "2",
        "--private",
        hand_in(top / "private", PRIVATE),
        "--out",
        top / "out",
    )
    return top


def worked_in(top, path, *cells):
    """As Colab may save it: with no metadata and no ids."""
    notebook = nbformat.read(top / f"out/{BPE}.ipynb", 4)
    notebook.cells[-2:-2] = map(nbformat.v4.new_code_cell, cells)
    notebook.cells = [c for c in notebook.cells if "exercise.passed" not in c.source]
    for cell in notebook.cells:
        cell.metadata.clear()
    nbformat.write(notebook, path)
    return notebook


def test_the_notebook_asks_what_the_instructor_does(top):
    nbformat.validate(notebook := nbformat.read(top / f"out/{BPE}.ipynb", 4))
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "worth 13.5 points" in text and "measure · 2.5 points" in text
    assert "## 7. Count the vowels" in text and "How many vowels" in text
    assert "recover_merges" not in text and "](../" not in text
    assert "def merge_pair(" in text and "not marked" in text  # later answers call it


def test_it_holds_no_solution_and_no_secret(top):
    text = (top / f"out/{BPE}.ipynb").read_text("utf-8")
    packed = packed_in("".join(cell["source"]) for cell in json.loads(text)["cells"])
    text += zlib.decompress(base64.b64decode(packed)).decode()
    assert "any_letter" in text  # so the packed part was read
    for secret in (
        "uoiea",
        "count_vowels",
        "secret_ways",
        "secret seed",
        "counts[pair]",
    ):
        assert secret not in text
    assert sorted(path.suffix for path in (top / "out").iterdir()) == [".ipynb", ".whl"]


def test_a_student_checks_and_gets_hints_from_the_wheel_alone(top, tmp_path):
    (wheel,) = top.glob("out/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", wheel], check=True)
    tries = 'vowels = len\nexercise.check("vowels")\nexercise.hint("vowels")\n'
    tries += 'letter = lambda w: "?"\nexercise.check("letter")'
    notebook = worked_in(top, tmp_path / "a.ipynb", tries, *answers()[:5], *RIGHT)
    use_wheel = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r})\n"
    use_wheel += "import course_utils; assert 'site/' in course_utils.__file__"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(use_wheel))
    NotebookClient(notebook).execute(cwd=tmp_path)
    said = "".join(
        o.get("text", "") for c in notebook.cells for o in c.get("outputs", [])
    )
    assert "That is every letter." in said and "There are five." in said
    assert "That letter is not in the word." in said and "13.5 / 13.5" in said


@pytest.mark.parametrize(
    ("last", "total"), [(RIGHT[1], TOTAL), ("letter = str.upper", TOTAL - 1)]
)
def test_check_gives_the_total_that_the_grader_does(top, tmp_path, capsys, last, total):
    worked_in(top, path := tmp_path / "a.ipynb", *answers()[:5], RIGHT[0], last)
    course("check", path, status=total < TOTAL)
    assert capsys.readouterr().out.split()[-4:] == ["total", f"{total:g}", "/", "13.5"]
    row = grade(path, tmp_path / "out", "--private", top / "private")["a.ipynb"]
    assert (float(row["score"]), float(row["max_score"])) == (total, TOTAL)


def test_a_forgotten_private_folder_marks_nobody(top, tmp_path, capsys):
    worked_in(top, path := tmp_path / "a.ipynb")
    course("grade", path, "--out", tmp_path / "out", "--seed", "s", status=1)
    assert "Add --private FOLDER" in capsys.readouterr().err
    files = {
        "a.ipynb": path.read_bytes(),
        "b.ipynb": path.read_bytes(),
        "c.ipynb": answers(),
    }
    grade(
        hand_in(tmp_path / "in", files), tmp_path / "out", "--private", top / "private"
    )
    assert "that you handed out: c.ipynb" in capsys.readouterr().err
    course(
        "grade",
        tmp_path / "in/c.ipynb",
        "--out",
        tmp_path / "out",
        "--seed",
        "s",
        status=1,
    )
    assert f"Add --private {top / 'private'}" in capsys.readouterr().err


def test_check_runs_no_code_of_a_notebooks_in_its_own_process(tmp_path):
    question = frozen(EXERCISES[BPE].question("merge_pair"), [])
    judge = "import builtins; builtins.ran_here = True\ndef f(*a): return [], 'No.'"
    packed = pack(BPE, {}, [question | {"judge": (judge, "f")}])
    hand_in(tmp_path, {"a.ipynb": [f'instructor_changes = """{packed}"""', *answers()]})
    course("check", tmp_path / "a.ipynb", status=1)
    assert not hasattr(sys.modules["builtins"], "ran_here")


def test_gradescope_has_the_data_and_helpers_and_hides_what_it_should(top, tmp_path):
    course("gradescope", "2", "--private", top / "private", "--out", tmp_path / "a.zip")
    results, _ = run_autograder(
        tmp_path / "a.zip", tmp_path, {"a.ipynb": answers() + RIGHT}
    )
    hidden = [
        t["name"] for t in results["tests"] if t["visibility"] == "after_due_date"
    ]
    assert (results["score"], hidden) == (TOTAL, ["What each merge is worth"])


def test_a_change_to_a_helper_or_to_data_is_graded_afresh(tmp_path):
    source = hand_in(
        tmp_path / "in", {"a.ipynb": [answers()[0], "vowels = lambda w: 3"]}
    )
    private = hand_in(tmp_path / "p", PRIVATE)
    for change, score in [
        ({}, "0"),
        ({"data/words.txt": "cat dog fox hen"}, "3"),
        ({"secret_ways.py": "count_vowels = len"}, "0"),
    ]:
        rows = grade(source, tmp_path / "out", "--private", hand_in(private, change))
        assert rows["a.ipynb"]["vowels"] == score


def test_students_work_in_the_private_folder_stays_out_of_the_autograder(tmp_path):
    private = hand_in(
        tmp_path,
        PRIVATE | {"week/grades.json": "{}", "week/grades.csv": "x", "a.ipynb": []},
    )
    for _ in range(2):
        course("gradescope", "2", "--private", private, "--out", private / "a.zip")
    names = zipfile.ZipFile(private / "a.zip").namelist()
    assert {n.removeprefix("private/") for n in names if n.startswith("private/")} == {
        *PRIVATE
    }


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({f"{BPE}.py": OWN.replace("public_judge=True,", "")}, "add public_judge=True"),
        (
            {f"{BPE}.py": OWN.replace("len(got) != 1", "count_vowels(got) > 9")},
            "no helper",
        ),
        ({"02_bpe.py": EXTRA}, "there is no exercise '02_bpe'"),
        ({"week_two.py": EXTRA}, "there is no exercise 'week_two'"),
        ({"points.toml": f"[{BPE}]\nsavings = {{ hiden = true }}"}, "hidden = true"),
    ],
)
def test_what_cannot_be_handed_out_is_refused(tmp_path, capsys, files, words):
    private = hand_in(tmp_path / "p", PRIVATE | files)
    course("release", "2", "--private", private, "--out", tmp_path / "out", status=1)
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_notebook_that_was_worked_in_is_not_replaced(top, tmp_path, capsys):
    worked_in(top, tmp_path / f"{BPE}.ipynb", *RIGHT)
    course("release", "2", "--out", tmp_path, status=1)
    assert "holds other work" in capsys.readouterr().err


def test_the_guides_own_example_can_be_handed_out(tmp_path, capsys):
    private = hand_in(tmp_path / "p", {f"{BPE}.py": EXTRA})
    course(
        "release",
        "2",
        "--private",
        private,
        "--out",
        tmp_path / "out",
        "--package",
        "https://example.org/a.whl",
    )
    assert capsys.readouterr().err == ""
    assert 'published = [\\"https://example.org/a.whl' in (
        tmp_path / f"out/{BPE}.ipynb"
    ).read_text("utf-8")


def test_fixed_cases_are_not_all_given_away():
    ours = EXERCISES[BPE].question("merge_pair")
    fixed = replace(ours, draw=lambda rng: ours.cases(1))
    with pytest.warns(UserWarning, match="draws the same cases"):
        shown = frozen(fixed, [])["cases"]
    assert 0 < len(shown) < len(fixed.cases("secret"))


@pytest.mark.parametrize("name", ["count_pairs", "merge_pair", "split_word", "savings"])
def test_a_frozen_question_gives_the_verdicts_of_the_live_one(name):
    live = EXERCISES[BPE].question(name)
    thawed = with_changes(EXERCISES[BPE], pack(BPE, {}, [frozen(live, [])])).question(
        name
    )
    tried = [*answers_02.RIGHT[name], *(answer for _, answer in answers_02.WRONG[name])]
    for answer in [*tried, *filter(None, [live.planted])]:
        ours, theirs = check_answer(live, answer), check_answer(thawed, answer)
        assert (ours.status, ours.summary) == (theirs.status, theirs.summary)
        assert ours.mistake not in live.slips or ours.mistake == theirs.mistake


@pytest.mark.parametrize("name", EXERCISES)
def test_any_question_of_any_exercise_can_be_dropped(name):
    exercise, blank = (
        EXERCISES[name],
        (ROOT / f"exercises/{name}.ipynb").read_text("utf-8"),
    )
    for dropped in exercise.questions:
        text = released(blank, exercise, Private(points={name: {dropped.id: 0}}))
        left = [q for q in exercise.questions if q is not dropped]
        assert f"worth {sum(q.points for q in left)} points" in text
        assert all(f'exercise.check(\\"{q.id}\\")' in text for q in left)
        assert "exercise.finish()" in text and "## Handing in" in text
        is_kept = "not marked, but used later" in text
        assert is_kept or f"{dropped.id}(" not in text
