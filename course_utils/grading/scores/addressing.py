"""Which rows of `grades.csv` an override speaks of, told with no export at hand."""

from collections import defaultdict
from collections.abc import Sequence

from course_utils.grading.batch.students import claims_another, name_words, uploader
from course_utils.grading.naming import names_exercise
from course_utils.grading.scores.grades import Grade, main_exercises
from course_utils.grading.scores.overrides import Override


class Addresses:
    def __init__(self, grades: Sequence[Grade]) -> None:
        self._by_file: defaultdict[str, list[Grade]] = defaultdict(list)
        self._by_person: defaultdict[object, list[Grade]] = defaultdict(list)
        self._people: defaultdict[str, set[object]] = defaultdict(set)
        self._exercises = main_exercises([grade.exercise for grade in grades])
        self._asked_in = {m.question: g.exercise for g in grades for m in g.marks}
        for grade in grades:
            self._by_file[grade.file].append(grade)
            self._by_person[grade.person].append(grade)
            for name in filter(None, _names_of(grade)):
                self._people[_key(name)].add(grade.person)

    def is_about(self, override: Override, exercise: str) -> bool:
        """It matters only in a folder that holds more than one exercise."""
        if override.exercise:
            known = {*self._exercises, *self._asked_in.values()}
            if not any(names_exercise(override.exercise, name) for name in known):
                raise override.refused(f"this folder has no {override.exercise!r}.")
            return not exercise or names_exercise(override.exercise, exercise)
        if not exercise or any(
            g.exercise for g in self._by_file.get(override.file, [])
        ):
            return True
        if override.question in self._asked_in:
            return self._asked_in[override.question] == exercise
        if len(self._exercises) > 1 and (
            override.score is not None or override.question
        ):
            raise override.refused(
                f"this folder has {' and '.join(self._exercises)}. Say which is meant, "
                "in a column named exercise."
            )
        return exercise in self._exercises or len(self._exercises) > 1

    def of(self, override: Override) -> list[Grade]:
        """None, if it fits no student or several."""
        if override.file:
            rows = self._by_file.get(override.file, [])
            if len(rows) > 1 and override.student:  # a group's row, copied for each
                key = _key(override.student)
                return [
                    r for r in rows if key in map(_key, [r.student_cell, *_names_of(r)])
                ]
            return rows
        people = self._people.get(_key(override.student), set())
        return self._by_person[next(iter(people))] if len(people) == 1 else []


def _names_of(grade: Grade) -> list[str]:
    student, (system, sender) = grade.student, uploader(grade.file)
    if grade.named_by_hand or not system:
        return [str(student), student.name, student.id]
    names = [sender.name, sender.id * (system == "canvas"), *grade.seen.students]
    if not claims_another(grade.file, student):
        names += [str(student), student.name, student.id * (student.id != sender.id)]
    return names


def _key(text: str) -> str:
    """Whatever the order of its words, and the zeros that a spreadsheet drops."""
    return " ".join(sorted(word.lstrip("0") for word in name_words(text)))
