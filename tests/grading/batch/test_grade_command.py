import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import zipfile
from functools import partial

import psutil
import pytest

from course_utils.cli import main
from course_utils.grading.batch import running
from course_utils.grading.batch.scheme import find_seed
from course_utils.grading.sandbox.isolation import best_isolation
from course_utils.grading.sandbox.process import memory_held
from course_utils.questions import EXERCISES
from tests.grading.classroom import (
    BPE,
    ROOT,
    answers,
    cells_of,
    feedback,
    grade,
    hand_in,
    lost,
    notebook,
)

GUIDE = (ROOT / "chapters/teaching.md").read_text("utf-8")
EXTRA = re.search(r"```python\n(.*?)```", GUIDE, re.S)[1]


def test_every_master_gets_full_marks_with_no_cell_failing(tmp_path):
    # Running a project leaves a .py file beside its master, which would get a row too.
    masters = shutil.copytree(
        ROOT / "exercises/solutions",
        tmp_path / "in",
        ignore=shutil.ignore_patterns("*.py", "__pycache__"),
    )
    rows = grade(masters, tmp_path)
    assert [row["exercise"] for row in rows.values()] == list(EXERCISES)
    for name, row in zip(EXERCISES, rows.values(), strict=True):
        assert row["score"] == row["max_score"] != ""
        assert "While the notebook ran" not in feedback(tmp_path, name)
    assert list(row)[:7] == [
        *("file", "student", "exercise", "score", "max_score", "status", "to_ids")
    ]


def test_an_answer_does_not_wait_for_torch_to_import_its_optimisers(tmp_path):
    cells = cells_of("project_2_word_vectors")
    first_step = """
import sys
first = build_vocabulary
def build_vocabulary(*arguments):
    assert "torch._dynamo" in sys.modules
    return first(*arguments)
"""
    folder = hand_in(tmp_path / "in", {"work.ipynb": [*cells, first_step]})
    (row,) = grade(folder, tmp_path).values()
    assert row["score"] == row["max_score"] == "21"


def test_students_come_from_notebooks_and_download_names(tmp_path):
    blank = ["def savings(): pass"]
    files = {
        "first.ipynb": notebook(answers(), "Zoë O'Test", "007"),
        "second.ipynb": notebook(blank, "Zoë O'Test", "007"),
        "testtwo_LATE_4321_998877_my_work.ipynb": blank,
        "Test Three_55_assignsubmission_file_/x.ipynb": blank,
        "slip.ipynb": ['student_name = "Test Four\nstudent_id = 0042  # mine', *blank],
        "__MACOSX/._first.ipynb": "litter",
    }
    archive = shutil.make_archive(
        tmp_path / "all", "zip", hand_in(tmp_path / "in", files)
    )
    rows = grade(archive, tmp_path / "out")
    assert sorted(row["student"] for row in rows.values()) == [
        *("Test Four (0042)", "Test Three (55)", "Zoë O'Test (007)"),
        *("Zoë O'Test (007)", "testtwo (4321)"),
    ]
    assert (tmp_path / "out/summary.html").read_text("utf-8").count(
        "than one file"
    ) == 2


def test_the_seed_decides_the_cases(tmp_path):
    source = hand_in(tmp_path / "in", {"a.ipynb": ["def savings(*a): return []"]})
    for out, seed in [("a", "one"), ("b", "one"), ("c", "two")]:
        grade(source, tmp_path / out, "--seed", seed)
    a, b, c = (feedback(tmp_path / out, "a") for out in "abc")
    assert a == b != c


def test_a_seed_is_made_once_and_the_public_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert find_seed(None, None) == find_seed(None, None)
    assert len(find_seed(None, None)[0]) == 32
    with pytest.raises(ValueError, match="students see"):
        find_seed("0", None)


