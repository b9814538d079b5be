"""A program written against a release still runs, and what it stored still opens."""

import json
from pathlib import Path

import pytest

from tests.release.record import READERS, interface, read

RELEASES = sorted(p.parent for p in Path(__file__).parent.glob("*/interface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def breaks(old, new):
    """Why a call that fitted the `old` parameters might not fit the `new`, or ""."""
    # A parameter that was needed may have gained a default. No default may change.
    kept = [p if p in old else p.partition("=")[0] for p in new]
    if lost := [p for p in old if p not in kept]:
        return f"{lost[0]} is gone or changed"
    by_place = [p for p in old if " POSITIONAL" in p]
    if kept[: len(by_place)] != by_place:
        return "the order has changed"
    needed = [p for p in new if "=" not in p and " VAR" not in p and p not in old]
    return f"{needed[0]} is now needed" if needed else ""


A, B = "a POSITIONAL_OR_KEYWORD", "b POSITIONAL_OR_KEYWORD=1"


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        ([A, B], False),
        ([f"{A}=0", B, "c KEYWORD_ONLY=2"], False),
        ([A], True),
        ([A.replace("a", "x"), B], True),
        ([A, B.replace("1", "2")], True),
        ([A, B.removesuffix("=1")], True),
        ([A, "c POSITIONAL_OR_KEYWORD=2", B], True),
        ([A, "b KEYWORD_ONLY=1"], True),
        ([A, B, "c KEYWORD_ONLY"], True),
    ],
)
def test_a_changed_signature_is_told_from_a_widened_one(new, is_broken):
    assert bool(breaks([A, B], new)) == is_broken


def test_the_first_release_is_on_record():
    assert "955efd6" in [release.name for release in RELEASES]


@each_release
def test_every_name_parameter_and_flag_is_still_offered(release):
    old, new = json.loads((release / "interface.json").read_bytes()), interface()
    faults = {n: breaks(old[n], new[n]) if n in new else "it is gone" for n in old}
    assert {name: fault for name, fault in faults.items() if fault} == {}


@each_release
def test_every_import_of_the_notebooks_still_works(release):
    for line in (release / "imports.txt").read_text().splitlines():
        exec(line, names := {})
        assert line.split()[-1] in names


@each_release
@pytest.mark.parametrize("reader", READERS)
def test_what_was_stored_gives_the_same_results(release, reader, tmp_path):
    expected = json.loads((release / "results.json").read_bytes())[reader]
    assert read(reader, release, tmp_path) == pytest.approx(expected, abs=1e-4)
