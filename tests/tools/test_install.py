"""`make setup`, with stand-ins for other Pythons and for the installers."""

import json
import re
import subprocess
import sys
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_utils.support import torch_builds
from tools import install


def pretend_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho '{json.dumps([version, 'elsewhere'])}'\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in install.INPUTS:
        (tmp_path / name).write_text("")
    return tmp_path


@pytest.fixture
def steps(clone, monkeypatch):
    """What `install` asks of pip, and of uv, which fails for the builds in `out`."""

    class Steps(list):
        out = ()

    def install_build(python, build, requirements):
        steps.append(build)
        return "no route" * (build in steps.out)

    steps = Steps()
    pretend_python(clone / ".venv/bin/python", [3, 12])
    monkeypatch.setattr(install, "pip", lambda verb, *rest: steps.append(verb))
    monkeypatch.setattr(install, "install_build", install_build)
    monkeypatch.setattr(install, "suitable_build", lambda: "cpu")
    return steps


@pytest.mark.parametrize("version", [[3, 10], [3, 14]])
def test_an_unsupported_python_is_refused_before_anything_changes(clone, version):
    good = pretend_python(clone / ".venv/bin/python", [3, 12])
    with pytest.raises(SystemExit, match=rf"is Python 3.{version[1]}.*PYTHON="):
        install.make_venv(pretend_python(clone / "python", version))
    install.make_venv("")
    assert install.identify(good) == ([3, 12], "elsewhere")


@pytest.mark.parametrize(("old", "named"), [([3, 14], ""), ([3, 12], sys.executable)])
def test_a_venv_of_another_python_is_replaced(clone, old, named):
    pretend_python(clone / ".venv/bin/python", old)
    install.STAMP.write_text("{}")
    install.make_venv(named)
    assert install.identify(install.PYTHON) == install.identify(sys.executable)
    assert not install.STAMP.exists()


def test_it_installs_once_and_again_when_the_lock_changes(steps, clone):
    install.install("")
    install.install("")
    assert steps == ["cpu", "install"]
    (clone / "constraints.txt").write_text("numpy==1")
    install.install("")
    assert len(steps) == 4


def test_the_cpu_build_has_a_fallback_and_a_chosen_gpu_build_has_none(steps, capsys):
    steps.out = ("cpu", "cu130")
    install.install("")
    assert steps == ["cpu", "install"] and "GPU" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="no route"):
        install.install("cu130")
    steps.clear()
    install.install("")  # torch was taken out, so it must be put back
    assert steps == ["cpu", "install"]


def test_pip_takes_over_where_uv_fails(steps):
    install.PYTHON.write_text("#!/bin/sh\nexit 1")
    install.install("ordinary")
    assert steps == ["install"] * 3 and install.STAMP.exists()


def test_a_chosen_build_replaces_the_one_there_and_is_remembered(steps):
    install.install("")
    steps.clear()
    install.install("cu130")
    install.install("")
    assert steps == ["uninstall", "cu130", "install"]


@pytest.mark.parametrize(
    ("system", "gpu", "build"),
    [
        ("linux", None, "cpu"),
        ("linux", "found", "ordinary"),
        ("darwin", None, "ordinary"),
    ],
)
def test_only_linux_without_a_gpu_needs_another_build(monkeypatch, system, gpu, build):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr("shutil.which", lambda name: gpu)
        assert torch_builds.suitable_build() == build


def test_uv_understands_our_request_for_a_build(monkeypatch):
    run = subprocess.run

    def with_our_own_uv(command, **options):
        return run(["true"] if command[2] == "pip" else command, **options)

    monkeypatch.setattr(subprocess, "run", with_our_own_uv)
    monkeypatch.setenv("UV_OFFLINE", "1")
    request = ["--dry-run", "--no-deps", "torch"]
    assert torch_builds.install_build(sys.executable, "cpu", request) == ""
    assert "cu0" in torch_builds.install_build(sys.executable, "cu0", request)


def test_the_lock_pins_everything_that_is_installed_for_us(root):
    def needs(file):
        lines = re.findall(r"^\w[^#\n]*", (root / file).read_text("utf-8"), re.M)
        return [Requirement(line.strip()) for line in lines]

    def applies(need, extras=()):
        return not need.marker or any(
            need.marker.evaluate({"extra": extra}) for extra in ("", *extras)
        )

    pins = {p.name: p.specifier for p in needs("constraints.txt") if applies(p)}
    waiting, seen = [*needs("requirements.txt"), Requirement("text-to-vectors")], set()
    while waiting:
        if (need := waiting.pop()) not in seen:
            seen.add(need)
            found = map(Requirement, metadata.requires(need.name) or [])
            waiting += [other for other in found if applies(other, need.extras)]
    names = {canonicalize_name(need.name) for need in seen} - {"text-to-vectors"}
    assert not names - set(pins), "run `make lock`"
    assert not [name for name in names if metadata.version(name) not in pins[name]]
