"""WordPiece and Unigram beside peers: `python -m benchmarks.wordpiece_unigram`."""

import io
from functools import partial

import sentencepiece
from tokenizers import Tokenizer

from benchmarks.harness import print_header, print_machine, race, sample_corpus
from course_utils.data import fetch, hold_out, load_wikipedia
from course_utils.tokenization import WordPiece, load_tokenizer, train_unigram

ROUNDS = 3
VOCAB_SIZE = 8000


def wordpiece(documents: list[str], name: str) -> None:
    loaded = load_tokenizer(name)
    assert isinstance(loaded, WordPiece)
    peer = Tokenizer.from_file(str(fetch(name) / "tokenizer.json"))

    def ours() -> list[list[int]]:
        cold = WordPiece(loaded.token_of.values(), loaded.lowercase)
        return list(map(cold.encode, documents))

    def theirs() -> list[list[int]]:
        encodings = peer.encode_batch_fast(documents, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    if ours() != theirs():
        raise SystemExit(f"{name}: our ids differ from the peer's")
    race(f"Encode, {name}", ours, theirs, ROUNDS)


def train_peer(documents: list[str]) -> sentencepiece.SentencePieceProcessor:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(documents),
        model_writer=model,
        vocab_size=VOCAB_SIZE,
        character_coverage=1.0,
        normalization_rule_name="identity",
        max_sentence_length=100_000,
        num_threads=2,
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def main() -> None:
    print_machine("tokenizers", "sentencepiece", "numba")
    documents = sample_corpus(20)
    print_header("Work", "Ours (s)", "Peer (s)", "Ratio (range)")
    wordpiece(documents, "bert-base-uncased")
    wordpiece(documents, "bert-base-multilingual-cased")

    t5 = load_tokenizer("t5-small")
    peer = sentencepiece.SentencePieceProcessor(str(fetch("t5-small") / "spiece.model"))
    if list(map(t5.encode, documents)) != peer.encode(documents):
        raise SystemExit("t5-small: our ids differ from the peer's")
    race(
        "Encode, t5-small",
        lambda: list(map(t5.encode, documents)),
        lambda: peer.encode(documents, num_threads=2),
        ROUNDS,
    )
    training, held_out = hold_out(load_wikipedia())
    trainers = (
        partial(train_unigram, training, VOCAB_SIZE),
        partial(train_peer, training),
    )
    race(f"Train Unigram, {VOCAB_SIZE:,} tokens", *trainers, ROUNDS)
    text = " ".join(" ".join(held_out).split())
    ours, theirs = (len(train().encode(text)) for train in trainers)
    print(f"\nHeld-out tokens: {ours:,} with our vocabulary, {theirs:,} with theirs")


if __name__ == "__main__":
    main()
