"""Word2Vec beside gensim's: speed, quality, growth with the corpus, and memory."""

import statistics
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

from gensim.models import Word2Vec

from benchmarks.harness import print_header, print_machine, print_row, race, timed
from course_utils.embeddings import (
    WordVectors,
    load_sentences,
    score_analogies,
    score_similarity,
    train_word2vec,
)

EPOCHS, SEEDS = 10, range(3)


def train_gensim(sentences: list[list[str]], seed: int) -> WordVectors:
    settings = {"vector_size": 96, "window": 5, "negative": 5, "sample": 1e-4}
    found = Word2Vec(
        sentences, sg=1, epochs=EPOCHS, workers=2, seed=seed, **settings
    ).wv
    return WordVectors(found.index_to_key, found.vectors)


def compare(sentences: list[list[str]]) -> None:
    print_header("Seed", "Trainer", "Time (s)", "Analogies (%)", "WordSim-353")
    trainers: dict[str, Callable[..., WordVectors]] = {
        "Ours": partial(train_word2vec, sentences, epochs=EPOCHS, threads=2),
        "gensim": partial(train_gensim, sentences),
    }
    rounds = []
    for seed in SEEDS:
        results = []
        for name, train in trainers.items():
            seconds, vectors = timed(partial(train, seed=seed))
            right = 100 * score_analogies(vectors).value
            related = score_similarity(vectors, "wordsim353").value
            print_row(
                str(seed), name, f"{seconds:.1f}", f"{right:.1f}", f"{related:.3f}"
            )
            results.append((seconds, right, related))
        ours, peer = results
        rounds.append((peer[0] / ours[0], ours[1] - peer[1], ours[2] - peer[2]))
    speed, right, related = map(statistics.median, zip(*rounds, strict=True))
    gaps = f"{speed:.1f}× as fast", f"{right:+.1f}", f"{related:+.3f}"
    print_row("Median", "Ours against gensim", *gaps)


def plain_and_fast(sentences: list[list[str]]) -> None:
    train = partial(train_word2vec, sentences[:4_000], epochs=1, subsample=0, threads=1)
    print_header("Work", "Compiled (s)", "Plain (s)", "Ratio (range)")
    race("One epoch of 4,000 sentences", train, partial(train, trainer="plain"), 3)


def grow(sentences: list[list[str]]) -> None:
    def stream(times: int) -> Iterator[list[str]]:
        return (sentence for _ in range(times) for sentence in sentences)

    print_header(
        "Words",
        "One epoch (s)",
        "Tables (MB)",
        "Other peak memory (MB)",
        "Bytes a word",
    )
    for times in (1, 10):
        # min_count grows too, so that the vocabulary stays the same.
        train = partial(train_word2vec, epochs=1, min_count=5 * times, threads=2)
        seconds, _ = timed(partial(train, stream(times)))
        tracemalloc.start()
        tables = 2 * train(stream(times)).table.nbytes
        other = tracemalloc.get_traced_memory()[1] - tables
        tracemalloc.stop()
        words = times * sum(map(len, sentences))
        sizes = f"{tables / 1e6:.0f}", f"{other / 1e6:.0f}", f"{other / words:.1f}"
        print_row(f"{words / 1e6:.1f}M", f"{seconds:.1f}", *sizes)


def main() -> None:
    print_machine("gensim", "numba")
    sentences = load_sentences()
    train_word2vec(sentences[:1_000])  # compiles
    compare(sentences)
    plain_and_fast(sentences)
    grow(sentences)


if __name__ == "__main__":
    main()
