"""Takes items out of the store, with every trace of their text."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec
import sqlalchemy as sql

from assay import Item
from assay.copies import copy_words, digest
from assay_store import audit, blanks, case_rows, leads, postings, search, similarity
from assay_store.case_rows import CaseRow
from assay_store.database import Database, upsert
from assay_store.lookups import delete_with, in_parts, rows_with
from assay_store.tables import deletions, edits, items, notes, rulings, wordings

# Most deletions are of posts that were never flagged, and a firehose has a million a day.
_UNMATCHED_SECONDS = 30 * 24 * 3600
_KEYS_AT_ONCE = 1_000
_AT_ONCE = 100
# Between two transactions of a long erasure, so that a writer that waits gets its turn.
_PAUSE_SECONDS = 0.01


def delete_posts(database: Database, keys: Iterable[str]) -> int:
    """A platform's deletions. Each also erases the post's edits and retweets and the reports of it,
    and bars their return."""
    erased = 0
    for part in in_parts(map(digest, keys), _KEYS_AT_ONCE):
        named = set(part)
        while True:
            with database.writing() as connection:
                named |= (versions := _versions(connection, named))
                _bar(connection, named)
                rows = _items_of(connection, named)
                matched = {key for row in rows for key in (row.key, row.repeats)} & named
                keep_deletions(connection, matched | versions)
                reports = _bar_texts(connection, rows, named)
                erased += erase(connection, [*rows, *reports], "platform")
            if len(rows) < _AT_ONCE:
                break
            time.sleep(_PAUSE_SECONDS)
    if erased:
        database.scrub()
    return erased


def erase_where(database: Database, condition: sql.ColumnElement[bool], who: str) -> int:
    erased = 0
    while True:
        with database.writing() as connection:
            rows = connection.execute(sql.select(items).where(condition).limit(_AT_ONCE)).all()
            erased += erase(connection, rows, who)
            blanks.reclaim(connection)
        if len(rows) < _AT_ONCE:
            database.scrub()
            return erased
        time.sleep(_PAUSE_SECONDS)


def keep_deletions(connection: sql.Connection, keys: Collection[bytes]) -> None:
    """For good: these are of posts that would be stored."""
    upsert(connection, deletions, [{"key": key, "expires_at": None} for key in keys])


def erase(connection: sql.Connection, rows: Sequence[sql.Row[Any]], who: str) -> int:
    if not rows:
        return 0
    gone = {row.id: row for row in rows}
    blanks.blank_items(connection, gone)
    keys = {row.key for row in rows}
    left = {row.key for row in rows_with(connection, sql.select(items.c.key), items.c.key, keys)}
    delete_with(connection, edits.c.key, keys - left)
    _mend_wordings(connection, gone)
    cases = case_rows.load(connection, (row.case_id for row in rows))
    for row in gone.values():
        cases[row.case_id].count(row.source, row.followers, -1)
    _replace_leads(connection, [case for case in cases.values() if case.lead_id in gone], gone)
    for case in cases.values():
        if case.state == "disputed" and not case.reports:
            case.state = "decided"
    case_rows.save(connection, cases.values())
    _drop_notes(connection, cases, rows)
    counts = Counter(row.case_id for row in gone.values())
    acts = (audit.Act(who, "erase", case, detail={"items": n}) for case, n in counts.items())
    audit.record(connection, *acts)
    return len(gone)


def _versions(connection: sql.Connection, keys: set[bytes]) -> set[bytes]:
    """Every key of those posts that were edited."""
    posts = {row.key for row in rows_with(connection, sql.select(edits), edits.c.edit_key, keys)}
    found = rows_with(connection, sql.select(edits), edits.c.key, keys | posts)
    return {key for row in found for key in row}


def _items_of(connection: sql.Connection, keys: set[bytes]) -> list[sql.Row[Any]]:
    """Some of them. A post goes after its retweets, so its edits are known to the last."""
    some = sql.select(items).limit(_AT_ONCE)
    rows = rows_with(connection, some, items.c.repeats, keys)
    return rows if len(rows) >= _AT_ONCE else rows + rows_with(connection, some, items.c.key, keys)


def _bar(connection: sql.Connection, keys: set[bytes]) -> None:
    known = {r.key for r in rows_with(connection, sql.select(deletions), deletions.c.key, keys)}
    until = time.time() + _UNMATCHED_SECONDS
    upsert(connection, deletions, [{"key": key, "expires_at": until} for key in keys - known])


def _bar_texts(
    connection: sql.Connection, doomed: Sequence[sql.Row[Any]], named: set[bytes]
) -> list[sql.Row[Any]]:
    """Bar reports of the texts that no other stored post has, and give those that are stored."""
    # A retweet that is taken back leaves its original standing.
    posts = [row for row in doomed if row.source == "stream" and (row.repeats or row.key) in named]
    ids, lost = [row.id for row in doomed], set()
    for key in {post.copy_key for post in posts}:
        others = sql.select(items.c.id).where(items.c.copy_key == key, items.c.source == "stream")
        if not connection.scalar(others.where(items.c.id.not_in(ids)).limit(1)):
            lost.add(key)
    _bar(connection, lost)
    reports = sql.select(items).where(items.c.source == "report")
    return rows_with(connection, reports, items.c.copy_key, lost)


def _mend_wordings(connection: sql.Connection, gone: Mapping[int, sql.Row[Any]]) -> None:
    """Another copy takes an erased one's place in the search index."""
    lost = Counter(row.copy_key for row in gone.values())
    ruled = rows_with(connection, sql.select(rulings.c.copy_key), rulings.c.copy_key, lost)
    ever_ruled = {row.copy_key for row in ruled}
    kept, dropped, old, new = [], [], [], []
    for row in rows_with(connection, sql.select(wordings), wordings.c.copy_key, lost):
        wording = row._asdict() | {"copies": row.copies - lost[row.copy_key]}
        if row.item_id in gone:
            old.append(row.item_id)
            wording["item_id"] = None
            if wording["copies"]:
                heir = _copy_of(connection, row.copy_key)
                terms = postings.packed(search.item_terms(_item(heir)))
                new.append(postings.Indexed(heir.id, row.case_id, terms))
                wording["item_id"] = heir.id
        # New copies must find the case that ruled on them, and an undo may bring a ruling back.
        if wording["copies"] or row.copy_key in ever_ruled:
            kept.append(wording)
        else:
            dropped.append(row.copy_key)
    postings.remove(connection, old)
    postings.add(connection, new)
    upsert(connection, wordings, kept)
    delete_with(connection, wordings.c.copy_key, dropped)


