"""The Python that a notebook runs in. This loads before the dependencies are there.

Replacing a package that the kernel has loaded would force a restart, and on Colab may
break something else. So pip is held to the version of everything that is installed.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import invalidate_caches, metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar, cast

from packaging.requirements import Requirement  # every Jupyter kernel has it
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from course_utils.support.cores import fit_threads, keep_no_kernels, usable_cores
from course_utils.support.torch_builds import install_build, suitable_build

__all__ = ["install_missing", "run_apart", "usable_cores"]

Result = TypeVar("Result")

APART = """
import pickle, sys
with open(sys.argv[1], "rb") as file:
    function, arguments = pickle.load(file)
result = function(*arguments)
with open(sys.argv[1], "wb") as file:
    pickle.dump(result, file)
"""


def install_missing(peers: Collection[str] = ()) -> None:
    """Install what the package needs, and these production tools to compare with.

    Also holds the libraries' threads to the cores that this process may use.
    """
    installed, missing = _installed(), []
    for need in requirements(peers):
        version = installed.get(canonicalize_name(need.name))
        if version is None:
            missing.append(f"{need.name}{need.specifier}")
        elif not need.specifier.contains(version, prereleases=True):
            print(
                f"The course needs {need.name}{need.specifier}, and this Python has "
                f"{version}. It was left as it is, so some cells may fail."
            )
    if missing:
        _install(missing, installed)
    fit_threads()
    keep_no_kernels()


def run_apart(function: Callable[..., Result], *arguments: object) -> Result:
    """`function(*arguments)`, in a new Python that imports only what it needs.

    On macOS, torch and FAISS each bring a copy of OpenMP, and a process that loads
    both may crash. So import FAISS inside `function`, and pass it NumPy arrays.
    """
    import cloudpickle  # unlike pickle, it can send a function from a notebook

    with TemporaryDirectory() as folder:
        parcel = Path(folder, "call")
        with parcel.open("wb") as file:
            cloudpickle.dump((function, arguments), file)
        command = [sys.executable, "-c", APART, str(parcel)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        print(done.stdout, end="")
        if done.returncode:
            raise RuntimeError(
                f"The other process ended with status {done.returncode}.\n{done.stderr}"
            )
        print(done.stderr, end="", file=sys.stderr)
        return cast(Result, pickle.loads(parcel.read_bytes()))


def _install(missing: list[str], installed: dict[str, Version]) -> None:
    if sys.version_info >= (3, 14) and any(n.startswith("gensim") for n in missing):
        advice = "gensim may have no build for this Python: use 3.11 to 3.13."
    else:
        advice = "Check the network, or use a new environment."
    torch = [need for need in missing if Requirement(need).name == "torch"]
    wants_cpu_build = torch and suitable_build() == "cpu"
    if wants_cpu_build and install_build(sys.executable, "cpu", ["--no-deps", *torch]):
        print("torch's CPU build is out of reach. The ordinary one is 2.7 GB.")
    with TemporaryDirectory() as folder:
        pins = Path(folder, "installed.txt")
        pins.write_text("".join(f"{n}=={v}\n" for n, v in installed.items()), "utf-8")
        pip = [sys.executable, "-m", "pip", "install", "-q", "--constraint", str(pins)]
        done = subprocess.run(
            [*pip, *missing], capture_output=True, text=True, errors="replace"
        )
    if done.returncode:
        raise RuntimeError(
            f"Could not install {', '.join(missing)} beside what this Python has. "
            f"{advice} pip said:\n{done.stderr}"
        )
    invalidate_caches()


def requirements(peers: Collection[str] = ()) -> list[Requirement]:
    """The package's own requirements, and those of its extras that `peers` names."""
    try:
        needs = [Requirement(n) for n in metadata.requires("text-to-vectors") or []]
    except metadata.PackageNotFoundError:  # run from a checkout, never installed
        return [Requirement(peer) for peer in peers]
    if unknown := set(peers) - {need.name for need in needs}:
        raise ValueError(
            f"The installed course does not know {', '.join(sorted(unknown))}. It may "
            "be older than this notebook: install it again."
        )
    return [need for need in needs if not need.marker or need.name in peers]


def _installed() -> dict[str, Version]:
    versions: dict[str, Version] = {}
    for package in metadata.distributions():  # in the order that imports search
        with suppress(InvalidVersion, KeyError, TypeError, AttributeError):
            about = package.metadata
            name = canonicalize_name(about["Name"])
            versions.setdefault(name, Version(about["Version"]))
    return versions
