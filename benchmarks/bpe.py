"""Byte-level BPE beside tiktoken and tokenizers: `python -m benchmarks.bpe`."""

import argparse
import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import riptoken
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from benchmarks.harness import (
    print_header,
    print_machine,
    print_row,
    race,
    sample_corpus,
    spread,
    timed,
)
from course_utils.data import load_parallel
from course_utils.tokenization import (
    PATTERNS,
    ByteBPE,
    load_tiktoken,
    load_tokenizer,
    train_byte_bpe,
)

VOCAB_SIZE = 256 + 16_000
SCRIPTS = [
    "Russian",
    "Greek",
    "Arabic",
    "Hindi",
    "Thai",
    "Simplified Chinese",
    "Japanese",
    "Korean",
]


def train_peer(documents: list[str]) -> None:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=VOCAB_SIZE,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(documents, trainer)


def encoders(name: str) -> list[Callable[[str], list[int]]]:
    """tiktoken's, ours and riptoken's."""
    peer = load_tiktoken(name)
    rival = riptoken.CoreBPE(peer._mergeable_ranks, {}, peer._pat_str)
    return [peer.encode_ordinary, load_tokenizer(name).encode, rival.encode_ordinary]


def ratios(name: str, texts: list[str], rounds: int) -> tuple[float, list[list[float]]]:
    """tiktoken's median seconds, and our time and riptoken's over its, by round."""
    peer, *others = runs = [partial(_each, encode, texts) for encode in encoders(name)]
    if any(run() != peer() for run in others):
        raise SystemExit(f"{name}: the ids differ from tiktoken's")
    times = np.array([[timed(run)[0] for run in runs] for _ in range(rounds)])
    return float(np.median(times[:, 0])), (times[:, 1:] / times[:, :1]).T.tolist()


def _each(encode: Callable[[str], list[int]], texts: list[str]) -> list[list[int]]:
    return list(map(encode, texts))


def encoding(documents: list[str], rounds: int) -> None:
    print_header("Work", "tiktoken (s)", "Our ratio (range)", "riptoken's")
    for name in PATTERNS:
        for label, texts in [
            (f"Encode, {name}", ["\n\n".join(documents)]),
            (f"The same, a call for each of {len(documents):,} documents", documents),
        ]:
            seconds, sides = ratios(name, texts, rounds)
            shown = (f"{np.median(side):.2f} ({spread(side)})" for side in sides)
            print_row(label, f"{seconds:.2f}", *shown)


def other_scripts(rounds: int) -> None:
    print_header("Our ratio (riptoken's)", *PATTERNS)
    pairs = load_parallel()
    for language in SCRIPTS:
        texts = ["\n".join(text for _, text in pairs[language])] * 20
        medians = (np.median(ratios(n, texts, rounds)[1], axis=1) for n in PATTERNS)
        print_row(language, *("{:.2f} ({:.2f})".format(*both) for both in medians))


def training(documents: list[str], rounds: int) -> None:
    print_header("Work", "Ours (s)", "Peer (s)", "Ratio (range)")
    race(
        "Train 16,000 merges",
        partial(train_byte_bpe, documents, VOCAB_SIZE),
        partial(train_peer, documents),
        rounds,
    )


def long_runs() -> None:
    print_header("One long run", "n", "Time at n (s)", "Time at 10 n (s)", "Growth")
    for name in PATTERNS:
        encode = load_tokenizer(name).encode
        for label, letter, n in [("letters", "a", 100_000), ("spaces", " ", 100_000)]:
            short, long = (
                min(timed(partial(encode, letter * size + "x"))[0] for _ in range(3))
                for size in (n, 10 * n)
            )
            figures = f"{short:.3f}", f"{long:.2f}", f"{long / short:.0f}×"
            print_row(f"{name}, {label}", f"{n:,}", *figures)


def stream_memory(documents: list[str]) -> None:
    print_header("File streamed (MB)", "Peak allocated (MB)")
    tokenizer = load_tokenizer("cl100k_base")
    assert isinstance(tokenizer, ByteBPE)
    with tempfile.TemporaryDirectory() as folder:
        for part in (documents[: len(documents) // 10], documents):
            file = Path(folder, "text.txt")
            file.write_text("\n\n".join(part), encoding="utf-8")
            sum(tokenizer.encode_file(file))  # so that compiling is not counted
            tracemalloc.start()
            sum(tokenizer.encode_file(file))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print_row(f"{file.stat().st_size / 1e6:.0f}", f"{peak / 1e6:.1f}")


def start_up() -> None:
    print_header("A new process imports and loads gpt2", "Time (s)")
    with tempfile.TemporaryDirectory() as empty:
        for label, loader in [
            ("Ours, the first time after installing", "load_tokenizer"),
            ("Ours, from then on", "load_tokenizer"),
            ("tiktoken", "load_tiktoken"),
        ]:
            code = f"from course_utils.tokenization import *; {loader}('gpt2')"
            environment = os.environ | {"NUMBA_CACHE_DIR": empty}
            command = [sys.executable, "-c", code]
            run = partial(subprocess.run, command, env=environment, check=True)
            print_row(label, f"{timed(run)[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=20)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print_machine("tiktoken", "riptoken", "tokenizers", "numba", "regex")
    documents = sample_corpus(options.megabytes)
    encoding(documents, options.rounds)
    other_scripts(options.rounds)
    training(documents, options.rounds)
    long_runs()
    stream_memory(documents)
    start_up()


if __name__ == "__main__":
    main()
