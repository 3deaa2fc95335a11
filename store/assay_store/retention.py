"""How long items are kept."""

import time

import sqlalchemy as sql

from assay.errors import InputError
from assay_store import audit, settings
from assay_store.database import Database
from assay_store.erasure import erase_where
from assay_store.tables import deletions, items, skips

_SETTING = "retention_days"
_AT_ONCE = 5_000
_MOST_DAYS = 36_500


def days(database: Database) -> int | None:
    """None keeps items until their platform deletes them."""
    with database.reading() as connection:
        found: int | None = settings.read(connection, _SETTING)
    return found


def set_days(database: Database, who: str, count: int | None) -> None:
    if count is not None and not 1 <= count <= _MOST_DAYS:
        raise InputError(f"expected 1 to {_MOST_DAYS:,} days", _SETTING)
    with database.writing() as connection:
        if settings.read(connection, _SETTING) != count:
            settings.write(connection, _SETTING, count)
            audit.record(connection, audit.Act(who, "set_retention", detail={"days": count}))


def expire(database: Database, now: float | None = None) -> int:
    """Erase what is past its time, decided or not. Rulings, decisions and the audit log stay."""
    now = time.time() if now is None else now
    lapsed = sql.select(deletions.c.key).where(deletions.c.expires_at < now).limit(_AT_ONCE)
    is_done = False
    while not is_done:
        with database.writing() as connection:
            connection.execute(sql.delete(skips).where(skips.c.until < now))
            dropped = connection.execute(sql.delete(deletions).where(deletions.c.key.in_(lapsed)))
            is_done = dropped.rowcount < _AT_ONCE
    oldest = now - count * 24 * 3600 if (count := days(database)) else 0
    return erase_where(database, items.c.stored_at < oldest, "retention")
