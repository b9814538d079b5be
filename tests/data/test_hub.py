"""Fetching from a stand-in for the hub, on loopback."""

import hashlib
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from course_utils.data import SOURCES, DataError, fetch
from course_utils.data.cache import checksum
from course_utils.data.origins import Hub

PINNED, RIGHT, EDITED = SOURCES["bert-base-cased"].origins[0].revision, b"{}", b"{ }"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        revision = self.path.split("/")[-2]
        self.server.asked.append(revision)
        content = self.server.revisions.get(revision, "RevisionNotFound")
        if isinstance(content, str):
            self.send_response(404)
            self.send_header("X-Error-Code", content)
            content = b""
        else:
            self.send_response(200)
            self.send_header("X-Repo-Commit", PINNED)
            self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "tokenizer.json").write_bytes(RIGHT)
    source = SOURCES["bert-base-cased"]
    source = replace(source, sha256=checksum(source, tmp_path))
    monkeypatch.setitem(SOURCES, source.name, source)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        here = f"http://127.0.0.1:{server.server_port}"
        template = here + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", here)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetched():
    return (fetch("bert-base-cased") / "tokenizer.json").read_bytes()


def test_every_source_on_the_hub_asks_for_a_commit_and_then_main():
    for source in SOURCES.values():
        revisions = [o.revision for o in source.origins if isinstance(o, Hub)]
        assert re.fullmatch(r"([0-9a-f]{40} main)?", " ".join(revisions))


def test_an_edit_upstream_breaks_nothing(hub):
    hub.revisions = {PINNED: RIGHT, "main": EDITED}
    assert fetched() == RIGHT and "main" not in hub.asked


def test_main_stands_in_for_a_commit_that_a_mirror_lacks(hub):
    hub.revisions = {"main": RIGHT}
    assert fetched() == RIGHT and hub.asked[0] == PINNED


@pytest.mark.parametrize(
    ("main", "words"),
    [
        (EDITED, "the download does not have the expected checksum"),
        ("EntryNotFound", "it has no tokenizer.json"),
        ("RepoNotFound", "the repository is gone"),
    ],
)
def test_files_that_changed_are_not_blamed_on_the_connection(hub, main, words):
    hub.revisions = {"main": main}
    with pytest.raises(DataError) as error:
        fetched()
    said = str(error.value)
    assert f"at {PINNED[:7]}: there is no such revision" in said
    assert f"at main: {words}" in said
    assert "Update the course" in said and "Check your connection" not in said


def test_with_no_connection_it_says_so(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DataError, match="Check your connection"):
        fetched()
