import csv
import io
import re

import pytest

from course_utils.cli import main

GRADES = """file,student,exercise,score,max_score,status
a.ipynb,Zoë Test (007),02_bpe,12.5,16,graded
b.ipynb,zoe test (7),02_bpe,3,16,graded
twotest_22_900_x.ipynb,twotest (22),02_bpe,16,16,graded
c.ipynb,Not Enrolled (999),02_bpe,9,16,graded
d.ipynb,Test Excused (004),02_bpe,9,16,graded
e.pdf,,,,,not a notebook
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),BPE (12),Final Score
    Points Possible,,,,,10.00,16.00,(read only)
"Test, Zoë",21,007,zt,A,7.50,{},"75.00"
"Two, Test",22,002,tt,A,,{},
"Absent, Test",23,003,ta,A,1.25,4.00,
"Excused, Test",24,004,te,A,,EX,
"""
MOODLE = """\
"First name","Last name","ID number","Email address",\
"Assignment: BPE (Real)","Course total (Real)"
Zoë,Test,007,z@example.org,{},-
Test,Two,002,t@example.org,{},-
"""


def european(text):
    text = text.replace(", ", "\0").replace(",", ";").replace(".", ",")
    return text.replace("\0", ", ")


SAVED_AS = {
    "plain": str.encode,
    "excel": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "european": lambda text: european(text).encode("cp1252"),
    "unicode text": lambda text: european(text).replace(";", "\t").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "shouting": lambda text: text.upper().encode(),
    "gaps": lambda text: ("\n" + text.replace("\n", "\n,,,,,,,\n")).encode(),
    "no last line end": lambda text: text.strip().encode(),
}


@pytest.fixture
def fill(tmp_path):
    def run(export, *options, grades=GRADES, status=0):
        (tmp_path / "grades.csv").write_text(grades, "utf-8")
        (tmp_path / "export.csv").write_bytes(export)
        arguments = ["gradebook", str(tmp_path), str(tmp_path / "export.csv"), *options]
        assert main(arguments) == status
        assert (tmp_path / "export.csv").read_bytes() == export
        return status or (tmp_path / "export-filled.csv").read_bytes()

    return run


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_only_the_scores_change_however_the_export_was_saved(fill, save):
    filled = fill(save(CANVAS.format("", "")), "--column", "bpe")
    assert filled == save(CANVAS.format(12.5, 16))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_every_other_value_survives_whatever_it_holds(fill, delimiter, quoting):
    notes = [
        '="007"',
        'a "b", c; d',
        "two\nlines\r",
        " x ",
        "so, ",
        "=1+1",
        "y" * 200_000,
    ]
    rows = [["Student", "ID", "BPE (12)", *map(str, range(len(notes)))]]
    rows += [["Test Two", "22", "", *notes], ["Absent", "23", "", *notes[::-1]]]
    csv.writer(export := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        rows
    )
    filled = io.StringIO(fill(export.getvalue().encode()).decode(), newline="")
    rows[1][2] = "16"
    assert list(csv.reader(filled, delimiter=delimiter)) == rows


@pytest.mark.parametrize(
    "note",
    [
        '"a, b"',
        '  "a, b"',
        ' "(a), b"',
        '"hi" ',
        '"Good" work',
        '="007"',
        "  x",
        '5" nail',
    ],
)
def test_a_cell_as_people_type_it_is_kept_and_moves_no_score(fill, note):
    export = '"Course" export\nStudent,ID,Note,BPE (12),More\n'
    export += f"Test Two,22,{note},{{}},{note}\n"
    assert fill(export.format("-").encode()) == export.format(16).encode()


def test_canvas_own_test_student_is_not_taken_for_the_header(fill):
    export = "Student;ID;BPE (12)\nTest Two;22;{}\nStudent, Test;9;\n"
    assert fill(export.format("").encode()) == export.format(16).encode()


def test_a_folder_is_no_place_for_the_filled_file(fill, capsys):
    fill(MOODLE.format("-", "-").encode(), "--out", ".", status=1)
    assert "is a folder" in capsys.readouterr().err


def test_a_quote_that_is_never_closed_loses_no_student_in_silence(fill, capsys):
    fill(b'Student,ID,BPE (12)\n"Absent,23,\nTest Two,22,\n', status=1)
    assert "row 2 has a stray or unclosed quote" in capsys.readouterr().err
    fill(b'Student,ID,Note,BPE (12)\nTest Two,22,"open,\n', status=1)


def test_everyone_left_out_is_listed(fill, capsys):
    fill(CANVAS.format("1", "").encode(), "--column", "BPE (12)")
    said = capsys.readouterr().out
    assert "Not Enrolled (999), c.ipynb: no such student" in said
    assert "left as they were:\n  Absent, Test (003)" in said
    assert "e.pdf: not a notebook" in said and "1 is now 12.5" in said


