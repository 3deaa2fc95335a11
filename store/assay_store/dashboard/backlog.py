"""The cases that wait for a first decision, or for an admin's."""

import time
from itertools import zip_longest
from typing import NamedTuple

import sqlalchemy as sql
from msgspec import Struct

from assay_store.dashboard.periods import DAY, HOUR, Period
from assay_store.dashboard.tables import backlogs
from assay_store.database import Database, upsert
from assay_store.tables import cases

_STATES = ("open", "escalated")
_AGES = (0, HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY)
_FRESH_SECONDS = 240


class Age(Struct, frozen=True):
    """The cases that have waited from `least` to under `most` seconds."""

    least: int
    most: int | None
    cases: int


class Backlog(Struct, frozen=True):
    waiting: int
    oldest_seconds: float | None
    ages: list[Age]


class Sample(NamedTuple):
    waiting: int
    oldest_seconds: float | None


def measure(connection: sql.Connection, now: float) -> Backlog:
    """From the index alone, less the few examples, so that no case's row is read."""
    waits = cases.c.state.in_(_STATES)
    examples = connection.execute(sql.select(cases).where(cases.c.is_example)).all()
    ages = []
    for least, most in zip_longest(_AGES, _AGES[1:]):
        # Another machine's clock may be ahead.
        after, until = now - most if most else 0, now - least if least else now + DAY
        among = sql.select(sql.func.count()).where(
            waits, cases.c.opened_at > after, cases.c.opened_at <= until
        )
        made_up = sum(row.state in _STATES and after < row.opened_at <= until for row in examples)
        ages.append(Age(least, most, connection.execute(among).scalar_one() - made_up))
    oldest = sql.select(cases.c.opened_at).where(~cases.c.is_example).order_by(cases.c.opened_at)
    firsts = (connection.scalar(oldest.where(cases.c.state == s).limit(1)) for s in _STATES)
    waited = [max(0.0, now - first) for first in firsts if first is not None]
    return Backlog(sum(age.cases for age in ages), max(waited, default=None), ages)


def sample(database: Database, now: float | None = None) -> None:
    """Note the backlog, unless another process just has. Its past cannot be worked out later."""
    now = time.time() if now is None else now
    hour = int(now) // HOUR * HOUR
    with database.reading() as connection:
        last = connection.scalar(sql.select(backlogs.c.at).where(backlogs.c.hour == hour))
        if last and now - last < _FRESH_SECONDS:
            return
        found = measure(connection, now)
    oldest = None if found.oldest_seconds is None else now - found.oldest_seconds
    with database.writing() as connection:
        row = {"hour": hour, "at": now, "waiting": found.waiting, "oldest_opened_at": oldest}
        upsert(connection, backlogs, [row])


def by_step(connection: sql.Connection, period: Period) -> dict[int, Sample]:
    """The last sample of each step that has one."""
    hour = backlogs.c.hour
    lasts = (
        sql.select(sql.func.max(hour))
        .where(hour >= period.start, hour < period.end)
        .group_by((hour - period.start) // period.step)
    )
    return {
        period.step_of(row.hour): Sample(
            row.waiting, None if row.oldest_opened_at is None else row.at - row.oldest_opened_at
        )
        for row in connection.execute(sql.select(backlogs).where(hour.in_(lasts)))
    }
