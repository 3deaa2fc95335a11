"""Times the counting of scores, and the dashboard: python -m benchmarks.dashboard [URL]

It fills an empty database with made-up cases and a year of counts.
"""

import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import get_args

import numpy as np
import sqlalchemy as sql

from assay import Item, Scorer
from assay.item import KINDS
from assay_store.dashboard import backlog, counts
from assay_store.dashboard.periods import DAY, HOUR, PeriodName
from assay_store.dashboard.preview import preview
from assay_store.dashboard.trends import trends
from assay_store.database import Database
from assay_store.lookups import in_parts, insert
from assay_store.tables import cases, decisions

_YEAR = 365 * DAY


def fill_cases(database: Database, model: str, count: int, decided_share: float) -> None:
    """Of one item each, spread over a year. The dashboard reads no item's row."""
    random, start = np.random.default_rng(0), time.time() - _YEAR
    for part in in_parts(range(1, count + 1), 20_000):
        made, ruled = [], []
        for case, place, chance, luck in zip(part, *random.random((3, len(part))), strict=True):
            at, score = start + _YEAR * case / count, 0.46 + 0.54 * float(place)
            outcome = "misinformation" if luck < score else "not_misinformation"
            is_decided = chance < decided_share
            made.append(
                {"id": case, "kind": "post", "lane": "flags", "is_example": False, "opened_at": at}
                | {"priority": score, "score": score, "copies": 1, "reports": 0, "followers": 0}
                | {"state": "open", "decision_id": None, "outcome": None}
            )
            if is_decided:
                made[-1] |= {"state": "decided", "decision_id": case, "outcome": outcome}
                ruled.append(
                    {"id": case, "case_id": case, "batch": case, "outcome": outcome, "who": "ann"}
                    | {"at": at, "model": model, "score": score, "copy_keys": bytes(16)}
                )
        with database.writing() as connection:
            insert(connection, cases, made)
            insert(connection, decisions, ruled)


def fill_counts(database: Database, scorer: Scorer) -> None:
    random, now = np.random.default_rng(0), int(time.time()) // HOUR * HOUR
    hours = []
    for start in (*range(now - _YEAR, now - DAY, DAY), *range(now - DAY, now + 1, HOUR)):
        for kind, skew in zip(KINDS, (4, 2), strict=True):
            threshold = scorer.manifest.policy(kind).thresholds.flagged
            one = counts.Histogram(start, scorer.model, kind, threshold, start, counts.no_counts())
            items = random.integers(10_000, 15_000) * (24 if start < now - DAY else 1) // 10
            scores = random.beta(random.uniform(0.25, 0.3), skew, items)
            found, _ = np.histogram(scores, counts.BUCKETS, (0, 1))
            first = round(threshold * counts.BUCKETS)
            one.of("clear")[:first], one.of("flagged")[first:-1] = found[:first], found[first:]
            hours.append(one)
    counts.add_to(database, hours)


def seconds(call: Callable[[], object], times: int = 1) -> float:
    return min(timeit.repeat(call, number=times, repeat=7)) / times


def main(address: str) -> None:
    scorer = Scorer.load(device="cpu")
    with closing(Database.open(address)) as database:
        with database.reading() as connection:
            if connection.execute(sql.select(cases).limit(1)).first():
                sys.exit("Give it an empty database.")
        for size in 1, 256:
            items = [Item(text=f"The council met on day {n} to vote.") for n in range(size)]
            add = partial(counts.ScoreCounts(database).add, scorer, items, scorer.score(items))
            print(
                f"Counting, in batches of {size}: {seconds(add, 200) / size * 1e6:.2f} µs an item"
            )
        fill_cases(database, scorer.model, 1_000_000, 0.2)
        fill_counts(database, scorer)
        backlog.sample(database)
        for name in get_args(PeriodName):
            plots = seconds(partial(trends, database, name))
            other = seconds(partial(preview, database, name, "post"))
            print(f"{name}: plots {plots * 1000:.0f} ms, preview {other * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else f"{folder}/assay.db")
