"""WordPiece, judged by Hugging Face's `tokenizers`."""

import pickle
import unicodedata

import pytest
from tokenizers import BertWordPieceTokenizer, Tokenizer

from course_utils.data import fetch
from course_utils.tokenization import (
    Alignment,
    WordPiece,
    load_tokenizer,
    pair_scores,
    train_wordpiece,
)
from course_utils.tokenization.pieces import valid_unicode
from tests.tokenization.texts import EDGE_CASES, assigned_characters, random_texts


def in_scope(character):
    """The scope that docs/tokenizers.md states."""
    then = unicodedata.ucd_3_2_0.category(character)
    now = unicodedata.category(character)
    if then == "Cn":  # added since Unicode 3.2
        return now not in ("Mn", "Cf") and not now.startswith("P")
    return character not in "\u166d\u1734\u1885\u1886"


@pytest.fixture(scope="module", params=["uncased", "cased", "multilingual-cased"])
def pair(request):
    name = f"bert-base-{request.param}"
    peer = Tokenizer.from_file(str(fetch(name) / "tokenizer.json"))
    peer.encode_special_tokens = True  # that is: as ordinary text
    return load_tokenizer(f"google-bert/{name}"), peer


def differing(pair, texts):
    ours, peer = pair
    expected = peer.encode_batch_fast(
        list(map(valid_unicode, texts)), add_special_tokens=False
    )
    return [t for t, e in zip(texts, expected, strict=True) if ours.encode(t) != e.ids]


def test_ids_equal_the_references_on_the_corpus(pair, corpus):
    assert differing(pair, corpus) == []


def test_ids_equal_the_references_on_parallel_text_and_edge_cases(pair, translations):
    assert differing(pair, [*translations, *EDGE_CASES.values()]) == []


def test_ids_equal_the_references_for_every_character_in_scope(pair):
    texts = [f"a{c}b {c}" for c in assigned_characters() if in_scope(c)]
    assert len(texts) > 280_000
    assert differing(pair, texts) == []


def test_offsets_and_words_equal_the_references(pair, translations, corpus):
    ours, peer = pair
    awkward = [text for text in random_texts(3000) if all(map(in_scope, text))]
    texts = [*translations, *corpus[300:600], *awkward]
    encodings = peer.encode_batch(texts, add_special_tokens=False)
    for text, e in zip(texts, encodings, strict=True):
        assert ours.align(text) == Alignment(e.ids, e.offsets, e.word_ids), ascii(text)


def test_a_special_token_stays_text_unless_allowed(pair):
    ours, _ = pair
    mask = ours.special_tokens["[MASK]"]
    assert mask not in ours.encode("a [MASK].")
    assert ours.encode("a [MASK].", allowed_special="all")[1] == mask
    with pytest.raises(ValueError, match="Id -1 is not in the vocabulary"):
        ours.decode([-1])


def test_the_score_prefers_a_rare_faithful_pair_to_a_common_one():
    scores = pair_scores({("a", "b"): 9, ("a", "c"): 9, ("q", "u"): 2})
    assert scores == {("a", "b"): 1 / 18, ("a", "c"): 1 / 18, ("q", "u"): 1 / 2}


def test_training_compresses_like_the_production_trainer(corpus):
    training, held_out = corpus[300:2300], " ".join(corpus[2300:2800])
    ours = train_wordpiece(training, 3000)
    peer = BertWordPieceTokenizer()
    peer.train_from_iterator(training, vocab_size=3000, show_progress=False)
    assert len(ours.id_of) == ours.vocab_size == 3000
    assert len(ours.encode(held_out)) == pytest.approx(
        len(peer.encode(held_out).ids), rel=0.02
    )
    assert "[UNK]" not in ours.tokenize(" ".join(training))


def test_a_trained_tokenizer_survives_saving_and_pickling(corpus, tmp_path):
    trained = train_wordpiece(corpus[:2], 500, lowercase=False)
    trained.save(tmp_path / "mine.json")
    for copy in (
        load_tokenizer(tmp_path / "mine.json"),
        pickle.loads(pickle.dumps(trained)),
    ):
        assert copy.encode(corpus[3]) == trained.encode(corpus[3])
    assert trained.decode(trained.encode("Congress assembled")) == "Congress assembled"


def test_impossible_vocabularies_are_refused():
    with pytest.raises(ValueError, match="at least 11"):
        train_wordpiece(["abc"], 10)
    with pytest.raises(ValueError, match=r"\[UNK\]"):
        WordPiece(["a"], lowercase=True)


def test_lower_coverage_gives_up_only_the_rarest_characters():
    text = "abab " * 99 + "ac 猫"
    assert train_wordpiece([text], 50).tokenize("ac 猫") == ["ac", "猫"]
    fewer = train_wordpiece([text], 50, coverage=0.99)
    assert fewer.tokenize("abab ac 猫") == ["abab", "[UNK]", "[UNK]"]
