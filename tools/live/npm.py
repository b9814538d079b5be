"""The packages of web/package-lock.json, which pins and checksums each of them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

WEB = Path(__file__).parents[2] / "web"
MODULES = WEB / "node_modules"
SETTING = "COURSE_NPM"  # the program, or "none" to build without it


def find_npm() -> str | None:
    return shutil.which(os.environ.get(SETTING) or "npm")


def install(npm: str) -> None:
    """Unless this very lock is installed already. No package's own script is run."""
    lock, installed = (WEB / "package-lock.json").read_bytes(), MODULES / ".installed"
    if not installed.exists() or installed.read_bytes() != lock:
        if subprocess.call([npm, "ci", "--loglevel=error"], cwd=WEB):
            raise SystemExit(
                "npm could not install web/package-lock.json, for the reason above. "
                f"To build a site that can only be read, set {SETTING}=none."
            )
        installed.write_bytes(lock)


def bundle() -> tuple[dict[str, bytes], list[str]]:
    """Our scripts and styles by name, and the packages that went into them."""
    with TemporaryDirectory() as folder:
        command = ["node", "bundle.mjs", folder]
        packages = json.loads(subprocess.check_output(command, cwd=WEB))
        return {p.name: p.read_bytes() for p in Path(folder).iterdir()}, packages


def describe(package: str) -> tuple[str, str, str]:
    """Its version, the name of its licence, and any text of that which it holds."""
    about = json.loads((MODULES / package / "package.json").read_bytes())
    found = sorted((MODULES / package).glob("LICENSE*"))
    files = [one for path in found for one in [path, *sorted(path.glob("*"))]]
    text = "\n\n".join(file.read_text("utf-8") for file in files if file.is_file())
    return about["version"], about["license"], text
