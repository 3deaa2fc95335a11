"""The tables of moderation. Times are Unix seconds, and every `key` is a digest.

A post's text is in `items.item`, and may be quoted in `items.verdict`, `items.comment` and
`notes.text`. No other column has any of it.
"""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import BigInteger, Boolean, Double, Index, LargeBinary, Table, Text

metadata = sql.MetaData()

# SQLite keeps rows in the order of their key only if its type is spelt INTEGER.
Id = BigInteger().with_variant(sql.Integer(), "sqlite")


def key(name: str, kind: Any = Id) -> sql.Column[Any]:
    return sql.Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any) -> sql.Column[Any]:
    return sql.Column(name, kind, nullable=False)


def optional(name: str, kind: Any) -> sql.Column[Any]:
    return sql.Column(name, kind)


def sparse_index(name: str, column: str) -> Index:
    """Of a column that is nearly always NULL."""
    is_set = sql.text(f"{column} IS NOT NULL")
    return Index(name, column, sqlite_where=is_set, postgresql_where=is_set)


settings = Table("settings", metadata, key("name", Text), required("value", Text))

cases = Table(
    "cases",
    metadata,
    key("id"),
    required("state", Text),
    required("lane", Text),
    required("kind", Text),
    required("priority", Double),
    optional("score", Double),
    required("copies", BigInteger),
    required("reports", BigInteger),
    required("followers", BigInteger),
    # The item that stands for the case. None once all its text is erased.
    optional("lead_id", BigInteger),
    required("is_example", Boolean),
    required("opened_at", Double),
    optional("holder", Text),
    optional("held_until", Double),
    # The latest decision that is not undone, and the latest of those that is no escalation.
    optional("decision_id", BigInteger),
    optional("outcome", Text),
    # Of its score: see `case_rows.grade_of`.
    optional("grade", BigInteger),
    # The latest item that a fact-check flagged, which may since have been erased.
    optional("refuted_id", BigInteger),
    # The last two let a walk down the queue test a filter without reading the row.
    Index(
        "cases_by_priority",
        *("state", "lane", "kind", "outcome", "priority", "id", "score", "opened_at"),
    ),
    # Low scores lie far down the other index, so each grade is also kept in order by itself.
    Index(
        "cases_by_grade",
        *("state", "grade", "priority", "id", "score", "opened_at", "lane", "kind", "outcome"),
    ),
    Index("cases_by_score", "state", "score"),
    Index("cases_by_age", "state", "opened_at"),
    sparse_index("cases_by_holder", "holder"),
)

# The distinct texts of a case. `item_id` is the copy that is in the search index.
wordings = Table(
    "wordings",
    metadata,
    key("copy_key", LargeBinary),
    required("case_id", BigInteger),
    optional("item_id", BigInteger),
    required("copies", BigInteger),
    Index("wordings_by_case", "case_id", "copies"),
    sqlite_with_rowid=False,
)

# An erased item stays as a row whose `case_id` is 0, as does an erased note: see `blanks`.
items = Table(
    "items",
    metadata,
    key("id"),
    required("key", LargeBinary),
    # The post that this one retweets, or that a report says it is.
    optional("repeats", LargeBinary),
    required("copy_key", LargeBinary),
    required("case_id", BigInteger),
    required("source", Text),
    required("followers", BigInteger),
    # Only for what came through the stream.
    optional("author_key", LargeBinary),
    optional("handle", BigInteger),
    required("stored_at", Double),
    # JSON as bytes, since PostgreSQL's text cannot hold NUL.
    required("item", LargeBinary),
    required("verdict", LargeBinary),
    optional("comment", LargeBinary),
    Index("items_by_key", "key", "copy_key", unique=True),
    sparse_index("items_by_original", "repeats"),
    Index("items_by_wording", "copy_key", "source", "author_key"),
    Index("items_by_case", "case_id", "source", "id"),
    Index("items_by_handle", "handle", "case_id"),
    Index("items_by_age", "stored_at"),
)

