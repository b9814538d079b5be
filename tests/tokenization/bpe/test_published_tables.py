"""Our encoder with OpenAI's tables, judged by tiktoken."""

import random

import numpy as np
import pytest

from course_utils.data import load_wikipedia
from course_utils.tokenization import load_tokenizer, merge_by_rank, split_pieces
from tests.tokenization.texts import EDGE_CASES, assigned_characters, random_texts


def test_ids_equal_tiktokens_on_the_corpus(ours, peer, corpus):
    texts = corpus + load_wikipedia("es") + load_wikipedia("fr")
    assert [t for t in texts if ours.encode(t) != peer.encode_ordinary(t)] == []


@pytest.mark.parametrize("text", EDGE_CASES.values(), ids=EDGE_CASES)
def test_ids_equal_tiktokens_on_edge_cases(ours, peer, text):
    assert ours.encode(text) == peer.encode_ordinary(text)


def test_random_text_has_tiktokens_ids_and_decodes_to_itself(ours, peer):
    for text in random_texts(20_000):
        ids = ours.encode(text)
        assert ids == peer.encode_ordinary(text), ascii(text)
        assert ours.decode(ids) == text
        special = ours.encode(text, allowed_special="all")
        assert special == peer.encode(text, allowed_special="all"), ascii(text)


def test_every_assigned_character_has_tiktokens_ids_among_any_neighbours(ours, peer):
    characters = assigned_characters()
    for start in range(0, len(characters), 500):
        text = "".join(
            f"a{c}a {c}The A{c}'s'{c}e1{c}1!{c}\n{c}\n"
            for c in characters[start : start + 500]
        )
        same = ours.encode(text) == peer.encode_ordinary(text)
        assert same, f"within 500 characters of U+{ord(characters[start]):04X}"


def test_decoding_inverts_encoding_for_every_code_point(ours):
    text = "".join(chr(n) for n in range(0x110000) if not 0xD800 <= n <= 0xDFFF)
    same = ours.decode(ours.encode(text)) == text
    assert same


def test_the_tables_are_tiktokens(ours, peer):
    assert ours.vocab_size == peer.n_vocab
    assert set(ours.special_tokens) == peer.special_tokens_set
    ids = [*ours.ranks.values(), *ours.special_tokens.values()]
    assert ours.token_bytes(ids) == peer.decode_tokens_bytes(ids)


def test_the_plain_merger_gives_the_same_tokens(ours, corpus):
    texts = [*random.Random(0).sample(corpus[300:], 500), *random_texts(500)]
    for text in texts:
        pieces = [piece.encode() for piece in split_pieces(text, ours.pattern)]
        plain = [
            token
            for piece in pieces
            for token in (
                [piece] if piece in ours.ranks else merge_by_rank(piece, ours.ranks)
            )
        ]
        assert plain == ours.token_bytes(ours.encode(text))


@pytest.mark.parametrize("unit", ["a", "A", " ", "\n ", "9", "中", "ab"])
def test_a_long_run_has_tiktokens_ids(ours, peer, unit):
    same = ours.encode(unit * 100_000) == peer.encode_ordinary(unit * 100_000)
    assert same


def test_a_million_spaces_before_a_letter_come_back(ours):
    text = " " * 1_000_000 + "a"
    ids = ours.encode(text)
    assert ids[-1:] == ours.encode(" a")
    same = ours.decode(ids) == text
    assert same


def test_a_special_token_stays_text_unless_allowed(ours):
    token = "<|endoftext|>"
    special = ours.special_tokens[token]
    assert special not in ours.encode(f"a{token}b")
    for allowed in ("all", token, {token}):
        ids = ours.encode(f"a{token}b", allowed_special=allowed)
        assert ids == [*ours.encode("a"), special, *ours.encode("b")]
        assert ours.decode(ids) == f"a{token}b"
    with pytest.raises(ValueError, match="not a special token"):
        ours.encode("a", allowed_special={"[SEP]"})


def test_allowing_one_special_token_does_not_allow_the_rest():
    tokenizer = load_tokenizer("cl100k_base")
    text = "<|fim_prefix|>"
    assert tokenizer.encode(text, allowed_special="<|endoftext|>") == tokenizer.encode(
        text
    )
    with pytest.raises(ValueError, match=r"Id 100256 .* some left unused"):
        tokenizer.decode([100256])


def test_an_id_outside_the_vocabulary_is_named(ours):
    for bad in (-1, ours.vocab_size):
        with pytest.raises(ValueError, match=f"Id {bad} is not in the vocabulary"):
            ours.decode([5, bad])
    for not_ids in ([1.0], [[1]], "12"):
        with pytest.raises(TypeError, match="integer ids"):
            ours.decode(not_ids)


def test_a_part_of_a_character_decodes_as_tiktoken_has_it(ours, peer):
    for i in np.array(ours.encode("🙂𒀀")):
        assert ours.decode([i]) == peer.decode([int(i)])


def test_bytes_are_not_text(ours):
    with pytest.raises(TypeError, match="not bytes"):
        ours.encode(b"hello")


def test_a_hub_name_loads_and_an_unknown_name_lists_the_known_ones():
    assert load_tokenizer("openai-community/gpt2").ranks == load_tokenizer("gpt2").ranks
    with pytest.raises(ValueError, match="gpt2, cl100k_base, o200k_base"):
        load_tokenizer("cl100")
