import importlib
import pkgutil
import stat
import traceback
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import assay_store
from assay_store import queue
from assay_store.database import Database
from assay_store.errors import StoreError
from assay_store.tables import items, metadata
from local_broker import free_port
from tests.cases import distinct_text, stored

SECRET = "hunter2"


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    for module in pkgutil.walk_packages(assay_store.__path__, "assay_store."):
        if module.name.endswith("tables"):
            importlib.import_module(module.name)
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_of_a_newer_version_is_refused(database, database_url):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match=r"newer Assay .* Upgrade Assay"):
        Database.open(database_url)


def test_only_its_owner_can_read_the_file_or_its_log(sqlite, home):
    stored(sqlite)
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}


def test_a_file_that_cannot_serve_is_named_with_the_remedy(tmp_path):
    (tmp_path / "text").write_text("This is no database. " * 100)
    with pytest.raises(StoreError, match=r"not a database.* Check it, and --db"):
        Database.open(tmp_path / "text")
    with pytest.raises(StoreError, match="Set ASSAY_HOME or --db"):
        Database.open(tmp_path / "text" / "assay.db")


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://assay:{secret}@127.0.0.1:{port}/assay",
        "postgres://assay@127.0.0.1:{port}/assay?password={secret}",
        "postgresql://assay:a@{secret}@127.0.0.1:{port}/assay",
        "postgresql://assay:{secret}/assay",
        "postgresql:/assay:{secret}@127.0.0.1:{port}/assay",
        "host=127.0.0.1 port={port} password={secret}",
        "mysql://assay:{secret}@127.0.0.1:{port}/assay",
        "sqlite://",
    ],
)
def test_a_bad_address_names_the_option_and_never_the_password(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="--db") as raised:
        Database.open(address.format(secret=SECRET, port=free_port()))
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    assert list(Path().iterdir()) == []


def test_a_failed_write_quotes_no_post(database):
    stored(database)
    with database.reading() as connection:
        row = connection.execute(sql.select(items)).one()._asdict() | {"id": 2, "source": None}
    with pytest.raises(StoreError) as raised, database.writing() as connection:
        connection.execute(sql.insert(items), row)
    told = "".join(traceback.format_exception(raised.value))
    assert "Drinking" not in told
    assert b"Drinking".hex() not in told


def test_a_writer_that_waits_too_long_gives_up_and_can_try_again(database_url, monkeypatch):
    monkeypatch.setattr("assay_store.database._WAIT_SECONDS", 0.2)
    monkeypatch.setitem(assay_store.database._POSTGRESQL_SETTINGS, "lock_timeout", "200ms")
    with closing(Database.open(database_url)) as one, closing(Database.open(database_url)) as other:
        with one.writing():
            for waiter in (one, other):
                with pytest.raises(StoreError, match=r"busy|lock"):
                    stored(waiter)
            assert queue.counts(other)["flags"] == 0
        assert stored(other) == 1


def test_sqlites_log_stays_short_though_no_checkpoint_of_its_own_ever_finishes(home, monkeypatch):
    pragmas = "wal_autocheckpoint = 0", "journal_size_limit = 100000"
    monkeypatch.setattr("assay_store.database._SQLITE_PRAGMAS", pragmas)
    monkeypatch.setattr("assay_store.database._LONGEST_LOG_BYTES", 200_000)
    with closing(Database.open()) as database:
        for number in range(20):
            stored(database, distinct_text(number))
            assert (home / "assay.db-wal").stat().st_size < 400_000
        assert queue.counts(database)["flags"] == 20


def test_postgresql_going_down_is_an_error_until_it_is_back(postgres):
    with closing(Database.open(postgres.new_database())) as database:
        stored(database)
        postgres.stop()
        try:
            for request in (stored, queue.counts):
                with pytest.raises(StoreError, match="Check it, and --db"):
                    request(database)
        finally:
            postgres.start()
        assert queue.counts(database)["flags"] == 1
        assert stored(database) == 1