def test_moodle_matches_by_email_and_by_its_download_name(fill):
    grades = GRADES.splitlines()[0] + (
        "\na.ipynb,(Z@example.org),02_bpe,8,16,graded"
        "\nTest Two_5_assignsubmission_file/a.ipynb,Test Two (5),02_bpe,4,16,graded"
    )
    filled = fill(MOODLE.format("-", "-").encode(), "--out-of", "100", grades=grades)
    assert filled == MOODLE.format(50, 25).encode()


def test_typing_anothers_id_cannot_take_their_place(fill, capsys):
    grades = GRADES.splitlines()[0] + (
        "\ntwotest_22_900_x.zip/Zoë Test_5_assignsubmission_file/x.ipynb"
        ",Zoë Test (007),02_bpe,1,16,graded"
        "\nb.ipynb,Test Two (007),02_bpe,2,16,graded"
    )
    filled = fill(CANVAS.format("", "").encode(), "--column", "12", grades=grades)
    assert filled == CANVAS.format("", 1).encode()
    said = capsys.readouterr().out
    assert "says that it is by Test, Zoë" in said and "two different students" in said


def test_grades_that_excel_saved_again_are_read(fill):
    grades = "\ufeff" + european(GRADES).replace(",ipynb", ".ipynb")
    filled = fill(CANVAS.format("", "").encode(), "--column", "BPE", grades=grades)
    assert filled == CANVAS.format(12.5, 16).encode()


def test_a_short_row_is_lengthened_to_reach_the_column(fill):
    export = "Student,ID,Section,BPE (12)\nTest Two,22\n"
    assert fill(export.encode()) == export.replace("22", "22,,16").encode()


@pytest.mark.parametrize(
    ("export", "options", "grades", "words"),
    [
        (CANVAS, [], GRADES, "'Essay (11)', 'BPE (12)'"),
        (CANVAS, ["--column", "New"], GRADES, "create it and export again"),
        (MOODLE, [], GRADES + "f,,03_other,1,2,graded\n" * 2, "--exercise"),
        (MOODLE, [], GRADES.replace("12.5", "lots"), "row 2: the score 'lots'"),
        ("a,b\n1,2", [], GRADES, "Canvas or Moodle export"),
    ],
)
def test_doubt_stops_it_with_the_reason(fill, capsys, export, options, grades, words):
    fill(export.encode(), *options, grades=grades, status=1)
    assert words in capsys.readouterr().err


