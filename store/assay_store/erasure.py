"""Takes items out of the store, with every trace of their text."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec
import sqlalchemy as sql

from assay import Item
from assay.copies import copy_words, digest
from assay_store import audit, case_rows, search, similarity
from assay_store.case_rows import CaseRow
from assay_store.database import Database, upsert
from assay_store.lookups import delete_with, in_parts, rows_with
from assay_store.tables import bands, deletions, items, notes, rulings, wordings

# Most deletions are of posts that were never flagged, and a firehose has a million a day.
_UNMATCHED_SECONDS = 30 * 24 * 3600
_AT_ONCE = 200


def delete_posts(database: Database, keys: Iterable[str]) -> int:
    """A platform's deletions. Each also erases the post's retweets, and bars its return."""
    erased = 0
    for part in in_parts(map(digest, keys), 2_000):
        is_done = False
        while not is_done:
            with database.writing() as connection:
                _bar(connection, part)
                doomed = sql.select(items).where(items.c.key.in_(part) | items.c.repeats.in_(part))
                rows = connection.execute(doomed.limit(_AT_ONCE)).all()
                keep_deletions(connection, {k for r in rows for k in (r.key, r.repeats)} & {*part})
                erased += erase(connection, [*rows, *_reports_of(connection, rows)], "platform")
            is_done = len(rows) < _AT_ONCE
    if erased:
        database.scrub()
    return erased


def erase_where(database: Database, condition: sql.ColumnElement[bool], who: str) -> int:
    erased = 0
    while True:
        with database.writing() as connection:
            rows = connection.execute(sql.select(items).where(condition).limit(_AT_ONCE)).all()
            erased += erase(connection, rows, who)
        if len(rows) < _AT_ONCE:
            database.scrub()
            return erased


def keep_deletions(connection: sql.Connection, keys: Collection[bytes]) -> None:
    """For good: these are of posts that would be stored."""
    upsert(connection, deletions, [{"key": key, "expires_at": None} for key in keys])


def erase(connection: sql.Connection, rows: Sequence[sql.Row[Any]], who: str) -> int:
    if not rows:
        return 0
    gone = {row.id: row for row in rows}
    delete_with(connection, items.c.id, gone)
    _mend_wordings(connection, gone)
    cases = case_rows.load(connection, (row.case_id for row in rows))
    for row in gone.values():
        cases[row.case_id].count(row.source, row.followers, -1)
    for case in cases.values():
        if case.lead_id in gone:
            _replace_lead(connection, case, gone[case.lead_id])
        if case.state == "disputed" and not case.reports:
            case.state = "decided"
    case_rows.save(connection, cases.values())
    counts = Counter(row.case_id for row in gone.values())
    acts = (audit.Act(who, "erase", case, detail={"items": n}) for case, n in counts.items())
    audit.record(connection, *acts)
    return len(gone)


def _bar(connection: sql.Connection, keys: Sequence[bytes]) -> None:
    known = {r.key for r in rows_with(connection, sql.select(deletions), deletions.c.key, keys)}
    until = time.time() + _UNMATCHED_SECONDS
    upsert(connection, deletions, [{"key": key, "expires_at": until} for key in {*keys} - known])


def _reports_of(connection: sql.Connection, posts: Sequence[sql.Row[Any]]) -> list[sql.Row[Any]]:
    """Readers' copies of these posts' texts, unless a post that stays also has the text."""
    reports: list[sql.Row[Any]] = []
    for wording in {post.copy_key for post in posts if post.source == "stream"}:
        others = sql.select(items).where(
            items.c.copy_key == wording, items.c.id.not_in([post.id for post in posts])
        )
        if not connection.execute(others.where(items.c.source == "stream").limit(1)).first():
            reports += connection.execute(others)
    return reports


def _mend_wordings(connection: sql.Connection, gone: dict[int, sql.Row[Any]]) -> None:
    """Another copy takes an erased one's place in the search index."""
    lost = Counter(row.copy_key for row in gone.values())
    ruled = sql.select(rulings.c.copy_key).where(rulings.c.outcome.is_not(None))
    is_ruled = {row.copy_key for row in rows_with(connection, ruled, rulings.c.copy_key, lost)}
    kept, dropped, old_terms, new_terms = [], [], {}, {}
    for row in rows_with(connection, sql.select(wordings), wordings.c.copy_key, lost):
        wording = row._asdict() | {"copies": row.copies - lost[row.copy_key]}
        if row.item_id in gone:
            old_terms[row.item_id], wording["item_id"] = (
                search.item_terms(_item(gone[row.item_id])),
                None,
            )
            others = sql.select(items).where(items.c.copy_key == row.copy_key).limit(1)
            if wording["copies"] and (heir := connection.execute(others).first()):
                new_terms[heir.id], wording["item_id"] = search.item_terms(_item(heir)), heir.id
        # A ruling's digest stays, so that new copies still find their case.
        if wording["copies"] or row.copy_key in is_ruled:
            kept.append(wording)
        else:
            dropped.append(row.copy_key)
    search.remove(connection, old_terms)
    search.add(connection, new_terms)
    upsert(connection, wordings, kept)
    delete_with(connection, wordings.c.copy_key, dropped)


def _replace_lead(connection: sql.Connection, case: CaseRow, old: sql.Row[Any]) -> None:
    left = sql.select(items).join(wordings, wordings.c.item_id == items.c.id)
    best = (wordings.c.copy_key == old.copy_key).desc(), wordings.c.copies.desc()
    heir = connection.execute(
        left.where(wordings.c.case_id == case.id).order_by(*best).limit(1)
    ).first()
    connection.execute(
        sql.delete(bands).where(bands.c.band.in_(_bands(old)), bands.c.case_id == case.id)
    )
    case.lead_id = heir.id if heir else None
    if heir and not case.is_example:
        upsert(connection, bands, [{"band": band, "case_id": case.id} for band in _bands(heir)])
    if not heir or heir.copy_key != old.copy_key:
        # A note may quote the text.
        delete_with(connection, notes.c.case_id, [case.id])
    if not heir:
        case.state = "decided" if case.outcome else "erased"
        case.release()


def _item(row: sql.Row[Any]) -> Item:
    return msgspec.json.decode(row.item, type=Item)


def _bands(row: sql.Row[Any]) -> set[int]:
    return set(similarity.bands_of([copy_words(_item(row).wording)])[0])
