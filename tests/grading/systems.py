"""Imitations of Canvas and Moodle, which follow the rules found in their source code.

Each makes its downloads and exports, and takes or ignores what is uploaded, as the real
one would. Neither knows anything of the grader.
"""

import csv
import html
import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from tests.grading.classroom import rows_in

STUDENTS = {  # by the id that they type; two have one name
    "s1": ("Zoë", "Test"),
    "s2": ("Bo", "Sample"),
    "s3": ("Cy", "O'Trial"),
    "s4": ("Sam", "Twin"),
    "s5": ("Sam", "Twin"),
    "s6": ("Di", "Absent"),
}


@dataclass
class Handed:
    name: str
    content: str
    hours_late: int
    number: int


def write_csv(path, rows):
    csv.writer(buffer := io.StringIO()).writerows(rows)
    path.write_bytes(buffer.getvalue().encode("utf-8-sig"))
    return path


class System:
    def __init__(self, folder, assignments):
        self.folder, self.most = folder, assignments  # title -> what it is out of
        self.handed, self.grades, self.returned = (defaultdict(dict) for _ in range(3))
        self._numbers = count(9_000)

    def hand_in(self, title, student, content, hours_late=0, name="work.ipynb"):
        """Only the last attempt is ever downloaded."""
        self.handed[title][student] = Handed(
            name, content, hours_late, next(self._numbers)
        )

    def download(self, title):
        with zipfile.ZipFile(path := self.folder / "submissions.zip", "w") as archive:
            for student, one in self.handed[title].items():
                archive.writestr(self.name_in_zip(title, student, one), one.content)
        return path

    def upload_feedback(self, title, path):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                student, shown_as = self.recipient(title, name)  # none may be ignored
                self.returned[title][student] = shown_as, archive.read(name).decode()


class Canvas(System):
    def name_in_zip(self, title, student, one):
        name = re.sub(r"\W", "", "".join(STUDENTS[student][::-1]).lower())
        late = "LATE_" * bool(one.hours_late)
        return f"{name}_{late}70{student[1]}_{one.number}_{one.name}"

    def export(self, title=None):
        titles = [f"{title} ({n})" for n, title in enumerate(self.most, start=11)]
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]]
        rows.append(["    Points Possible", "", "", "", "", *self.most.values()])
        for student, (first, last) in STUDENTS.items():
            who = [
                f"{last}, {first}",
                f"70{student[1]}",
                student,
                f"{student}@example.org",
            ]
            rows.append(
                [*who, "A", *(self.grades[t].get(student, "") for t in self.most)]
            )
        rows.append(["Student, Test", "799", "", "x", "A", *[""] * len(titles)])
        return write_csv(self.folder / "export.csv", rows)

    def import_grades(self, path, title=None):
        for row in rows_in(path)[1:-1]:
            for n, title in enumerate(self.most, start=11):
                if text := row[f"{title} ({n})"]:
                    self.grades[title][f"s{row['ID'][2]}"] = (
                        text if text == "EX" else float(text)
                    )

    def recipient(self, title, name):
        user, number = [
            part for part in name.split("/")[-1].split("_") if part.isdigit()
        ][:2]
        handed = self.handed[title][student := f"s{user[2]}"]
        assert handed.number == int(number)
        return student, handed.name


class Moodle(System):
    def __init__(self, folder, assignments):
        super().__init__(folder, assignments)
        self.comments = defaultdict(dict)

    def participant(self, title, student):
        """Another number in each assignment."""
        return f"{list(self.most).index(title) + 1}0{student[1]}"

    def name_in_zip(self, title, student, one):
        name = " ".join(STUDENTS[student]).replace("'", "")
        number = self.participant(title, student)
        return f"{name}_{number}_assignsubmission_file/{one.name}"

    def export(self, title=None):
        """An assignment's worksheet, or else the gradebook."""
        if title:
            return write_csv(self.folder / "worksheet.csv", self._worksheet(title))
        titles = [f"Assignment: {title} (Real)" for title in self.most]
        rows = [["First name", "Last name", "ID number", "Email address", *titles]]
        for student, name in STUDENTS.items():
            scores = (self.grades[title].get(student, "-") for title in self.most)
            rows.append([*name, student, f"{student}@example.org", *scores])
        return write_csv(self.folder / "export.csv", rows)

    def _worksheet(self, title):
        yield [
            *(
                "Identifier",
                "Full name",
                "Email address",
                "Status",
                "Grade",
                "Maximum Grade",
            ),
            *(
                "Grade can be changed",
                "Last modified (submission)",
                "Last modified (grade)",
            ),
            "Feedback comments",
        ]
        for student, name in STUDENTS.items():
            status, time = (
                "No submission - Assignment is overdue by: 3 days 2 hours",
                "-",
            )
            if one := self.handed[title].get(student):
                days, hours = divmod(one.hours_late, 24)
                amount = (
                    f"{days} day{'s' * (days > 1)} " * bool(days) + f"{hours} hours"
                )
                status = "Submitted for grading" + f" - {amount} late" * bool(
                    one.hours_late
                )
                time = f"Monday, 5 October 2026, 9:{one.number % 60:02} AM"
            who = [f"Participant {self.participant(title, student)}", " ".join(name)]
            grade = [self.grades[title].get(student, ""), self.most[title], "Yes"]
            comment = self.comments[title].get(student, "")
            yield [*who, f"{student}@example.org", status, *grade, time, "-", comment]

    def import_grades(self, path, title=None):
        for row in rows_in(path):
            student = row["Email address"][:2]
            columns = {t: f"Assignment: {t} (Real)" for t in self.most}
            for name, column in ({title: "Grade"} if title else columns).items():
                if (
                    row[column] not in ("", "-")
                    and float(row[column]) <= self.most[name]
                ):
                    self.grades[name][student] = float(row[column])
            if title:
                self.comments[title][student] = row["Feedback comments"]

    def recipient(self, title, name):
        folder, file = name.split("/")
        _, number, kind, plugin, *_ = folder.split("_", 4)
        assert (kind, plugin) == ("assignsubmission", "file")
        (student,) = [s for s in STUDENTS if self.participant(title, s) == number]
        return student, file


def text_of(returned):
    return " ".join(
        html.unescape(
            re.sub(r"<style.*</style>|<[^>]*>", " ", returned, flags=re.S)
        ).split()
    )
