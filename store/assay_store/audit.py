"""The audit log: who did what, when, and on which model's verdict."""

import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
import sqlalchemy as sql
from msgspec import Meta, Struct

from assay_store import settings
from assay_store.database import Database
from assay_store.lookups import insert
from assay_store.records import Entry, Number, moment
from assay_store.tables import audit

_Word = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=200)]


class Act(NamedTuple):
    """`detail` must hold no post's text, no note and no secret: it can never be erased."""

    who: str
    action: str
    case_id: int | None = None
    model: str | None = None
    detail: Mapping[str, Any] = {}


class AuditFilter(Struct, frozen=True, kw_only=True):
    who: _Word | None = None
    action: _Word | None = None
    case_id: Number | None = None
    before: Number | None = None
    limit: Annotated[int, Meta(ge=1, le=1_000)] = 100


def record(connection: sql.Connection, *acts: Act) -> None:
    """In the transaction of the deed itself."""
    numbers, now = settings.take_numbers(connection, "audit", len(acts)), time.time()
    rows = [
        act._asdict()
        | {"id": number, "at": now, "detail": msgspec.json.encode(act.detail).decode()}
        for number, act in zip(numbers, acts, strict=True)
    ]
    insert(connection, audit, rows)


def entries(database: Database, wanted: AuditFilter) -> list[Entry]:
    with database.reading() as connection:
        return latest(connection, wanted)


def latest(connection: sql.Connection, wanted: AuditFilter) -> list[Entry]:
    query = sql.select(audit).order_by(audit.c.id.desc()).limit(wanted.limit)
    for name in ("who", "action", "case_id"):
        if (value := getattr(wanted, name)) is not None:
            query = query.where(audit.c[name] == value)
    if wanted.before:
        query = query.where(audit.c.id < wanted.before)
    return [_entry(row) for row in connection.execute(query)]


def following(
    connection: sql.Connection, after: int, actions: Sequence[str], limit: int
) -> list[Entry]:
    query = sql.select(audit).where(audit.c.id > after, audit.c.action.in_(actions))
    return [_entry(row) for row in connection.execute(query.order_by(audit.c.id).limit(limit))]


def _entry(row: sql.Row[Any]) -> Entry:
    detail = msgspec.json.decode(row.detail)
    return Entry(row.id, moment(row.at), row.who, row.action, row.case_id, row.model, detail)
