"""An index in PostgreSQL, with pgvector's HNSW index over its vectors.

Only the tables' names are put into a statement, and those are checked and quoted.
Everything else travels as a parameter, or as the data of a COPY.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from typing import Any

import numpy as np
import psycopg
from pgvector.psycopg import register_vector
from psycopg import sql

from course_utils.data.json_files import parse_json
from course_utils.data.text import TextFileError
from course_utils.retrieval.documents.keywords import Posting, make_postings
from course_utils.retrieval.documents.passages import Passage
from course_utils.retrieval.documents.store import (
    FORMAT,
    About,
    BadIndex,
    Contents,
    Vectors,
    damaged,
    no_index,
    read_about,
)

EF_SEARCH = 400  # pgvector's own 40 finds too few: see docs/performance.md
MOST_EF, WIDEST = 1_000, 2_000  # pgvector's limits for HNSW
TABLES = ("about", "passages", "words")
# A rebuild empties the tables and does not drop them, so readers keep their rights.
EMPTY_TABLES = """
CREATE TABLE IF NOT EXISTS {about} (about text NOT NULL);
CREATE TABLE IF NOT EXISTS {words} (word text PRIMARY KEY, ids int[], weights real[]);
CREATE TABLE IF NOT EXISTS {passages} (
    id integer PRIMARY KEY,
    file text, place text, body text, title text, headings text[],
    embedding vector NOT NULL
);
TRUNCATE {about}, {words}, {passages};
DROP INDEX IF EXISTS {graph};
ALTER TABLE {passages} ALTER embedding TYPE vector({width});
COMMENT ON TABLE {about} IS {ours};
COMMENT ON TABLE {words} IS {ours};
COMMENT ON TABLE {passages} IS {ours}"""
GRAPH = "CREATE INDEX {graph} ON {passages} USING hnsw (embedding vector_ip_ops)"
COMMENTS = """
SELECT name, obj_description(to_regclass(name), 'pg_class')
FROM unnest(%s::text[]) name WHERE to_regclass(name) IS NOT NULL"""
PASSAGES = "SELECT id, file, place, body, title, headings FROM {passages}"
# <#> is minus the dot product. A search that meets deleted rows must go on past them.
NEAREST = "SELECT id, embedding <#> %s AS far FROM {passages} ORDER BY far LIMIT %s"
SEARCH_SETTINGS = """
SELECT set_config('hnsw.ef_search', %s, true),
       set_config('hnsw.iterative_scan', 'strict_order', true),
       set_config('enable_indexscan', %s, true)"""
# The graph is built far sooner in memory. Workers would need it to be shared memory.
BUILD_SETTINGS = """
SELECT set_config('maintenance_work_mem', %s, true),
       set_config('max_parallel_maintenance_workers', '0', true)"""


class Postgres:
    """A `Store` of three tables, whose names start with course_ and the index's."""

    def __init__(self, settings: Mapping[str, Any], index: str) -> None:
        patience = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "10")}
        self._settings: dict[str, Any] = {
            **patience,
            **settings,
            "client_encoding": "utf8",
        }
        host, port, database = (settings.get(k, "") for k in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{f':{port}' if port else ''}/{database}"
        self.name += f"?index={index}" * (index != "index")
        self._prefix = f"course_{index}_"
        self._connection: psycopg.Connection[Any] | None = None
        self.ef_search = EF_SEARCH

    def exists(self) -> bool:
        with self._transaction():
            return bool(self._tables_there())

    def check_writable(self, width: int) -> None:
        if width > WIDEST:
            raise BadIndex(
                f"pgvector's HNSW takes up to {WIDEST:,} dimensions, and this model "
                f"has {width:,}. Use a file, or another model."
            )
        with self._transaction(force_rollback=True):
            self._prepare()
            if self._tables_there():
                self._run(f"DELETE FROM {{{self._tables_there()[0]}}} WHERE false")
            else:
                self._run(EMPTY_TABLES, width=width)

    def write(self, contents: Contents, *, afresh: bool) -> None:
        postings = make_postings([p.in_context for p in contents.passages])
        with self._transaction():  # until it ends, every reader sees the old index
            self._prepare()
            # Another run may have changed the model since this one looked.
            afresh = afresh or self._about().fingerprint != contents.about.fingerprint
            if afresh:
                self._run(EMPTY_TABLES, width=contents.vectors.shape[1])
            ids = self._write_passages(contents)
            self._run("DELETE FROM {words}; DELETE FROM {about}")
            rows = ((w, ids[n].tolist(), x.tolist()) for w, (n, x) in postings.items())
            self._copy("{words}", ["text", "int4[]", "float4[]"], rows)
            about = json.dumps(contents.about.saved_form())
            self._run("INSERT INTO {about} VALUES (%s)", about)
            if afresh:
                memory = min(64 + 2 * contents.vectors.nbytes // 2**20, 1_024)
                self._run(BUILD_SETTINGS, f"{memory}MB")
                self._run(GRAPH)
            self._run("ANALYZE {passages}")

    @contextmanager
    def reading(self) -> Iterator[About]:
        with self._transaction():
            self._run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            # First, or we might wait for a rebuild and then see its tables empty.
            with suppress(psycopg.errors.UndefinedTable), self._open().transaction():
                self._run("LOCK TABLE {about} IN ACCESS SHARE MODE")
            about = self._about()
            self._know_vectors()
            yield about

    def contents(self) -> Contents:
        passages = self.passages()
        rows = self._run("SELECT embedding FROM {passages} ORDER BY id", binary=True)
        vectors = np.array([_as_array(vector) for (vector,) in rows], np.float32)
        return Contents(self._about(), list(passages.values()), vectors)

    def passages(self, ids: Iterable[int] | None = None) -> dict[int, Passage]:
        if ids is None:
            rows = self._run(f"{PASSAGES} ORDER BY id")
        else:
            rows = self._run(f"{PASSAGES} WHERE id = ANY(%s)", list(ids))
        return {
            n: Passage(file, place, body, title, tuple(headings))
            for n, file, place, body, title, headings in rows
        }

    def nearest(self, query: Vectors, k: int) -> dict[int, float]:
        ef = min(max(self.ef_search, k), MOST_EF)
        self._run(SEARCH_SETTINGS, str(ef), "on" if k <= MOST_EF else "off")
        rows = self._run(NEAREST, query, min(k, 2**31)).fetchall()
        return {n: -far for n, far in sorted(rows, key=lambda row: row[::-1])}

    def postings(self, words: list[str]) -> Mapping[str, Posting]:
        rows = self._run(
            "SELECT * FROM {words} WHERE word = ANY(%s)", words, binary=True
        )
        return {
            word: (np.array(ids, np.int32), np.array(weights, np.float32))
            for word, ids, weights in rows
        }

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _prepare(self) -> None:
        """Wait for any other writer, and see that the database can hold an index."""
        self._run("SELECT pg_advisory_xact_lock(hashtext('text-to-vectors'))")
        self._run("CREATE EXTENSION IF NOT EXISTS vector")
        extension = "SELECT extversion FROM pg_extension WHERE extname = 'vector'"
        ((version,),) = self._run(extension)
        if [int(n) for n in version.split(".")[:2]] < [0, 8]:
            raise BadIndex(f"{self.name} has pgvector {version}, and 0.8 is needed.")
        if self._open().info.parameter_status("server_encoding") != "UTF8":
            raise BadIndex(
                f"{self.name} must be a database in UTF-8, to hold any text."
            )
        self._know_vectors()
        self._tables_there()

    def _tables_there(self) -> list[str]:
        """Which of `TABLES` exist. Each must bear our mark, so no other is replaced."""
        comments = dict(
            self._run(COMMENTS, [self._prefix + t for t in TABLES]).fetchall()
        )
        for name, comment in comments.items():
            if comment != FORMAT:
                raise BadIndex(
                    f"{self.name} has a table {name} that is not of an index. Name "
                    "another index with ?index=NAME."
                )
        return [table for table in TABLES if self._prefix + table in comments]

    def _about(self) -> About:
        if not (there := self._tables_there()):
            raise no_index(self.name)
        if len(there) < len(TABLES):
            raise damaged(self.name, "a table is gone")
        rows = self._run("SELECT about FROM {about}").fetchall()
        try:
            return read_about(parse_json(rows[0][0], "its description"), self.name)
        except (LookupError, TypeError, TextFileError) as error:
            raise damaged(self.name, error) from None

    def _write_passages(self, contents: Contents) -> Any:
        """Only the rows that differ, since each costs a walk through the graph."""
        id_of = {passage: n for n, passage in self.passages().items()}
        unused, kept = max(id_of.values(), default=-1) + 1, set(contents.passages)
        gone = [n for passage, n in id_of.items() if passage not in kept]
        self._run("DELETE FROM {passages} WHERE id = ANY(%s)", gone)
        rows: list[Sequence[Any]] = []
        for passage, vector in zip(contents.passages, contents.vectors, strict=True):
            if passage not in id_of:
                *texts, headings = astuple(passage)
                id_of[passage] = unused + len(rows)
                rows.append((id_of[passage], *texts, list(headings), vector))
        self._copy("{passages}", ["int4", *["text"] * 4, "text[]", "vector"], rows)
        return np.array([id_of[passage] for passage in contents.passages])

    def _copy(
        self, table: str, types: list[str], rows: Iterable[Sequence[Any]]
    ) -> None:
        statement = self._composed(f"COPY {table} FROM STDIN (FORMAT binary)")
        with self._open().cursor().copy(statement) as copy:
            copy.set_types(types)
            for row in rows:
                copy.write_row(row)

    def _run(
        self, statement: str, *values: object, binary: bool = False, width: int = 0
    ) -> psycopg.Cursor[Any]:
        composed = self._composed(statement, width)
        return self._open().execute(composed, values or None, binary=binary)

    def _composed(self, statement: str, width: int = 0) -> sql.Composed:
        names = {
            part: sql.Identifier(self._prefix + part) for part in (*TABLES, "graph")
        }
        return sql.SQL(statement).format(width=width, ours=FORMAT, **names)

    def _know_vectors(self) -> None:
        if not self._open().adapters.types.get("vector"):
            register_vector(self._open())

    def _open(self) -> psycopg.Connection[Any]:
        assert self._connection, "Only within a transaction."
        return self._connection

    @contextmanager
    def _transaction(self, force_rollback: bool = False) -> Iterator[None]:
        try:
            if self._connection:  # the server may have restarted
                with suppress(psycopg.OperationalError):
                    self._connection.execute("")
            if not self._connection or self._connection.closed:
                self._connection = psycopg.connect(
                    autocommit=True,
                    prepare_threshold=None,  # a kept plan would outlive its settings
                    **self._settings,
                )
            with self._connection.transaction(force_rollback=force_rollback):
                yield
        except psycopg.Error as error:
            said = " ".join(str(error).split())
            raise BadIndex(f"Cannot use {self.name}. PostgreSQL says: {said}") from None
        finally:
            if force_rollback:  # which may have undone the extension, and its types
                self.close()


def _as_array(vector: Any) -> Any:
    """The client gives an array before its version 0.5, and its own class since."""
    return vector.to_numpy() if hasattr(vector, "to_numpy") else vector
