"""One-time links, which create the first admin or set an account's password."""

import time

import sqlalchemy as sql

from assay.errors import InputError
from assay_store import audit
from assay_store.accounts import account_rows, passwords, sessions
from assay_store.accounts.records import COMMAND_LINE, Link, Login
from assay_store.accounts.secrets import digest, new_secret
from assay_store.accounts.tables import links
from assay_store.database import Database
from assay_store.errors import ForbiddenError
from assay_store.records import moment

LIFE_SECONDS = 24 * 3600


def url(origin: str, link: Link) -> str:
    return f"{origin.rstrip('/')}/setup?key={link.key}"


def for_first_admin(database: Database) -> Link | None:
    """None once there is an admin. Those that other servers printed stay good until then."""
    with database.reading() as connection:
        if account_rows.has_admin(connection):
            return None
    with database.writing() as connection:
        return None if account_rows.has_admin(connection) else issue(connection, COMMAND_LINE, None)


def issue(connection: sql.Connection, who: str, name: str | None) -> Link:
    key, now = new_secret(), time.time()
    connection.execute(sql.delete(links).where(links.c.expires_at <= now))
    connection.execute(
        sql.insert(links).values(
            digest=digest(key), account=name, made_by=who, expires_at=now + LIFE_SECONDS
        )
    )
    return Link(name, key, moment(now + LIFE_SECONDS))


def withdraw(connection: sql.Connection, made_by: str) -> None:
    """Whoever made a link has seen it, and could come back through it."""
    connection.execute(sql.delete(links).where(links.c.made_by == made_by))


def account_of(database: Database, key: str) -> str | None:
    """Whose password the link sets. None if it creates the first admin."""
    with database.reading() as connection:
        return _account_of(connection, key)


def redeem(database: Database, key: str, name: str | None, password: str) -> Login:
    """`name` is that of the first admin. Any other link has its own."""
    account = account_of(database, key)
    if not (name := account or name):
        raise InputError("this field is required", "name")
    password_hash = passwords.hash_new(password, name)
    with database.writing() as connection:
        # Asked again: of two who use a link at once, the second finds it gone.
        if _account_of(connection, key) is None:
            name = account_rows.insert(connection, None, name, "admin")
        account_rows.set_password(connection, name, password_hash)
        audit.record(connection, audit.Act(name, "set_password"))
        return sessions.start(connection, name)


def _account_of(connection: sql.Connection, key: str) -> str | None:
    query = sql.select(links).where(links.c.digest == digest(key), links.c.expires_at > time.time())
    if (row := connection.execute(query).first()) is None:
        raise ForbiddenError(
            "this link has been used, or has expired. Ask an admin for another. If there is no "
            "admin yet, start the server again"
        )
    account: str | None = row.account
    return account
