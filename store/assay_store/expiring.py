"""Counts what a retention would erase, before it is set."""

import time

import sqlalchemy as sql
from msgspec import Struct

from assay_store.database import Database
from assay_store.tables import cases, items


class Expiring(Struct, frozen=True):
    """`undecided_cases` would lose every item, and so leave the queue with no decision."""

    items: int
    undecided_cases: int


def older_than(database: Database, days: int) -> Expiring:
    oldest = time.time() - days * 24 * 3600
    count = sql.select(sql.func.count())
    has_newer = sql.exists().where(items.c.case_id == cases.c.id, items.c.stored_at >= oldest)
    emptied = count.where(
        cases.c.state.in_(("open", "escalated")), cases.c.opened_at < oldest, ~has_newer
    )
    with database.reading() as connection:
        return Expiring(
            connection.execute(count.where(items.c.stored_at < oldest)).scalar_one(),
            connection.execute(emptied).scalar_one(),
        )
