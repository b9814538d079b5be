"""`make setup`: bring .venv into line with the lock, or say at once why not.

The Python that starts this may be as old as 3.9, and has nothing installed.
"""

import argparse
import hashlib
import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from course_utils.support.torch_builds import ORDINARY, install_build, suitable_build

OLDEST, NEWEST = [3, 11], [3, 13]  # gensim has no build for anything newer
INPUTS = ["requirements.txt", "constraints.txt", "pyproject.toml"]
IDENTIFY = (
    "import json, sys; print(json.dumps([sys.version_info[:2], sys.base_prefix]))"
)
# Large, and nothing that an answer imports. Python compiles what it needs of them.
UNUSED = "/(tests|testing|models|_inductor|sqlalchemy|debugpy|mypyc?|sphinx|pip)/"
LOCKED = "--constraint=constraints.txt"
VENV = Path(".venv")
PYTHON, STAMP = VENV / "bin/python", VENV / "installed.json"
UV = ["uv", "pip", "install", "--python", str(PYTHON)]


def identify(python: object) -> tuple[list[int], str]:
    """A Python's version and home. Both are empty if it does not run."""
    try:
        command = [str(python), "-c", IDENTIFY]
        version, home = json.loads(subprocess.check_output(command))
    except (OSError, ValueError, subprocess.CalledProcessError):
        return [], ""
    return version, home


def make_venv(named: str) -> None:
    """Keep a good .venv, unless another Python is named. Refusing changes nothing."""
    present = identify(PYTHON)
    if not named and OLDEST <= present[0] <= NEWEST:
        return
    python = named or sys.executable
    wanted = identify(python)
    if not OLDEST <= wanted[0] <= NEWEST:
        version = ".".join(map(str, wanted[0]))
        problem = f"is Python {version}" if version else "does not run"
        sys.exit(
            f"{python} {problem}, and the course needs 3.11, 3.12 or 3.13. Install "
            "one of those, and name it: make book PYTHON=python3.13"
        )
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit(
            "torch has no build for a Mac with an Intel processor. On Apple silicon, "
            "name a Python built for it. Otherwise, use Colab or Binder."
        )
    if wanted != present:
        if VENV.exists():
            print(f"Replacing {VENV}, which another Python made.", flush=True)
        if subprocess.call([python, "-m", "venv", "--clear", str(VENV)]):
            shutil.rmtree(VENV, ignore_errors=True)  # half made, it would seem good
            sys.exit(f"{python} could not make {VENV}. Its reason is above.")


def install(named_build: str) -> None:
    inputs = b"".join(Path(name).read_bytes() for name in INPUTS)
    digest = hashlib.sha256(inputs + bytes(Path.cwd())).hexdigest()
    last = json.loads(STAMP.read_bytes()) if STAMP.exists() else {}
    build = named_build or last.get("torch") or suitable_build()
    if last == {"inputs": digest, "torch": build}:
        return
    if last and last["torch"] != build:  # or pip would be content with the one there
        pip("uninstall", "--yes", "torch")
    if build != ORDINARY:
        print(f"Installing torch's {build} build.", flush=True)
        if trouble := install_build(str(PYTHON), build, ["torch", LOCKED]):
            if build != "cpu":
                STAMP.unlink(missing_ok=True)
                sys.exit(f"{trouble}\nThe {build} build could not be installed.")
            print(
                f"{trouble.splitlines()[0]}\nSo pip will take the build that it finds. "
                "On Linux that is usually the one for GPUs, a download of 2.7 GB.",
                flush=True,
            )
    # pip follows this machine's settings, so it finds torch. uv is quicker at the rest.
    pip("install", "--no-compile", "--no-deps", LOCKED, "torch", "uv")
    for wanted in (
        ["-r", "requirements.txt"],
        [LOCKED, "--no-build-isolation", "-e", "."],
    ):
        if subprocess.call([str(PYTHON), "-m", *UV, *wanted]):
            print("uv failed, so pip will try. It may know of a mirror.", flush=True)
            pip("install", "--no-compile", *wanted)
    # The grader's sandbox is read-only, so it would compile afresh for each notebook.
    compile_all = ["-W", "ignore", "-m", "compileall", "-qq", "-j", "0", "-x", UNUSED]
    subprocess.call([str(PYTHON), *compile_all, str(VENV / "lib")])
    draft = STAMP.with_suffix(".partial")
    draft.write_text(json.dumps({"inputs": digest, "torch": build}))
    draft.replace(STAMP)


def pip(*arguments: str) -> None:
    if subprocess.call([str(PYTHON), "-m", "pip", *arguments]):
        sys.exit("pip failed. Once its reason is mended, run the same command again.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="", help="(default: the one in .venv)")
    parser.add_argument("--torch", default="", help="cpu, ordinary, auto, cu130, ...")
    options = parser.parse_args()
    make_venv(options.python)
    install(options.torch)


if __name__ == "__main__":
    main()
