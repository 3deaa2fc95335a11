"""The search index in blocks, and the newest MinHash bands in runs."""

import struct
from itertools import groupby

import sqlalchemy as sql
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sql.BigInteger().with_variant(sql.Integer(), "sqlite")
_CASES_AT_ONCE = 10_000


def upgrade() -> None:
    # `term_lists` has all that it held. Searches read those until the intake has sealed them.
    op.drop_table("terms")
    op.execute(
        "INSERT INTO settings (name, value) "
        "SELECT 'unsealed_terms', CAST(COALESCE(SUM(LENGTH(terms) / 8 + 4), 0) AS TEXT) "
        "FROM term_lists HAVING COUNT(*) > 0"
    )
    op.create_table(
        "blocks",
        sql.Column("last_item", _ID, autoincrement=False, nullable=False),
        sql.Column("last_case", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("last_item"),
    )
    op.create_table(
        "buckets",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("postings", sql.LargeBinary(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "band_runs",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("entries", sql.LargeBinary(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # It would try to compress these, which are hashes, at each write.
        for table, column in (("buckets", "postings"), ("band_runs", "entries")):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STORAGE EXTERNAL")
    signatures = op.create_table(
        "signatures",
        sql.Column("case_id", _ID, autoincrement=False, nullable=False),
        sql.Column("bands", sql.LargeBinary(), nullable=False),
        sql.Column("sketch", sql.LargeBinary()),
        sql.PrimaryKeyConstraint("case_id"),
    )
    _list_bands(op.get_bind(), signatures)
    op.drop_index("bands_by_case", "bands")


def _list_bands(connection: sql.Connection, signatures: sql.Table) -> None:
    last = connection.scalar(sql.text("SELECT MAX(case_id) FROM bands")) or 0
    query = sql.text(
        "SELECT case_id, band FROM bands WHERE case_id > :above AND case_id <= :last "
        "ORDER BY case_id"
    )
    for above in range(0, last, _CASES_AT_ONCE):
        found = connection.execute(query, {"above": above, "last": above + _CASES_AT_ONCE})
        rows = [
            {"case_id": case, "bands": b"".join(struct.pack("<q", band) for _, band in own)}
            for case, own in groupby(found, lambda row: row.case_id)
        ]
        if rows:
            connection.execute(sql.insert(signatures), rows)
