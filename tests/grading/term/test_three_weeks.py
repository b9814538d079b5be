"""Three weeks of a class, through each system's own formats. No score is lost or wrong.

Every expected score is worked out here by hand, from the points of the questions.
"""

import json

import nbformat
import pytest

from tests.grading.classroom import (
    BPE,
    cells_of,
    course,
    edit,
    grade,
    hand_in,
    notebook,
    rows_in,
)
from tests.grading.systems import STUDENTS, Canvas, Moodle, text_of

FIRST, THIRD = "01_text_to_tokens", "04_what_tokens_cost"  # of 15 and 12 points
ASSIGNMENTS = {"Week 1": 15, "Week 2": 20, "Exercises 4": 12}
HEADER = "student,question,score,excused,extension,days_late,comment\n"


def work(student, exercise, *wrong):
    cells = [*cells_of(exercise, solved=False), *cells_of(exercise)]
    cells += [f"def {name}(*arguments):\n    pass  # by {student}" for name in wrong]
    return notebook(cells, " ".join(STUDENTS[student]), student)


class Instructor:
    def __init__(self, system, top):
        self.system, self.term, self.private = system, top / "term", top / "private"
        hand_in(self.term, {"policy.toml": "late_penalty = 10\nmost_penalty = 25"})
        hand_in(self.private, {"points.toml": ""})

    def collect(self, title, week):
        grade(self.system.download(title), self.term / week, "--private", self.private)

    def overrule(self, week, *rows):
        (self.term / week / "overrides.csv").write_text(
            HEADER + "\n".join(rows), "utf-8"
        )

    def publish(self, title, week, *options):
        export, zipped = self.system.export(title), self.term / "feedback.zip"
        options += ("--column", title) * isinstance(self.system, Canvas)
        course("gradebook", self.term / week, export, "--feedback", zipped, *options)
        self.system.import_grades(export.with_stem(f"{export.stem}-filled"), title)
        self.system.upload_feedback(title, zipped)
        return dict(self.system.grades[title])


@pytest.fixture(scope="module", params=[Canvas, Moodle])
def played(request, tmp_path_factory):
    top = tmp_path_factory.mktemp("term")
    system = request.param(top, ASSIGNMENTS)
    me, seen = Instructor(system, top), {}

    # A straggler, and a second attempt that is late and better.
    for student, wrong in {
        "s1": [],
        "s2": ["to_ids"],
        "s4": [],
        "s5": ["to_ids", "commonest"],
    }.items():
        system.hand_in("Week 1", student, work(student, FIRST, *wrong))
    me.collect("Week 1", "week1")
    seen["on the day"] = me.publish("Week 1", "week1")
    system.hand_in("Week 1", "s3", work("s3", FIRST), hours_late=51)
    system.hand_in("Week 1", "s5", work("s5", FIRST), hours_late=2)
    system.hand_in("Week 1", "s4", work("s4", FIRST, "to_ids"), hours_late=2)
    me.collect("Week 1", "week1")
    seen["with stragglers"] = me.publish("Week 1", "week1")

    # Overrides, and then a regrade with other points. The column is out of 20.
    for student, wrong in {
        "s1": ["recover_merges"],
        "s2": ["savings"],
        "s4": [],
        "s5": ["savings", "learn_capped"],
    }.items():
        system.hand_in("Week 2", student, work(student, BPE, *wrong))
    system.hand_in("Week 2", "s3", work("s3", FIRST))
    me.collect("Week 2", "week2")
    me.overrule(
        "week2", "Bo Sample,savings,1.5,,,,Half for <the> idea", "s6@example.org,,,yes"
    )
    seen["overruled"] = me.publish("Week 2", "week2", "--out-of", "20")
    hand_in(me.private, {"points.toml": f"[{BPE}]\nrecover_merges = 0"})
    course("regrade", me.term / "week2", "--seed", "a secret", "--private", me.private)
    seen["regraded"] = me.publish("Week 2", "week2", "--out-of", "20")

    # An extension, a file that is no notebook, and one that came by email.
    system.hand_in("Exercises 4", "s1", work("s1", THIRD), hours_late=30)
    system.hand_in("Exercises 4", "s2", "%PDF", name="work.pdf")
    system.hand_in("Exercises 4", "s4", work("s4", THIRD), hours_late=200)
    me.collect("Exercises 4", "week3")
    by_email = hand_in(top / "mail", {"mine.ipynb": work("s5", THIRD)})
    grade(by_email, me.term / "week3", "--private", me.private)
    # A worksheet has no student ids, and this one's name is another's too.
    edit(me.term / "week3", "mine.ipynb", student="(s5@example.org)")
    me.overrule(
        "week3", "s1@example.org,,,,2", "s2@example.org,,7", "s5@example.org,,,,,1"
    )
    seen["third"] = me.publish("Exercises 4", "week3")

    # The gradebook is lost, and one command brings it all back.
    seen["week by week"] = {title: dict(system.grades[title]) for title in ASSIGNMENTS}
    system.grades.clear()
    course("term", me.term, system.export())
    system.import_grades(top / "export-filled.csv")
    return system, me.term, seen


