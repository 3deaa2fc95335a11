"""Says how many cases an undo would reach."""

import sqlalchemy as sql

from assay_store.database import Database
from assay_store.tables import cases, decisions


def size_around(database: Database, decision_id: int) -> int:
    """The cases whose latest decision was made together with this one, its own included."""
    named = decisions.alias()
    batch = sql.select(named.c.batch).where(named.c.id == decision_id).scalar_subquery()
    query = (
        sql.select(sql.func.count())
        .select_from(decisions.join(cases, cases.c.id == decisions.c.case_id))
        .where(decisions.c.batch == batch, cases.c.decision_id == decisions.c.id)
    )
    with database.reading() as connection:
        return connection.execute(query).scalar_one()
