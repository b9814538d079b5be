"""Running `course grade` again on one folder loses nothing."""

import csv
import html
import json
import subprocess
import sys

import pytest

from course_utils.cli import main
from course_utils.grading.batch import running
from course_utils.grading.batch.students import Student
from course_utils.grading.scores.ledger import page_of
from course_utils.support.locks import sole_use
from tests.grading.classroom import (
    BPE,
    answers,
    edit,
    feedback,
    grade,
    hand_in,
    notebook,
)

PERFECT = answers()
NO_SAVINGS = answers(savings="def savings(*a): return []")  # 13 of 16
EXPORT = "Student,ID,SIS User ID,Exercises 2 (9)\nA Test,1,a1,{}\nB Test,2,b2,{}\n"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    top = tmp_path_factory.mktemp("class")
    files = {
        "a.ipynb": notebook(PERFECT, "A Test", "a1"),
        "b.ipynb": notebook(NO_SAVINGS, "B Test", "b2"),
    }
    grade(hand_in(top / "in", files), top / "out")
    return top


@pytest.fixture
def source(graded_once):
    return graded_once / "in"


@pytest.fixture(params=[3, 1], ids=["version 3", "version 1"])
def out(graded_once, tmp_path, request):
    folder = graded_once / "out"
    files = [path for path in folder.rglob("*") if path.is_file()]
    hand_in(tmp_path / "out", {p.relative_to(folder): p.read_bytes() for p in files})
    if request.param == 1:
        as_version_1(tmp_path / "out")
    return tmp_path / "out"


def as_version_1(out):
    about = json.loads((out / "grades.json").read_bytes())
    for entry in about.pop("entries"):
        (out / page_of(entry["file"])).write_text(first_page(entry), "utf-8")
    (out / "overrides.csv").unlink()
    (out / "grades.json").write_text(json.dumps(about | {"version": 1}))


def first_page(entry):
    """The parts of a page of feedback in version 1 that tell whose result it is."""
    marks = entry["result"]["marks"]
    return "".join(
        [
            "<title>Feedback on "
            f"{entry['file']}</title><h1>{Student(**entry['student'])}</h1>",
            *(f'<td class="number">{m["score"]} / {m["points"]}</td>' for m in marks),
            *(f'<pre class="">{html.escape(m["feedback"])}</pre>' for m in marks),
        ]
    )


def scores(rows):
    return {file: row["score"] for file, row in rows.items()}


def exported(out, *options, status=0):
    (export := out.parent / "export.csv").write_text(EXPORT.format("", ""))
    assert main(["gradebook", str(out), str(export), *options]) == status
    return status or (out.parent / "export-filled.csv").read_text()


def test_a_late_file_joins_its_class(out, tmp_path, capsys):
    late = hand_in(tmp_path, {"c.ipynb": notebook(PERFECT, "C Test", "c3")})
    rows = grade(late / "c.ipynb", out)
    assert scores(rows) == {"a.ipynb": "16", "b.ipynb": "13", "c.ipynb": "16"}
    summary = (out / "summary.html").read_text("utf-8")
    assert "3 graded" in summary and summary.count('href="feedback/') == 3
    assert "13 / 16" in feedback(out, "b")
    assert "Kept 2 other rows" in capsys.readouterr().out


def test_anothers_file_of_the_same_name_gets_a_row_of_its_own(out, tmp_path):
    late = hand_in(tmp_path / "late", {"a.ipynb": notebook(NO_SAVINGS, "C Test", "c3")})
    expected = {"a.ipynb": "16", "a.ipynb (2)": "13", "b.ipynb": "13"}
    assert scores(grade(late, out)) == scores(grade(late, out)) == expected
    assert "A Test" in feedback(out, "a")


def test_nameless_files_of_one_name_are_one_only_if_from_one_place(tmp_path):
    first = hand_in(tmp_path / "first", {"x.ipynb": PERFECT})
    second = hand_in(tmp_path / "second", {"x.ipynb": NO_SAVINGS})
    grade(first, tmp_path / "out")
    hand_in(first, {"x.ipynb": PERFECT[1:]})
    assert list(grade(first, tmp_path / "out")) == ["x.ipynb"]
    assert list(grade(second, tmp_path / "out")) == ["x.ipynb", "x.ipynb (2)"]


