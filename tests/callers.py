"""Credentials for a test's server."""

import itertools
from functools import cache

from assay_server.access import csrf
from assay_store.accounts import account_rows, passwords, sessions, tokens
from assay_store.accounts.records import COMMAND_LINE, NewToken

PASSWORD = "plum kettle orbit nine"

_NUMBERS = itertools.count(1)


def token_headers(database, *scopes, name=None):
    """The audit log calls its holder `token:NAME`."""
    wanted = NewToken(name or f"test-{next(_NUMBERS)}", frozenset(scopes))
    return {"Authorization": f"Bearer {tokens.create(database, COMMAND_LINE, wanted).secret}"}


def account(database, name="ann", role="moderator"):
    """With `PASSWORD`. One that exists is left as it is."""
    password_hash = _password_hash()
    with database.writing() as connection:
        if account_rows.find(connection, name) is None:
            account_rows.insert(connection, COMMAND_LINE, name, role)
            account_rows.set_password(connection, name, password_hash)


def session_headers(database, name="ann", role="moderator"):
    """A session's cookie and CSRF token, so that one client can speak for several people."""
    session = _session(database, name, role)
    return {"Cookie": f"assay_session={session}", "X-CSRF-Token": csrf.token_for(session)}


async def log_in(client, database, name="ann", role="moderator"):
    """Gives an aiohttp test client a session, with no wait for Argon2. Returns the CSRF token."""
    session = _session(database, name, role)
    client.session.cookie_jar.update_cookies({"assay_session": session}, client.make_url("/"))
    return csrf.token_for(session)


def log_in_browser(page, url, name="ann"):
    """Through the form, as an account that exists. The page ends at `/`."""
    page.goto(f"{url}/login")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{url}/")


def _session(database, name, role):
    account(database, name, role)
    with database.writing() as connection:
        return sessions.start(connection, name).session


@cache
def _password_hash():
    return passwords.hash_new(PASSWORD, "anyone")
