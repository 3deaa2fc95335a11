"""A PostgreSQL server on loopback, for the benchmarks and the tests."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path
from typing import Self

import psycopg

from local_broker import free_port

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


class Postgres:
    def __init__(self, kept_in: Path | None = None, *, fsync: bool = True) -> None:
        """With no folder to keep them in, its databases go when it stops."""
        self._kept_in, self._fsync = kept_in, fsync

    def __enter__(self) -> Self:
        self.folder = self._kept_in or Path(tempfile.mkdtemp(prefix="assay-postgres-"))
        self.folder.mkdir(exist_ok=True)
        self.port = free_port()
        # It refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        if not (self.folder / "data").exists():
            self._run("initdb", "--auth=trust", "--username=assay", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._kept_in:
            self._run("pg_ctl", "stop", "-m", "fast", "--timeout=600")
        else:
            self.stop()
            shutil.rmtree(self.folder)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-o", options, "-l", str(self.folder / "log"))

    def stop(self) -> None:
        """As a crash would."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def url(self, database: str) -> str:
        return f"postgresql://assay@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _run(self, program: str, *arguments: str) -> None:
        command = [f"{PROGRAMS}/{program}", *arguments, "-D", str(self.folder / "data")]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)
