"""The Python that checks answers in the page: Pyodide, NumPy and our own checker."""

import io
import json
import shutil
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from course_utils import PACKAGE
from course_utils.data.origins import Wheel, file_sha256
from tools.live.npm import MODULES, WEB

NUMPY = Wheel(
    "numpy==2.6.0rc1",  # the only one so far that is built for this Pyodide
    "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    folder="numpy",
    platform="pyemscripten_2026_0_wasm32",
    python="3.14",
)
UNUSED_IN_NUMPY = regex.compile(r"/(tests|f2py|include)/|\.(pyi|a|pxd)$")
OURS = ["__init__.py", "data", "grading", "questions", "support", "tokenization"]
OURS += ["display/output.py", "display/tables.py", "display/static/table.css"]

CATEGORIES = (
    "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po "
    "S Sm Sc Sk So Z Zs Zl Zp C Cc Cf Cs Co Cn Letter Mark Number Punctuation Symbol "
    "Han Latin Greek Cyrillic Arabic Hebrew Hiragana Katakana Hangul"
)
POSIX = "alnum alpha digit lower punct space upper"


def files(kept: Path) -> dict[str, bytes]:
    """What the worker downloads. `kept` is a folder for NumPy's wheel."""
    pyodide = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"]
    packages = _numpy(kept) | _ours()
    packages["in_page/classes.json"] = json.dumps(character_classes()).encode()
    runtime = {name: (MODULES / "pyodide" / name).read_bytes() for name in pyodide}
    return runtime | {"packages.zip": _zipped(packages)}


def describe_numpy(kept: Path) -> tuple[str, str, str]:
    """Its version, the name of its licence, and the texts of that and its parts'."""
    texts = [text for name, text in _numpy(kept).items() if "/licenses/" in name]
    version = NUMPY.requirement.partition("==")[2]
    return version, "BSD-3-Clause and others", b"\n\n".join(texts).decode()


def character_classes() -> dict[str, list[tuple[int, int]]]:
    """The ranges of code points that the real `regex` gives each named class."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    names = [r"\w", r"\s", r"\d", *(rf"\p{{{name}}}" for name in CATEGORIES.split())]
    names += [f"[:{name}:]" for name in POSIX.split()]
    return {
        name.lower(): [run.span() for run in regex.finditer(f"[{name}]+", everything)]
        for name in names
    }


def _numpy(kept: Path) -> dict[str, bytes]:
    wheel = kept / "numpy.whl"
    if not wheel.exists() or file_sha256(wheel) != NUMPY.sha256:
        with TemporaryDirectory(dir=kept) as folder:
            shutil.move(NUMPY.download_whole(Path(folder)), wheel)
    with zipfile.ZipFile(wheel) as archive:
        names = [n for n in archive.namelist() if not UNUSED_IN_NUMPY.search(n)]
        return {name: archive.read(name) for name in names}


def _ours() -> dict[str, bytes]:
    parts = [(PACKAGE.parent, PACKAGE / part) for part in OURS]
    return {
        path.relative_to(top).as_posix(): path.read_bytes()
        for top, part in [*parts, (WEB, WEB / "in_page")]
        for path in [part, *sorted(part.rglob("*"))]
        if path.is_file() and path.suffix in (".py", ".txt", ".css")
    }


def _zipped(members: Mapping[str, bytes]) -> bytes:
    """Not compressed, since gzip does better on the whole."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()
