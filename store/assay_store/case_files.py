"""Reads all that a moderator sees of one case."""

from typing import Any

import msgspec
import sqlalchemy as sql

from assay import Item, Verdict
from assay_store import audit, queue
from assay_store.database import Database
from assay_store.decisions import decision_of
from assay_store.leases import existing
from assay_store.records import AuthorRecord, CaseFile, Note, Stored, Wording, moment
from assay_store.tables import decisions, items, notes, records, rulings, wordings

_SHOWN = 20


def case_file(database: Database, case_id: int) -> CaseFile:
    with database.reading() as connection:

        def rows(
            table: sql.Table, *conditions: Any, limit: int | None = None
        ) -> list[sql.Row[Any]]:
            """The newest first."""
            query = sql.select(table).where(table.c.case_id == case_id, *conditions)
            return list(connection.execute(query.order_by(table.c.id.desc()).limit(limit)))

        case = existing(connection, case_id)
        lead = connection.execute(sql.select(items).where(items.c.id == case.lead_id)).first()
        posted = items.c.source == ("example" if case.is_example else "stream")
        return CaseFile(
            case=queue.summaries(connection, [case_id])[0],
            lead=_stored(lead) if lead else None,
            record=_record(connection, lead.author_key) if lead and lead.author_key else None,
            wordings=_wordings(connection, case_id),
            posts=[_stored(row) for row in rows(items, posted, limit=_SHOWN)],
            reports=[_stored(row) for row in rows(items, items.c.source == "report", limit=_SHOWN)],
            decisions=[decision_of(row._asdict()) for row in rows(decisions)],
            notes=[Note(row.who, moment(row.at), row.text.decode()) for row in rows(notes)],
            history=audit.latest(connection, audit.AuditFilter(case_id=case_id)),
        )


def _stored(row: sql.Row[Any]) -> Stored:
    return Stored(
        row.source,
        row.copy_key.hex(),
        moment(row.stored_at),
        msgspec.json.decode(row.item, type=Item),
        msgspec.json.decode(row.verdict, type=Verdict),
        row.comment.decode() if row.comment else None,
    )


def _record(connection: sql.Connection, author: bytes) -> AuthorRecord:
    row = connection.execute(sql.select(records).where(records.c.author_key == author)).first()
    return AuthorRecord(row.confirmed, row.cleared) if row else AuthorRecord(0, 0)


def _wordings(connection: sql.Connection, case_id: int) -> list[Wording]:
    query = (
        sql.select(wordings.c.copy_key, wordings.c.copies, items.c.item, rulings.c.outcome)
        .join(items, items.c.id == wordings.c.item_id)
        .outerjoin(rulings, rulings.c.copy_key == wordings.c.copy_key)
        .where(wordings.c.case_id == case_id)
        .order_by(wordings.c.copies.desc())
        .limit(_SHOWN)
    )
    return [
        Wording(key.hex(), copies, msgspec.json.decode(item, type=Item).wording, outcome)
        for key, copies, item, outcome in connection.execute(query)
    ]
