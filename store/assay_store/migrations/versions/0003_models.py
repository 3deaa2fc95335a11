"""Bundles and counts of scores."""

import sqlalchemy as sql
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sql.BigInteger().with_variant(sql.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "backlogs",
        sql.Column("hour", _ID, autoincrement=False, nullable=False),
        sql.Column("at", sql.Double(), nullable=False),
        sql.Column("waiting", sql.BigInteger(), nullable=False),
        sql.Column("oldest_opened_at", sql.Double()),
        sql.PrimaryKeyConstraint("hour"),
    )
    op.create_table(
        "bundle_chunks",
        sql.Column("bundle_id", _ID, autoincrement=False, nullable=False),
        sql.Column("name", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("part", _ID, autoincrement=False, nullable=False),
        sql.Column("data", sql.LargeBinary(), nullable=False),
        sql.PrimaryKeyConstraint("bundle_id", "name", "part"),
    )
    op.create_table(
        "bundles",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("model", sql.Text()),
        sql.Column("manifest", sql.LargeBinary(), nullable=False),
        sql.Column("size", sql.BigInteger(), nullable=False),
        sql.Column("who", sql.Text(), nullable=False),
        sql.Column("at", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "comparisons",
        sql.Column("model", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("comparison", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("model"),
    )
    op.create_table(
        "processes",
        sql.Column("id", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("name", sql.Text(), nullable=False),
        sql.Column("seen_at", sql.Double(), nullable=False),
        sql.Column("status", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "score_counts",
        sql.Column("span", _ID, autoincrement=False, nullable=False),
        sql.Column("start", _ID, autoincrement=False, nullable=False),
        sql.Column("model", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("kind", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("threshold", sql.Double(), nullable=False),
        sql.Column("first_hour", sql.BigInteger(), nullable=False),
        sql.Column("counts", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("span", "start", "model", "kind"),
    )
    op.create_table(
        "shadow_sums",
        sql.Column("model", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("against", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("sums", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("model", "against"),
    )
    op.create_index(
        "cases_of_examples",
        "cases",
        ["id"],
        sqlite_where=sql.text("is_example = 1"),
        postgresql_where=sql.text("is_example"),
    )
