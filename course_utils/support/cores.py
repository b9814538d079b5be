"""Fitting the numerical libraries to the processor.

A container, such as Binder's, shows all of its host's cores, but has a quota of time
that may be worth only one. A thread for each core then spends that time on waiting.
"""

import os
import sys

# Read by OpenMP (torch, FAISS), OpenBLAS and MKL; and by Rust's (tokenizers).
THREAD_VARIABLES = ("OMP_NUM_THREADS", "RAYON_NUM_THREADS")


def usable_cores() -> int:
    """The cores that this process may keep busy, by its quota and OMP_NUM_THREADS."""
    from joblib import cpu_count  # slow to import

    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(cpu_count())
    return min(cores, int(asked) or cores) if asked.isdecimal() else cores


def fit_threads() -> None:
    """Hold the numerical libraries to the quota, unless the user has set a number."""
    if "OMP_NUM_THREADS" in os.environ or (cores := usable_cores()) == os.cpu_count():
        return
    from threadpoolctl import threadpool_limits

    for variable in THREAD_VARIABLES:  # for the libraries that are yet to load
        os.environ.setdefault(variable, str(cores))
    threadpool_limits(cores)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(cores)


def keep_no_kernels() -> None:
    """On a CPU, torch keeps compiled code for each shape of batch that it meets.

    With texts of many lengths, that pins down hundreds of MB and saves no time.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
