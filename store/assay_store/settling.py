"""What follows from a decision or an undo: the case's state, the lessons and the audit log."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql

from assay_store import audit, case_rows, lessons
from assay_store.case_rows import CaseRow
from assay_store.lookups import rows_with
from assay_store.records import Actor
from assay_store.tables import decisions, items


def settle(
    connection: sql.Connection,
    actor: Actor,
    action: str,
    changed: Sequence[CaseRow],
    made: Sequence[dict[str, Any]],
) -> None:
    """Work each case's state and lessons out afresh from its decisions, so an undo is exact."""
    query = sql.select(decisions).order_by(decisions.c.id)
    history = rows_with(connection, query, decisions.c.case_id, (case.id for case in changed))
    latest = {row.case_id: row for row in history if not row.undone_at}
    standing = {
        row.case_id: row for row in history if not row.undone_at and row.outcome != "escalate"
    }
    for case in changed:
        case.decision_id = latest[case.id].id if case.id in latest else None
        case.outcome = standing[case.id].outcome if case.id in standing else None
        if case.lead_id is not None and case.id in latest and latest[case.id].outcome == "escalate":
            case.state = "escalated"
        else:
            case.state = "decided" if case.outcome else "open" if case.lead_id else "erased"
        if action == "undo" and case.state == "decided" and case.reports:
            case.state = (
                "disputed" if _is_reported_since(connection, standing[case.id]) else "decided"
            )
    case_rows.save(connection, changed)
    if any(row["outcome"] != "escalate" for row in made):
        lessons.draw(connection, history, standing)
    acts = [
        audit.Act(
            actor.name,
            action,
            case.id,
            row["model"],
            {
                "decision": row["id"],
                "outcome": row["outcome"],
                "batch": row["batch"],
                "standing": case.outcome,
                "is_example": case.is_example,
            },
        )
        for case, row in zip(changed, made, strict=True)
    ]
    audit.record(connection, *acts)


def _is_reported_since(connection: sql.Connection, decision: sql.Row[Any]) -> bool:
    reports = sql.select(items.c.stored_at).where(
        items.c.case_id == decision.case_id, items.c.source == "report"
    )
    latest: float = connection.execute(reports.order_by(items.c.id.desc()).limit(1)).scalar_one()
    return bool(latest > decision.at)
