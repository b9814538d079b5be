"""Where a student's code runs: the command that starts it, and what it can see."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_utils import PACKAGE

NOBODY = 65_534
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]
DRIVE = "/content/drive/MyDrive"  # where a notebook from Colab may keep a log
WORKER = "from course_utils.grading.sandbox.worker import main; main()"
REMEDY = """\
On Ubuntu 24.04 and later the cause is usually AppArmor. To let bubblewrap through:

sudo tee /etc/apparmor.d/bwrap <<'END'
abi <abi/4.0>,
profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }
END
sudo apparmor_parser --replace /etc/apparmor.d/bwrap

In a container, start it with --privileged, or grade outside it."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for one cell, and for all the calls of one answer
    memory_mb: int = 1_024  # resident, with all its children
    processes: int = 16
    output: int = 10_000_000  # characters printed by one cell
    file_mb: int = 64  # one file; under bubblewrap, all of them together

    @property
    def all_cells(self) -> float:
        return 10 * self.seconds


@dataclass(frozen=True)
class Isolation:
    """By default, only a scratch folder and a clean environment."""

    bubblewrap: str = ""
    hidden: tuple[Path, ...] = ()  # even if they lie inside a folder that Python needs
    user: int | None = None  # whom to run as, if the grader is root
    why_not: str = ""  # the reason that there is no bubblewrap
    is_broken: bool = False  # it is installed, and does not work

    def start(
        self, code: str, scratch: Path, limits: Limits, **streams: Any
    ) -> "subprocess.Popen[bytes]":
        """Run Python code in `scratch`, which is also its home."""
        command = [sys.executable, "-s", "-c", code]
        if self.bubblewrap:
            command = [self.bubblewrap, *self._walls(scratch, limits), "--", *command]
        if self.user is not None:
            shutil.chown(scratch, self.user, self.user)
            streams |= {"user": self.user, "group": self.user, "extra_groups": []}
        return subprocess.Popen(
            command,
            cwd=scratch,
            env=_environment(scratch),
            start_new_session=True,
            **streams,
        )

    def _walls(self, scratch: Path, limits: Limits) -> list[str]:
        pythons = {sys.prefix, sys.base_prefix}
        parts = ("bin", "lib", "lib64", "pyvenv.cfg")
        needed = [
            *map(Path, SYSTEM),
            *(Path(python, part) for python in sorted(pythons) for part in parts),
            *_libraries(),
            PACKAGE,
        ]
        shown = [path for path in needed if path.exists()]
        mounts = [(path, ["--ro-bind", str(path), str(path)]) for path in shown]
        masks = []
        for secret in (*self.hidden, PACKAGE / "questions"):
            real = secret.resolve()
            for path in shown:
                if real.exists() and path.resolve() in real.parents:
                    seen = path / real.relative_to(path.resolve())
                    cover = ["--tmpfs"] if real.is_dir() else ["--ro-bind", os.devnull]
                    mounts.append((seen, [*cover, str(seen)]))
                    masks += ["--remount-ro", str(seen)]
        mounts.sort(key=lambda mount: len(mount[0].parts))  # the inner over the outer
        room = ["--size", str(limits.file_mb << 20), "--tmpfs"]
        return [
            *("--unshare-all", "--die-with-parent", "--new-session"),
            *("--cap-drop", "ALL", "--proc", "/proc", "--remount-ro", "/proc"),
            *("--dev", "/dev", *room, "/dev/shm", "--remount-ro", "/dev"),
            *(*room, "/content", "--dir", DRIVE, *room, "/tmp", *room, str(scratch)),
            *(word for _, words in mounts for word in words),
            *(*masks, "--remount-ro", "/", "--chdir", str(scratch)),
        ]

    def trouble(self) -> str:
        """Why a student's process cannot start this way, or "" if it can."""
        with TemporaryDirectory() as scratch:
            try:
                trial = self.start(
                    f"import {__package__}.shell",
                    Path(scratch),
                    Limits(),
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                )
            except OSError as error:
                return str(error)
            said = trial.communicate()[1].decode(errors="replace").strip()
        return (said.splitlines() or ["it failed"])[-1] if trial.returncode else ""


def best_isolation(hidden: Iterable[Path] = ()) -> Isolation:
    """Bubblewrap, if it is installed and this machine lets it work."""
    if not (program := shutil.which("bwrap")):
        return Isolation(why_not="bubblewrap is not installed")
    private = (*hidden, Path.home(), PACKAGE.parent / "exercises")
    walled = Isolation(program, private)
    if trouble := walled.trouble():
        why_not = f"bubblewrap does not work here ({trouble})"
        return Isolation(why_not=why_not, is_broken=True)
    return walled


def installed() -> list[str]:
    """The names of what a student's code can import, beside Python's own."""
    folders = filter(Path.is_dir, _libraries())
    return sorted(path.name for folder in folders for path in folder.glob("*-info"))


def _libraries() -> list[Path]:
    names = ("site-packages", "dist-packages")
    return [Path(entry) for entry in sys.path if Path(entry).name in names]


def _environment(scratch: Path) -> dict[str, str]:
    homes = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR"]
    threads = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
    # Python needs the first on Windows, and OpenBLAS the rest on some processors.
    machine = ["SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]
    return {
        **{name: os.environ[name] for name in machine if name in os.environ},
        **dict.fromkeys(homes, str(scratch)),
        **dict.fromkeys(threads, "1"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(str, [PACKAGE.parent, *_libraries()])),
        "PYTHONHASHSEED": "0",  # or the order of a set could change a grade
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "PIP_NO_INDEX": "1",  # so that a download fails at once
        "HF_HUB_OFFLINE": "1",
    }
