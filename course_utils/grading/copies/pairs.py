"""Finding pairs of students who share code that the rest of the class did not write."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from course_utils.grading.copies.shapes import Run, runs_in

ALIKE = 0.7  # the share of its runs that an answer must have in common with another
ENOUGH = 60  # rare runs in such answers, which is about eight lines of code
FEW, FEW_PER_CENT = 4, 3  # a run is rare if no more students have it than either
WHOLE = 200  # runs; so many, all the same, are flagged however many students have them

Answers = Mapping[str, str]  # code, by the question's id
Shapes = dict[str, frozenset[Run]]


@dataclass(frozen=True)
class Pair:
    first: int  # places among the works
    second: int
    alike: dict[str, float]  # the share of runs in common, for the questions that tell
    weight: int


def likely_copies(
    works: Sequence[tuple[Hashable, Answers]], starters: Answers
) -> list[Pair]:
    """From each file's author and answers. Those with most in common come first."""
    given = {question: runs_in(code) for question, code in starters.items()}
    shapes = [
        {q: frozenset(runs_in(code) - given.get(q, set())) for q, code in own.items()}
        for _, own in works
    ]
    authors = [author for author, _ in works]
    found = {
        (pair.first, pair.second): pair
        for pair in (*_all_the_same(shapes), *_sharing_rare_runs(shapes, authors))
    }
    best: dict[frozenset[Hashable], Pair] = {}  # each two students are shown once
    for pair in sorted(found.values(), key=lambda pair: -pair.weight):
        if len(two := frozenset([authors[pair.first], authors[pair.second]])) == 2:
            best.setdefault(two, pair)
    return list(best.values())


def _sharing_rare_runs(
    shapes: Sequence[Shapes], authors: Sequence[Hashable]
) -> Iterator[Pair]:
    having = defaultdict(list)
    for place, own in enumerate(shapes):
        for question, runs in own.items():
            for run in runs:
                having[question, run].append(place)
    size = len(set(authors))
    few = max(2, min(FEW, size // 4), size * FEW_PER_CENT // 100)
    # Many runs are had by just the same files, so count those before pairing them.
    groups = Counter(
        (question, tuple(places))
        for (question, _), places in having.items()
        if len(places) > 1 and len({authors[place] for place in places}) <= few
    )
    shared: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for (question, places), count in groups.items():
        for two in combinations(places, 2):
            shared[two][question] += count
    for (a, b), counts in shared.items():
        if counts.total() >= ENOUGH:
            shares = {
                q: _share(shapes[a][q], shapes[b][q]) for q in shapes[a] if counts[q]
            }
            alike = {q: share for q, share in shares.items() if share >= ALIKE}
            if (weight := sum(counts[question] for question in alike)) >= ENOUGH:
                yield Pair(a, b, alike, weight)


def _all_the_same(shapes: Sequence[Shapes]) -> Iterator[Pair]:
    """What has gone round a large group is not rare. One answer may differ."""
    firsts: dict[Hashable, int] = {}
    for place, own in enumerate(shapes):
        for left_out in [*own, None]:
            same = {q: runs for q, runs in own.items() if q != left_out and runs}
            if (weight := sum(map(len, same.values()))) >= WHOLE:
                first = firsts.setdefault(frozenset(same.items()), place)
                yield Pair(first, place, dict.fromkeys(same, 1), weight)


def _share(a: frozenset[Run], b: frozenset[Run]) -> float:
    return 2 * len(a & b) / (len(a) + len(b))
