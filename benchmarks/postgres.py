"""Search in pgvector beside exact search, among 100,000 vectors of real text."""

import random
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import print_header, print_machine, print_row, timed
from course_utils.data import load_corpus, load_search_task
from course_utils.retrieval import Passage, overlap
from course_utils.retrieval.documents.address import read_address
from course_utils.retrieval.documents.index_file import IndexFile
from course_utils.retrieval.documents.models import choose_encoder
from course_utils.retrieval.documents.postgres import EF_SEARCH, Postgres
from course_utils.retrieval.documents.store import Contents, Store, Vectors
from tools.postgres import throwaway_server

PASSAGES, QUERIES = 100_000, 300
EXACT = 1_001  # asked for more than HNSW can give, the server reads every row


def make_contents() -> tuple[Contents, Vectors]:
    """WordNet's definitions and BoolQ's questions, by the default model."""
    texts = random.Random(0).sample(sorted(set(load_corpus("wordnet"))), PASSAGES)
    encoder, about = choose_encoder(None, None, "")
    passages = [Passage(f"{n}.txt", "line 1", text) for n, text in enumerate(texts)]
    queries = encoder.encode_query(load_search_task().questions[:QUERIES])
    return Contents(about, passages, encoder.encode_document(texts)), queries


def search(
    store: Store, queries: Vectors, k: int = 10
) -> tuple[float, list[list[int]]]:
    """The median milliseconds, each query in its own transaction, and the best ten."""

    def one(query: Vectors) -> list[int]:
        with store.reading():
            return list(store.nearest(query, k))[:10]

    times, found = [], []
    for query in queries:
        start = time.perf_counter()
        found.append(one(query))
        times.append(time.perf_counter() - start)
    return 1e3 * float(np.median(times)), found


def compare(contents: Contents, queries: Vectors) -> None:
    with (
        TemporaryDirectory() as folder,
        throwaway_server("shared_buffers=1GB") as address,
        closing(Postgres(*read_address(address))) as database,
    ):
        file = IndexFile(Path(folder))
        stores: dict[str, Store] = {"the file": file, "the database": database}
        for label, store in stores.items():
            seconds, _ = timed(partial(store.write, contents, afresh=True))
            print(f"Writing {label}: {seconds:.0f} s")
        exact_time, exact = search(file, queries)

        def row(label: str, ms: float, found: list[list[int]]) -> None:
            recall = f"{overlap(found, exact):.3f}"
            print_row(label, recall, f"{ms:.1f}", f"{ms / exact_time:.2f}")

        print_header("Search", "Recall@10", "A query (ms)", "Ratio")
        row("Exact, in the file, once it is in memory", exact_time, exact)
        row("Exact, in PostgreSQL", *search(database, queries, EXACT))
        for database.ef_search in sorted({40, 100, 200, 400, 800, EF_SEARCH}):
            row(
                f"HNSW, `ef_search` of {database.ef_search}", *search(database, queries)
            )


if __name__ == "__main__":
    print_machine("psycopg", "pgvector", "numpy")
    compare(*make_contents())
