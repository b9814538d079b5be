from collections import Counter

import numpy as np
import pytest
import torch

from course_utils.data import load_senses, sample_senses
from course_utils.transformer import control_labels, probe, probe_mix
from course_utils.transformer.probing.probes import fit_linear

DICE = torch.Generator().manual_seed(0)
LABELS = [n % 3 for n in range(600)]
NOISE = torch.randn(3, 600, 80, generator=DICE)
SIGNAL = torch.randn(3, 80, generator=DICE)[LABELS]


def test_the_fit_is_penalised_least_squares():
    X = NOISE[0].double()
    A = np.vstack([X, np.sqrt(80) * np.eye(80)])
    B = np.vstack([np.eye(3)[LABELS], np.zeros((80, 3))])
    np.testing.assert_allclose(
        fit_linear(X, torch.tensor(LABELS)), np.linalg.lstsq(A, B)[0], atol=1e-9
    )


def test_a_probe_finds_a_signal_and_nothing_in_noise():
    assert probe(NOISE[0] + SIGNAL + 50, LABELS) > 0.98
    assert probe(NOISE[0], LABELS) == pytest.approx(1 / 3, abs=0.06)


def test_holding_out_whole_words_stops_memorising():
    words = [n // 10 for n in range(600)]
    X, nonsense = NOISE[0][words], control_labels(words, LABELS)
    assert probe(X, nonsense) > 0.9 > 0.55 > probe(X, nonsense, words)


def test_the_mix_favours_the_layer_that_knows():
    accuracy, shares = probe_mix(
        NOISE + torch.tensor([0, 0.4, 0])[:, None, None] * SIGNAL, LABELS
    )
    assert shares[1] > 0.7 and accuracy > 0.9


def test_the_sample_of_senses_is_balanced_and_labelled_as_wordnet_has_it():
    sample = sample_senses()
    assert Counter(s.part_of_speech for s in sample) == {
        "noun": 700,
        "verb": 700,
        "adjective": 300,
        "adverb": 300,
    }
    assert set(Counter(s.meaning for s in sample if s.meaning).values()) == {100}
    banks = {s.part_of_speech: s for s in load_senses() if s.word == "bank"}
    assert set(banks) == {"noun", "verb"}
    assert {s.part_of_speech for s in sample if s.meaning == "person"} == {"noun"}
    assert {s.part_of_speech for s in sample if s.meaning == "moving"} == {"verb"}
