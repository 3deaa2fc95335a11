"""Takes the made-up examples out of the queue."""

import sqlalchemy as sql

from assay_store import case_rows
from assay_store.database import Database
from assay_store.erasure import erase
from assay_store.lookups import delete_with, rows_with
from assay_store.tables import cases, items, rulings, wordings


def remove(database: Database, who: str) -> int:
    """How many cases left. Each ends as `erased`, and the same texts later open new ones."""
    with database.reading() as connection:
        present = sql.select(cases.c.id).where(cases.c.is_example, cases.c.state != "erased")
        ids = list(connection.scalars(present))
    with database.writing() as connection:
        erase(connection, rows_with(connection, sql.select(items), items.c.case_id, ids), who)
        # Erasure keeps a ruling for new copies, and an example's reaches no real post.
        ruled = rows_with(connection, sql.select(wordings.c.copy_key), wordings.c.case_id, ids)
        for table in (rulings, wordings):
            delete_with(connection, table.c.copy_key, [row.copy_key for row in ruled])
        removed = case_rows.load(connection, ids).values()
        for case in removed:
            case.state, case.outcome, case.decision_id = "erased", None, None
        case_rows.save(connection, removed)
    return len(ids)
