"""Times the queue, search, next case and the intake, in a store of a million items."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import psycopg
import sqlalchemy as sql

from assay_store import intake, settings
from assay_store.database import Database
from assay_store.lookups import in_parts
from assay_store.tables import cases, items
from benchmarks.postgres import Postgres
from benchmarks.store import filling
from benchmarks.store.requests import Requests
from benchmarks.store.sightings import Traffic

_TARGET_MS = 100
_INTAKE_ITEMS = 20_480
# About what the stream job flags of one batch: while it keeps up, and at most under a backlog.
_FLAGGED_AT_ONCE = 256, 4_096


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-store", description=__doc__)
    parser.add_argument("--only", choices=_DATABASES, action="append")
    parser.add_argument("--folder", type=Path, default="build/store", help="kept for the next run")
    parser.add_argument("--items", type=int, default=1_000_000, help="for a new folder")
    parser.add_argument("--times", type=int, default=100, help="of each kind of request")
    parser.add_argument("--data", type=Path, default=os.environ.get("ASSAY_DATA", "../shared/data"))
    options = parser.parse_args()
    if not (options.data / "posts").exists():
        sys.exit(f"error: no data in {options.data}. Set ASSAY_DATA to the data folder")
    folder = options.folder.resolve()
    # The store would make it private, and PostgreSQL may run as another user.
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "assay.db").exists():
        for left in folder.glob("filling.db*"):
            left.unlink()
        filling.fill(folder / "filling.db", Traffic(options.data), options.items)
        (folder / "filling.db").rename(folder / "assay.db")
    for name in options.only or _DATABASES:
        with _DATABASES[name](folder) as address, closing(Database.open(address)) as database:
            _report(name, database, Traffic(options.data, seed=1), options.times)


def _report(name: str, database: Database, traffic: Traffic, times: int) -> None:
    with database.reading() as connection:
        count, opened = (
            connection.execute(sql.select(sql.func.count()).select_from(table)).scalar_one()
            for table in (items, cases)
        )
        size = connection.exec_driver_sql(_SIZES[name]).scalar_one()
        last = settings.read(connection, "last.items")
    print(f"\n{name}: {count:,} items in {opened:,} cases, {size / count:,.0f} bytes an item.\n")
    print("| Request | p50, ms | p95, ms |\n|---|---:|---:|")
    requests = Requests(database, traffic)
    for kind, request in requests.kinds().items():
        p50, p95 = np.percentile([_milliseconds(request) for _ in range(times)], [50, 95])
        remark = f" (over {_TARGET_MS})" if p95 >= _TARGET_MS else ""
        print(f"| {kind} | {p50:.1f} | {p95:.1f}{remark} |", flush=True)
    requests.undo()
    traffic.reseed(last)
    sightings = traffic.sightings(last + 1)
    for size in _FLAGGED_AT_ONCE:
        batches = in_parts(list(islice(sightings, _INTAKE_ITEMS)), size)
        spent = sum(_milliseconds(partial(intake.store, database, batch)) for batch in batches)
        print(f"\nIntake, {size:,} new items a call: {1000 * _INTAKE_ITEMS / spent:,.0f} items/s.")


def _milliseconds(request: Callable[[], object]) -> float:
    start = time.perf_counter()
    request()
    return (time.perf_counter() - start) * 1000


@contextmanager
def _sqlite(folder: Path) -> Iterator[str]:
    yield str(folder / "assay.db")


@contextmanager
def _postgresql(folder: Path) -> Iterator[str]:
    with Postgres(folder / "postgresql") as server:
        url = server.url("postgres")
        with psycopg.connect(url, autocommit=True) as connection:
            if filling.copy(folder / "assay.db", url):
                # As autovacuum would have, over the days of a real filling.
                connection.execute("VACUUM ANALYZE")
                connection.execute("CHECKPOINT")
        yield url


_DATABASES = {"sqlite": _sqlite, "postgresql": _postgresql}
_SIZES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}

if __name__ == "__main__":
    main()
