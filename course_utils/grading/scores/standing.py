"""What a student gets for an exercise, by their files and the instructor's word."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from course_utils.grading.batch.students import canvas_file
from course_utils.grading.scores.edits import over_maximum
from course_utils.grading.scores.grades import Grade
from course_utils.grading.scores.lateness import ON_TIME, Lateness, of_days
from course_utils.grading.scores.overrides import Override
from course_utils.grading.scores.policy import Policy
from course_utils.support.texts import plain


@dataclass(frozen=True)
class Standing:
    """Tables are by the question's id, with "" for the exercise as a whole."""

    grade: Grade | None  # the file that counts
    earned: float | None  # before any penalty
    max_score: float | None
    overruled: dict[str, Override] = field(default_factory=dict)
    comments: dict[str, list[str]] = field(default_factory=dict)
    excused: bool = False
    lateness: Lateness = ON_TIME
    extension: float = 0
    penalty: float = 0  # in points
    rivals: Sequence[float] = ()  # the scores of all their files, if there are several

    @property
    def score(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 6)

    @property
    def own_scores(self) -> dict[str, float]:
        return {question: one.score or 0 for question, one in self.overruled.items()}

    @property
    def about_lateness(self) -> str:
        parts = [self.lateness.words]
        if self.extension:
            parts.append(f"with an extension of {of_days(self.extension).words[:-5]}")
        if self.penalty:
            parts.append(f"for which {round(self.penalty, 2):g} points came off")
        return ", ".join(parts) if self.lateness.minutes else ""


def standing_of(
    grades: Sequence[Grade],
    overrides: Sequence[Override],
    policy: Policy,
    usual_maximum: float | None,
    extra_credit: bool = False,
) -> Standing:
    """`grades` and `overrides` are one student's. Either may be empty."""
    all_said = [*overrides, *(edit for grade in grades for edit in grade.edits)]
    work_in = {grade.file: grade.work for grade in grades}
    each = []
    lateness = _lateness_of(grades)
    # Days of lateness are meant for the files that are not known to be on time.
    doubtful = [grade for grade in grades if lateness[grade] != ON_TIME] or grades
    files: Sequence[Grade | None] = _in_order(grades)
    for grade in files or [None]:
        # What is said of a file holds for the same work under another name.
        said = [
            one if one.file or grade in doubtful else replace(one, days_late=None)
            for one in all_said
            if not one.file or (grade and work_in[one.file] == grade.work)
        ]
        late = (grade and lateness[grade]) or ON_TIME
        most = (grade and grade.max_score) or usual_maximum
        each.append(_of_one(grade, said, late, most, policy, extra_credit))
    for one in overrides:
        if one.question and not any(grade.marks for grade in grades):
            raise one.refused(
                "there is no graded file. Leave the question out, and give a whole "
                "score."
            )
    scored = [one for one in each if one.score is not None]
    if policy.counts == "latest" or not scored:
        chosen = (scored or each)[-1]
    else:
        chosen = max(scored, key=lambda one: (one.score or 0) / (one.max_score or 1))
    rivals = [one.score or 0 for one in scored] if len(scored) > 1 else []
    # An excusal and a comment are the student's, whichever file they were put beside.
    comments = chosen.comments | {
        "": [o.comment for o in overrides if o.comment and not o.question]
    }
    excused = any(one.excused for one in overrides)
    return replace(chosen, rivals=rivals, excused=excused, comments=comments)


def _lateness_of(grades: Sequence[Grade]) -> dict[Grade, Lateness | None]:
    """Work that came twice is as late as it first was, so far as that is known."""
    return {
        grade: min(
            filter(None, (g.lateness for g in grades if g.work == grade.work)),
            default=None,
        )
        for grade in grades
    }


def _in_order(grades: Sequence[Grade]) -> list[Grade]:
    """As they were graded, but that Canvas numbers its own files as they come."""
    numbers = {g: sent.number for g in grades if (sent := canvas_file(g.file))}

    def when(grade: Grade) -> tuple[int, int]:
        number = numbers.get(grade, -1)
        before = [other for other in numbers if numbers[other] <= number]
        return max(other.arrival for other in [grade, *before]), number

    return sorted(grades, key=when)


def _of_one(
    grade: Grade | None,
    said: Sequence[Override],
    lateness: Lateness,
    most: float | None,
    policy: Policy,
    extra_credit: bool,
) -> Standing:
    marks = {mark.question: mark for mark in grade.marks} if grade else {}
    overruled: dict[str, Override] = {}
    comments: dict[str, list[str]] = {}
    # The narrower word comes later, and so wins: a file's, and then an edit to its row.
    for one in sorted(said, key=_narrowness):
        if one.question and not marks:
            continue
        question = _question_of(one, grade) if one.question and grade else ""
        if one.comment:
            comments.setdefault(question, []).append(one.comment)
        if one.score is not None:
            limit = (
                None if extra_credit else marks[question].points if question else most
            )
            if why := over_maximum(question or "score", one.score, limit):
                raise one.refused(why)
            _no_clash(overruled.get(question), one, "score")
            overruled[question] = one
    if (days := _last(said, "days_late")) is not None:
        lateness = of_days(days)
    standing = Standing(
        grade, grade.score if grade else None, most, overruled, comments
    )
    standing = replace(
        standing, lateness=lateness, extension=_last(said, "extension") or 0
    )
    scores = standing.own_scores
    if "" in scores:  # the instructor's last word, so no penalty comes off it
        return replace(standing, earned=scores[""])
    if standing.earned is None:
        return standing
    earned = standing.earned + sum(n - marks[q].score for q, n in scores.items())
    penalty = policy.penalty(lateness.minutes, standing.extension) * (most or 0)
    return replace(standing, earned=earned, penalty=min(penalty, earned))


def _narrowness(override: Override) -> tuple[bool, int]:
    return override.line is None, (1 + bool(override.student)) * bool(override.file)


def _last(said: Sequence[Override], column: str) -> float | None:
    last = None
    for one in sorted(said, key=_narrowness):
        if getattr(one, column) is not None:
            _no_clash(last, one, column)
            last = one
    return getattr(last, column, None)


def _no_clash(earlier: Override | None, later: Override, column: str) -> None:
    if (
        earlier
        and _narrowness(earlier) == _narrowness(later)
        and getattr(earlier, column) != getattr(later, column)
    ):
        raise later.refused(
            f"its {column} differs from that in {earlier.place}. Keep one."
        )


def _question_of(override: Override, grade: Grade) -> str:
    """By its function's name, its number or its title."""
    for number, mark in enumerate(grade.marks, start=1):
        if plain(override.question) in map(
            plain, [mark.question, f"{number}", mark.title]
        ):
            return mark.question
    known = ", ".join(mark.question for mark in grade.marks)
    raise override.refused(
        f"there is no question {override.question!r}. Known: {known}."
    )
