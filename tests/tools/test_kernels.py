"""A kernel starts although another process has taken a port that it was to have."""

import os
import socket
from contextlib import ExitStack

import nbformat
import pytest
from jupyter_client import connect
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel

from tools.runs import Run, bring_up_to_date

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has only TCP.")


@pytest.fixture
def port_thief(monkeypatch):
    """Takes the port for a kernel's output, as soon as one has been chosen."""
    choose = connect.write_connection_file

    def choose_and_take(*arguments, **options):
        path, chosen = choose(*arguments, **options)
        if chosen["transport"] == "tcp":
            held.enter_context(socket.socket()).bind(
                ("127.0.0.1", chosen["iopub_port"])
            )
        return path, chosen

    monkeypatch.setattr(connect, "write_connection_file", choose_and_take)
    with ExitStack() as held:
        yield


def test_two_of_nbvals_kernels_answer_side_by_side(port_thief, tmp_path):
    with ExitStack() as running:
        kernels = []
        for number in range(2):
            kernels.append(RunningKernel(CURRENT_ENV_KERNEL_NAME, cwd=tmp_path))
            running.callback(kernels[-1].stop)
            kernels[-1].kc.execute(f"number = {number}", reply=True, timeout=60)
        for number, kernel in enumerate(kernels):
            reply = kernel.kc.execute(f"assert number == {number}", reply=True)
            assert reply["content"]["status"] == "ok"


def test_nbclients_kernel_answers(port_thief, tmp_path):
    notebook = new_notebook(cells=[new_code_cell("print(6 * 7)")])
    NotebookClient(notebook).execute(cwd=tmp_path)
    assert notebook.cells[0].outputs[0].text == "42\n"


def test_the_books_kernels_have_no_ports_either(tmp_path):
    code = "print(get_ipython().kernel.parent.transport)"
    run = Run(tmp_path, "page")
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), run.source)
    assert bring_up_to_date([run]) == {}
    assert nbformat.read(run.notebook, 4).cells[0].outputs[0].text == "ipc\n"
