from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from course_utils.tokenization import (
    PATTERNS,
    apply_merges,
    count_pairs,
    learn_merges,
    learn_merges_fast,
    split_pieces,
    train_byte_bpe,
    train_classic_bpe,
)
from tests.tokenization.texts import random_texts

TOY = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
# Few letters and small counts, so that ties and overlapping runs are everywhere.
tiny_corpora = st.dictionaries(
    st.text("abc", max_size=14).map(tuple), st.integers(1, 3), max_size=8
)


def as_bytes(text):
    return tuple(bytes([value]) for value in text.encode())


def test_the_customary_example_gives_the_customary_merges():
    toy = train_classic_bpe(TOY, 9)
    tokens = "es est est</w> lo low ne new newest</w> low</w>"
    assert [merge.token for merge in toy.merges] == tokens.split()
    assert [merge.count for merge in toy.merges] == [9, 9, 9, 7, 7, 6, 6, 6, 5]
    assert len(toy.alphabet) == 11
    assert toy.split("lowest") == ["low", "est</w>"]
    assert toy.split("newer") == ["new", "e", "r", "</w>"]
    assert toy.split("powest") == ["<|unk|>", "o", "w", "est</w>"]


def test_the_order_of_merges_decides_the_split():
    merges = "g+a t+o ga+to o+s i+to c+a s+a ca+sa p+e r+r pe+rr"
    pairs = [tuple(merge.split("+")) for merge in merges.split()]
    assert apply_merges(tuple("gatos"), pairs) == ("gato", "s")
    assert apply_merges(tuple("casita"), pairs) == ("ca", "s", "i", "t", "a")


def test_overlapping_pairs_all_count():
    assert count_pairs({tuple("zzzzz"): 1}) == {("z", "z"): 4}


@pytest.mark.parametrize("learn", [learn_merges, learn_merges_fast])
def test_a_tie_goes_to_the_pair_met_first(learn):
    for first, second in ("zy", "ab"), ("ab", "zy"):
        assert learn({tuple(first): 2, tuple(second): 2}, 1)[0].token == first


@given(tiny_corpora, st.integers(0, 60))
def test_the_fast_trainer_equals_the_plain_one(words, steps):
    assert learn_merges_fast(words, steps) == learn_merges(words, steps)


def test_byte_training_equals_the_plain_trainer_on_real_text(corpus):
    texts = corpus[300:330]
    words = Counter(as_bytes(piece) for text in texts for piece in split_pieces(text))
    plain = [merge.token for merge in learn_merges(words, 400)]
    assert list(train_byte_bpe(texts, 656).ranks)[256:] == plain


@given(st.lists(st.text("abé", max_size=14), max_size=8), st.text("abé", max_size=20))
def test_encoding_by_rank_equals_replaying_the_merges(texts, word):
    merges = learn_merges(Counter(map(as_bytes, texts)), 20)
    tokenizer = train_byte_bpe(texts, 276)
    replayed = apply_merges(as_bytes(word), [merge.pair for merge in merges])
    assert tuple(tokenizer.token_bytes(tokenizer.encode(word))) == replayed


def test_training_ends_when_pairs_run_out_and_says_it_is_done():
    reports = []
    tokenizer = train_byte_bpe(["abab"], 1000, progress=lambda *r: reports.append(r))
    assert (tokenizer.vocab_size, tokenizer.encode("abab")) == (258, [257])
    assert reports[-1] == (2, 2)
    assert train_byte_bpe([], 1000).vocab_size == 256


def test_special_tokens_count_toward_the_size(corpus):
    tokenizer = train_byte_bpe(corpus[0], 300, special_tokens=["<s>", "<s>>"])
    assert (tokenizer.vocab_size, len(tokenizer.ranks)) == (300, 298)
    assert tokenizer.encode("<s>><s>", allowed_special="all") == [299, 298]
    with pytest.raises(ValueError, match="at least 257"):
        train_byte_bpe(["a"], 256, special_tokens=["<s>"])


def test_compression_is_that_of_the_production_trainer(corpus):
    training, held_out = corpus[300:2300], "\n".join(corpus[2300:2800])
    peer = Tokenizer(models.BPE())
    peer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=3000, initial_alphabet=alphabet)
    peer.train_from_iterator(training, trainer)
    ours = len(train_byte_bpe(training, 3000).encode(held_out))
    assert ours == pytest.approx(len(peer.encode(held_out).ids), rel=0.005)


def test_a_trained_tokenizer_exports_to_tiktoken_with_the_same_ids(name, corpus):
    tokenizer = train_byte_bpe(
        corpus[300:800], 2000, pattern=PATTERNS[name], special_tokens=["<|endoftext|>"]
    )
    exported = tokenizer.to_tiktoken()
    for text in [*corpus[800:1000], *random_texts(1000)]:
        ids = tokenizer.encode(text, allowed_special="all")
        assert ids == exported.encode(text, allowed_special="all")


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [(r"\w+", "would be lost"), (r"(a)|.", "captures"), ("[", "not a valid pattern")],
)
def test_a_pattern_that_would_lose_text_is_refused(pattern, complaint):
    with pytest.raises(ValueError, match=complaint):
        train_byte_bpe(["a b"], 300, pattern=pattern)
