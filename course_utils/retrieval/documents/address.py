"""Telling a database's address from a file's name, with no password ever shown."""

import os
import re
from typing import Any

from course_utils.data.model_files import Name
from course_utils.retrieval.documents.index_file import IndexFile
from course_utils.retrieval.documents.store import Store
from course_utils.support.checks import InputError
from course_utils.support.extras import require_extra
from course_utils.support.folders import as_path

# Even a mistyped one: taken for a path, it would put its password in a folder's name.
ADDRESS = re.compile(
    r"(?i)^\s*(?:[a-z][\w+:]+:/|postgres\w*;?//|(?:host|dbname|user|service)\s*=)"
    r"|password=|(?:^|/)[^/\\:]{2,}:[^\\]*@"
)
INDEX = re.compile(r"(?<=[?&])index=([^&]*)&?")
FORM = "postgresql://USER@HOST:PORT/DATABASE"


def open_store(name: Name) -> Store:
    if not is_address(name):
        return IndexFile(as_path(name))
    require_extra("postgres", "psycopg", "pgvector")
    from course_utils.retrieval.documents.postgres import Postgres

    return Postgres(*read_address(os.fspath(name)))


def is_address(name: Name) -> bool:
    return bool(ADDRESS.search(os.fspath(name))) and not os.access(name, os.F_OK)


def read_address(address: str) -> tuple[dict[str, Any], str]:
    """The connection's settings, and the index's name. No error quotes any of it."""
    import psycopg

    names = INDEX.findall(address := address.strip())
    index = names[0] if names else "index"
    if len(names) > 1 or not re.fullmatch(r"[a-z0-9_]{1,40}", index):
        raise InputError(
            "An address takes one index=NAME, of up to 40 small letters, digits and _."
        )
    # The client would cut such a password in two, and quote a half as the host's name.
    authority, _, path = address.partition("://")[2].partition("/")
    is_misread = re.search("[@;].*@", authority) or "@" in path.partition("?")[0]
    try:
        settings = psycopg.conninfo.conninfo_to_dict(
            INDEX.sub("", address).rstrip("?&")
        )
        if is_misread or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
            raise ValueError
    except (psycopg.Error, ValueError):
        raise InputError(
            f"That is not a PostgreSQL address, which has the form {FORM}, and "
            "after a ? only index= and PostgreSQL's own settings. Put the "
            "password in PGPASSWORD or ~/.pgpass; within an address, its @, /, ? and % "
            "must be written as %40, %2F, %3F and %25."
        ) from None
    return settings, index
