"""The instructor's word: checked, shown to the student, and never lost."""

import shutil
import zipfile

import pytest

from tests.grading.classroom import (
    BPE,
    ROOT,
    answers,
    course,
    edit,
    feedback,
    grade,
    hand_in,
    notebook,
    rows_in,
)
from tests.grading.gradebook.test_gradebook import SAVED_AS
from tests.grading.systems import Canvas, Moodle

HEADER = "student,question,score,excused,extension,days_late,comment,file\n"
TITLE = "Exercises 2"
WORK = {"s1": answers(), "s2": answers(savings="def savings(*a): return []")}  # 16, 13
ZOE, BO = "testzoë_701_9000_work.ipynb", "samplebo_LATE_702_9001_work.ipynb"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    canvas = Canvas(top := tmp_path_factory.mktemp("overrides"), {TITLE: 16})
    canvas.hand_in(TITLE, "s1", notebook(WORK["s1"], "Zoë Test", "s1"))
    canvas.hand_in(TITLE, "s2", notebook(WORK["s2"], "Bo Sample", "s2"), hours_late=1)
    grade(canvas.download(TITLE), top / "week")
    return top / "week"


@pytest.fixture
def week(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "week")


def scores(week, *options, rows=None, status=0):
    if rows is not None:
        hand_in(week, {"overrides.csv": HEADER + rows})
    canvas = Canvas(week.parent, {TITLE: 16})
    course("gradebook", week, canvas.export(), *options, status=status)
    if not status:
        canvas.import_grades(week.parent / "export-filled.csv")
    return canvas.grades[TITLE]


def regrade(week, *options):
    course("regrade", week, "--seed", "a secret", *options)
    return {row["file"]: row for row in rows_in(week / "grades.csv")}


@pytest.mark.parametrize(
    "who",
    ["s2", "S2@example.org", "702", "sample bo", '"Sample, Bo"', "Bo Sample (s2)"],
)
def test_a_student_is_named_in_any_way_that_fits_one(week, who):
    assert scores(week, rows=f"{who},,15") == {"s1": 16, "s2": 15}


@pytest.mark.parametrize("question", ["savings", "5", "what each merge is WORTH"])
def test_a_questions_score_changes_the_total(week, question):
    assert scores(week, rows=f's2,{question},"2,5"')["s2"] == 15.5


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_it_is_read_and_added_to_however_it_was_saved(week, save):
    rows = "Zoë Test,savings,0.5,,,,Voilà,\ns6,,,yes,,,,\n"
    hand_in(week, {"overrides.csv": save(HEADER + rows)})
    edit(week, BO, score="14")
    assert scores(week) == {"s1": 13.5, "s2": 14, "s6": "EX"}
    regrade(week)
    (week / "grades.csv").unlink()
    regrade(week)
    assert scores(week) == {"s1": 13.5, "s2": 14, "s6": "EX"}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("s2,,17", "row 2: the score 17 is over its maximum, 16"),
        ("s6,,17", "over its maximum, 16"),
        ("s2,savings,4", "the savings 4 is over its maximum, 3"),
        ("s2,,-1", "from 0 up"),
        ("s2,,+2", "the new number of points"),
        ("s2,,12/16", "not '12/16'"),
        ("s2,saving,1", "no question 'saving'"),
        ("s6,savings,1", "there is no graded file"),
        ("s9,,1", "'s9' is neither in the export nor in grades.csv"),
        ("Sam Twin,,1", "Give an id"),
        ("s2,,1\nBo Sample,,2", "row 3: its score differs from that in"),
        ("s2,,,perhaps", "yes or no"),
        ("s2,,5,yes", "takes no question and no score"),
        ("s2,savings", "changes nothing"),
        (",,5", "names no student"),
        ("s2,,,,5 Oct", "a number of days"),
        (",,5,,,,,gone.ipynb", "has no row 'gone.ipynb'"),
        ("s2,,5,,,,good,,but", "'but' is in a column"),
    ],
)
def test_what_cannot_be_right_is_refused_with_its_row(week, capsys, rows, words):
    scores(week, rows=rows, status=1)
    assert words in capsys.readouterr().err
    assert not (week.parent / "export-filled.csv").exists()


def test_a_misspelt_column_stops_the_grader_before_its_work(week, capsys):
    hand_in(week, {"overrides.csv": "student,comment,scroe\ns2,,15"})
    course("regrade", week, "--seed", "another", status=1)
    assert "'15' is in a column" in capsys.readouterr().err
    assert len(list(week.glob(".results/*"))) == 2


def test_a_column_of_the_instructors_own_is_named_and_passed_over(week, capsys):
    hand_in(week, {"overrides.csv": "Checked by,Score,Student\nme,15,s2"})
    assert scores(week)["s2"] == 15 and "'checked_by' is not" in capsys.readouterr().err


def test_it_shows_in_the_sheet_and_the_page_until_it_is_taken_back(week):
    hand_in(
        week,
        {"overrides.csv": f"{HEADER}s2,savings,2,,,,<b>Nearly</b>\ns2,,,,,,See me"},
    )
    row = regrade(week)[BO]
    assert (row["score"], row["savings"], row["overruled"]) == ("15", "2", "savings=2")
    page = feedback(week, "samplebo*")
    assert "15 / 16" in page and "&lt;b&gt;Nearly" in page and "See me" in page
    assert scores(week, rows="") == {"s1": 16, "s2": 13}
    assert regrade(week)[BO]["score"] == "13"


