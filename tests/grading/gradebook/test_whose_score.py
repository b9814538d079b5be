"""Namesakes, groups, sections and second attempts: nobody gets what is another's."""

import json
import zipfile

import pytest

from tests.grading.classroom import (
    answers,
    course,
    edit,
    grade,
    hand_in,
    notebook,
    rows_in,
)
from tests.grading.reports.test_grades_folder import as_version_1
from tests.grading.systems import Canvas, Moodle, write_csv

TITLE, FIRST = "Exercises 2", "Exercises 1"
ONE, THREE = answers()[:1], answers()[:2]  # points
OF_WEEK_1 = ["def to_ids(): pass\ndef commonest(): pass"]
GROUP = "teama_701_9000_work.ipynb"


def filled(lms, week, *options, export=None):
    out = lms.folder / "filled.csv"
    course("gradebook", week, export or lms.export(TITLE), "--out", out, *options)
    lms.grades.clear()
    lms.import_grades(out, TITLE)
    return lms.grades[TITLE]


def regrade(week):
    course("regrade", week, "--seed", "a secret")


@pytest.mark.parametrize("system", [Canvas, Moodle])
def test_a_namesake_gets_nothing_of_one_who_has_left(tmp_path, capsys, system):
    lms = system(tmp_path, {TITLE: 16})
    lms.hand_in(TITLE, "s4", notebook(THREE, "Sam Twin"))
    grade(lms.download(TITLE), week := tmp_path / "week")
    lines = (export := lms.export(TITLE)).read_text("utf-8").splitlines()
    export.write_text("\n".join(x for x in lines if "s4@" not in x), "utf-8")
    assert filled(lms, week, export=export) == {}
    assert "is not in the export" in capsys.readouterr().out


@pytest.fixture
def group(tmp_path):
    """Zoë's file, whose row has been copied for Bo and Cy."""
    source = hand_in(tmp_path / "in", {GROUP: notebook(THREE, "Zoë Test", "s1")})
    (row,) = grade(source, week := tmp_path / "week").values()
    rows = [row, *(row | {"student": f"({s})"} for s in ("s2", "s3"))]
    write_csv(week / "grades.csv", [row.keys(), *(one.values() for one in rows)])
    return Canvas(tmp_path, {TITLE: 16}), week


@pytest.mark.parametrize("member", [0, 2])
def test_an_edit_to_one_members_row_stays_theirs(group, member):
    canvas, week = group
    hand_in(week, {"overrides.csv": f"student,file,score\n,{GROUP},15"})
    regrade(week)
    (rows := rows_in(week / "grades.csv"))[member]["score"] = "5"
    write_csv(week / "grades.csv", [rows[0].keys(), *(row.values() for row in rows)])
    expected = {"s1": 15, "s2": 15, "s3": 15} | {f"s{member + 1}": 5}
    assert filled(canvas, week) == expected
    regrade(week)
    assert filled(canvas, week) == expected


def test_a_comment_for_one_member_reaches_no_other(group, tmp_path, capsys):
    canvas, week = group
    hand_in(week, {"overrides.csv": "student,comment\ns1,For Zoë\ns3,For Cy"})
    filled(canvas, week, "--feedback", tmp_path / "f.zip")
    assert zipfile.ZipFile(tmp_path / "f.zip").namelist() == []  # it goes to them all
    listed = capsys.readouterr().out.partition("send yourself:\n")[2].splitlines()
    pages = [(week / line.partition("week/")[2]).read_text("utf-8") for line in listed]
    said = [("For Zoë" in page, "For Cy" in page) for page in pages]
    assert said == [(True, False), (False, False), (False, True)]


def test_a_row_that_is_copied_after_its_edit_gives_what_it_shows(tmp_path):
    grade(
        hand_in(tmp_path / "in", {"a.ipynb": notebook(ONE, "", "s1")}), tmp_path / "w"
    )
    edit(week := tmp_path / "w", "a.ipynb", score="15")
    regrade(week)
    (row,) = rows_in(week / "grades.csv")
    copy = row | {"student": "(s2)"}
    write_csv(week / "grades.csv", [row.keys(), row.values(), copy.values()])
    assert filled(Canvas(tmp_path, {TITLE: 16}), week) == {"s1": 15, "s2": 15}


@pytest.mark.parametrize("order", [1, -1])
def test_one_of_a_moodle_group_is_overruled_and_none_is_late_for_another(
    tmp_path, order
):
    file = "Team A_7_assignsubmission_file/a.ipynb"
    grade(hand_in(tmp_path / "in", {file: THREE}), week := tmp_path / "week")
    files = {"policy.toml": "late_penalty = 10"}
    hand_in(week, files | {"overrides.csv": f"student,file,score\nb@x.org,{file},1"})
    rows = [
        ["Participant 1", "a@x.org", "Team A", "Submitted - 2 days late", ""],
        ["Participant 2", "b@x.org", "Team A", "Submitted - Extension granted", ""],
    ]
    headings = ["Identifier", "Email address", "Group", "Status", "Grade"]
    course("gradebook", week, write_csv(tmp_path / "w.csv", [headings, *rows[::order]]))
    assert [r["Grade"] for r in rows_in(tmp_path / "w-filled.csv")][::order] == [
        "3",
        "1",
    ]


