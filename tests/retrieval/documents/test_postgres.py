"""Against a real server, which these tests start on loopback."""

import json
import os
import random
import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from uuid import uuid4

import numpy as np
import psycopg
import pytest

from course_utils.cli import main
from course_utils.embeddings import unit
from course_utils.retrieval import (
    BadIndex,
    Passage,
    Searcher,
    index_folder,
    overlap,
    search_index,
)
from course_utils.retrieval.documents.address import open_store
from course_utils.retrieval.documents.postgres import NEAREST, Postgres
from course_utils.retrieval.documents.store import About, Contents
from tests.retrieval.documents.making import NOTES, course, write_files
from tools.postgres import MISSING, PROGRAMS, throwaway_server

MODEL = "all-MiniLM-L6-v2"
TRICKY = '\'); DROP TABLE course_index_passages; -- %s {about} \\. "NULL"'


@pytest.fixture(scope="module")
def server():
    if not PROGRAMS:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    with throwaway_server() as address:
        yield address


def ask(address, statement):
    with psycopg.connect(address, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def address(server):
    ask(server, f"CREATE DATABASE {(name := f'd{uuid4().hex}')}")
    return server.removesuffix("postgres") + name


@pytest.fixture
def notes(tmp_path):
    return write_files(tmp_path / "notes", NOTES)


def random_contents(count, seed=0):
    vectors = unit(np.random.default_rng(seed).normal(size=(count, 16)).astype("f4"))
    passages = [Passage(f"{n}.txt", "line 1", f"word{n}") for n in range(count)]
    return Contents(About("model", "hash", "folder"), passages, vectors)


def test_the_three_commands_give_what_they_give_with_a_file(address, notes, capsys):
    write_files(notes, {f"{TRICKY}\n.md": f"# {TRICKY}\n\n{TRICKY} 猫"})
    write_files(
        notes, {"gene.txt": "".join(random.Random(0).choices("ACGT", k=20_000))}
    )
    (questions := notes.parent / "q.csv").write_text("question,file\nloaf,bread.txt")
    results = []
    for index in (notes.parent / "index", address):
        said = [course(capsys, "index", notes, "--out", index, "--model", MODEL)]
        said.append(course(capsys, "evaluate", index, questions, "--method=hybrid"))
        with Searcher(index) as searcher:
            for method in ("bm25", "dense", "hybrid", "rerank"):
                found = searcher.search(f"{TRICKY}\0 oven", 3, method)
                said += [replace(m, score=round(m.score, 3)) for m in found]
        results.append(said)
    assert results[0] == results[1] and results[0][0][0] == 0
    (best,) = json.loads(course(capsys, "search", address, TRICKY, "-k1", "--json")[1])
    assert best["file"] == f"{TRICKY}\n.md" and best["text"].count(TRICKY) == 2


def test_indexing_again_touches_only_the_rows_that_changed(address, notes):
    index_folder(notes, address, MODEL)
    rows = "SELECT file, xmin::text FROM course_index_passages"
    before = set(ask(address, rows))
    with Searcher(address) as searcher:  # which stays open
        (notes / "bread.txt").unlink()
        write_files(notes, {"whale.txt": "Whales sing."})
        report = index_folder(notes, address)
        assert (report.embedded, report.dropped) == (1, 1)
        changed = {file for file, _ in before ^ set(ask(address, rows))}
        assert changed == {"bread.txt", "whale.txt"}
        assert searcher.search("dough", 9, "bm25") == []
        assert searcher.search("singing", 1, "bm25")[0].file == "whale.txt"
        old = searcher.search("ocean animals", 1)[0]
        index_folder(notes, address, "e5-small-v2", rebuild=True)
        new = searcher.search("ocean animals", 1)[0]
        assert old.file == new.file == "whale.txt" and old.score < 0.7 < new.score


@pytest.mark.parametrize("afresh", [False, True])
def test_a_write_that_stops_at_its_last_step_changes_nothing(
    address, monkeypatch, afresh
):
    old, run = random_contents(9), Postgres._run

    def stop(self, statement, *values, **options):
        if statement.startswith("ANALYZE"):
            if not afresh:  # meanwhile, another reader
                assert ask(address, "SELECT count(*) FROM course_index_passages") == [
                    (9,)
                ]
            raise KeyboardInterrupt
        return run(self, statement, *values, **options)

    with closing(open_store(address)) as store:
        store.write(old, afresh=True)
        monkeypatch.setattr(Postgres, "_run", stop)
        with pytest.raises(KeyboardInterrupt):
            store.write(random_contents(4), afresh=afresh)
        with store.reading():
            assert store.contents().passages == old.passages
            assert (store.contents().vectors == old.vectors).all()
            assert list(store.postings(["word8"])) == ["word8"]


def test_hnsw_is_used_finds_the_nearest_and_fills_k_past_deleted_rows(address):
    contents, queries = random_contents(4_000), random_contents(20, seed=1).vectors
    exact = np.argsort(-queries @ contents.vectors.T)
    with closing(open_store(address)) as store:
        store.write(contents, afresh=True)
        store.ef_search = 100  # any wider, and the server would read so few rows whole
        with store.reading():
            found = [list(store.nearest(query, 10)) for query in queries]
            plan = store._run(f"EXPLAIN {NEAREST}", queries[0], 10).fetchall()
            assert (
                "course_index_graph" in str(plan)
                and overlap(found, exact[:, :10]) > 0.95
            )
            assert len(store.nearest(queries[0], 3_000)) == 3_000
        half = Contents(contents.about, contents.passages[::2], contents.vectors[::2])
        store.write(half, afresh=False)
        store.ef_search = 10
        with store.reading():
            assert len(store.nearest(queries[0], 10)) == 10


def test_indexes_share_a_database_and_no_other_table_is_replaced(address, notes):
    with pytest.raises(BadIndex, match="no index at"):
        search_index(address, "tides")
    ask(address, "CREATE TABLE course_index_passages AS SELECT 7")
    with pytest.raises(BadIndex, match="not of an index"):
        index_folder(notes, address, rebuild=True)
    index_folder(notes, named := f"{address}?index=notes&sslmode=disable", MODEL)
    assert search_index(named, "a loaf")[0].file == "bread.txt"
    assert ask(address, "SELECT * FROM course_index_passages") == [(7,)]
    with pytest.raises(ValueError, match="index=NAME"):
        search_index(f'{address}?index=a"b', "a loaf")


def test_a_rebuild_mends_a_lost_table_keeps_rights_and_spares_a_strangers(address):
    with closing(open_store(address)) as store:
        store.write(random_contents(3), afresh=True)
        ask(address, "GRANT SELECT ON course_index_passages TO PUBLIC")
        ask(address, "DROP TABLE course_index_about")
        with pytest.raises(BadIndex, match="--rebuild"):
            Searcher(address)
        store.check_writable(16)
        store.write(random_contents(4), afresh=True)
        may = "SELECT has_table_privilege('public', 'course_index_passages', 'SELECT')"
        assert ask(address, may) == [(True,)]
        ask(address, "DROP TABLE course_index_words")
        ask(address, "CREATE TABLE course_index_words AS SELECT 7")
        with pytest.raises(BadIndex, match="not of an index"):
            store.write(random_contents(5), afresh=True)
        assert ask(address, "SELECT * FROM course_index_words") == [(7,)]


def test_an_open_search_outlives_its_connection_and_waits_for_a_rebuild(address):
    with closing(open_store(address)) as store, ThreadPoolExecutor(1) as pool:
        store.write(random_contents(3), afresh=True)
        with Searcher(address) as searcher:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            end = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE"
            ask(address, f"{end} {others}")
            assert len(searcher.passages()) == 3
            rebuild = pool.submit(store.write, random_contents(999), afresh=True)
            while not rebuild.done():
                assert len(searcher.passages()) in (3, 999)
            assert rebuild.result() is None and len(searcher.passages()) == 999


def test_a_read_only_database_is_refused_before_any_work(address, notes):
    read_only = f"{address}?options=-cdefault_transaction_read_only%3Don"
    with pytest.raises(BadIndex, match="read-only"):
        index_folder(notes, read_only, MODEL, progress=lambda *_: pytest.fail("work"))


def test_the_password_is_never_printed_or_stored(address, notes, capsys, monkeypatch):
    monkeypatch.chdir(notes)
    password, place = re.search(r"course:(\w+)@(.*)", address).groups()
    said = [course(capsys, "index", notes, "--out", address, "--model", MODEL)]
    stored = ask(address, "SELECT * FROM course_index_about")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for bad in [
            f"{address}_gone",
            f"postgresql://course:{password}@127.0.0.1:{closed.getsockname()[1]}/a",
            *(f"postgresql://course:1{c}{password}@{place}" for c in "@/%?# "),
            f"postgresql//course:{password}@{place}",
            f"postgresql://course;{password}@{place}",
            f"course:{password}@{place}",
            f"postgresql://course@{place}?password=x{password}",
            f"postgress://course:{password}@{place}",
            f"postgresql:/course:{password}@{place}",
            f"host=127.0.0.1 password=two {password}",
        ]:
            said += [course(capsys, "index", notes, "--out", bad)]
            assert said[-1][0] == 1
    said += [course(capsys, "index", address, "--out", notes)]
    said += [course(capsys, "evaluate", address, address)]
    with pytest.raises(SystemExit):
        main(["index", str(notes), address, "--out", "index"])
    assert password not in str([said, stored, capsys.readouterr(), *notes.rglob("*")])
    assert said[0][0] == 0 and "password authentication failed" in str(said)


def test_without_the_extra_it_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    status, _, err = course(capsys, "search", "postgresql:///notes", "tides")
    assert status == 1 and "pip install pgvector" in err


def test_chapter_16s_sql_gives_what_the_chapter_says(address, root):
    cells = json.loads((root / "chapters/16_search_at_scale.ipynb").read_bytes())[
        "cells"
    ]
    text = "".join(line for cell in cells for line in cell["source"])
    with psycopg.connect(address, autocommit=True) as connection:
        blocks = re.findall(r"```sql\n(.*?)```", text, re.S)
        results = [
            cursor.fetchall()
            for statement in "".join(blocks).split(";")
            if statement.strip()
            and (cursor := connection.execute(statement)).description
        ]
    nearest, filtered = ([(b, round(c, 2)) for b, c in rows] for rows in results)
    assert nearest == [("Patch the tube", 0.96), ("Oil the chain", 0.8)]
    assert filtered == [("Simmer the lentils", 0.6)]
