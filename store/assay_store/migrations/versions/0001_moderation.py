"""Cases, decisions and evidence."""

import sqlalchemy as sql
from alembic import op

revision = "0001"
down_revision = None

_ID = sql.BigInteger().with_variant(sql.Integer(), "sqlite")
_REFUSAL = "'the audit log is append-only'"


def upgrade() -> None:
    op.create_table(
        "audit",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("at", sql.Double(), nullable=False),
        sql.Column("who", sql.Text(), nullable=False),
        sql.Column("action", sql.Text(), nullable=False),
        sql.Column("case_id", sql.BigInteger()),
        sql.Column("model", sql.Text()),
        sql.Column("detail", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_index("audit_by_action", "audit", ["action", "id"])
    op.create_index("audit_by_case", "audit", ["case_id", "id"])
    op.create_index("audit_by_who", "audit", ["who", "id"])
    op.create_table(
        "bands",
        sql.Column("band", _ID, autoincrement=False, nullable=False),
        sql.Column("case_id", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("band"),
    )
    op.create_index("bands_by_case", "bands", ["case_id"])
    op.create_table(
        "cases",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("state", sql.Text(), nullable=False),
        sql.Column("lane", sql.Text(), nullable=False),
        sql.Column("kind", sql.Text(), nullable=False),
        sql.Column("priority", sql.Double(), nullable=False),
        sql.Column("score", sql.Double()),
        sql.Column("copies", sql.BigInteger(), nullable=False),
        sql.Column("reports", sql.BigInteger(), nullable=False),
        sql.Column("followers", sql.BigInteger(), nullable=False),
        sql.Column("lead_id", sql.BigInteger()),
        sql.Column("is_example", sql.Boolean(), nullable=False),
        sql.Column("opened_at", sql.Double(), nullable=False),
        sql.Column("holder", sql.Text()),
        sql.Column("held_until", sql.Double()),
        sql.Column("decision_id", sql.BigInteger()),
        sql.Column("outcome", sql.Text()),
        sql.Column("grade", sql.BigInteger()),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "cases_by_grade",
        "cases",
        ["state", "grade", "priority", "id", "score", "opened_at", "lane", "kind", "outcome"],
    )
    op.create_index("cases_by_age", "cases", ["state", "opened_at"])
    _create_sparse_index("cases_by_holder", "cases", "holder")
    op.create_index(
        "cases_by_priority",
        "cases",
        ["state", "lane", "kind", "outcome", "priority", "id", "score", "opened_at"],
    )
    op.create_index("cases_by_score", "cases", ["state", "score"])
    op.create_table(
        "decisions",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("case_id", sql.BigInteger(), nullable=False),
        sql.Column("outcome", sql.Text(), nullable=False),
        sql.Column("who", sql.Text(), nullable=False),
        sql.Column("at", sql.Double(), nullable=False),
        sql.Column("model", sql.Text(), nullable=False),
        sql.Column("score", sql.Double()),
        sql.Column("batch", sql.BigInteger(), nullable=False),
        sql.Column("copy_keys", sql.LargeBinary(), nullable=False),
        sql.Column("undone_at", sql.Double()),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_index("decisions_by_batch", "decisions", ["batch"])
    op.create_index("decisions_by_case", "decisions", ["case_id"])
    op.create_index("decisions_by_time", "decisions", ["at"])
    op.create_table(
        "deletions",
        sql.Column("key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("expires_at", sql.Double()),
        sql.PrimaryKeyConstraint("key"),
        sqlite_with_rowid=False,
    )
    op.create_index("deletions_by_expiry", "deletions", ["expires_at"])
    op.create_table(
        "edits",
        sql.Column("edit_key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("key", sql.LargeBinary(), nullable=False),
        sql.PrimaryKeyConstraint("edit_key"),
    )
    op.create_index("edits_by_post", "edits", ["key"])
    op.create_table(
        "items",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("key", sql.LargeBinary(), nullable=False),
        sql.Column("repeats", sql.LargeBinary()),
        sql.Column("copy_key", sql.LargeBinary(), nullable=False),
        sql.Column("case_id", sql.BigInteger(), nullable=False),
        sql.Column("source", sql.Text(), nullable=False),
        sql.Column("followers", sql.BigInteger(), nullable=False),
        sql.Column("author_key", sql.LargeBinary()),
        sql.Column("handle", sql.BigInteger()),
        sql.Column("stored_at", sql.Double(), nullable=False),
        sql.Column("item", sql.LargeBinary(), nullable=False),
        sql.Column("verdict", sql.LargeBinary(), nullable=False),
        sql.Column("comment", sql.LargeBinary()),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_index("items_by_age", "items", ["stored_at"])
    op.create_index("items_by_case", "items", ["case_id", "source", "id"])
    op.create_index("items_by_handle", "items", ["handle", "case_id"])
    op.create_index("items_by_key", "items", ["key", "copy_key"], unique=True)
    _create_sparse_index("items_by_original", "items", "repeats")
    op.create_index("items_by_wording", "items", ["copy_key", "source", "author_key"])
    op.create_table(
        "marks",
        sql.Column("case_id", _ID, autoincrement=False, nullable=False),
        sql.Column("author_key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("is_confirmed", sql.Boolean(), nullable=False),
        sql.PrimaryKeyConstraint("case_id", "author_key"),
    )
    op.create_index("marks_by_author", "marks", ["author_key"])
    op.create_table(
        "notes",
        sql.Column("id", _ID, autoincrement=False, nullable=False),
        sql.Column("case_id", sql.BigInteger(), nullable=False),
        sql.Column("who", sql.Text(), nullable=False),
        sql.Column("at", sql.Double(), nullable=False),
        sql.Column("text", sql.LargeBinary(), nullable=False),
        sql.Column("batch", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("id"),
    )
    op.create_index("notes_by_batch", "notes", ["batch"])
    op.create_index("notes_by_case", "notes", ["case_id"])
    op.create_table(
        "records",
        sql.Column("author_key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("confirmed", sql.BigInteger(), nullable=False),
        sql.Column("cleared", sql.BigInteger(), nullable=False),
        sql.Column("version", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("author_key"),
    )
    op.create_index("records_by_version", "records", ["version"])
    op.create_table(
        "rulings",
        sql.Column("copy_key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("outcome", sql.Text()),
        sql.Column("version", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("copy_key"),
    )
    op.create_index("rulings_by_version", "rulings", ["version"])
    op.create_table(
        "settings",
        sql.Column("name", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("value", sql.Text(), nullable=False),
        sql.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "skips",
        sql.Column("who", sql.Text(), autoincrement=False, nullable=False),
        sql.Column("case_id", _ID, autoincrement=False, nullable=False),
        sql.Column("until", sql.Double(), nullable=False),
        sql.PrimaryKeyConstraint("who", "case_id"),
    )
    op.create_table(
        "term_lists",
        sql.Column("item_id", _ID, autoincrement=False, nullable=False),
        sql.Column("terms", sql.LargeBinary(), nullable=False),
        sql.PrimaryKeyConstraint("item_id"),
    )
    op.create_table(
        "terms",
        sql.Column("term", sql.BigInteger(), autoincrement=False, nullable=False),
        sql.Column("case_id", _ID, autoincrement=False, nullable=False),
        sql.Column("item_id", _ID, autoincrement=False, nullable=False),
        sql.PrimaryKeyConstraint("term", "case_id", "item_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wordings",
        sql.Column("copy_key", sql.LargeBinary(), autoincrement=False, nullable=False),
        sql.Column("case_id", sql.BigInteger(), nullable=False),
        sql.Column("item_id", sql.BigInteger()),
        sql.Column("copies", sql.BigInteger(), nullable=False),
        sql.PrimaryKeyConstraint("copy_key"),
        sqlite_with_rowid=False,
    )
    op.create_index("wordings_by_case", "wordings", ["case_id", "copies"])
    _guard_audit()


def _create_sparse_index(name: str, table: str, column: str) -> None:
    is_set = sql.text(f"{column} IS NOT NULL")
    op.create_index(name, table, [column], sqlite_where=is_set, postgresql_where=is_set)


def _guard_audit() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_no_{change} BEFORE {change} ON audit "
                f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
            )
        # REPLACE deletes a row without firing the trigger for that.
        op.execute(
            "CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit "
            "WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id) "
            f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
        )
        return
    op.execute(
        "CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$"
    )
    op.execute(
        "CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change()"
    )
