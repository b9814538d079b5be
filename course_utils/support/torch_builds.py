"""Choosing a build of torch. This runs before anything else is installed.

On Linux, the ordinary build brings gigabytes of code for NVIDIA's GPUs. The others
are on PyTorch's own index, which uv knows how to find.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from tempfile import TemporaryDirectory

ORDINARY = "ordinary"


def suitable_build() -> str:
    """The CPU's own build, wherever the ordinary one would bring GPU code in vain."""
    in_vain = sys.platform == "linux" and not shutil.which("nvidia-smi")
    return "cpu" if in_vain else ORDINARY


def install_build(python: str, build: str, requirements: Sequence[str]) -> str:
    """Install a build such as cpu or cu130. Returns why that failed, or else ""."""
    with TemporaryDirectory() as folder:  # so that uv is not left behind
        get_uv = ["pip", "install", "--quiet", "--target", folder, "uv>=0.8"]
        get_torch = ["uv", "pip", "install", "--quiet", "--python", python]
        get_torch += ["--torch-backend", build, *requirements]
        for command in (get_uv, get_torch):
            done = subprocess.run(
                [python, "-m", *command],
                env=os.environ | {"PYTHONPATH": folder},
                capture_output=True,
                text=True,
                errors="replace",
            )
            if done.returncode:
                return done.stderr.strip() or f"{command[0]} failed."
    return ""
