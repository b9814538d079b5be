"""A PostgreSQL server of our own, on loopback, for the tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Not found by the PATH, where there is often a PostgreSQL that has no pgvector.
PROGRAMS = os.environ.get("COURSE_POSTGRES")
MISSING = "Set COURSE_POSTGRES to the bin folder of a PostgreSQL that has pgvector."


@contextmanager
def throwaway_server(*settings: str) -> Iterator[str]:
    """Its address, with a password. Each setting is of the form name=value."""
    if not PROGRAMS:
        raise SystemExit(MISSING)
    programs, password = Path(PROGRAMS).resolve(), secrets.token_hex(12)
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    own = ["listen_addresses=127.0.0.1", "unix_socket_directories="]
    own += ["fsync=off", "dynamic_shared_memory_type=mmap"]
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "--pgdata=data", *arguments]
            subprocess.run(
                command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL
            )

        Path(folder, "password").write_text(password)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        access = ["--username=course", "--auth=scram-sha-256", "--pwfile=password"]
        run("initdb", *access, "--no-sync", "--encoding=UTF8", "--locale=C")
        # At the last moment, since any process may take the port until it is bound.
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        options = " ".join(f"-c {one}" for one in [f"port={port}", *own, *settings])
        try:
            run("pg_ctl", "start", "--log=log", f"--options={options}")
            yield f"postgresql://course:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
