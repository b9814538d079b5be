"""Running the book's notebooks side by side, and only those that may have changed.

A run is kept in a folder of its own, with a fingerprint of each input. That record is
removed before a notebook runs and written once it has run well, so a notebook that
failed, or was interrupted, always runs again.
"""

import hashlib
import json
import multiprocessing
import os
import re
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path

import nbformat
import psutil
from filelock import FileLock
from nbclient import NotebookClient

from course_utils.data.cache import cache_dir
from course_utils.grading.batch.cells import PICTURE
from course_utils.support.atomic import write_atomically
from course_utils.support.cores import THREAD_VARIABLES, usable_cores
from tools import inputs
from tools.kernels import without_ports

CELL_SECONDS = 1_800  # to end a hang, however slow or busy the machine
NOTEBOOK_BYTES = 2 << 30
# A little memory for time, which a build can afford and Binder cannot.
TUNING = {
    # Use large pages, and keep those that a step of training frees for the next step.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:"
    "glibc.malloc.trim_threshold=268435456",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",  # keep torch's code for the last shapes
}
HERE = Path(__file__).parent
WATCHER = "__import__('sys').modules['_inputs']"  # so that no cell sees a name of ours


@dataclass(frozen=True)
class Run:
    root: Path
    page: str  # as in _toc.yml, such as chapters/02_byte_pair_encoding

    @property
    def source(self) -> Path:
        return self.root / f"{self.page}.ipynb"

    @property
    def is_project(self) -> bool:
        """If so, only its pictures are drawn: the rest is for the learner to write."""
        return self.page.startswith("exercises/project_")

    @property
    def folder(self) -> Path:
        return self.root / "_build/runs" / self.page

    @property
    def notebook(self) -> Path:
        """With its outputs."""
        return self.folder / "executed.ipynb"

    @property
    def widget_data(self) -> Path:
        return self.folder / "widget-data"

    @property
    def record(self) -> Path:
        return self.folder / "inputs.json"

    def why_run(self) -> str:
        """What has changed since its last good run. Empty if nothing has."""
        if os.environ.get("COURSE_RETRAIN"):
            return "COURSE_RETRAIN is set"
        try:
            record = json.loads(self.record.read_bytes())
        except (OSError, ValueError):
            return "it has no good run yet"
        if record["setting"] != _setting(self.root):
            return "the environment has changed"
        for kind, name, was in record["inputs"]:
            if inputs.fingerprint(kind, name) != was:
                return f"{name.removeprefix(f'{self.root}{os.sep}')} has changed"
        return ""


def bring_up_to_date(runs: Sequence[Run], force: bool = False) -> dict[str, str]:
    """Start those that need it, in order. Returns each failed page's error."""
    if not runs:
        return {}
    (build := runs[0].root / "_build").mkdir(exist_ok=True)
    with FileLock(build / "runs.lock"):
        reasons = {run: "it was asked for" if force else run.why_run() for run in runs}
        due = [(run, why) for run, why in reasons.items() if why]
        print(f"{len(due)} of {len(runs)} notebooks need to run.", flush=True)
        if not due:
            return {}
        cores, memory = usable_cores(), psutil.virtual_memory().total
        jobs = max(1, min(cores, len(due), memory // NOTEBOOK_BYTES))
        work = partial(_attempt, threads=cores // jobs)
        with multiprocessing.get_context("spawn").Pool(jobs) as pool:
            errors = pool.starmap(work, due, chunksize=1)
    return {run.page: e for (run, _), e in zip(due, errors, strict=True) if e}


def _attempt(run: Run, why: str, threads: int) -> str:
    print(f"{run.page}: running, as {why}", flush=True)
    start = time.monotonic()
    try:
        execute(run, threads)
    except Exception as error:  # a cell's, a time-out, or the kernel's death
        reason = re.sub(r"\x1b\[[\d;]*m", "", str(error)) or type(error).__name__
        print(f"{run.page}: FAILED\n{reason}", flush=True)
        return reason
    print(f"{run.page}: done in {time.monotonic() - start:.0f} s", flush=True)
    return ""


def execute(run: Run, threads: int) -> None:
    run.record.unlink(missing_ok=True)
    shutil.rmtree(run.folder, ignore_errors=True)
    run.folder.mkdir(parents=True)
    (began := run.folder / "began").touch()  # by the clock that dates the files
    notebook, seen = nbformat.read(run.source, 4), run.folder / "seen.json"
    client = NotebookClient(notebook, timeout=CELL_SECONDS, record_timing=False)
    environment = TUNING | os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    environment |= {"TQDM_DISABLE": "1", "COURSE_SITE_DATA": str(run.widget_data)}
    client.extra_arguments = ["--log-level=ERROR"]  # the kernel's notes on itself
    with without_ports(), client.setup_kernel(cwd=run.source.parent, env=environment):
        _silently(client, _LOAD_WATCHER)
        _silently(client, f"{WATCHER}.watch()")
        notebook.metadata.language_info = _language(client)
        for place, cell in enumerate(notebook.cells):
            if run.is_project and not cell.source.startswith(PICTURE):
                continue
            client.execute_cell(cell, place, client.code_cells_executed + 1)
            for output in cell.get("outputs", []):
                if output.get("name") == "stderr":
                    raise RuntimeError(f"{cell.source}\n\nwarned:\n{output.text}")
        _silently(client, f"{WATCHER}.report({str(seen)!r})")
    write_atomically(run.notebook, nbformat.writes(notebook))
    used = [(inputs.FILE, str(run.source)), *json.loads(seen.read_bytes())]
    used = inputs.that_matter(used, run.root, [cache_dir(), run.root / "_build"])
    prints = [(*one, _fingerprint_unless_newer(*one, began)) for one in used]
    record = {"setting": _setting(run.root), "inputs": prints}
    write_atomically(run.record, json.dumps(record, indent=1))
    seen.unlink()


_LOAD_WATCHER = f"""exec('''
import importlib.util, sys
spec = importlib.util.spec_from_file_location("_inputs", path)
sys.modules["_inputs"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["_inputs"])
''', {{"path": {str(HERE / "inputs.py")!r}}})"""


def _silently(client: NotebookClient, code: str) -> None:
    assert client.kc
    reply = client.wait_for_reply(client.kc.execute(code, silent=True))
    if not reply or reply["content"]["status"] != "ok":
        raise RuntimeError(f"The kernel could not be watched: {reply}")


def _language(client: NotebookClient) -> object:
    assert client.kc
    reply = client.wait_for_reply(client.kc.kernel_info())
    return reply and reply["content"]["language_info"]


def _fingerprint_unless_newer(kind: str, name: str, began: Path) -> str:
    """Of a file saved during the run, no one can say which version was read."""
    is_file = kind == inputs.FILE
    if is_file and Path(name).stat().st_mtime_ns > began.stat().st_mtime_ns:
        return "saved during the run"
    return inputs.fingerprint(kind, name)


@cache
def _setting(root: Path) -> str:
    """What every notebook depends on: Python, the libraries, and this very code."""
    found = metadata.distributions(path=[p for p in sys.path if "-packages" in p])
    libraries = sorted(f"{package.name} {package.version}" for package in found)
    code = [(HERE / name).read_bytes() for name in ("inputs.py", "runs.py")]
    return hashlib.sha256(
        ascii([root, sys.version, libraries, code]).encode()
    ).hexdigest()
