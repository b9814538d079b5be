import subprocess

import pytest
from course_address import find_address
from course_launch import buttons, stamped

PAGE = "chapters/01_text_to_tokens"


@pytest.fixture
def with_remote(tmp_path, monkeypatch):
    monkeypatch.delenv("COURSE_REPOSITORY", raising=False)
    monkeypatch.delenv("COURSE_SITE_URL", raising=False)

    def address(url):
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
        subprocess.run(
            ["git", "remote", "add", "origin", url], cwd=tmp_path, check=True
        )
        return find_address(tmp_path)

    return address


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Some-One/my.fork",
        "https://user:token@github.com/Some-One/my.fork.git",
        "git@github.com:Some-One/my.fork.git",
        "ssh://git@github.com/Some-One/my.fork.git/",
    ],
)
def test_a_forks_buttons_and_set_up_cell_lead_to_the_fork(with_remote, root, url):
    address = with_remote(url)
    row = buttons(PAGE, address, "wheels/a.whl")
    assert f"/github/Some-One/my.fork/blob/notebooks/{PAGE}.ipynb" in row
    assert "mybinder.org/v2/gh/Some-One/my.fork/" in row and "idle" in row
    text = stamped(root / f"{PAGE}.ipynb", address.packages("wheels/a.whl"))
    assert "https://some-one.github.io/my.fork/wheels/a.whl" in text
    assert "user:" not in row + text


def test_a_published_notebooks_links_lead_to_the_site(root):
    site = "https://me.github.io/course"
    text = stamped(root / "chapters/index.ipynb", [], f"{site}/chapters/index")
    assert f"]({site}/chapters/setup.html)" in text
    assert f"]({site}/exercises/06_word2vec.html)" in text
    assert "09_contextual_embeddings.html#senses-part-layer-by-layer)" in text
    assert ".md)" not in text and ".ipynb" not in text


@pytest.mark.parametrize("url", ["../course", "a/b", "https://example.org/a/b.git"])
def test_with_no_address_no_button_leaves_the_site(with_remote, url):
    assert "http" not in buttons(PAGE, with_remote(url), "wheels/a.whl")


def test_the_setting_overrules_the_remote(with_remote, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_REPOSITORY", "me/me.github.io")
    assert with_remote("git@github.com:a/b").site == "https://me.github.io"
    monkeypatch.setenv("COURSE_REPOSITORY", "my course")
    with pytest.raises(ValueError, match="owner/name"):
        find_address(tmp_path)
