import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from course_utils.data import load_corpus
from course_utils.support.batches import batches_by_length
from course_utils.support.folders import walk
from course_utils.support.sentence_ends import cut_sentences
from course_utils.support.training import Ramps
from tests.grading.classroom import hand_in


@given(st.lists(st.integers(0, 40)), st.integers(1, 9), st.integers(1, 99))
def test_batches_hold_each_text_once_in_order_and_within_bounds(lengths, rows, tokens):
    batches = batches_by_length(lengths, rows=rows, tokens=tokens)
    order = [n for batch in batches for n in batch]
    assert sorted(order) == list(range(len(lengths)))
    assert [lengths[n] for n in order] == sorted(lengths)
    for batch in batches:
        assert len(batch) <= rows
        assert len(batch) == 1 or len(batch) * lengths[batch[-1]] <= tokens


@given(st.text('aB .!"\n。'), st.booleans())
def test_cutting_sentences_loses_nothing(text, cased):
    assert "".join(cut_sentences(text, cased=cased)) == text


def test_the_falling_rate_is_that_of_transformers():
    def rates(make_scheduler):
        optimiser = torch.optim.SGD([torch.zeros(1)], 0.3)
        scheduler = make_scheduler(optimiser)
        for _ in range(9):
            yield scheduler.get_last_lr()[0]
            optimiser.step()
            scheduler.step()

    theirs = rates(lambda o: transformers.get_linear_schedule_with_warmup(o, 0, 9))
    assert list(rates(Ramps(9).scheduler)) == pytest.approx(list(theirs))


def test_a_walk_leaves_out_litter_and_follows_no_link(tmp_path):
    kept = ["a.txt", "a/z.txt", "b/c/d.md"]
    litter = [".git/x.txt", "__MACOSX/a.txt", "b/~$d.md", "Thumbs.db", "out/mine.txt"]
    hand_in(tmp_path, dict.fromkeys(kept + litter, "text"))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert walk(tmp_path, [tmp_path / "out"]) == [tmp_path / n for n in [*kept, "loop"]]
    with pytest.warns(UserWarning, match="loop was not entered"):
        assert load_corpus(tmp_path) == ["text"] * 4
