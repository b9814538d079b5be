import random
import tracemalloc
from itertools import pairwise, product, repeat

import pytest

from course_utils.data import read_text
from course_utils.tokenization import (
    PATTERNS,
    Unigram,
    load_tokenizer,
    train_byte_bpe,
)
from course_utils.tokenization.streaming import in_batches
from tests.tokenization.texts import EDGE_CASES, random_texts, with_every_piece


@pytest.mark.parametrize("allowed", [(), "all"])
def test_the_ids_do_not_depend_on_where_blocks_end(ours, allowed):
    rng = random.Random(0)
    for text in [*EDGE_CASES.values(), *random_texts(3000, seed=1)]:
        cuts = [0, *sorted(rng.choices(range(len(text) + 1), k=3)), len(text)]
        whole = ours.encode(text, allowed_special=allowed)
        for blocks in (list(text), [text[a:b] for a, b in pairwise(cuts)]):
            streamed = ours.encode_stream(blocks, allowed_special=allowed)
            assert list(streamed) == whole, ascii(blocks)


def test_every_short_text_settles_into_the_right_pieces(name):
    texts = ["".join(letters) for letters in product("lA中' \n1/", repeat=5)]
    tokenizer = with_every_piece(texts, PATTERNS[name])
    for text in texts:
        streamed = tokenizer.encode_stream([text[:4], text[4:]])
        assert list(streamed) == tokenizer.encode(text)


def test_a_special_token_that_begins_a_longer_one_waits_for_the_rest():
    tokenizer = train_byte_bpe(["ab"], 260, special_tokens=["<a>", "<a>b", "bb"])
    for parts in product(["<a>", "b", " ", "<"], repeat=5):
        streamed = tokenizer.encode_stream(parts, allowed_special="all")
        assert list(streamed) == tokenizer.encode("".join(parts), allowed_special="all")


def test_a_file_has_the_ids_of_its_text(ours, peer, corpus, tmp_path):
    file = tmp_path / "speeches.txt"
    file.write_text("\n\n".join(corpus[:20]), encoding="utf-16", newline="\r\n")
    assert list(ours.encode_file(file)) == peer.encode_ordinary(read_text(file))


@pytest.mark.parametrize("unit", ["word {} ", "中文{}。", '{{"id":{}}},'])
def test_memory_does_not_grow_with_the_file(unit, tmp_path):
    tokenizer = train_byte_bpe(["word 12"], 260)
    peaks = []
    for count in (30_000, 300_000):
        file = tmp_path / "text.txt"
        file.write_text("".join(map(unit.format, range(count))), encoding="utf-8")
        tracemalloc.start()
        assert sum(1 for _ in tokenizer.encode_file(file)) > count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_one_endless_piece_is_not_rescanned_at_every_block():
    scanned = []

    def settle(text):
        scanned.append(len(text))
        return [], text

    list(in_batches(repeat("a" * 100, 1000), settle, lambda text: []))
    assert 100_000 < sum(scanned) < 4 * 100_000


def test_an_unknown_pattern_refuses_to_stream():
    tokenizer = train_byte_bpe(["ab"], 257, pattern=r"(?s).+")
    with pytest.raises(ValueError, match="Streaming needs"):
        tokenizer.encode_stream(["ab"])


@pytest.mark.parametrize("model", ["t5-small", "bert-base-uncased"])
@pytest.mark.parametrize("size", [7, 4_096])
def test_wordpiece_and_unigram_stream_to_the_same_ids(
    model, size, corpus, translations
):
    text = " ".join(
        [*corpus[240:243], *translations[::20], *EDGE_CASES, *random_texts(300)]
    )
    tokenizer = load_tokenizer(model)
    blocks = (text[i : i + size] for i in range(0, len(text), size))
    assert list(tokenizer.encode_stream(blocks)) == tokenizer.encode(text)


def test_a_unigram_token_may_span_the_place_where_a_stream_was_cut():
    tokenizer = Unigram({"▁": -1, "a": -1, "a▁a": -1})
    assert list(tokenizer.encode_stream(["a", " a"])) == tokenizer.encode("a a")
