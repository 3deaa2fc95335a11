"""What a person does with their own password."""

import sqlalchemy as sql

from assay.errors import InputError
from assay_store import audit
from assay_store.accounts import account_rows, names, passwords, sessions, throttle
from assay_store.accounts.errors import UnauthorizedError
from assay_store.accounts.records import Login
from assay_store.database import Database


def log_in(database: Database, name: str, password: str, address: str, device: str = "") -> Login:
    """An unknown name, a disabled account and a wrong password cost and answer the same."""
    with database.reading() as connection:
        stored = _password_hash(connection, name)
        owner = sessions.device_owner(connection, device)
    if owner and names.folded(owner) == names.folded(name):
        allowances = throttle.of_holder(device)
    else:
        allowances = throttle.of_stranger(names.folded(name), address)
    throttle.spend(database, allowances)
    if kept := passwords.verified(stored, password):
        with database.writing() as connection:
            # It may have been changed, or the account disabled, while Argon2 ran.
            if _password_hash(connection, name) == stored:
                name = account_rows.get(connection, name).name
                account_rows.update(connection, name, password_hash=kept)
                throttle.refund(connection, allowances)
                sessions.forget_device(connection, device)
                audit.record(connection, audit.Act(name, "log_in"))
                return sessions.start(connection, name)
    raise UnauthorizedError("the name or the password is wrong")


def change_password(database: Database, name: str, current: str, new: str) -> Login:
    """Ends all the account's sessions, and starts a new one."""
    password_hash = passwords.hash_new(new, name, "new_password")
    with database.reading() as connection:
        stored = _password_hash(connection, name)
    allowances = throttle.of_holder(f"a session of {name}")
    throttle.spend(database, allowances)
    if passwords.verified(stored, current):
        with database.writing() as connection:
            if _password_hash(connection, name) == stored:
                account_rows.set_password(connection, name, password_hash)
                throttle.refund(connection, allowances)
                audit.record(connection, audit.Act(name, "set_password"))
                return sessions.start(connection, name)
    raise InputError("this is not the current password", "password")


def _password_hash(connection: sql.Connection, name: str) -> str | None:
    row = account_rows.find(connection, name)
    return row.password_hash if row and not row.is_disabled else None
