"""Timing two rivals fairly on a machine whose speed drifts."""

import gc
import os
import platform
import random
import statistics
import time
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import TypeVar

from course_utils.data import load_corpus

Result = TypeVar("Result")


def sample_corpus(megabytes: float) -> list[str]:
    """Documents drawn from the whole corpus with a fixed seed, up to a size."""
    documents = load_corpus()
    random.Random(0).shuffle(documents)
    size = 0
    for count, document in enumerate(documents, start=1):
        size += len(document.encode())
        if size >= megabytes * 1e6:
            return documents[:count]
    return documents


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    gc.collect()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(
    label: str,
    ours: Callable[[], object],
    peer: Callable[[], object],
    rounds: int,
    digits: int = 2,
) -> None:
    """Run the two in turn, and print median seconds and the ratio within a round."""
    times = [(timed(ours)[0], timed(peer)[0]) for _ in range(rounds)]
    print_race(label, times, digits)


def print_race(label: str, times: list[tuple[float, float]], digits: int = 2) -> None:
    """From our seconds and the peer's, in each round."""
    ratios = [our_time / peer_time for our_time, peer_time in times]
    our_median, peer_median = map(statistics.median, zip(*times, strict=True))
    ratio = f"{statistics.median(ratios):.2f} ({spread(ratios)})"
    print_row(label, f"{our_median:.{digits}f}", f"{peer_median:.{digits}f}", ratio)


def spread(values: Iterable[float]) -> str:
    """The lowest and the highest of several runs."""
    shown = [f"{value:.2f}" for value in sorted(values)]
    return shown[0] if shown[0] == shown[-1] else f"{shown[0]} to {shown[-1]}"


def print_machine(*packages: str) -> None:
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    print(f"{cores}, Python {platform.python_version()}, {versions}")


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
