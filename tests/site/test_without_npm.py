"""What `make book` does on a machine that has no npm."""

import os
import subprocess
import sys
from pathlib import Path

from bs4 import BeautifulSoup


def build(root, out, **settings):
    program = Path(sys.executable).with_name("jupyter-book")
    command = [program, "build", root, "--path-output", out, "--warningiserror"]
    settings |= {"COURSE_NPM": "none", "COURSE_CHAPTER": "no chapter is to run"}
    environment = {k: v for k, v in os.environ.items() if k != "CI"} | settings
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_site_can_be_read_and_says_what_it_lacks(built, root, tmp_path):
    done = build(root, tmp_path)
    assert done.returncode == 0 and "npm was not found" in done.stdout, done.stderr
    site = tmp_path / "_build/html"
    assert not (site / "live").exists() and (site / "searchindex.js").stat().st_size
    for page, still_there, notice in [
        ("chapters/index", "figure.ttv-figure", "without the model"),
        ("exercises/06_word2vec", "div.cell", "cannot run your answers"),
    ]:
        soup = BeautifulSoup((site / f"{page}.html").read_text("utf-8"), "html.parser")
        assert soup.select(still_there) and not soup.select("script[src*='live/']")
        assert notice in soup.select_one(".ttv-notice").text


def test_under_ci_nothing_may_be_left_out(root, tmp_path):
    done = build(root, tmp_path, CI="true")
    assert done.returncode and "Under CI that is an error" in done.stderr
