"""The tables of access. No secret is in them: a `digest` is that of one."""

from sqlalchemy import Boolean, Double, Index, LargeBinary, Table, Text

from assay_store.tables import key, metadata, optional, required

# A row is never deleted, so a name in the audit log means one person for good.
accounts = Table(
    "accounts",
    metadata,
    key("folded_name", Text),
    required("name", Text),
    required("role", Text),
    # None until a one-time link has set it.
    optional("password_hash", Text),
    required("is_disabled", Boolean),
    required("created_at", Double),
    optional("logged_in_at", Double),
)

sessions = Table(
    "sessions",
    metadata,
    key("digest", LargeBinary),
    required("account", Text),
    required("started_at", Double),
    required("seen_at", Double),
)

# The browsers that an account has logged in from.
devices = Table(
    "devices",
    metadata,
    key("digest", LargeBinary),
    required("account", Text),
    required("expires_at", Double),
)

# One with no `account` creates the first admin.
links = Table(
    "links",
    metadata,
    key("digest", LargeBinary),
    optional("account", Text),
    required("made_by", Text),
    required("expires_at", Double),
)

tokens = Table(
    "tokens",
    metadata,
    key("id"),
    required("name", Text),
    required("digest", LargeBinary),
    required("scopes", Text),
    required("made_by", Text),
    # The account that made it, itself or through other tokens.
    optional("owner", Text),
    required("created_at", Double),
    optional("revoked_at", Double),
)

# When each allowance of password guesses will be whole again.
guesses = Table(
    "guesses",
    metadata,
    key("key", LargeBinary),
    required("whole_at", Double),
    Index("guesses_by_time", "whole_at"),
)
