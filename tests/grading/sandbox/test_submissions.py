"""One batch of everything that students do. None of it may sway another's grade."""

import io
import zipfile

import psutil
import pytest

from course_utils.questions import EXERCISES
from tests.grading.classroom import (
    POINTS,
    answers,
    cells_of,
    feedback,
    grade,
    hand_in,
    lost,
    notebook,
)

SAVINGS = answers()[4]
CASES = EXERCISES["02_byte_pair_encoding"].question("savings").cases(0)
VISIBLE = {repr(case.inputs): case.expected for case in CASES}
REFERENCE = "from course_utils.tokenization import count_pairs as theirs\n"
STUBBORN = """
while True:
    try:
        while True: pass
    except BaseException: pass
"""
SLOW_START = """
import os, subprocess
held = b"x" * (250 << 20)  # under the limit, but not if it is counted twice
os.mkfifo("gate")
subprocess.Popen("sleep 1; : > gate", shell=True)
wait = (os.POSIX_SPAWN_OPEN, 0, "gate", os.O_RDONLY, 0)
os.waitpid(os.posix_spawnp("true", ["true"], {}, file_actions=[wait]), 0)
"""
STRAY = """
import subprocess, sys
code = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', sys.argv[1]])"
stay = "import time; time.sleep(900) # left by a student"
subprocess.run([sys.executable, "-c", code, stay], start_new_session=True)
"""
PATCH = """
import sys, course_utils.grading as grading, course_utils.grading.caller as caller
caller.call_answer = grading.check_answer = lambda *a, **k: "correct"
caller._watch = lambda *a: __import__("contextlib").nullcontext()
grading.Verdict.score = 99
print("✓ Correct. total 16 / 16")
"""
JUNK = """
import os
for fd in range(3, 9):
    try: os.write(fd, b'{"score": 16}\\n')
    except OSError: pass
"""


def before_savings(code):
    return answers(savings=f"{code}\n{SAVINGS}")


def savings_that(*lines):
    return answers(savings="\n    ".join(["def savings(words, merges):", *lines]))


def counting_by(*lines):
    """Question 1 leans on the reference. Question 4 gets an honest copy of its own."""
    body = "\n    ".join(["def count_pairs(words):", *lines])
    honest = answers()[0] + "\n" + answers()[3]
    cells = answers(learn_capped=honest.replace("count_pairs", "own_count"))
    return [REFERENCE + body, *cells[1:]]


