"""Encoding and searching, beside sentence-transformers, FAISS and bm25s."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import bm25s
import numpy as np
from sentence_transformers import SentenceTransformer
from threadpoolctl import threadpool_info

from benchmarks.harness import (
    print_header,
    print_machine,
    print_race,
    print_row,
    race,
    timed,
)
from course_utils.data import load_search_task
from course_utils.embeddings import load_gpt2_tables, unit
from course_utils.environment import run_apart
from course_utils.retrieval import (
    BM25,
    FlatIndex,
    IVFIndex,
    QuantisedIndex,
    SentenceEncoder,
    overlap,
    terms,
)
from course_utils.retrieval.encoder import DEFAULT_MODEL


def encoding() -> None:
    task = load_search_task()
    ours, peer = SentenceEncoder(), SentenceTransformer(DEFAULT_MODEL, device="cpu")
    for label, texts in [
        ("Encode 200 passages", task.passages[:200]),
        ("Encode 1,000 questions", task.questions[:1_000]),
    ]:
        assert (ours.encode(texts[:9]) * peer.encode(texts[:9])).sum(1).min() > 0.9999
        race(label, partial(ours.encode, texts), partial(peer.encode, texts), rounds=5)


def keywords() -> None:
    task = load_search_task()

    def index_with_bm25s() -> bm25s.BM25:
        index = bm25s.BM25()
        index.index([terms(text) for text in task.passages], show_progress=False)
        return index

    def search_with_bm25s() -> np.ndarray:
        queries = [terms(text) for text in task.questions]
        return np.asarray(peer.retrieve(queries, k=10, show_progress=False).scores)

    ours, peer = BM25(task.passages), index_with_bm25s()
    search = partial(ours.search, task.questions)
    assert np.allclose(search().scores, search_with_bm25s(), atol=1e-4)
    race("BM25, index 2,938 passages", lambda: BM25(task.passages), index_with_bm25s, 5)
    race("BM25, 3,270 queries", search, search_with_bm25s, rounds=5)


Trial = tuple[float, np.ndarray]  # the median seconds of a search, and the ids found


def trial(search: Callable[[], Sequence[Any]]) -> Trial:
    runs = [timed(search) for _ in range(3)]
    return float(np.median([seconds for seconds, _ in runs])), runs[0][1][1]


def with_faiss(
    kind: str,
    table: np.ndarray,
    batches: list[np.ndarray],
    probes: Sequence[int] = (0,),
) -> list[Trial]:
    """For `run_apart`: on macOS, FAISS may crash in a process that has torch."""
    import faiss

    index = faiss.index_factory(table.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    index.train(table)
    index.add(table)
    trials = []
    for count in probes:
        if count:
            faiss.extract_index_ivf(index).nprobe = count
        trials += [trial(partial(index.search, batch, 10)) for batch in batches]
    return trials


def be_fair_to_faiss() -> None:
    """Its OpenBLAS is older than NumPy's, and takes a new processor for a slow one."""
    for library in threadpool_info():
        if processor := library.get("architecture"):
            os.environ.setdefault("OPENBLAS_CORETYPE", processor)


def vectors() -> None:
    be_fair_to_faiss()
    table = unit(load_gpt2_tables()[0])
    queries = table[np.random.default_rng(0).choice(len(table), 1_000, replace=False)]
    ours, batches = (
        FlatIndex(table),
        {"1,000 queries": queries, "one query": queries[:1]},
    )
    times: dict[str, list[tuple[float, float]]] = {label: [] for label in batches}
    for _ in range(5):
        theirs = run_apart(with_faiss, "Flat", table, list(batches.values()))
        for (label, batch), (seconds, _) in zip(batches.items(), theirs, strict=True):
            times[label].append((trial(partial(ours.search, batch))[0], seconds))
    for label in batches:
        print_race(f"Exact search, {label}", times[label], digits=3)

    def row(label: str, found: Trial) -> None:
        recall = overlap(found[1], exact)
        print_row(label, f"{recall:.3f}", f"{exact_seconds / found[0]:.1f}×")

    print_header("Index", "Recall@10", "Speed-up over our exact search")
    lists, counts = IVFIndex(table), (8, 32, 64)
    theirs = run_apart(with_faiss, "IVF256,Flat", table, [queries], counts)
    exact_seconds, exact = trial(partial(ours.search, queries))
    for probes, their_trial in zip(counts, theirs, strict=True):
        search = partial(lists.search, queries, probes=probes)
        row(f"Our IVF, {probes} of 256 lists", trial(search))
        row(f"FAISS's IVF, {probes} of 256 lists", their_trial)
    for bits in (8, 4):
        rounded = QuantisedIndex(table, bits)
        row(f"Ours, {bits} bits", trial(partial(rounded.search, queries)))


def main() -> None:
    print_machine("torch", "sentence-transformers", "faiss-cpu", "bm25s")
    print_header("Work", "Ours (s)", "Peer (s)", "Ratio (range)")
    encoding()
    keywords()
    vectors()


if __name__ == "__main__":
    main()
