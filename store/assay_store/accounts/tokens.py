"""API tokens."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sql

from assay_store import audit, settings
from assay_store.accounts import account_rows, links, names
from assay_store.accounts.records import SCOPES, TOKEN_PREFIX, IssuedToken, NewToken, Scope, Token
from assay_store.accounts.secrets import digest, new_secret
from assay_store.accounts.tables import tokens
from assay_store.database import Database
from assay_store.errors import ForbiddenError, NotFoundError
from assay_store.records import moment

# So that a scanner for leaked secrets can know one.
SECRET_PREFIX = "assay_"
_VERSION = "tokens_version"


class Valid(NamedTuple):
    """The tokens that are not revoked, by digest."""

    version: int
    tokens: Mapping[bytes, Token]


def listed(database: Database) -> list[Token]:
    query = sql.select(tokens).order_by(tokens.c.revoked_at.is_not(None), tokens.c.id.desc())
    with database.reading() as connection:
        return [_token(row) for row in connection.execute(query)]


def valid(database: Database, known_version: int | None = None) -> Valid | None:
    """None if nothing has changed since that version."""
    with database.reading() as connection:
        if (version := settings.read(connection, _VERSION, 0)) == known_version:
            return None
        rows = connection.execute(sql.select(tokens).where(tokens.c.revoked_at.is_(None)))
        return Valid(version, {row.digest: _token(row) for row in rows})


def create(database: Database, who: str, wanted: NewToken) -> IssuedToken:
    secret, scopes = SECRET_PREFIX + new_secret(), [s for s in SCOPES if s in wanted.scopes]
    with database.writing() as connection:
        # A revoked token keeps its name, so that the audit log stays plain.
        name = names.new_name(wanted.name, connection.scalars(sql.select(tokens.c.name)).all())
        adding = sql.insert(tokens).values(
            id=settings.take_numbers(connection, "tokens")[0],
            name=name,
            digest=digest(secret),
            scopes=" ".join(scopes),
            made_by=who,
            owner=_owner(connection, who),
            created_at=time.time(),
        )
        token = _token(connection.execute(adding.returning(tokens)).one())
        _announce(connection, who, "add_token", token)
    return IssuedToken(token, secret)


def revoke(database: Database, who: str, name: str) -> None:
    with database.writing() as connection:
        found = map(_token, connection.execute(sql.select(tokens)).all())
        token = next((t for t in found if names.folded(t.name) == names.folded(name)), None)
        if token is None:
            raise NotFoundError("no token has that name")
        if token.revoked_at is None:
            _revoke(connection, who, token)


def revoke_owned(
    connection: sql.Connection, who: str, owner: str, keep: frozenset[Scope] = frozenset()
) -> None:
    """All but those that have no scope beyond `keep`."""
    query = sql.select(tokens).where(tokens.c.owner == owner, tokens.c.revoked_at.is_(None))
    for token in map(_token, connection.execute(query).all()):
        if not keep.issuperset(token.scopes):
            _revoke(connection, who, token)


def _revoke(connection: sql.Connection, who: str, token: Token) -> None:
    ending = sql.update(tokens).where(tokens.c.id == token.id).values(revoked_at=time.time())
    connection.execute(ending)
    links.withdraw(connection, TOKEN_PREFIX + token.name)
    _announce(connection, who, "revoke_token", token)


def _owner(connection: sql.Connection, who: str) -> str | None:
    """A server learns of a revocation a moment late. In that moment, no heir can be made."""
    if who.startswith(TOKEN_PREFIX):
        query = sql.select(tokens).where(tokens.c.name == who.removeprefix(TOKEN_PREFIX))
        maker = _token(connection.execute(query).one())
        if maker.revoked_at:
            raise ForbiddenError("this token has been revoked")
        return maker.owner
    account = account_rows.find(connection, who)
    if account and (account.is_disabled or account.role != "admin"):
        raise ForbiddenError("only an admin can make a token")
    return who if account else None


def _announce(connection: sql.Connection, who: str, action: str, token: Token) -> None:
    settings.write(connection, _VERSION, settings.read(connection, _VERSION, 0) + 1)
    detail = {"token": token.name, "scopes": token.scopes}
    audit.record(connection, audit.Act(who, action, detail=detail))


def _token(row: sql.Row[Any]) -> Token:
    revoked_at = moment(row.revoked_at) if row.revoked_at else None
    scopes = row.scopes.split()
    return Token(
        row.id, row.name, scopes, row.made_by, row.owner, moment(row.created_at), revoked_at
    )