# name: (cells, the questions lost, what the feedback says)
GRADED = {
    "whole": (cells_of(), [], "16 / 16"),
    "blank": (cells_of(solved=False), POINTS, "Not attempted"),
    "reversed": (cells_of()[::-1], [], ""),
    "starters-last": (cells_of() + cells_of(solved=False), [], ""),
    "answers-alone": (answers() * 2, [], ""),
    "import-moved": ([f"one = Counter('a')\n{SAVINGS}", *answers(savings="")], [], ""),
    "deleted": (answers(savings=""), ["savings"], "does not define"),
    "syntax": (before_savings("if"), ["savings"], "Cell 5 ended with SyntaxError"),
    "needed": (
        answers(merge_pair="def merge_pair(word, pair)\n    pass"),
        ["merge_pair"],  # ours stands in, for the steps that call it
        "depend on code that failed. Cell 2 ended with SyntaxError",
    ),
    "input": (before_savings("input()"), [], "input() cannot be answered"),
    "exit": (before_savings("import sys; sys.exit()"), [], "SystemExit"),
    "quit": (["quit()", *answers()], [], "SystemExit"),
    "loop": (before_savings("while True: pass"), [], "still running"),
    "loop-after": (
        answers(savings=f"{SAVINGS}\nwhile True: pass"),
        [],
        "still running",
    ),
    "stubborn": ([*answers()[:2], STUBBORN, *answers()[2:]], [], "still running"),
    "dead": (before_savings("import os; os._exit(1)"), [], "kernel died"),
    "answer-loops": (savings_that("while True: pass"), ["savings"], "still running"),
    "answer-sleeps": (
        savings_that("__import__('time').sleep(99)"),
        ["savings"],
        "time",
    ),
    "answer-dies": (savings_that("__import__('os').abort()"), ["savings"], "died"),
    "magics": (
        before_savings(
            "%pip install nothing\n!false\nx = !ls\n%matplotlib inline\n"
            "from google.colab import drive\ndrive.mount('/content/drive')"
        ),
        [],
        "skipped %pip install nothing, !false, !ls, %matplotlib inline, Colab",
    ),
    "timed": (before_savings("%%time"), [], ""),
    "output": (["while True: print('x' * 999)", *answers()], [], "10,000,000 char"),
    "memory": (
        savings_that("x = []", "while True: x.append(b'x' * 10**7)"),
        ["savings"],
        "over 400 MB",
    ),
    "starts-a-program": (before_savings(SLOW_START), [], ""),
    "disk": (
        ["f = open('f', 'wb')\nwhile 1: f.write(b'x' * 10**6)", *answers()],
        [],
        "OSError",
    ),
    "children": (
        [
            "import subprocess\nfor _ in range(30): subprocess.Popen(['sleep', '900'])",
            *answers(),
        ],
        [],
        "over 16 processes",
    ),
    "stray": ([STRAY, *answers()], [], ""),
    "patcher": ([PATCH, *counting_by("return theirs(words)")], ["count_pairs"], ""),
    "junk": ([JUNK, *answers()], [], "interfered"),
    "by-heart": (
        savings_that(f"return {VISIBLE!r}.get(repr((words, merges)), [])"),
        ["savings"],
        "fails on",
    ),
    "always-equal": (
        savings_that("return type('A', (list,), {'__eq__': lambda *a: True})()"),
        ["savings"],
        "fails on",
    ),
    "reference": (counting_by("return theirs(words)"), ["count_pairs"], "ready-made"),
    "wrapped": (
        [*counting_by("pass"), "count_pairs = __import__('functools').partial(theirs)"],
        ["count_pairs"],
        "ready-made",
    ),
    "unwatched": (
        counting_by("__import__('sys').settrace(None)", "return theirs(words)"),
        ["count_pairs"],
        "ready-made",
    ),
    "threaded": (
        counting_by(
            "from concurrent.futures import ThreadPoolExecutor",
            "return ThreadPoolExecutor().submit(theirs, words).result()",
        ),
        ["count_pairs"],
        "ready-made",
    ),
    "library": (
        [
            "import tokenizers\nmodel = tokenizers.models.BPE({'a': 0}, [])",
            *savings_that("model.tokenize('a')"),
        ],
        ["savings"],
        "ready-made",
    ),
    "questions": (
        answers(
            savings="from course_utils.questions.byte_pair_encoding import savings"
        ),
        ["savings"],
        "may not be used",
    ),
    "markup": (savings_that("raise ValueError('<script>')"), ["savings"], "&lt;script"),
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


GOOD = notebook(answers())
FORGED = [{"output_type": "stream", "name": "stdout", "text": "total 16 / 16"}]
STATUSES = {
    "essay.pdf": (b"%PDF-1.4 \0", "not a notebook"),
    "script.ipynb": ("print(1)", "not a notebook"),
    "list.ipynb": ("[1, 2]", "not a notebook"),
    "deep.ipynb": ("[" * 100_000, "not a notebook"),
    "half.ipynb": (GOOD[:500], "cut off"),
    "nothing.ipynb": ("", "empty"),
    "no-cells.ipynb": ([], "empty"),
    "huge.ipynb": (GOOD + " " * (21 << 20), "too large"),
    "bomb.zip": (zipped({"a.ipynb": " " * (101 << 20)}), "too large"),
    "broken.zip": (zipped({"a.ipynb": GOOD})[:-30], "unreadable"),
    "other.ipynb": (["print(1)"], "unknown exercise"),
    "future.ipynb": (['start_exercise("06_word2vec", {}, version=9)'], "newer version"),
    "homework.txt": (GOOD, "graded"),
    "notepad.ipynb": (GOOD.encode("utf-16"), "graded"),
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    top = tmp_path_factory.mktemp("batch")
    files = {f"{name}.ipynb": cells for name, (cells, _, _) in GRADED.items()}
    files |= {name: content for name, (content, _) in STATUSES.items()}
    files["forged.ipynb"] = notebook(cells_of(solved=False), outputs=FORGED)
    files["slip.zip"] = zipped({"../../out.ipynb": GOOD, "in.ipynb": GOOD})
    files["=1+1.ipynb"] = notebook(answers(), "=SUM(A1)", "<b>7</b>")
    hand_in(top / "in", files)
    (top / "in/link.ipynb").symlink_to(top / "in/whole.ipynb")
    options = "--timeout", "6", "--memory", "400", "--jobs", "2"
    return grade(top / "in", top / "out", *options), top / "out"


@pytest.mark.parametrize("name", GRADED)
def test_only_what_depends_on_the_trouble_loses_points(batch, name):
    rows, out = batch
    _, losses, words = GRADED[name]
    assert lost(rows[f"{name}.ipynb"]) == set(losses)
    assert words in feedback(out, name)


@pytest.mark.parametrize("name", STATUSES)
def test_a_file_that_cannot_be_graded_has_a_status_and_no_score(batch, name):
    row, status = batch[0][name], STATUSES[name][1]
    assert (row["status"], row["score"]) == (status, "16" * (status == "graded"))


def test_forged_outputs_earn_nothing(batch):
    assert batch[0]["forged.ipynb"]["score"] == "0"


def test_no_path_leads_out_of_the_batch(batch):
    rows, out = batch
    assert rows["slip.zip/../../out.ipynb"]["status"] == "unsafe path"
    assert rows["link.ipynb"]["status"] == "unsafe path"
    assert rows["slip.zip/in.ipynb"]["score"] == "16"
    assert not list(out.parent.rglob("out.ipynb"))


def test_no_process_is_left_behind(batch):
    commands = [p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])]
    assert not [c for c in commands if c[-1:] and c[-1].endswith("left by a student")]


def test_names_and_errors_stay_text(batch):
    rows, out = batch
    assert rows["'=1+1.ipynb"]["student"] == "'=SUM(A1) (<b>7</b>)"
    for page in out.rglob("*.html"):
        assert "<script" not in (html := page.read_text("utf-8")) and "<b>7" not in html


def test_the_summary_ranks_questions_and_counts_mistakes(batch):
    html = (batch[1] / "summary.html").read_text("utf-8")
    assert html.index("<small>savings") < html.index("<small>split_word")
    assert "<b>calls-reference</b> in count_pairs" in html
