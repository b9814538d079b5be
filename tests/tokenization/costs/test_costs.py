import math
from random import Random

import pytest

from course_utils.data import load_parallel
from course_utils.tokenization import ByteModel, cut_patches, token_premium


def test_parallel_text_has_fifty_languages_of_real_translations():
    parallel = load_parallel()
    assert len(parallel) >= 50 and min(map(len, parallel.values())) >= 50
    assert all(a != b for pairs in parallel.values() for a, b in pairs)
    assert not any(text.isascii() for _, text in parallel["Simplified Chinese"])


def test_the_premium_is_a_ratio_of_totals():
    assert token_premium([("a", "aaa"), ("a" * 9, "a" * 9)], list).ratio == 1.2
    with pytest.raises(ValueError, match="needs pairs"):
        token_premium([], list)


def test_the_interval_holds_the_true_premium_about_19_times_in_20():
    rng, hits = Random(0), 0
    for _ in range(300):
        lengths = [rng.randint(5, 30) for _ in range(80)]
        pairs = [("a" * n, "a" * (2 * n + rng.randint(-5, 5))) for n in lengths]
        premium = token_premium(pairs, list)
        hits += premium.low <= 2 <= premium.high
    assert 0.9 < hits / 300 < 0.99


def test_entropy_is_one_bit_at_a_coin_toss_and_none_in_between():
    rng = Random(0)
    model = ByteModel(["".join(rng.choices(["cat ", "dog "], k=5000))], context=2)
    data = b"cat dog dog "
    bits = model.entropies(data)
    assert bits[4:] == pytest.approx([1, 0, 0, 0] * 2, abs=0.02)
    assert cut_patches(data, bits, 0.5) == [b"cat ", b"dog ", b"dog "]


def test_a_longer_context_predicts_held_out_text_better(corpus):
    data = corpus[30].encode()[:3000]

    def loss(context):
        model = ByteModel(corpus[:10], context)
        assert model.predict(b"\xff").sum() == pytest.approx(1)
        return -sum(math.log2(model.predict(data[:i])[b]) for i, b in enumerate(data))

    assert loss(3) < 0.6 * loss(0)
