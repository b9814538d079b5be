from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from course_utils.tokenization import (
    WORD_PATTERN,
    WordTokenizer,
    split_words,
    train_word_tokenizer,
    unknown_rates,
    vocabulary_growth,
)


def test_apostrophes_and_accents_stay_inside_their_word():
    text = "'Don’t,' said cafe\u0301's हिन्दी..."
    expected = ["'", "Don’t", ",", "'", "said", "cafe\u0301's", "हिन्दी", ".", ".", "."]
    assert split_words(text) == expected


@given(st.text(st.characters(exclude_characters="\x1c\x1d\x1e\x1f")))
def test_splitting_loses_only_white_space(text):
    assert "".join(split_words(text)) == "".join(text.split())


def test_ids_equal_those_of_a_hugging_face_word_tokenizer(corpus):
    ours = train_word_tokenizer(corpus[:50], 3000)
    peer = Tokenizer(models.WordLevel(ours.id_of, unk_token="<|unk|>"))
    # Its regex engine counts ½ and ² as \w, so say what Unicode and `regex` mean by it.
    pattern = WORD_PATTERN.replace(r"\w", r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]")
    peer.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
    assert ours.vocab_size == 3000
    for text in corpus[200:210]:
        assert ours.encode(text) == peer.encode(text).ids


def test_documents_are_closed_by_a_token_that_text_cannot_spell():
    tokenizer = WordTokenizer(["a", "b"])
    ids = tokenizer.encode_documents(["a c", "b"])
    assert tokenizer.decode(ids) == "a <|unk|> <|endoftext|> b <|endoftext|>"
    assert tokenizer.id_of["<|endoftext|>"] not in tokenizer.encode("<|endoftext|>")
    with pytest.raises(ValueError, match="Id 4 is not in the vocabulary"):
        tokenizer.decode([4])


@pytest.mark.parametrize("size", [0, 100, 10**6])
def test_the_unknown_rate_is_what_the_tokenizer_shows(corpus, size):
    counts = [Counter(split_words(text)) for text in corpus[:2]]
    ids = train_word_tokenizer(corpus[:1], size + 2).encode(corpus[1])
    assert unknown_rates(*counts, [size])[size] == pytest.approx(
        ids.count(0) / len(ids)
    )


@given(st.lists(st.sampled_from("abcdefg")))
def test_growth_counts_the_distinct_words_so_far(words):
    growth = vocabulary_growth(words)
    assert len(words) in growth
    assert growth == {read: len(set(words[:read])) for read in growth}
