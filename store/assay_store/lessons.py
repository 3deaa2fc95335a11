"""What decisions teach the scorers: a ruling for each text, and a record for each author."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sql

from assay.evidence import Evidence, Record
from assay_store import settings
from assay_store.database import Database, upsert
from assay_store.lookups import delete_with, insert, rows_with
from assay_store.tables import items, marks, records, rulings

_KEY_BYTES = 16


def split_keys(joined: bytes) -> list[bytes]:
    return [joined[start : start + _KEY_BYTES] for start in range(0, len(joined), _KEY_BYTES)]


def draw(
    connection: sql.Connection,
    history: Sequence[sql.Row[Any]],
    standing: Mapping[int, sql.Row[Any]],
) -> None:
    """`history` has every decision of some cases, and `standing` the one in force for each."""
    [version] = settings.take_numbers(connection, "evidence")
    # An escalation rules on nothing, and once erased, its text may have come back in another case.
    made = [row for row in history if row.outcome != "escalate"]
    outcomes = dict.fromkeys(key for row in made for key in split_keys(row.copy_keys))
    ruled = {key: row.outcome for row in standing.values() for key in split_keys(row.copy_keys)}
    rows = [
        {"copy_key": k, "outcome": o, "version": version} for k, o in (outcomes | ruled).items()
    ]
    upsert(connection, rulings, rows)
    _mark_authors(connection, {row.case_id for row in history}, standing, version)


def refreshed(database: Database, held: Evidence | None) -> Evidence | None:
    """`held` with what has changed since. None until a first decision."""
    since = int(held.version) if held else 0
    with database.reading() as connection:
        if (version := settings.read(connection, "last.evidence", 0)) == since:
            return held
        if version < since:
            # The database was restored from a backup.
            held, since = None, 0
        ruled = connection.execute(sql.select(rulings).where(rulings.c.version > since)).all()
        recorded = connection.execute(sql.select(records).where(records.c.version > since)).all()
    return (
        Evidence(
            str(version),
            _changed(held.rulings if held else {}, {row.copy_key: row.outcome for row in ruled}),
            _changed(
                held.records if held else {},
                {
                    r.author_key: Record(r.confirmed, r.cleared)
                    if r.confirmed or r.cleared
                    else None
                    for r in recorded
                },
            ),
        )
        if version
        else None
    )


def _changed(held: Mapping[bytes, Any], changes: Mapping[bytes, Any]) -> dict[bytes, Any]:
    """A copy, since a batch may be using the old one. A change to None removes its key."""
    merged = {**held, **changes}
    for key in [key for key, value in changes.items() if value is None]:
        del merged[key]
    return merged


def _mark_authors(
    connection: sql.Connection,
    case_ids: set[int],
    standing: Mapping[int, sql.Row[Any]],
    version: int,
) -> None:
    """An author counts once in a case, and only for a text that was ruled on. Satire is neither."""
    old = rows_with(connection, sql.select(marks), marks.c.case_id, case_ids)
    delete_with(connection, marks.c.case_id, case_ids)
    telling = {
        key: row
        for row in standing.values()
        if row.outcome != "satire"
        for key in split_keys(row.copy_keys)
    }
    authors = sql.select(items.c.copy_key, items.c.author_key).distinct()
    new = {
        (ruled.case_id, row.author_key): ruled.outcome == "misinformation"
        for row in rows_with(connection, authors, items.c.copy_key, telling)
        if row.author_key and (ruled := telling[row.copy_key])
    }
    insert(
        connection,
        marks,
        [{"case_id": c, "author_key": a, "is_confirmed": is_so} for (c, a), is_so in new.items()],
    )
    touched = {row.author_key for row in old} | {author for _, author in new}
    every = rows_with(connection, sql.select(marks), marks.c.author_key, touched)
    counts = Counter((row.author_key, row.is_confirmed) for row in every)
    rows = [
        {
            "author_key": a,
            "confirmed": counts[a, True],
            "cleared": counts[a, False],
            "version": version,
        }
        for a in touched
    ]
    upsert(connection, records, rows)
