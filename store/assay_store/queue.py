"""Lists cases: by priority, or for a search, the newest match first."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sql

from assay import Item
from assay.errors import InputError
from assay_store import search
from assay_store.case_rows import CaseRow
from assay_store.database import Database
from assay_store.lookups import rows_with
from assay_store.records import Case, Filter, Number, Page, moment
from assay_store.tables import cases, items, terms

EXCERPT_CHARS = 280
# Counting stops here, so that it is as quick for any backlog.
MOST_COUNTED = 10_000
_TABS = {
    "flags": Filter(state="open", lane="flags"),
    "reports": Filter(state="open", lane="reports"),
    "escalated": Filter(state="escalated"),
    "disputed": Filter(state="disputed"),
}


def page(database: Database, wanted: Filter, after: str | None = None, limit: int = 50) -> Page:
    with database.reading() as connection:
        found = list(islice(in_order(connection, wanted, after, limit + 1), limit + 1))
        following = found[limit - 1][1] if len(found) > limit else None
        return Page(summaries(connection, [case for case, _ in found[:limit]]), following)


def counts(database: Database) -> dict[str, int]:
    """What waits for a moderator, up to `MOST_COUNTED` of each."""
    with database.reading() as connection:
        return {name: _count(connection, wanted) for name, wanted in _TABS.items()}


def in_order(
    connection: sql.Connection,
    wanted: Filter,
    after: str | None,
    step: int,
    *conditions: sql.ColumnElement[bool],
) -> Iterator[tuple[int, str]]:
    """The id of each case, once, with the `after` that leads past it. `step` are read at a time."""
    query, order = _ordered(connection, wanted)
    query = query.add_columns(*order).where(*conditions).order_by(*(c.desc() for c in order))
    position, seen = _position(after, order), set()
    while True:
        rest = query.where(sql.tuple_(*order) < position) if position else query
        rows = connection.execute(rest.limit(step)).all()
        for row in rows:
            case, position = row.case_id, tuple(row)[1:]
            if case not in seen:
                seen.add(case)
                yield case, "_".join(map(repr, position))
        if len(rows) < step:
            return
        step *= 2


def summaries(connection: sql.Connection, ids: Sequence[int]) -> list[Case]:
    query = sql.select(cases, items.c.item).outerjoin(items, items.c.id == cases.c.lead_id)
    found = {row.id: _summary(row) for row in rows_with(connection, query, cases.c.id, ids)}
    return [found[case] for case in ids if case in found]


def excerpt_of(text: str) -> str:
    return text if len(text) <= EXCERPT_CHARS else f"{text[: EXCERPT_CHARS - 1]}\u2026"


def _ordered(
    connection: sql.Connection, wanted: Filter
) -> tuple[sql.Select[Any], tuple[sql.Column[Any], ...]]:
    query = sql.select(cases.c.id.label("case_id")).where(*_conditions(wanted))
    handle = search.handle_of(wanted.author)
    if wanted.q and wanted.q.strip():
        if (found := search.matching(connection, wanted.q)) is None:
            raise InputError("these words are too common to search for. Add another", "q")
        query = (
            query.select_from(terms)
            .join(items, items.c.id == terms.c.item_id)
            .join(cases, cases.c.id == items.c.case_id)
            .where(found.whereclause)  # type: ignore[arg-type]
        )
        if handle is not None:
            own = items.alias()
            query = query.where(
                sql.exists().where(own.c.case_id == cases.c.id, own.c.handle == handle)
            )
        return query, (terms.c.item_id,)
    if handle is not None:
        query = query.select_from(items).join(cases, cases.c.id == items.c.case_id)
        return query.where(items.c.handle == handle), (items.c.id,)
    state = wanted.state or ("decided" if wanted.outcome else "open")
    return query.where(cases.c.state == state), (cases.c.priority, cases.c.id)


def _conditions(wanted: Filter) -> Iterator[sql.ColumnElement[bool]]:
    for name in ("state", "lane", "kind", "outcome"):
        if value := getattr(wanted, name):
            yield cases.c[name] == value
    if wanted.min_score:
        yield cases.c.score >= wanted.min_score
    if wanted.max_score is not None:
        yield cases.c.score <= wanted.max_score
    if wanted.since:
        yield cases.c.opened_at >= _seconds(wanted.since)
    if wanted.until:
        yield cases.c.opened_at < _seconds(wanted.until)


def _seconds(when: datetime) -> float:
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def _position(after: str | None, order: Sequence[sql.Column[Any]]) -> tuple[Any, ...]:
    if not after:
        return ()
    kinds: Any = tuple[float, Number] if len(order) == 2 else tuple[Number]
    try:
        return tuple(msgspec.convert(after.split("_"), kinds, strict=False))
    except msgspec.ValidationError as error:
        raise InputError("expected the `next` of a page of this same list", "after") from error


def _count(connection: sql.Connection, wanted: Filter) -> int:
    some = sql.select(cases.c.id).where(*_conditions(wanted)).limit(MOST_COUNTED).subquery()
    return connection.execute(sql.select(sql.func.count()).select_from(some)).scalar_one()


def _summary(row: sql.Row[Any]) -> Case:
    fields = row._asdict()
    item = msgspec.json.decode(raw, type=Item) if (raw := fields.pop("item")) else None
    holder = CaseRow(**fields).holder_at(time.time())
    del fields["lead_id"]
    fields |= {
        "opened_at": moment(row.opened_at),
        "holder": holder,
        "held_until": moment(row.held_until) if holder else None,
        "title": excerpt_of(item.title) if item and item.title else None,
        "excerpt": excerpt_of(item.text) if item else None,
        "author": item.author.screen_name if item and item.author else None,
    }
    return Case(**fields)
