"""Telling another week's notebook from the ones that were asked for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from course_utils.grading.batch.results import WRONG_EXERCISE, Entry
from course_utils.grading.batch.scheme import Scheme
from course_utils.grading.batch.students import uploader
from course_utils.grading.batch.submissions import Refused, Submission


def without_strays(
    submissions: Sequence[Submission],
    scheme: Scheme,
    asked: Collection[str],
    earlier: Collection[Entry],
) -> list[Submission]:
    """Any that is not of the exercises `asked` is given a status, and so no score.

    With none asked, that goes only for a download, which is of one assignment.
    """
    names = {}
    for one in submissions:
        with suppress(Refused):
            names[one] = scheme.exercise_of(one).name if not one.status else ""
    sent = defaultdict(set)
    for one, name in names.items():
        if name and (sender := uploader(one.file)[1].id):
            sent[sender].add(name)
    counts = Counter(name for own in sent.values() for name in own)
    if len(sent) < 3:  # too few to go by, so these are stragglers of the class before
        counts.update(e.result.exercise for e in earlier if e.result.marks)
    usual = {name for name, n in counts.items() if 3 * n > max(counts.values())}

    def checked(one: Submission) -> Submission:
        name, own = names.get(one), sent.get(uploader(one.file)[1].id)
        if not name or (name in asked if asked else not own or own & usual):
            return one
        wanted = " or ".join(sorted(asked or usual))
        problem = f"It is {name}, but the assignment is {wanted}."
        return replace(one, status=WRONG_EXERCISE, problem=problem)

    return [checked(one) for one in submissions]
