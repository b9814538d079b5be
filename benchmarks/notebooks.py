"""Each notebook's time and peak memory, with nothing trained beforehand."""

import argparse
import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbclient import NotebookClient

from benchmarks.harness import print_header, print_machine, print_row

ROOT = Path(__file__).parents[1]


def measure(path: Path) -> tuple[float, float]:
    """Seconds, and the most GB that the kernel and its children held. For Linux."""
    peaks, finished = [0], threading.Event()

    def note_peak(**cell: Any) -> None:
        manager: Any = client.km
        status = Path(f"/proc/{manager.provisioner.pid}/status").read_text()
        peaks.append(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024)

    def sample_together() -> None:  # no record is kept of the peak of a sum
        while not finished.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                if len(family) > 1:  # pss counts a shared page once
                    peaks.append(sum(one.memory_full_info().pss for one in family))

    client = NotebookClient(nbformat.read(path, 4), on_cell_executed=note_peak)
    threading.Thread(target=sample_together, daemon=True).start()
    start = time.perf_counter()
    client.execute(cwd=path.parent, stderr=subprocess.DEVNULL)
    finished.set()
    return time.perf_counter() - start, max(peaks) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="(default: all)")
    paths = parser.parse_args().notebooks or [
        *sorted(ROOT.glob("chapters/*.ipynb")),
        *sorted(ROOT.glob("exercises/solutions/*.ipynb")),
    ]
    os.environ["COURSE_RETRAIN"] = "1"
    print_machine("torch")
    print_header("Notebook", "Time (s)", "Peak (GB)")
    for path in paths:
        seconds, peak = measure(path)
        print_row(f"{path.parent.name}/{path.stem}", f"{seconds:.0f}", f"{peak:.2f}")


if __name__ == "__main__":
    main()