def test_a_changed_file_replaces_its_row_and_the_old_score_is_kept(tmp_path, capsys):
    source = hand_in(tmp_path / "in", {"a.ipynb": notebook(PERFECT, "A Test", "a1")})
    grade(source, out := tmp_path / "out")
    before = (out / "grades.csv").read_bytes()
    hand_in(source, {"a.ipynb": notebook(NO_SAVINGS, "A Test", "a1")})
    assert scores(grade(source / "a.ipynb", out)) == {"a.ipynb": "13"}
    assert "It had 16 of 16, and has 13 of 16" in capsys.readouterr().err
    assert (out / "grades-before-1.csv").read_bytes() == before
    edit(out, "a.ipynb", student="B Test")  # it was not A's after all
    hand_in(source, {"a.ipynb": notebook(PERFECT, "A Test", "a1")})
    assert scores(grade(source, out)) == {"a.ipynb": "13", "a.ipynb (2)": "16"}


@pytest.mark.parametrize("out", [3], indirect=True)
def test_a_second_attempt_counts_as_a_second_file_whatever_its_name(out, tmp_path):
    again = hand_in(tmp_path / "new", {"a.ipynb": notebook(NO_SAVINGS, "A Test", "a1")})
    assert scores(grade(again, out))["a.ipynb (2)"] == "13"
    assert exported(out) == EXPORT.format(16, 13)


@pytest.mark.parametrize("out", [3], indirect=True)
def test_a_copy_of_overruled_work_does_not_undo_the_ruling(out, source, tmp_path):
    edit(out, "a.ipynb", score="0")
    grade(
        hand_in(tmp_path / "new", {"z.ipynb": (source / "a.ipynb").read_bytes()}), out
    )
    assert exported(out) == EXPORT.format(0, 13)


def test_a_mended_name_is_listed_and_outlasts_a_later_run(out, source, capsys):
    edit(out, "a.ipynb", student="B Test (b2)")
    assert exported(out) == EXPORT.format("", 16)
    assert "named for B Test (b2), not A Test (a1)" in capsys.readouterr().out
    assert [row["student"] for row in grade(source, out).values()] == [
        "B Test (b2)"
    ] * 2


def test_deleted_columns_come_back_whole(out, tmp_path):
    lines = (out / "grades.csv").read_text().splitlines()
    short = "\n".join(",".join(line.split(",")[:6]) for line in lines)
    (out / "grades.csv").write_text(short)
    rows = grade(hand_in(tmp_path / "late", {"c.pdf": "x"}), out)
    assert rows["b.ipynb"]["savings"] == "0" and exported(out) == EXPORT.format(16, 13)


def test_a_file_with_no_score_never_displaces_one_with(out, tmp_path):
    broken = hand_in(tmp_path / "new", {"a.ipynb": '{"cells": ['})
    expected = {"a.ipynb": "16", "a.ipynb (2)": "", "b.ipynb": "13"}
    assert scores(grade(broken, out)) == scores(grade(broken, out)) == expected


