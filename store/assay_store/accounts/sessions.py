"""Sessions, and the devices that they began on."""

import time
from contextlib import suppress

import sqlalchemy as sql

from assay_store import audit
from assay_store.accounts import account_rows
from assay_store.accounts.records import Account, Login
from assay_store.accounts.secrets import digest, new_secret
from assay_store.accounts.tables import accounts, devices, sessions
from assay_store.database import Database
from assay_store.errors import StoreError

IDLE_SECONDS = 2 * 3600
LIFE_SECONDS = 24 * 3600
DEVICE_SECONDS = 90 * 24 * 3600
# So that reading pages seldom waits for a turn to write.
_SECONDS_BETWEEN_TOUCHES = 300


def start(connection: sql.Connection, name: str) -> Login:
    session, device, now = new_secret(), new_secret(), time.time()
    connection.execute(sql.delete(sessions).where(~_is_live(now)))
    connection.execute(sql.delete(devices).where(devices.c.expires_at <= now))
    connection.execute(
        sql.insert(sessions).values(
            digest=digest(session), account=name, started_at=now, seen_at=now
        )
    )
    connection.execute(
        sql.insert(devices).values(
            digest=digest(device), account=name, expires_at=now + DEVICE_SECONDS
        )
    )
    account_rows.update(connection, name, logged_in_at=now)
    return Login(account_rows.get(connection, name), session, device)


def resume(database: Database, session: str) -> Account | None:
    """The account as it is now, so that a change of role needs no new login."""
    now, is_this = time.time(), sessions.c.digest == digest(session)
    query = sql.select(accounts, sessions.c.seen_at).where(
        is_this, _is_live(now), accounts.c.name == sessions.c.account, ~accounts.c.is_disabled
    )
    with database.reading() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    if now - row.seen_at > _SECONDS_BETWEEN_TOUCHES:
        with suppress(StoreError), database.writing() as connection:
            connection.execute(sql.update(sessions).where(is_this).values(seen_at=now))
    return account_rows.as_account(row)


def end(database: Database, session: str) -> None:
    ending = sql.delete(sessions).where(sessions.c.digest == digest(session))
    with database.writing() as connection:
        if name := connection.scalar(ending.returning(sessions.c.account)):
            audit.record(connection, audit.Act(name, "log_out"))


def device_owner(connection: sql.Connection, device: str) -> str | None:
    query = sql.select(devices.c.account).where(
        devices.c.digest == digest(device), devices.c.expires_at > time.time()
    )
    name: str | None = connection.scalar(query)
    return name


def forget_device(connection: sql.Connection, device: str) -> None:
    connection.execute(sql.delete(devices).where(devices.c.digest == digest(device)))


def _is_live(now: float) -> sql.ColumnElement[bool]:
    return (sessions.c.seen_at > now - IDLE_SECONDS) & (sessions.c.started_at > now - LIFE_SECONDS)
