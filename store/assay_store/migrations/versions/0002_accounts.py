"""Accounts, sessions and tokens."""

import sqlalchemy as sql
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sql.BigInteger().with_variant(sql.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sql.Column("folded_name", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("name", sql.Text(), nullable=False),
        sql.Column("role", sql.Text(), nullable=False),
        sql.Column("password_hash", sql.Text()),
        sql.Column("is_disabled", sql.Boolean(), nullable=False),
        sql.Column("created_at", sql.Double(), nullable=False),
        sql.Column("logged_in_at", sql.Double()),
        sql.PrimaryKeyConstraint("folded_name"),
    )
    op.create_table(
        "devices",
        sql.Column("digest", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("account", sql.Text(), nullable=False),
        sql.Column("expires_at", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "guesses",
        sql.Column("key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("whole_at", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("key"),
    )
    op.create_index("guesses_by_time", "guesses", ["whole_at"])
    op.create_table(
        "links",
        sql.Column("digest", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("account", sql.Text()),
        sql.Column("made_by", sql.Text(), nullable=False),
        sql.Column("expires_at", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "sessions",
        sql.Column("digest", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("account", sql.Text(), nullable=False),
        sql.Column("started_at", sql.Double(), nullable=False),
        sql.Column("seen_at", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "tokens",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("name", sql.Text(), nullable=False),
        sql.Column("digest", sql.LargeBinary(), nullable=False),
        sql.Column("scopes", sql.Text(), nullable=False),
        sql.Column("made_by", sql.Text(), nullable=False),
        sql.Column("owner", sql.Text()),
        sql.Column("created_at", sql.Double(), nullable=False),
        sql.Column("revoked_at", sql.Double()),
        sql.PrimaryKeyConstraint("id"),
    )
