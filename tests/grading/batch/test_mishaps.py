"""What goes wrong in a week, on the students' side and on the instructor's machine."""

import errno
import shutil
from types import SimpleNamespace

import pytest

from course_utils.grading import class_run
from course_utils.grading.batch import running
from course_utils.grading.batch.results import GRADER_ERROR, Result
from course_utils.grading.reports.gradescope import as_results
from tests.grading.classroom import BPE, answers, course, grade, hand_in, notebook
from tests.grading.systems import Canvas, text_of

TITLE, OTHER_WEEK = "Exercises 2", ["def to_ids(): pass\ndef commonest(): pass"]
BEGUN = answers()[:1]


def test_another_weeks_notebook_has_no_score_and_its_sender_is_told_of(
    tmp_path, capsys
):
    canvas = Canvas(tmp_path, {TITLE: 16})
    for student in ("s1", "s2", "s4"):
        canvas.hand_in(TITLE, student, notebook(BEGUN))
    grade(canvas.download(TITLE), week := tmp_path / "week")
    canvas.handed.clear()
    canvas.hand_in(TITLE, "s3", notebook(OTHER_WEEK))
    file = "otrialcy_703_9003_work.ipynb"
    row = grade(canvas.download(TITLE), week)[file]
    assert (row["status"], row["score"]) == ("wrong exercise", "")
    course("gradebook", week, canvas.export())
    assert f"(s3), who sent {file} (wrong exercise)" in capsys.readouterr().out
    course("regrade", week, "--seed", "a secret", "--exercise", "1", "--exercise", "2")
    course("gradebook", week, canvas.export(), "--exercise", "2")
    assert f"(s3), who sent {file} (01_text_to_tokens)" in capsys.readouterr().out


def test_any_file_can_be_held_to_one_exercise(tmp_path):
    rows = grade(
        hand_in(tmp_path / "in", {"a.ipynb": OTHER_WEEK}),
        tmp_path / "out",
        "--exercise",
        "2",
    )
    assert rows["a.ipynb"]["status"] == "wrong exercise"


def test_whoever_sends_anothers_notebook_is_flagged_and_not_its_owner(tmp_path):
    canvas = Canvas(tmp_path, {TITLE: 16})
    for student in ("s1", "s2"):
        canvas.hand_in(TITLE, student, notebook(answers(), "Zoë Test", "s1"))
    rows = grade(canvas.download(TITLE), week := tmp_path / "week")
    summary = text_of((week / "summary.html").read_text("utf-8"))
    assert (
        "(sent by samplebo) samplebo_702" in summary and "(s1) testzoë_701" in summary
    )
    assert "more than one" not in summary and "1 pair of students" in summary
    assert (week / "copies.html").read_text("utf-8").count("def savings(") == 2
    assert [row["score"] for row in rows.values()] == ["16", "16"]


def test_no_escape_byte_reaches_a_file(tmp_path):
    files = {"\x1b[2J\n.ipynb": ['student_name = "\x1b]0;x\x07"', *BEGUN]}
    (row,) = grade(hand_in(tmp_path / "in", files), out := tmp_path / "out").values()
    assert (row["file"], row["student"]) == (r"\x1b[2J\n.ipynb", r"\x1b]0;x\x07")
    assert not [
        p for p in out.rglob("*.*") if p.is_file() and b"\x1b" in p.read_bytes()
    ]


@pytest.fixture
def nothing_may_run(monkeypatch):
    ran = []
    monkeypatch.setattr(running.Kernel, "run", lambda *a: ran.append(a))
    yield
    assert ran == []


@pytest.mark.parametrize("trouble", ["MB free", "Read-only"])
def test_a_folder_that_cannot_take_the_grades_is_found_first(
    tmp_path, monkeypatch, capsys, nothing_may_run, trouble
):
    def read_only(**where):
        raise OSError(errno.EROFS, "Read-only file system")

    if trouble == "MB free":
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    else:
        monkeypatch.setattr(class_run, "TemporaryFile", read_only)
    source = hand_in(tmp_path / "in", {"a.ipynb": BEGUN})
    course("grade", source, "--out", tmp_path / "out", "--seed", "s", status=1)
    assert trouble in capsys.readouterr().err


@pytest.fixture
def broken_bubblewrap(tmp_path, monkeypatch):
    script = (
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n"
    )
    (hand_in(tmp_path, {"bin/bwrap": script}) / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return hand_in(tmp_path / "in", {"a.ipynb": BEGUN})


def test_a_broken_bubblewrap_stops_the_run_with_a_remedy(
    broken_bubblewrap, tmp_path, capsys, nothing_may_run
):
    course(
        "grade", broken_bubblewrap, "--out", tmp_path / "out", "--seed", "s", status=1
    )
    said = capsys.readouterr().err
    assert "uid map" in said and "apparmor_parser" in said and "--no-sandbox" in said


def test_a_flag_goes_on_without_it(broken_bubblewrap, tmp_path, capsys):
    assert (
        grade(broken_bubblewrap, tmp_path / "out", "--no-sandbox")["a.ipynb"]["score"]
        == "1"
    )
    assert "with your rights" in capsys.readouterr().err


def test_gradescope_gets_results_that_it_accepts_when_the_grader_fails():
    results = as_results({"a.ipynb": Result(GRADER_ERROR, notes=["Why."])}, BPE)
    assert results["score"] == 0 and "no fault of yours" in results["output"]
    assert [test["name"] for test in results["tests"]] == ["The grader failed"]
