"""Reads and writes one account, inside a transaction."""

import time
from typing import Any

import sqlalchemy as sql

from assay_store import audit
from assay_store.accounts import names
from assay_store.accounts.records import Account, Role
from assay_store.accounts.tables import accounts, devices, links, sessions
from assay_store.errors import NotFoundError
from assay_store.records import moment


def as_account(row: sql.Row[Any]) -> Account:
    return Account(
        row.name,
        row.role,
        row.is_disabled,
        row.password_hash is not None,
        moment(row.created_at),
        moment(row.logged_in_at) if row.logged_in_at else None,
    )


def find(connection: sql.Connection, name: str) -> sql.Row[Any] | None:
    query = sql.select(accounts).where(accounts.c.folded_name == names.folded(name))
    return connection.execute(query).first()


def get(connection: sql.Connection, name: str) -> Account:
    if (row := find(connection, name)) is None:
        raise NotFoundError("no account has that name")
    return as_account(row)


def has_admin(connection: sql.Connection) -> bool:
    """One who can log in."""
    can_log_in = ~accounts.c.is_disabled & accounts.c.password_hash.is_not(None)
    return bool(
        connection.scalar(sql.select(sql.exists().where(accounts.c.role == "admin", can_log_in)))
    )


def insert(connection: sql.Connection, who: str | None, name: str, role: Role) -> str:
    """The name as it is stored. With no `who`, the account makes itself."""
    taken = connection.scalars(sql.select(accounts.c.name))
    name = names.new_name(name, [*names.RESERVED, *taken])
    connection.execute(
        sql.insert(accounts).values(
            folded_name=names.folded(name),
            name=name,
            role=role,
            is_disabled=False,
            created_at=time.time(),
        )
    )
    detail = {"account": name, "role": role}
    audit.record(connection, audit.Act(who or name, "add_account", detail=detail))
    return name


def update(connection: sql.Connection, name: str, **columns: object) -> None:
    connection.execute(sql.update(accounts).where(accounts.c.name == name).values(columns))
    # Else a link from the first start would work again if a reset left no admin for a while.
    if has_admin(connection):
        connection.execute(sql.delete(links).where(links.c.account.is_(None)))


def set_password(connection: sql.Connection, name: str, password_hash: str | None) -> None:
    update(connection, name, password_hash=password_hash)
    shut_out(connection, name)


def shut_out(connection: sql.Connection, name: str) -> None:
    for table in (sessions, devices, links):
        connection.execute(sql.delete(table).where(table.c.account == name))