def test_stragglers_join_and_pay_for_the_days_that_the_system_knows_of(played):
    system, _, seen = played
    assert seen["on the day"] == {"s1": 15, "s2": 14, "s4": 15, "s5": 12}
    # Canvas does not say how late, so that is one day. Moodle's three are capped.
    late = 15 * 0.9 if isinstance(system, Canvas) else 15 * 0.75
    assert seen["with stragglers"] == seen["on the day"] | {"s3": late, "s5": 13.5}


def test_an_override_outlasts_a_regrade(played):
    system, _, seen = played
    excused = {"s6": "EX"} if isinstance(system, Canvas) else {}

    def out_of_20(most, **scores):
        return {s: round(20 * n / most, 2) for s, n in scores.items()} | excused

    assert seen["overruled"] == out_of_20(16, s1=12, s2=14.5, s4=16, s5=9)
    assert seen["regraded"] == out_of_20(12, s1=12, s2=10.5, s4=12, s5=5)


def test_extensions_and_scores_by_hand(played):
    system, _, seen = played
    late = 10.8 if isinstance(system, Canvas) else 9
    assert seen["third"] == {"s1": 12, "s2": 7, "s4": late, "s5": 10.8}


def test_one_command_gives_what_the_weeks_gave(played):
    system, term, seen = played
    assert {t: system.grades[t] for t in ASSIGNMENTS} == seen["week by week"]
    totals = {row["student"][-3:-1]: row for row in rows_in(term / "totals.csv")}
    assert totals.keys() == STUDENTS.keys()
    for student, row in totals.items():
        own = [system.grades[title].get(student, 0) for title in ASSIGNMENTS]
        assert float(row["total"]) == pytest.approx(sum(n for n in own if n != "EX"))
        assert float(row["possible"]) == (27 if student == "s6" else 47)
    assert [row["missing"] for row in totals.values()] == list("002002")


def test_the_term_page_names_who_is_behind_and_what_recurs(played):
    page = text_of((played[1] / "term.html").read_text("utf-8"))
    behind, _, rest = page.partition("Falling behind: 2")[2].partition(
        "Mistakes that recur"
    )
    assert [s for s in STUDENTS if f"({s})" in behind] == ["s3", "s6"]
    assert "no-return" in rest and "(s2) more than once: no-return" in rest


def test_each_student_gets_their_own_feedback_with_their_own_code(played):
    system, _, _ = played
    is_canvas = isinstance(system, Canvas)
    for student in ("s1", "s2", "s5"):
        shown_as, content = system.returned["Week 2"][student]
        assert shown_as == ("work.ipynb" if is_canvas else "feedback.html")
        if is_canvas:  # so that it opens under that name
            nbformat.validate(json.loads(content))
        others = [s for s in STUDENTS if f"# by {s}" in content]
        assert others == [student] * (student != "s1")  # whose slip was dropped
    said = text_of(system.returned["Week 2"]["s2"][1])
    assert "Score: 10.5 / 12" in said and "Your instructor gave 1.5" in said
    assert "Half for <the> idea" in said
    assert "late, for which" in text_of(system.returned["Week 1"]["s3"][1])
    assert f"It is {FIRST}" in text_of(system.returned["Week 2"]["s3"][1])
    if not is_canvas:
        comment = system.comments["Week 2"]["s2"]
        assert comment.startswith("Score: 10.5 / 12") and "&lt;the&gt;" in comment
        assert system.comments["Week 2"]["s6"].startswith("Excused")