def _copy_of(connection: sql.Connection, key: bytes) -> sql.Row[Any]:
    """A post if there is one, since "stream" sorts after "report"."""
    copies = sql.select(items).where(items.c.copy_key == key).order_by(items.c.source.desc())
    return connection.execute(copies.limit(1)).one()


def _replace_leads(
    connection: sql.Connection, bereft: Sequence[CaseRow], gone: Mapping[int | None, sql.Row[Any]]
) -> None:
    leads.remove(connection, {case.id for case in bereft})
    heirs: dict[int, similarity.Signature] = {}
    for case in bereft:
        if not (case.copies or case.reports):
            case.lead_id, case.state = None, "decided" if case.outcome else "erased"
            case.release()
            continue
        left = sql.select(wordings.c.copy_key).where(
            wordings.c.case_id == case.id, wordings.c.copies > 0
        )
        best = (wordings.c.copy_key == gone[case.lead_id].copy_key).desc(), wordings.c.copies.desc()
        heir = _copy_of(connection, connection.execute(left.order_by(*best).limit(1)).scalar_one())
        case.lead_id = heir.id
        if not case.is_example and similarity.is_comparable(item := _item(heir)):
            [heirs[case.id]] = similarity.signatures_of([copy_words(item.wording)])
    leads.add(connection, heirs)


def _drop_notes(
    connection: sql.Connection, cases: Mapping[int, CaseRow], gone: Sequence[sql.Row[Any]]
) -> None:
    """A note may quote an item. It goes if it has a word of an erased one that the case's lead
    lacks, and then also from the other cases of its bulk decision."""
    if not (written := rows_with(connection, sql.select(notes), notes.c.case_id, cases)):
        return
    lost: dict[int, set[int]] = {note.case_id: set() for note in written}
    for row in gone:
        if row.case_id in lost:
            comment = search.terms_of((row.comment or b"").decode())
            lost[row.case_id].update(search.item_terms(_item(row)), comment)
    for lead in rows_with(
        connection, sql.select(items), items.c.id, (cases[c].lead_id for c in lost)
    ):
        lost[lead.case_id].difference_update(search.item_terms(_item(lead)))
    quoting = {
        note.batch
        for note in written
        if lost[note.case_id].intersection(search.terms_of(note.text.decode()))
    }
    blanks.blank_notes(connection, notes.c.batch, quoting)
    blanks.blank_notes(
        connection, notes.c.case_id, (case for case in lost if not cases[case].lead_id)
    )


def _item(row: sql.Row[Any]) -> Item:
    return msgspec.json.decode(row.item, type=Item)