def test_two_exercises_in_a_folder_are_kept_apart(tmp_path, capsys):
    canvas, week = Canvas(tmp_path, {FIRST: 15, TITLE: 16}), tmp_path / "term/week"
    canvas.hand_in(TITLE, "s1", notebook(THREE))
    canvas.hand_in(TITLE, "s2", "%PDF", name="two.pdf")
    canvas.hand_in(FIRST, "s1", notebook(OF_WEEK_1))
    grade(canvas.download(TITLE), week)
    grade(canvas.download(FIRST), week)
    row = "student,file,score,exercise\n,samplebo_702_9001_two.pdf,10,"
    hand_in(week, {"overrides.csv": row})
    course("term", week.parent, canvas.export(), status=1)
    assert "Say which is meant" in capsys.readouterr().err
    hand_in(week, {"overrides.csv": f"{row}2"})
    course("term", week.parent, canvas.export())
    canvas.import_grades(tmp_path / "export-filled.csv")
    assert canvas.grades == {FIRST: {"s1": 0}, TITLE: {"s1": 3, "s2": 10}}
    filled(
        canvas,
        week,
        "--exercise=2",
        "--column",
        TITLE,
        "--feedback",
        tmp_path / "f.zip",
    )
    canvas.upload_feedback(TITLE, tmp_path / "f.zip")
    assert list(canvas.returned[TITLE]) == ["s1"]


def test_a_score_in_the_other_sections_folder_counts_in_the_total(tmp_path):
    for name, second in [("a", "{"), ("b", notebook(THREE))]:
        files = {"samplebo_702_1_x.ipynb": second, "x.ipynb": notebook(ONE, "", "s1")}
        grade(hand_in(tmp_path / name, files), tmp_path / f"term/week2{name}")
    course("term", tmp_path / "term", Canvas(tmp_path, {TITLE: 16}).export())
    assert [row["total"] for row in rows_in(tmp_path / "term/totals.csv")[:2]] == [
        "1",
        "3",
    ]


def test_a_second_attempt_does_not_replace_one_that_the_first_release_graded(tmp_path):
    moodle, week = Moodle(tmp_path, {TITLE: 16}), tmp_path / "week"
    moodle.hand_in(TITLE, "s1", notebook(THREE))
    grade(moodle.download(TITLE), week)
    as_version_1(week)
    moodle.hand_in(TITLE, "s1", notebook(ONE))
    grade(moodle.download(TITLE), week)
    assert filled(moodle, week) == {"s1": 3}


@pytest.fixture
def week(tmp_path):
    """In which a day costs a point."""
    hand_in(tmp_path, {"term/policy.toml": "late_penalty = 6.25"})
    return tmp_path / "term/week2"


def test_a_worksheet_that_came_before_its_files_is_put_right_by_them(tmp_path, week):
    moodle = Moodle(tmp_path, {TITLE: 16})
    moodle.hand_in(TITLE, "s1", notebook(THREE))
    grade(moodle.download(TITLE), week)
    moodle.hand_in(TITLE, "s1", notebook(ONE), hours_late=30)
    filled(moodle, week)
    grade(moodle.download(TITLE), week)
    assert filled(moodle, week) == filled(moodle, week) == {"s1": 3}


def test_an_old_worksheet_is_put_right_by_a_fresh_one(tmp_path, week):
    moodle = Moodle(tmp_path, {TITLE: 16})
    moodle.hand_in(TITLE, "s1", notebook(ONE), hours_late=3)
    grade(moodle.download(TITLE), week)
    old = moodle.export(TITLE).rename(tmp_path / "old.csv")
    assert filled(moodle, week, export=old) == {"s1": 0}
    moodle.hand_in(TITLE, "s1", notebook(THREE), hours_late=100)
    grade(moodle.download(TITLE), week)
    filled(moodle, week, export=old)
    assert filled(moodle, week) == {"s1": 0}


def test_lateness_that_nothing_has_told_of_is_listed(tmp_path, week, capsys):
    moodle = Moodle(tmp_path, {TITLE: 16})
    moodle.hand_in(TITLE, "s1", notebook(THREE), hours_late=3)
    grade(moodle.download(TITLE), week)
    grade(hand_in(tmp_path / "mail", {"a.ipynb": notebook(ONE, "", "s2")}), week)
    course("term", week.parent, moodle.export())
    said = capsys.readouterr().out
    assert "(s1): taken as on time. Run `course gradebook`" in said
    assert "(s2): taken as on time. If it was late" in said


def test_each_attempt_pays_for_its_own_lateness(tmp_path, week):
    canvas = Canvas(tmp_path, {TITLE: 16})
    for cells, hours in [(ONE, 0), (THREE, 1)]:
        canvas.hand_in(TITLE, "s1", notebook(cells, "", "s1"), hours)
        grade(canvas.download(TITLE), week)
    grade(hand_in(tmp_path / "mail", {"a.ipynb": notebook(THREE, "", "s1")}), week)
    assert filled(canvas, week) == {"s1": 2}
    hand_in(week, {"overrides.csv": "student,days_late\ns1,5"})
    assert filled(canvas, week) == {"s1": 1}


def test_a_return_to_earlier_work_is_the_latest(tmp_path, week):
    moodle = Moodle(tmp_path, {TITLE: 16})
    hand_in(week, {"policy.toml": 'counts = "latest"'})
    for cells in (ONE, THREE, ONE):
        moodle.hand_in(TITLE, "s1", notebook(cells))
        grade(moodle.download(TITLE), week)
    regrade(week)
    assert filled(moodle, week) == {"s1": 1}
    assert len(json.loads((week / "grades.json").read_bytes())["entries"]) == 2
