"""Opens SQLite or PostgreSQL. All that differs is here, in `lookups` and in the migrations.

Writers take turns on both, so the code above reads and then writes with no further locking.
"""

import os
import re
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from assay_store.errors import NoDatabaseError, StoreError
from assay_store.home import default_database
from assay_store.schema import upgrade

_WAIT_SECONDS = 15
_WRITERS_LOCK = int.from_bytes(b"assay")
_LONGEST_LOG_BYTES = 256 * 1024 * 1024
_SQLITE_PRAGMAS = (
    # Kafka's offsets move on the strength of a commit here, so it must outlast a power cut.
    "synchronous = FULL",
    # Deleted text is overwritten, and not left in free pages.
    "secure_delete = ON",
    "cache_size = -32768",
    # 40 MB. Pages that many transactions change are then copied to the file once.
    "wal_autocheckpoint = 10000",
    f"journal_size_limit = {_LONGEST_LOG_BYTES // 2}",
)
_POSTGRESQL_SETTINGS = {
    "lock_timeout": f"{_WAIT_SECONDS}s",
    # Each query has an index. A plan that was made for other values, or for a table that was
    # small or not yet analysed, would read the whole table instead.
    "plan_cache_mode": "force_custom_plan",
    "enable_seqscan": "off",
    "jit": "off",
}
# A writer that is paused must lose its turn before the others give up waiting for it.
_TAKE_TURN = (
    f"SELECT set_config('idle_in_transaction_session_timeout', '{_WAIT_SECONDS - 5}s', true), "
    f"pg_advisory_xact_lock({_WRITERS_LOCK})"
)
# libpq's other notation, or a URL with a slip. As the name of a file, it would show its password.
_NO_FILE = re.compile(r"^postgres(?:ql)?:|(?:^|\s)(?:host|dbname|user|password)\s*=")


class Database:
    """Threads may share it."""

    def __init__(self, url: sql.URL) -> None:
        self.name = url.database if self._is_sqlite(url) else str(url.set(query={}))
        self._engine = _sqlite(url) if self._is_sqlite(url) else _postgresql(url)
        # SQLite's waiters sleep and try again. Those of one process can queue here instead.
        self._turn = threading.Lock()

    @classmethod
    def open(cls, address: str | os.PathLike[str] | None = None, *, create: bool = True) -> Self:
        """A PostgreSQL or SQLite URL, or a file. It is created or migrated as needed."""
        url = _url(os.fspath(address or default_database()))
        if not create and cls._is_sqlite(url) and not Path(url.database or "").exists():
            raise NoDatabaseError(f"there is no database {url.database}. Check --db and ASSAY_DB")
        database = cls(url)
        try:
            upgrade(database)
        except StoreError:
            database.close()
            raise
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
        if self._is_sqlite(self._engine.url) and _log_bytes(self._engine.url) > _LONGEST_LOG_BYTES:
            # SQLite starts its log again only once all of it is in the file. Writers that follow
            # each other closely leave no such moment, so they are kept out for one checkpoint.
            with self._in_turn(), self._connection() as other:
                other.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
        with self._in_turn() as connection:
            yield connection

    @contextmanager
    def _in_turn(self) -> Iterator[sql.Connection]:
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise self._failure("it is busy")
        try:
            with self._connection() as connection:
                if self._is_sqlite(self._engine.url):
                    connection.begin()
                    _insist(connection.connection, "BEGIN IMMEDIATE")
                else:
                    connection.exec_driver_sql(_TAKE_TURN)
                yield connection
                connection.commit()
        finally:
            self._turn.release()

    def scrub(self) -> None:
        """Empty SQLite's log, which still has the pages that erased text was on."""
        if self._is_sqlite(self._engine.url):
            with self._connection() as connection, _waiting(connection.connection, 250):
                # The first does most of the work beside the writers. The second keeps them out,
                # also while it waits for readers, so it soon gives up. A later call can finish.
                for mode in ("PASSIVE", "TRUNCATE"):
                    connection.exec_driver_sql(f"PRAGMA wal_checkpoint({mode})").all()

    @contextmanager
    def _connection(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            # Later lines may quote a value, and so a post. So would a traceback of the cause.
            raise self._failure(str(getattr(error, "orig", error)).partition("\n")[0]) from None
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


def follow_indexes(connection: sql.Connection) -> None:
    """For the rest of a transaction that wants the first few rows of an index. PostgreSQL would
    fetch and sort them all wherever it takes them to be few."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(
            "SELECT set_config('enable_sort', 'off', true), "
            "set_config('enable_bitmapscan', 'off', true)"
        )


def _url(address: str) -> sql.URL:
    if "://" not in address and not _NO_FILE.search(address):
        return sql.URL.create("sqlite", database=str(Path(address).expanduser()))
    refusal = StoreError(
        "--db must be a file, or look like postgresql://USER@HOST/DATABASE. "
        "In a password, write @ as %40"
    )
    try:
        url = sql.make_url(address)
    except ArgumentError, ValueError:
        # Its message would quote the password.
        raise refusal from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        if address.partition("?")[0].count("@") > 1:
            # The rest of the password would pass for the host, which errors name.
            raise refusal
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
    # Each connection has a cache of its own. In rotation, all would fill and none be current.
    engine = sql.create_engine(
        url, connect_args=arguments, hide_parameters=True, pool_use_lifo=True
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        _insist(connection, "PRAGMA journal_mode = WAL")
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}").fetchall()

    return engine


def _log_bytes(url: sql.URL) -> int:
    try:
        return Path(f"{url.database}-wal").stat().st_size
    except OSError:
        return 0


def _insist(connection: Any, statement: str) -> None:
    """SQLite's own wait grows to 100 ms between tries, and would miss the gaps that an import
    leaves. It does not wait at all for a change of journal."""
    deadline = time.monotonic() + _WAIT_SECONDS
    with _waiting(connection, 0):
        while True:
            try:
                connection.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                is_busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not is_busy or time.monotonic() > deadline:
                    raise
            time.sleep(0.002)


@contextmanager
def _waiting(connection: Any, milliseconds: int) -> Iterator[None]:
    connection.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")


def _postgresql(url: sql.URL) -> sql.Engine:
    arguments = {"connect_timeout": 5, "tcp_user_timeout": int(_WAIT_SECONDS * 1000)}
    engine = sql.create_engine(
        url,
        connect_args=arguments,
        hide_parameters=True,
        pool_pre_ping=True,
        # Whatever the server's default: a writer must see what was written while it waited.
        isolation_level="READ COMMITTED",
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for name, value in _POSTGRESQL_SETTINGS.items():
            connection.execute(f"SET {name} = '{value}'")
        connection.commit()

    return engine