# X gives each edit of a post an id of its own, which a deletion may name. `key` is the post's.
edits = Table(
    "edits",
    metadata,
    key("edit_key", LargeBinary),
    required("key", LargeBinary),
    Index("edits_by_post", "key"),
)

# The search index, which `postings` explains. These are the hashes of an item's stems, end to end.
# Erasing goes by them, so no new stemmer can strand a posting.
term_lists = Table("term_lists", metadata, key("item_id"), required("terms", LargeBinary))

# A block has the items since the one before it. None of them is in a case past `last_case`.
blocks = Table("blocks", metadata, key("last_item"), required("last_case", BigInteger))

buckets = Table("buckets", metadata, key("id"), required("postings", LargeBinary))

# For each MinHash band, the latest case whose text has it. The newest are in `band_runs`.
bands = Table("bands", metadata, key("band"), required("case_id", BigInteger))

band_runs = Table("band_runs", metadata, key("id"), required("entries", LargeBinary))

# Of a case's lead: see `similarity.Signature`. Erasing goes by `bands`, which are end to end.
signatures = Table(
    "signatures",
    metadata,
    key("case_id"),
    required("bands", LargeBinary),
    optional("sketch", LargeBinary),
)

# Of posts, and of the texts that went with them. `expires_at` is None for a post that was stored,
# or would have been.
deletions = Table(
    "deletions",
    metadata,
    key("key", LargeBinary),
    optional("expires_at", Double),
    Index("deletions_by_expiry", "expires_at"),
    sqlite_with_rowid=False,
)

skips = Table("skips", metadata, key("who", Text), key("case_id"), required("until", Double))

decisions = Table(
    "decisions",
    metadata,
    key("id"),
    required("case_id", BigInteger),
    required("outcome", Text),
    required("who", Text),
    required("at", Double),
    # Of the verdict that the moderator saw.
    required("model", Text),
    optional("score", Double),
    # The first decision of those that were made together.
    required("batch", BigInteger),
    # The copy keys that it rules on, end to end.
    required("copy_keys", LargeBinary),
    optional("undone_at", Double),
    Index("decisions_by_case", "case_id"),
    Index("decisions_by_batch", "batch"),
    Index("decisions_by_time", "at"),
)

notes = Table(
    "notes",
    metadata,
    key("id"),
    required("case_id", BigInteger),
    required("who", Text),
    required("at", Double),
    required("text", LargeBinary),
    # The first note of those that a bulk decision wrote together.
    required("batch", BigInteger),
    Index("notes_by_batch", "batch"),
    Index("notes_by_case", "case_id"),
)

# Triggers refuse any change to a row.
audit = Table(
    "audit",
    metadata,
    key("id"),
    required("at", Double),
    required("who", Text),
    required("action", Text),
    optional("case_id", BigInteger),
    optional("model", Text),
    required("detail", Text),
    Index("audit_by_case", "case_id", "id"),
    Index("audit_by_who", "who", "id"),
    Index("audit_by_action", "action", "id"),
)

# The evidence. Scorers read the rows past the `version` that they hold, so a ruling that is lifted
# stays, with no outcome.
rulings = Table(
    "rulings",
    metadata,
    key("copy_key", LargeBinary),
    optional("outcome", Text),
    required("version", BigInteger),
    Index("rulings_by_version", "version"),
)

# An author's part in one decided case. `records` adds them up.
marks = Table(
    "marks",
    metadata,
    key("case_id"),
    key("author_key", LargeBinary),
    required("is_confirmed", Boolean),
    Index("marks_by_author", "author_key"),
)

records = Table(
    "records",
    metadata,
    key("author_key", LargeBinary),
    required("confirmed", BigInteger),
    required("cleared", BigInteger),
    required("version", BigInteger),
    Index("records_by_version", "version"),
)