def test_a_private_folder_adds_questions_and_changes_points(tmp_path, capsys):
    source = hand_in(
        tmp_path / "in",
        {"a.ipynb": [*answers(), "byte_length = lambda s: len(s.encode())"]},
    )
    files = {f"{BPE}.py": EXTRA}
    private = hand_in(
        tmp_path / "p", files | {"points.toml": f"[{BPE}]\nsavings = 0.5"}
    )
    row = grade(source, tmp_path / "out", "--private", private)["a.ipynb"]
    assert (row["byte_length"], row["savings"], row["score"]) == ("2", "0.5", "15.5")
    hand_in(private, {"points.toml": f"[{BPE}]\nsaving = 1"})
    grade(source, tmp_path / "out", "--private", private, status=1)
    assert "has no 'saving'" in capsys.readouterr().err


def test_a_fault_of_the_graders_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    source = hand_in(tmp_path / "in", {"a.ipynb": answers()})
    with monkeypatch.context() as patch:
        patch.setattr(running, "judge_outcomes", lambda *a: 1 / 0)
        row = grade(source, tmp_path / "out", status=1)["a.ipynb"]
    assert (row["status"], row["score"]) == ("grader error", "")
    assert grade(source, tmp_path / "out")["a.ipynb"]["score"] == "16"


def test_a_stored_result_is_not_used_once_the_graders_code_has_changed(tmp_path):
    shutil.copytree(ROOT / "course_utils", tmp_path / "course_utils")
    code = """
from course_utils.grading.assembly import Grader, Isolation, Scheme
print(Grader(Scheme({}, {}, "seed"), Isolation())._setting)
"""

    def key_after_editing(file):
        with (tmp_path / "course_utils" / file).open("a") as source:
            assert source.tell() and source.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    files = [
        "cli.py",
        "grading/verdict.py",
        "grading/sandbox/worker.py",
        "questions/arrays.py",
    ]
    assert len(set(map(key_after_editing, files))) == len(files)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(tmp_path, capsys, how):
    files = {
        f"{n}.ipynb": [*answers(), f"__import__('time').sleep({n})"] for n in (0, 3)
    }
    source, out = hand_in(tmp_path / "in", files), tmp_path / "out"
    command = ["grade", source, "--out", out, "--seed", "a secret", "--jobs", "1"]
    # A job that a shell put in the background would pass on its deafness to Ctrl+C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [sys.executable, "-m", "course_utils", *command]
    with subprocess.Popen(command, preexec_fn=listen) as run:
        while run.poll() is None and not list(out.glob(".results/*.json")):
            time.sleep(0.05)
        run.send_signal(how)
    assert not (out / "grades.csv").exists()
    assert [row["score"] for row in grade(source, out).values()] == ["16", "16"]
    assert "Resuming: 1 of 2" in capsys.readouterr().out


def test_grading_again_keeps_a_file_that_was_edited_by_hand(tmp_path):
    source, out = hand_in(tmp_path / "in", {"a.pdf": "x"}), tmp_path / "out"
    grade(source, out)
    (out / "grades.csv").write_text("my own marks")
    grade(source, out)
    grade(source, out)
    assert [p.read_text() for p in out.glob("grades-edited*")] == ["my own marks"]


def test_bubblewrap_hides_the_network_and_every_secret(tmp_path, monkeypatch):
    if reason := best_isolation().why_not:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    monkeypatch.setenv("COURSE_SEED", "not for students")
    home = hand_in(tmp_path / "home", {"diary": "private"})
    monkeypatch.setenv("HOME", str(home))
    secrets = [
        *(home / "diary", tmp_path / "in/a.ipynb"),
        *(ROOT / f"exercises/solutions/{BPE}.ipynb", ROOT / "tests/conftest.py"),
        ROOT / "course_utils/questions/byte_pair_encoding.py",
    ]
    with socket.create_server(("127.0.0.1", 0)) as server:
        look = f"""
import os, socket
assert not any(map(os.path.exists, {[str(path) for path in secrets]}))
assert "not for students" not in str(os.environ)
assert socket.socket().connect_ex({server.getsockname()}) != 0
assert not os.access({str(ROOT / "course_utils")!r}, os.W_OK)
"""
        cells = answers(savings=look + answers()[4])
        source = hand_in(tmp_path / "in", {"a.ipynb": cells})
        assert lost(grade(source, tmp_path / "out")["a.ipynb"]) == set()


