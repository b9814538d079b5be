"""Which model `course index` should use, and how long one `course search` takes."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import print_header, print_machine, print_race, print_row
from course_utils.data import load_code_task, load_search_task, load_story_task
from course_utils.retrieval import evaluate_index, index_folder, interval
from course_utils.retrieval.documents.models import INDEX_MODEL

MODELS = ["all-MiniLM-L6-v2", "e5-small-v2", "granite-embedding-small-english-r2"]
QUESTIONS, FILES = 600, 680  # of each task, at most. BoolQ's then make 1,000 passages
QUERY = "do the tides follow the moon"
PEER = """
import sys, numpy as np, sentence_transformers as st
vectors = np.load(sys.argv[1])["vectors"]
model = st.SentenceTransformer(sys.argv[2], device="cpu")
query = model.encode("query: " + sys.argv[3])
print(np.argsort(-vectors @ query)[:5])
"""


def folders(scratch: Path) -> Iterator[tuple[Path, dict[str, str]]]:
    """Each task as files, whose names say nothing, and its questions' right files."""
    for name, suffix, task in [
        ("BoolQ", "txt", load_search_task()),
        ("Stories", "txt", load_story_task()),
        ("Code", "py", load_code_task()),
    ]:
        (folder := scratch / name).mkdir()
        for n, text in enumerate(task.passages[:FILES]):
            (folder / f"{n}.{suffix}").write_text(text, "utf-8")
        pairs = zip(task.questions, task.answers, strict=True)
        asked = [(question, f"{n}.{suffix}") for question, n in pairs if n < FILES]
        drawn = np.random.default_rng(0).permutation(len(asked))[:QUESTIONS]
        yield folder, dict(asked[n] for n in drawn)


def models(scratch: Path) -> None:
    tasks, scores, seconds = dict(folders(scratch)), {}, dict.fromkeys(MODELS, 0.0)
    for model in MODELS:
        for folder, questions in tasks.items():
            index, start = scratch / f"{folder.name}-{model}", time.process_time()
            index_folder(folder, index, model)
            seconds[model] += time.process_time() - start
            methods = ["dense", "bm25", "hybrid"] if model in INDEX_MODEL else ["dense"]
            result = evaluate_index(index, questions, methods)
            for method in methods:
                scores[model, method, folder] = result.scores(method)
    print_header(
        "MRR@10", *(f.name for f in tasks), "Gain over MiniLM", "Time to index"
    )
    for model, method in dict.fromkeys(key[:2] for key in scores):
        own = [scores[model, method, folder] for folder in tasks]
        first = [scores[MODELS[0], "dense", folder] for folder in tasks]
        gain = interval(np.concatenate(own) - np.concatenate(first))
        print_row(
            f"{model}, {method}",
            *(f"{values.mean():.3f}" for values in own),
            "{:+.3f} ({:+.3f} to {:+.3f})".format(*gain),
            f"{seconds[model] / seconds[MODELS[0]]:.1f}×",
        )


def cpu_seconds(*arguments: object) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return used() - before


def one_search(scratch: Path) -> None:
    folder, _ = next(folders(scratch))
    report = index_folder(folder, index := scratch / "index")
    print_header(
        f"{report.passages:,} passages", "Ours (CPU s)", "Peer", "Ratio (range)"
    )
    search = ["-m", "course_utils", "search", index, QUERY]
    peers = {
        "Beside the same through torch": [*search, "--model", INDEX_MODEL],
        "Beside sentence-transformers": ["-c", PEER, index, INDEX_MODEL, QUERY],
    }
    for label, peer in peers.items():
        cpu_seconds(*peer)  # so that nothing is left to download
        print_race(
            label, [(cpu_seconds(*search), cpu_seconds(*peer)) for _ in range(5)]
        )


def main() -> None:
    print_machine("torch", "numpy", "sentence-transformers")
    for part in (models, one_search):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))


if __name__ == "__main__":
    main()
