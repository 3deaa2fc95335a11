"""Opens SQLite or PostgreSQL. All that differs between the two is here, and in the migrations.

Writers take turns on both, so the code above reads and then writes with no further locking.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import platformdirs
import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from assay_store.errors import StoreError
from assay_store.schema import upgrade

_WAIT_SECONDS = 15
_WRITERS_LOCK = int.from_bytes(b"assay")
_SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    # Kafka's offsets move on the strength of a commit here, so it must outlast a power cut.
    "synchronous = FULL",
    # Deleted text is overwritten, and not left in free pages.
    "secure_delete = ON",
    "cache_size = -32768",
)


def home() -> Path:
    named = os.environ.get("ASSAY_HOME")
    return Path(named).expanduser() if named else platformdirs.user_data_path("assay", False)


class Database:
    """Threads may share it."""

    def __init__(self, url: sql.URL) -> None:
        self.name = url.database if self._is_sqlite(url) else str(url.set(query={}))
        self._engine = _sqlite(url) if self._is_sqlite(url) else _postgresql(url)
        # SQLite's waiters sleep and try again. Those of one process can queue here instead.
        self._turn = threading.Lock()

    @classmethod
    def open(cls, address: str | os.PathLike[str] | None = None) -> Self:
        """A PostgreSQL or SQLite URL, or a file. It is created or migrated as needed."""
        database = cls(_url(os.fspath(address or home() / "assay.db")))
        upgrade(database)
        return database

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        """Every query of the block sees the same moment."""
        with self._connection() as connection:
            if self._is_sqlite(self._engine.url):
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One transaction, and the only one that writes. It is on disk when the block ends."""
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise self._failure("it is busy")
        try:
            with self._connection() as connection:
                if self._is_sqlite(self._engine.url):
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                else:
                    connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
                yield connection
                connection.commit()
        finally:
            self._turn.release()

    def scrub(self) -> None:
        """Empty SQLite's log, which still has the pages that erased text was on."""
        if self._is_sqlite(self._engine.url):
            with self._connection() as connection:
                # It keeps writers out while it waits for readers. A later call can finish.
                connection.exec_driver_sql("PRAGMA busy_timeout = 250")
                try:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    @contextmanager
    def _connection(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # Later lines may quote a value, and so a post.
            raise self._failure(str(error.orig).partition("\n")[0]) from error
        except PoolTimeoutError as error:
            raise self._failure("it is busy") from error

    def _failure(self, cause: str) -> StoreError:
        return StoreError(f"cannot use the database {self.name} ({cause}). Check it, and --db")

    @staticmethod
    def _is_sqlite(url: sql.URL) -> bool:
        return url.drivername == "sqlite"


def upsert(connection: sql.Connection, table: sql.Table, rows: list[dict[str, Any]]) -> None:
    """Insert each row, or replace the given columns of the one that has its primary key."""
    if not rows:
        return
    statement = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    changes = {name: statement.excluded[name] for name in rows[0] if not table.c[name].primary_key}
    connection.execute(
        statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes)
        if changes
        else statement.on_conflict_do_nothing(),
        rows,
    )


def _url(address: str) -> sql.URL:
    if "://" not in address:
        return sql.URL.create("sqlite", database=str(Path(address).expanduser()))
    refusal = StoreError("--db must be a file, or look like postgresql://USER@HOST/DATABASE")
    try:
        url = sql.make_url(address)
    except (ArgumentError, ValueError):
        # Its message would quote the password.
        raise refusal from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise refusal
    return url.set(drivername="sqlite")


def _sqlite(url: sql.URL) -> sql.Engine:
    path = Path(url.database or "")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its log the same permissions. Closing a file that it has open would drop
        # its locks, so one that exists is left alone.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(
            f"cannot create the database {path} ({error.strerror}). Set ASSAY_HOME or --db"
        ) from error
    arguments = {"timeout": _WAIT_SECONDS, "isolation_level": None}
    engine = sql.create_engine(url, connect_args=arguments, hide_parameters=True)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}").fetchall()

    return engine


def _postgresql(url: sql.URL) -> sql.Engine:
    arguments = {"connect_timeout": 5, "tcp_user_timeout": _WAIT_SECONDS * 1000}
    engine = sql.create_engine(
        url, connect_args=arguments, hide_parameters=True, pool_pre_ping=True
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A writer that is paused must lose its turn before the others give up waiting for it.
        connection.execute(f"SET idle_in_transaction_session_timeout = '{_WAIT_SECONDS - 5}s'")
        connection.execute(f"SET lock_timeout = '{_WAIT_SECONDS}s'")
        connection.commit()

    return engine