HEADER = GRADES.splitlines()[0]
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed
Participant 41,Zoë Test,z@example.org,Submitted,Team A,{},{most},Yes
Participant 42,Test Two,t@example.org,Submitted,Team B,{},{most},Yes
Participant 43,Test Three,h@example.org,Submitted,Team A,{},{most},No
"""
BY_MOODLE = f"""{HEADER}
Zoë Test_41_assignsubmission_file/a.ipynb,Zoë Test (41),02_bpe,16,16,graded
Test Two_42_assignsubmission_file/a.ipynb,Test Two (42),02_bpe,4,16,graded
"""


def worksheet(*grades, most="16.00"):
    return WORKSHEET.format(*grades, most=most).encode()


@pytest.mark.parametrize(
    ("most", "scores"),
    [("100.00", (100, 25)), ("10.00", (10, 2.5)), ("16.00", (16, 4))],
)
def test_a_worksheet_is_filled_out_of_its_maximum_grade(fill, capsys, most, scores):
    filled = fill(worksheet("", "", "", most=most), grades=BY_MOODLE)
    assert filled == worksheet(*scores, "", most=most)
    assert ("scaled from 16" in capsys.readouterr().out) == (most != "16.00")


def test_a_grade_that_moodle_would_skip_is_refused(fill, capsys):
    fill(worksheet("", "", ""), "--out-of", "20", grades=BY_MOODLE, status=1)
    assert "Moodle skips a grade over" in capsys.readouterr().err
    by_words = worksheet("", "", "", most="Good").replace(b"Maximum Grade", b"Scale")
    fill(by_words, grades=BY_MOODLE, status=1)
    assert "scale of words" in capsys.readouterr().err


def test_an_export_with_no_maximum_gets_a_warning(fill, capsys):
    fill(MOODLE.format("-", "-").encode())
    assert "does not say what the column is out of" in capsys.readouterr().out


def test_canvas_names_in_two_columns_are_read_as_in_one(fill, capsys):
    def split(text):
        text = text.replace("Student", "LastName,FirstName").replace("ible,", "ible,,")
        return re.sub(r'"(\w+), (\w+)"', r"\1,\2", text)

    by_name = GRADES.replace(" (007)", "").replace(" (7)", "")
    export = CANVAS.replace("16.00", "100.00")
    said = []
    for save in (str, split):
        filled = fill(
            save(export.format("", "")).encode(), "--column=BPE", grades=by_name
        )
        assert filled == save(export.format(12.5, 16)).encode()
        said.append(capsys.readouterr().out.partition("\n\n")[2])
    assert said[0] == said[1] and "The column is out of 100" in said[0]


def test_a_second_column_joins_the_first(fill, capsys):
    export = CANVAS.format("", "").encode()
    fill(export, "--column", "BPE")
    essays = f"{HEADER}\nx.ipynb,Test Two (002),03_essay,9,10,graded"
    filled = fill(export, "--column", "Essay", grades=essays)
    assert filled == CANVAS.format(12.5, 16).replace("tt,A,", "tt,A,9").encode()
    assert "keeps the scores that were already in 'BPE (12)'" in capsys.readouterr().out


def test_filling_a_column_again_takes_back_a_score_given_wrongly(fill):
    export, row = CANVAS.format("", "").encode(), "\nx.ipynb,({}),02_bpe,9,16,graded"
    fill(export, "--column", "BPE", grades=HEADER + row.format("007"))
    filled = fill(export, "--column", "BPE", grades=HEADER + row.format("002"))
    assert filled == CANVAS.format("", 9).encode()


def test_a_second_section_fills_the_same_column_beside_the_first(fill, tmp_path):
    row = "\nx.ipynb,({}),02_bpe,9,16,graded"
    fill(CANVAS.format("", "").encode(), "--column=BPE", grades=HEADER + row.format(7))
    (tmp_path / "other.csv").write_text(HEADER + row.format(2))
    files = [str(tmp_path / name) for name in ("other.csv", "export.csv")]
    assert main(["gradebook", *files, "--column=BPE"]) == 0
    assert (tmp_path / "export-filled.csv").read_text("utf-8") == CANVAS.format(9, 9)


def test_a_newer_export_is_not_undone_and_the_older_copy_is_kept(fill, tmp_path):
    first = fill(CANVAS.format("", "").encode(), "--column", "BPE")
    newer = CANVAS.replace("7.50", "9.00")
    filled = fill(newer.format("", "").encode(), "--column", "BPE")
    assert filled == newer.format(12.5, 16).encode()
    assert (tmp_path / "export-filled-before-1.csv").read_bytes() == first


@pytest.mark.parametrize(
    ("title", "fits"),
    [
        *((t, False) for t in ["Midterm exam", "Midterm 2", "Week 12", "Exercises 3"]),
        *((t, True) for t in ["Exercises 2", "HW02", "Byte pair encoding", "BPE quiz"]),
    ],
)
def test_a_lone_assignment_is_filled_only_if_it_names_the_exercise(fill, title, fits):
    export = f"Student,ID,{title} (5)\nTest Two,22,\n".encode()
    grades = GRADES.replace("02_bpe", "02_byte_pair_encoding")
    filled = fill(export, grades=grades, status=not fits)
    assert not fits or filled == export.replace(b"22,", b"22,16")


@pytest.mark.parametrize(
    ("title", "fits"),
    [
        ("Project 3", True),
        ("BERT project", True),
        ("Project 4", False),
        ("Week 3", False),
    ],
)
def test_a_project_is_told_from_the_week_of_its_number(fill, title, fits):
    export = f"Student,ID,{title} (5)\nTest Two,22,\n".encode()
    grades = GRADES.replace("02_bpe", "project_3_bert")
    filled = fill(export, grades=grades, status=not fits)
    assert not fits or filled == export.replace(b"22,", b"22,16")


@pytest.mark.parametrize("typed", ["Team A (42)", "Zoë Test (z@example.org)"])
def test_a_groups_file_goes_to_the_group_or_to_no_one(fill, capsys, typed):
    row = f"Team A_42_assignsubmission_file/a.ipynb,{typed},02_bpe,9,16,graded"
    grades = f"{HEADER}\n{row}"
    assert fill(worksheet("", "", ""), grades=grades) == worksheet(9, "", 9)
    assert "unlock them:\n  Test Three" in capsys.readouterr().out
    no_groups = worksheet("", "", "").replace(b"Group", b"Note")
    assert fill(no_groups, grades=grades) == no_groups
    assert "Moodle named it for Team A" in capsys.readouterr().out


def test_moodles_number_is_believed_with_a_fuller_name_or_with_none(fill):
    fuller = BY_MOODLE.replace("Zoë Test_", "ztest Zoë Ann Test_")
    assert fill(worksheet("", "", ""), grades=fuller) == worksheet(16, 4, "")
    anonymous = re.sub(r"(?m)^\w+ [^\W_]+_", "Participant_", BY_MOODLE)
    export = (
        "Identifier,Grade,Maximum Grade\nParticipant 41,{},16\nParticipant 42,{},16"
    )
    filled = fill(export.format("", "").encode(), grades=anonymous)
    assert filled == export.format(16, 4).encode()


def test_a_canvas_file_named_for_a_group_is_pointed_out(fill, capsys):
    grades = f"{HEADER}\nteama_22_900_x.ipynb,teama (22),02_bpe,9,16,graded"
    fill(CANVAS.format("", "").encode(), "--column", "BPE", grades=grades)
    assert "named for teama, which may be a group" in capsys.readouterr().out


def test_without_the_ledger_a_score_that_its_columns_belie_is_listed(fill, capsys):
    grades = f"{HEADER},p,q\nx.ipynb,(002),02_bpe,1,16,graded,8,8"
    fill(CANVAS.format("", "").encode(), "--column", "BPE", grades=grades)
    assert "given its score, 1, though its columns make 16" in capsys.readouterr().out
