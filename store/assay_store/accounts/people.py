"""What an admin does to accounts."""

import sqlalchemy as sql

from assay_store import audit
from assay_store.accounts import account_rows, links, passwords, tokens
from assay_store.accounts.records import COMMAND_LINE, Account, AccountChange, Link, Role
from assay_store.accounts.tables import accounts
from assay_store.database import Database
from assay_store.errors import ConflictError


def everyone(database: Database) -> list[Account]:
    with database.reading() as connection:
        rows = connection.execute(sql.select(accounts)).all()
    return [account_rows.as_account(row) for row in sorted(rows, key=lambda r: r.folded_name)]


def invite(database: Database, who: str, name: str, role: Role) -> Link:
    """A new account, whose owner chooses its password."""
    with database.writing() as connection:
        return links.issue(connection, who, account_rows.insert(connection, who, name, role))


def add(database: Database, who: str, name: str, role: Role, password: str) -> Account:
    password_hash = passwords.hash_new(password, name)
    with database.writing() as connection:
        name = account_rows.insert(connection, who, name, role)
        account_rows.set_password(connection, name, password_hash)
        return account_rows.get(connection, name)


def change(database: Database, who: str, name: str, wanted: AccountChange) -> Account:
    with database.writing() as connection:
        account, had_admin = account_rows.get(connection, name), account_rows.has_admin(connection)
        name, detail = account.name, {"account": account.name}
        if wanted.role not in (None, account.role):
            account_rows.update(connection, name, role=wanted.role)
            audit.record(
                connection, audit.Act(who, "set_role", detail={**detail, "role": wanted.role})
            )
            if wanted.role != "admin":
                tokens.revoke_owned(connection, who, name, keep=frozenset({"score", "report"}))
                links.withdraw(connection, name)
        if wanted.is_disabled not in (None, account.is_disabled):
            account_rows.update(connection, name, is_disabled=wanted.is_disabled)
            action = "disable_account" if wanted.is_disabled else "enable_account"
            audit.record(connection, audit.Act(who, action, detail=detail))
            if wanted.is_disabled:
                account_rows.shut_out(connection, name)
                tokens.revoke_owned(connection, who, name)
                links.withdraw(connection, name)
        if had_admin:
            _keep_an_admin(connection, name)
        return account_rows.get(connection, name)


def reset(database: Database, who: str, name: str) -> Link:
    """The old password stops working now, since it may be in the wrong hands."""
    with database.writing() as connection:
        return links.issue(connection, who, _replace_password(connection, who, name, None))


def set_password(database: Database, who: str, name: str, password: str) -> None:
    password_hash = passwords.hash_new(password, name)
    with database.writing() as connection:
        _replace_password(connection, who, name, password_hash)


def _replace_password(
    connection: sql.Connection, who: str, name: str, password_hash: str | None
) -> str:
    account, had_admin = account_rows.get(connection, name), account_rows.has_admin(connection)
    if account.is_disabled:
        raise ConflictError(f"{account.name} is disabled. Enable the account first")
    account_rows.set_password(connection, account.name, password_hash)
    links.withdraw(connection, account.name)
    # The command line is how the last admin gets back in.
    if had_admin and who != COMMAND_LINE:
        _keep_an_admin(connection, account.name)
    audit.record(connection, audit.Act(who, "reset_password", detail={"account": account.name}))
    return account.name


def _keep_an_admin(connection: sql.Connection, name: str) -> None:
    if not account_rows.has_admin(connection):
        raise ConflictError(f"{name} is the last admin who can log in. Make another admin first")
