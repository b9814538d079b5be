import os
import subprocess
import sys

import numpy as np
import pytest

from course_utils import environment
from course_utils.environment import run_apart, usable_cores
from course_utils.grading.sandbox.isolation import best_isolation

THREADS = """
{before}
from course_utils.environment import install_missing, usable_cores
install_missing()
import numpy, threadpoolctl, torch
pools = {{pool["num_threads"] for pool in threadpoolctl.threadpool_info()}}
print(*{{usable_cores(), torch.get_num_threads(), *pools}})
"""


@pytest.mark.parametrize("before", ["", "import numpy, torch"], ids=["first", "late"])
def test_under_a_quota_of_one_core_every_library_gets_one_thread(tmp_path, before):
    if reason := best_isolation().why_not:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    (tmp_path / "cpu.max").write_text("100000 100000\n")  # as a container shows it
    container = ["bwrap", "--dev-bind", "/", "/", "--bind", tmp_path, "/sys/fs/cgroup"]
    unset = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [*container, sys.executable, "-c", THREADS.format(before=before)]
    assert subprocess.check_output(command, env=unset, text=True) == "1\n"


def test_the_users_own_number_of_threads_is_followed(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 6)
    for asked, cores in [("2", 2), ("64", 6), ("", 6), ("0", 6), ("4,2", 6)]:
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
        assert usable_cores() == cores


def test_a_function_runs_apart_from_torch(capsys):
    import torch

    def doubled(rows):
        print("working")
        return 2 * rows, "torch" in sys.modules

    rows, saw_torch = run_apart(doubled, torch.ones(3).numpy())
    assert np.array_equal(rows, [2, 2, 2]) and not saw_torch
    assert capsys.readouterr().out == "working\n"
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        run_apart(lambda: 1 / 0)


@pytest.mark.parametrize("trouble", ["", "no route"])
def test_a_set_up_cell_tries_torchs_cpu_build_first(monkeypatch, capsys, trouble):
    asked, installed = [], environment._installed()
    del installed["torch"]
    monkeypatch.setattr(environment, "_installed", lambda: installed)
    monkeypatch.setattr(environment, "suitable_build", lambda: "cpu")
    monkeypatch.setattr(environment, "fit_threads", lambda: None)
    monkeypatch.setattr(
        environment, "install_build", lambda _, build, r: asked.append(build) or trouble
    )
    done = subprocess.CompletedProcess([], 0)
    monkeypatch.setattr(subprocess, "run", lambda c, **_: asked.append(c[-1]) or done)
    environment.install_missing()
    assert asked == ["cpu", "torch>=2.4"]
    assert ("out of reach" in capsys.readouterr().out) == bool(trouble)