def test_without_bubblewrap_it_says_so_and_still_clears_up(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TOKEN", "private")
    stray = (
        "import os\nassert 'TOKEN' not in os.environ\nos.system('setsid sleep 987 &')\n"
    )
    source = hand_in(
        tmp_path / "in", {"a.ipynb": answers(savings=stray + answers()[4])}
    )
    assert lost(grade(source, tmp_path / "out")["a.ipynb"]) == set()
    assert "bubblewrap is not installed" in capsys.readouterr().err
    running = [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]
    assert ["sleep", "987"] not in running


def test_check_shows_an_answer_that_leant_on_a_deleted_cell(tmp_path, capsys):
    stale = answers(savings="def savings(words, merges):\n    return helper(words)")
    hand_in(
        tmp_path, {"stale.ipynb": stale, "good.ipynb": notebook(cells_of(), "A", "1")}
    )
    assert main(["check", str(tmp_path / "stale.ipynb")]) == 1
    said = capsys.readouterr().out
    assert "'helper' is not defined" in said and "13 / 16" in said and "Fill in" in said
    assert main(["check", str(tmp_path / "good.ipynb")]) == 0


def test_check_needs_nothing_that_windows_lacks():
    code = """
import sys
import psutil, subprocess, filelock  # which choose by the system for themselves
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "pty"]))
import course_utils.cli, course_utils.questions, course_utils.grading.batch.grader
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "a.zip"
    assert main(["gradescope", "9", "--out", str(path), "--seed", "a secret"]) == 0
    return path


def run_autograder(archive, root, files):
    """Its results, and the most memory that all its processes held at once."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(root / "source")
        assert opened.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert not [name for name in opened.namelist() if "solution" in name]
    shutil.copy(root / "source/run_autograder", root)
    hand_in(root / "submission", files)
    path = f"{sys.prefix}/bin{os.pathsep}{os.defpath}"
    run, peak = psutil.Popen(["bash", root / "run_autograder"], env={"PATH": path}), 0
    while run.poll() is None:
        try:
            family = [run, *run.children(recursive=True)]
            peak = max(peak, memory_held(family))
        except psutil.Error:
            continue
        time.sleep(0.02)
    assert run.returncode == 0
    return json.loads((root / "results/results.json").read_bytes()), peak >> 20


def test_the_memory_of_a_forked_child_counts():
    code = "import os; x = b'x' * 10**8; os.fork() or os.write(1, b'.'); os.read(0, 1)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", code], **pipes) as parent:
        parent.stdout.read(1)
        assert memory_held([parent, *parent.children()]) > 2 * 10**8


def test_the_autograder_grades_within_768_mb(autograder, tmp_path):
    name = "09_contextual_embeddings"
    hog = "x = []\nwhile True: x.append(b'x' * 10**6)"
    files = {"work.ipynb": ["import torch", hog, *cells_of(name)], "notes.txt": "hello"}
    results, peak = run_autograder(autograder, tmp_path, files)
    assert results["score"] == sum(q.points for q in EXERCISES[name].questions)
    assert {test["status"] for test in results["tests"]} == {"passed"}
    assert "MB of memory" in results["output"] and peak < 768


def test_the_autograder_says_when_it_was_sent_another_exercise(autograder, tmp_path):
    results, _ = run_autograder(autograder, tmp_path, {"work.ipynb": answers()})
    assert results["score"] == 0 and f"work.ipynb is {BPE}" in results["output"]
    subprocess.run(["bash", "-n", tmp_path / "source/setup.sh"], check=True)


@pytest.mark.parametrize("number", [2, 3, 4])
def test_a_project_in_torch_is_graded_within_768_mb(number, tmp_path):
    path = tmp_path / "a.zip"
    assert (
        main(["gradescope", f"project_{number}", "--out", str(path), "--seed", "7"])
        == 0
    )
    (name,) = [name for name in EXERCISES if name.startswith(f"project_{number}")]
    results, peak = run_autograder(path, tmp_path, {"work.ipynb": cells_of(name)})
    assert results["score"] == sum(q.points for q in EXERCISES[name].questions)
    assert results["output"] == "Graded work.ipynb." and peak < 768
