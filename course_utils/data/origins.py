"""The three kinds of place that data comes from: a wheel, a model hub, an address.

Each copies files into an empty folder. Whether they are the right files is for the
cache to decide.
"""

import errno
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

TIMEOUT_SECONDS = 20
WRONG_CHECKSUM = "the download does not have the expected checksum"


class DataError(RuntimeError):
    """Data could not be had. The message says why, and what to do."""


class OtherFiles(DataError):
    """An origin answered, but no longer has the files that this release needs."""


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Wheel:
    """A folder inside a pinned Python wheel, which is unzipped and never installed.

    A file in a subfolder is named by its path, with dots for the slashes.
    """

    requirement: str
    sha256: str
    folder: str
    renamed: Mapping[str, str] = field(default_factory=dict)
    platform: str = "manylinux2014_x86_64"
    python: str = "3.12"

    def __str__(self) -> str:
        return f"the wheel {self.requirement}"

    def download(self, patterns: Sequence[str], into: Path) -> None:
        with tempfile.TemporaryDirectory(dir=into) as scratch:
            wheel = self.download_whole(Path(scratch))
            with zipfile.ZipFile(wheel) as archive:
                for member in map(PurePosixPath, archive.namelist()):
                    if not member.is_relative_to(self.folder):
                        continue
                    name = ".".join(member.relative_to(self.folder).parts)
                    name = self.renamed.get(name, name)
                    if any(fnmatchcase(name, pattern) for pattern in patterns):
                        (into / name).write_bytes(archive.read(str(member)))

    def download_whole(self, into: Path) -> Path:
        """The wheel itself, once its checksum is seen to be right."""
        wheel = self._pip_download(into)
        if file_sha256(wheel) != self.sha256:
            raise OtherFiles(WRONG_CHECKSUM)
        return wheel

    def _pip_download(self, into: Path) -> Path:
        # A fixed version and platform give every system the same wheel, and
        # --only-binary keeps pip from running anything that it downloads.
        options = [
            *("download", "--no-deps", "--only-binary=:all:", "--no-cache-dir"),
            *(f"--python-version={self.python}", f"--platform={self.platform}"),
            *("--retries=2", "--no-input", "--disable-pip-version-check", "--quiet"),
        ]
        result = subprocess.run(
            [sys.executable, "-m", "pip", *options, "--dest", into, self.requirement],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"TMPDIR": str(into)},  # so that only one disk can fill
        )
        if result.returncode == 0:
            return next(into.glob("*.whl"))
        if f"[Errno {errno.ENOSPC}]" in result.stderr:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if "No module named pip" in result.stderr:
            raise DataError("this Python has no pip: run `python -m ensurepip`")
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise DataError(f"pip could not fetch it ({last_line})")


@dataclass(frozen=True)
class Hub:
    """Files in a model repository on huggingface.co."""

    repository: str
    revision: str = "main"  # a branch, or a commit

    def __str__(self) -> str:
        return f"{self.repository} on huggingface.co, at {self.revision[:7]}"

    def download(self, patterns: Sequence[str], into: Path) -> None:
        from huggingface_hub import errors, hf_hub_download  # slow to import

        with tempfile.TemporaryDirectory(dir=into) as scratch:
            for name in patterns:
                try:
                    path = hf_hub_download(
                        self.repository, name, revision=self.revision, local_dir=scratch
                    )
                except (
                    errors.LocalEntryNotFoundError
                ) as error:  # no answer, or a refusal
                    raise error.__cause__ or error from None
                except errors.RepositoryNotFoundError:
                    raise OtherFiles("the repository is gone, or closed") from None
                except errors.RevisionNotFoundError:
                    raise OtherFiles("there is no such revision") from None
                except errors.EntryNotFoundError:
                    raise OtherFiles(f"it has no {name}") from None
                (into / name).parent.mkdir(exist_ok=True)
                Path(path).replace(into / name)


@dataclass(frozen=True)
class Address:
    """One file at a web address."""

    url: str

    def __str__(self) -> str:
        return self.url

    def download(self, patterns: Sequence[str], into: Path) -> None:
        (name,) = patterns
        try:
            response = urllib.request.urlopen(self.url, timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as error:
            if error.code in (404, 410):
                raise OtherFiles("there is no such file") from None
            raise
        with response, (into / name).open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:  # bytes that were promised, and never came
                raise DataError("the download was cut short")


Origin = Wheel | Hub | Address
