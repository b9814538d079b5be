"""Fetching, against a server on loopback and a wheel in a folder."""

import errno
import hashlib
import multiprocessing
import socket
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from course_utils.cli import main
from course_utils.data import SOURCES, DataError, cache_dir, fetch
from course_utils.data.cache import checksum, status
from course_utils.data.origins import Address, Wheel, file_sha256
from course_utils.data.sources import Source

CONTENT = b"All the words of a small corpus.\n" * 5000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[:100_000])
        if self.server.mode == "stall":
            self.server.release.wait(30)
        elif self.server.mode == "whole":
            time.sleep(0.2)  # long enough for rival fetches to meet at the lock
            self.wfile.write(CONTENT[100_000:])

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.mode, server.release = 0, "whole", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def toy(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    address = Address(f"http://127.0.0.1:{server.server_port}/toy.txt")
    source = Source("toy", "A toy", "CC0", "Nobody", ("toy.txt",), "", (address,))
    (tmp_path / "toy.txt").write_bytes(CONTENT)
    source = replace(source, sha256=checksum(source, tmp_path))
    monkeypatch.setitem(SOURCES, "toy", source)
    return source


@pytest.fixture
def unreachable():
    with socket.socket() as unused:  # bound, so nobody else has it, but not listening
        unused.bind(("127.0.0.1", 0))
        yield Address(f"http://127.0.0.1:{unused.getsockname()[1]}/toy.txt")


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    path = tmp_path / "toy-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("toy/data/0f3a", CONTENT)
        archive.writestr("toy/toy.txt", "the right name in the wrong folder")
        info = "toy-1.0.dist-info"
        archive.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n"
        )
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return Wheel("toy==1.0", file_sha256(path), "toy/data", {"0f3a": "toy.txt"})


def fetched():
    return (fetch("toy") / "toy.txt").read_bytes()


def drafts():
    return list(cache_dir().glob("sources/*.partial-*"))


def test_a_source_is_downloaded_once(toy, server):
    assert fetched() == fetched() == CONTENT
    assert server.requests == 1


def test_a_dropped_connection_leaves_nothing_and_the_next_try_works(toy, server):
    server.mode = "drop"
    with pytest.raises(DataError, match=r"cut short\nCheck your connection"):
        fetch("toy")
    assert (status(toy), drafts()) == ("not fetched", [])
    server.mode = "whole"
    assert fetched() == CONTENT


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_download_is_not_used_and_does_not_block_the_next(toy, server):
    server.mode = "stall"
    process = multiprocessing.get_context("fork").Process(target=fetch, args=["toy"])
    process.start()
    while process.is_alive() and not any(cache_dir().rglob("toy.txt")):
        time.sleep(0.01)
    process.kill()
    process.join()
    assert status(toy) == "not fetched" and drafts()
    server.mode = "whole"
    assert fetched() == CONTENT
    assert not drafts()


@pytest.mark.parametrize("damage", [b"", CONTENT[:-1], CONTENT.upper(), None], ids=type)
def test_a_damaged_or_deleted_file_is_fetched_again(toy, damage):
    file = fetch("toy") / "toy.txt"
    file.unlink() if damage is None else file.write_bytes(damage)
    assert status(toy) == "damaged"
    assert fetched() == CONTENT


def test_fetches_at_the_same_time_share_one_download(toy, server):
    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(fetched) for _ in range(4)]
    assert [result.result() for result in results] == [CONTENT] * 4
    assert server.requests == 1


def test_a_full_disk_is_named_and_leaves_nothing(toy, monkeypatch):
    def fill_up(response, file):
        file.write(response.read(10))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", fill_up)
    with pytest.raises(DataError, match=r"disk is full.*COURSE_CACHE"):
        fetch("toy")
    assert (status(toy), drafts()) == ("not fetched", [])


def test_a_cache_that_cannot_be_made_is_named(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "toy.txt"))
    with pytest.raises(DataError, match=r"toy\.txt.*COURSE_CACHE"):
        fetch("toy")


def test_no_network_says_how_to_work_offline(toy, unreachable):
    SOURCES["toy"] = replace(toy, origins=(unreachable,))
    with pytest.raises(DataError, match=r"`course data`.*COURSE_SOURCE_TOY"):
        fetch("toy")


def test_a_filled_cache_needs_no_network(toy, unreachable):
    assert main(["data", "toy"]) == 0
    SOURCES["toy"] = replace(toy, origins=(unreachable,))
    assert fetched() == CONTENT


def test_a_wheel_stands_in_for_an_unreachable_address(toy, unreachable, wheel):
    SOURCES["toy"] = replace(toy, origins=(unreachable, wheel))
    assert fetched() == CONTENT
    assert [file.name for file in fetch("toy").iterdir()] == ["toy.txt"]


def test_a_wheel_with_another_checksum_is_refused(toy, wheel):
    other = replace(wheel, sha256=hashlib.sha256(b"other").hexdigest())
    SOURCES["toy"] = replace(toy, origins=(other,))
    with pytest.raises(DataError, match="expected checksum"):
        fetch("toy")


def test_a_wheel_that_pip_cannot_find_is_named(toy, wheel):
    SOURCES["toy"] = replace(toy, origins=(replace(wheel, requirement="toy==2.0"),))
    with pytest.raises(DataError, match=r"toy==2\.0: pip could not fetch it"):
        fetch("toy")


def test_a_folder_of_the_users_replaces_a_source(toy, server, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_SOURCE_TOY", str(tmp_path))
    assert (fetch("toy"), server.requests) == (tmp_path, 0)
    (tmp_path / "toy.txt").unlink()
    with pytest.raises(DataError, match=r"lacks toy\.txt"):
        fetch("toy")


def test_the_command_goes_on_after_one_source_fails(toy, unreachable, monkeypatch):
    lost = replace(toy, name="lost", origins=(unreachable,))
    monkeypatch.setitem(SOURCES, "lost", lost)
    assert main(["data", "lost", "toy"]) == 1
    assert status(toy) == "cached"


def test_listing_downloads_nothing(toy, server, capsys):
    assert main(["data", "--list", "toy"]) == 0
    assert "not fetched" in capsys.readouterr().out
    assert server.requests == 0


def test_an_unknown_source_lists_the_known_ones(capsys):
    assert main(["data", "speaches"]) == 1
    assert "speeches" in capsys.readouterr().err
