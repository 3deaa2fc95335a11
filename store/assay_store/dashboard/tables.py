"""The tables of the dashboard."""

from sqlalchemy import BigInteger, Double, Index, Table, Text, text

from assay_store.tables import cases, key, metadata, optional, required

# What a model scored of one kind, in the `span` seconds from `start`: an hour, or a day.
score_counts = Table(
    "score_counts",
    metadata,
    key("span"),
    key("start"),
    key("model", Text),
    key("kind", Text),
    # The score from which the model flags.
    required("threshold", Double),
    required("first_hour", BigInteger),
    # JSON: for each label, a count for each bucket. As rows, a year would take a second to read.
    required("counts", Text),
)

# The latest measurement in each hour.
backlogs = Table(
    "backlogs",
    metadata,
    key("hour"),
    required("at", Double),
    required("waiting", BigInteger),
    optional("oldest_opened_at", Double),
)

# The backlog leaves these out, and must not read a million cases to find them.
Index(
    "cases_of_examples",
    cases.c.id,
    sqlite_where=text("is_example = 1"),
    postgresql_where=text("is_example"),
)
