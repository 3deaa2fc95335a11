"""Fills SQLite through the intake, and PostgreSQL with a copy of its rows."""

import random
import sqlite3
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from unittest import mock

import psycopg

from assay_store import decisions, intake
from assay_store.database import Database
from assay_store.lookups import in_parts
from assay_store.records import Actor, Outcome
from assay_store.tables import metadata
from benchmarks.store.sightings import Traffic

DAYS = 30
_STEPS = 100
# Of the cases that each step opens.
_DECIDED: dict[Outcome, float] = {
    "misinformation": 0.06,
    "not_misinformation": 0.035,
    "satire": 0.004,
    "escalate": 0.001,
}


def fill(path: Path, traffic: Traffic, count: int) -> None:
    """As if over `DAYS` days, and in transactions far larger than the stream job's."""
    sightings, start, last_case = traffic.sightings(1), time.time() - DAYS * 24 * 3600, 0
    with closing(Database.open(path)) as database:
        for step in range(_STEPS):
            now = start + step * DAYS * 24 * 3600 / _STEPS
            with mock.patch("time.time", lambda now=now: now):
                part = islice(sightings, count // _STEPS)
                found = intake.store(database, part, posts_at_once=10**5)
                opened = sorted({case for case in found if case and case > last_case})
                last_case = opened[-1]
                _decide_some(database, opened)
            print(f"\rFilling {path}: {step + 1}%", end="", file=sys.stderr, flush=True)
    print(file=sys.stderr)


def copy(path: Path, url: str) -> bool:
    """Unless it is there already. The indexes are in place, and grow as they would in use."""
    Database.open(url).close()
    with closing(sqlite3.connect(path)) as source, psycopg.connect(url) as target:
        if target.execute("SELECT 1 FROM items LIMIT 1").fetchone():
            return False
        for table in metadata.sorted_tables:
            print(f"Copying {table.name} to PostgreSQL", file=sys.stderr, flush=True)
            names = ", ".join(f'"{column.name}"' for column in table.c)
            with target.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as writer:
                for row in source.execute(f"SELECT {names} FROM {table.name}"):
                    writer.write_row(row)
    return True


def _decide_some(database: Database, opened: list[int]) -> None:
    shuffled = iter(random.Random(0).sample(opened, len(opened)))
    for outcome, share in _DECIDED.items():
        chosen = islice(shuffled, round(share * len(opened)))
        for part in in_parts(chosen, decisions.MOST_IN_BULK):
            decisions.decide_all(database, Actor("earlier"), part, outcome)