def test_a_fault_of_the_graders_leaves_the_scores_and_then_no_trace(
    out, source, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(running, "judge_outcomes", lambda *a: 1 / 0)
        rows = grade(source, out, "--seed", "another", status=1)
    assert scores(rows) == {"a.ipynb": "16", "b.ipynb": "13"}
    assert scores(grade(source, out)) == scores(rows)


def test_edits_and_added_columns_outlast_later_runs(out, source):
    edit(out, "b.ipynb", score="15", note="=see me", days="-2")
    row = grade(source, out)["b.ipynb"]
    assert (row["score"], row["note"], row["days"]) == ("15", "'=see me", "-2")
    assert grade(source, out)["b.ipynb"] == row
    assert exported(out) == EXPORT.format(16, 15)


def test_a_late_file_graded_out_of_another_total_is_pointed_out(out, tmp_path, capsys):
    late = hand_in(tmp_path / "late", {"c.ipynb": notebook(PERFECT, "C Test", "c3")})
    private = hand_in(tmp_path / "p", {"points.toml": f"[{BPE}]\nsavings = 0"})
    grade(late, out, "--private", private)
    assert "are out of 13 and 16" in capsys.readouterr().err


def test_a_second_run_waits_for_the_first(out, tmp_path):
    hand_in(tmp_path, {"c.pdf": "late", "d.pdf": "later"})
    command = [
        sys.executable,
        "-m",
        "course_utils",
        "grade",
        "--out",
        out,
        "--seed",
        "s",
    ]
    with sole_use(out / ".lock", out):
        runs = [
            subprocess.Popen([*command, tmp_path / name], stderr=subprocess.PIPE)
            for name in ("c.pdf", "d.pdf")
        ]
        assert all(any(b"Waiting" in line for line in run.stderr) for run in runs)
        assert ".pdf" not in (out / "grades.csv").read_text()
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    with (out / "grades.csv").open(newline="") as file:
        files = [row["file"] for row in csv.DictReader(file)]
    assert files == ["a.ipynb", "b.ipynb", "c.pdf", "d.pdf"]


def test_a_folder_from_a_later_release_is_left_alone(out, source, capsys):
    about = json.loads((out / "grades.json").read_bytes())
    (out / "grades.json").write_text(json.dumps(about | {"version": 4}))
    before = (out / "grades.csv").read_bytes()
    grade(source, out, status=1)
    assert "version 4" in capsys.readouterr().err
    assert (out / "grades.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("cells", "score", "words"),
    [
        ({"savings": "2"}, 15, "15, from its questions' columns (the grader gave 13"),
        ({"savings": "1,5", "score": "14.5"}, 14.5, "14.5, from its questions'"),
        ({"score": "1"}, 1, "1 of 16 (the grader gave 13 of 16)"),
        ({"max_score": "13"}, 13, "13 of 13 (the grader gave 13 of 16)"),
    ],
)
def test_an_edit_reaches_the_gradebook_and_is_listed(out, capsys, cells, score, words):
    edit(out, "b.ipynb", **cells)
    assert exported(out) == EXPORT.format(16, score)
    assert f"b.ipynb: {words}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"score": "105"}, "row 3: the score 105 is over its maximum, 16"),
        ({"score": "-7"}, "the score -7 is below 0"),
        ({"savings": "4"}, "the savings 4 is over its maximum, 3"),
        ({"savings": "yes"}, "the savings 'yes' is not a number"),
        ({"savings": ""}, "its savings was emptied"),
        (
            {"savings": "1", "score": "16"},
            "changed to 16, and the questions to make 14",
        ),
    ],
)
def test_an_edit_that_cannot_be_right_is_refused(out, capsys, cells, words):
    edit(out, "b.ipynb", **cells)
    exported(out, status=1)
    assert words in capsys.readouterr().err
    assert not (out.parent / "export-filled.csv").exists()


def test_extra_credit_is_given_when_asked_for(out):
    edit(out, "a.ipynb", score="17")
    assert exported(out, "--extra-credit") == EXPORT.format(17, 13)


def test_wherever_the_file_is_cut_no_wrong_score_is_exported(out, capsys):
    whole = (out / "grades.csv").read_bytes()
    (export := out.parent / "export.csv").write_text(EXPORT.format("", ""))
    for length in range(whole.index(b"b.ipynb") + 1, len(whole)):
        (out / "grades.csv").write_bytes(whole[:length])
        if main(["gradebook", str(out), str(export)]):
            assert "cut short" in capsys.readouterr().err
        else:
            assert (out.parent / "export-filled.csv").read_text() == EXPORT.format(
                16, 13
            )


def test_a_missing_row_is_listed_and_a_missing_file_is_restored(out, tmp_path, capsys):
    whole = (out / "grades.csv").read_bytes()
    (out / "grades.csv").write_bytes(whole[: whole.index(b"b.ipynb")])
    assert exported(out) == EXPORT.format(16, "")
    assert "b.ipynb: it was graded, but its row is gone" in capsys.readouterr().out
    (out / "grades.csv").unlink()
    rows = grade(hand_in(tmp_path / "late", {"c.pdf": "x"}), out)
    assert scores(rows) == {"a.ipynb": "16", "b.ipynb": "13", "c.pdf": ""}


def test_the_instructor_can_share_a_groups_row_among_its_members(tmp_path):
    file = "Team A_1_assignsubmission_file/x.ipynb"
    grade(hand_in(tmp_path / "in", {file: PERFECT}), out := tmp_path / "out")
    assert exported(out) == EXPORT.format("", "")
    header, row = (out / "grades.csv").read_text().splitlines()
    members = [row.replace("Team A (1)", name) for name in ("A Test", "(b2)")]
    (out / "grades.csv").write_text("\n".join([header, *members]))
    grade(tmp_path / "in", out)
    assert exported(out) == EXPORT.format(16, 16)


def test_a_name_that_fits_no_one_leaves_the_file_with_its_sender(tmp_path, capsys):
    file = "testb_2_900_x.ipynb"
    grade(hand_in(tmp_path / "in", {file: PERFECT}), out := tmp_path / "out")
    edit(out, file, student="?? ???")
    assert exported(out) == EXPORT.format("", 16)
    assert "that you named is not in the export" in capsys.readouterr().out