def test_an_edit_to_the_sheet_changes_the_override_that_it_showed(week):
    hand_in(week, {"overrides.csv": f"{HEADER}s2,savings,2,,,,Nearly"})
    regrade(week)
    edit(week, BO, savings="1")
    assert scores(week)["s2"] == 14 == float(regrade(week)[BO]["score"])
    (row,) = rows_in(week / "overrides.csv")
    assert (row["score"], row["comment"]) == ("1", "Nearly")


def test_edits_made_under_the_first_release_outlast_other_points(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/release/955efd6/files.zip") as stored:
        stored.extractall(tmp_path)
    week, file = tmp_path / "week", f"{BPE}.ipynb"
    edit(week, file, savings="1")
    private = hand_in(tmp_path / "p", {"points.toml": f"[{BPE}]\nrecover_merges = 10"})
    row = grade(tmp_path / "class" / file, week, "--private", private)[file]
    assert (row["score"], row["max_score"]) == ("20", "22")
    assert [(r["question"], r["score"]) for r in rows_in(week / "overrides.csv")] == [
        ("savings", "1")
    ]


@pytest.mark.parametrize(
    ("policy", "rows", "score"),
    [
        ("", "", 13),
        ("late_penalty = 25", "", 9),
        ("late_penalty = 25", "s2,,,,1", 13),
        ("late_penalty = 25", "s2,,,,1,2.5", 5),
        ("late_penalty = 25", "s2,,,,,0", 13),
        ("late_penalty = 25", "s2,,,,,9", 0),
        ("late_penalty = 25\nmost_penalty = 25", "s2,,,,,9", 9),
        ("late_penalty = 25\ngrace_minutes = 15", "s2,,,,,0.01", 13),
        ("late_penalty = 25", "s2,savings,3", 12),
        ("late_penalty = 25", "s2,,14", 14),
    ],
)
def test_what_lateness_costs(week, policy, rows, score):
    hand_in(week, {"policy.toml": policy})
    assert scores(week, rows=rows) == {"s1": 16, "s2": score}


def test_lateness_is_shown_with_no_penalty(week, capsys):
    scores(week)
    assert "Late work:\n  Sample, Bo (s2): late" in capsys.readouterr().out
    assert [row["lateness"] for row in rows_in(week / "grades.csv")] == ["late", ""]
    assert "(late)" in (week / "summary.html").read_text("utf-8")


@pytest.mark.parametrize(
    "policy",
    [
        "late_penalty = 0.1",
        'late_penalty = "10%"',
        "penalty = 10",
        'counts = "last"',
        "late_penalty = 10%",
    ],
)
def test_a_policy_that_is_in_doubt_is_refused(week, capsys, policy):
    hand_in(week.parent, {"policy.toml": policy})
    scores(week, status=1)
    assert "policy.toml" in capsys.readouterr().err


@pytest.mark.parametrize("system", [Canvas, Moodle])
def test_the_best_or_the_latest_counts(tmp_path, system):
    lms, week = system(tmp_path, {TITLE: 16}), tmp_path / "week"
    for cells in WORK.values():
        lms.hand_in(TITLE, "s1", notebook(cells))
        grade(lms.download(TITLE), week)
    regrade(week)
    for counts, score in [("best", 16), ("latest", 13)]:
        hand_in(week, {"policy.toml": f'counts = "{counts}"'})
        course("gradebook", week, lms.export(TITLE), "--out", tmp_path / "filled.csv")
        lms.import_grades(tmp_path / "filled.csv", TITLE)
        assert lms.grades[TITLE] == {"s1": score}


def test_a_worksheet_of_another_day_does_not_make_a_punctual_file_late(
    tmp_path, capsys
):
    moodle, week = Moodle(tmp_path, {TITLE: 16}), tmp_path / "week"
    hand_in(tmp_path, {"policy.toml": "late_penalty = 50"})

    def score():
        course("gradebook", week, moodle.export(TITLE))
        moodle.import_grades(tmp_path / "worksheet-filled.csv", TITLE)
        return moodle.grades[TITLE]["s2"]

    moodle.hand_in(TITLE, "s2", notebook(WORK["s2"]))
    grade(moodle.download(TITLE), week)
    moodle.comments[TITLE]["s2"] = "My own words"
    assert score() == 13
    moodle.hand_in(TITLE, "s2", notebook(WORK["s1"]), hours_late=3)
    assert score() == 13 and "handed in again" in capsys.readouterr().out
    grade(moodle.download(TITLE), week)
    assert score() == 13 and "13, 8; given 13" in capsys.readouterr().out
    assert moodle.comments[TITLE]["s2"] == "My own words"


def test_the_feedback_zip_never_replaces_a_download(week, capsys):
    download = Canvas(week.parent, {TITLE: 16}).download(TITLE)
    scores(week, "--feedback", download, status=1)
    assert "is not a zip of feedback" in capsys.readouterr().err
