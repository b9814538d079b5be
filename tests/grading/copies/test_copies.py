"""Copies are flagged through their disguises, and what everyone writes is not."""

import pytest

from benchmarks.copies import DISGUISES, answers_in, flagged, held_out
from course_utils.grading.copies.pairs import likely_copies
from tests.grading.classroom import BPE, cells_of

CLASS = [answers_in(BPE, [source]) for source in held_out()[BPE]]
OURS = answers_in(BPE, cells_of())


def pairs_with(*works):
    """Only those among the added works, which are numbered from 0."""
    found = flagged(BPE, [*works, *CLASS])
    return {(pair.first, pair.second) for pair in found if pair.second < len(works)}


@pytest.mark.parametrize("disguise", ["Renamed", "Padded too"])
def test_a_disguised_copy_is_flagged(disguise):
    own = DISGUISES["Renamed"](CLASS[1], {})
    copy = DISGUISES[disguise](own, {})
    assert (0, 1) in {
        (p.first, p.second) for p in flagged(BPE, [own, copy, *CLASS[2:]])
    }


def test_work_that_went_round_a_large_group_is_flagged():
    works = [OURS | {"savings": CLASS[n % 16]["savings"]} for n in range(30)]
    assert pairs_with(*works) >= {(0, n) for n in range(1, 30)}


def test_the_starter_and_the_obvious_short_answer_are_no_evidence():
    blank = answers_in(BPE, cells_of(solved=False))
    begun = blank | {name: OURS[name] for name in ("count_pairs", "split_word")}
    assert pairs_with(blank, blank, begun, begun) == set()
    assert likely_copies([("a", begun), ("b", begun)], {}) != []  # but for the starter


def test_nobody_copies_from_themselves():
    assert likely_copies([("a", OURS), ("a", OURS)], {}) == []


def test_few_independent_pairs_are_flagged():
    assert len(flagged(BPE, CLASS)) <= 0.05 * len(CLASS) * (len(CLASS) - 1) / 2
