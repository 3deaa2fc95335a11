"""Decisions on their way to another system. They are read from the audit log, so none is missed."""

import time
from datetime import datetime
from typing import NamedTuple

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from assay import Item
from assay.evidence import Ruling
from assay_store import audit, settings
from assay_store.database import Database
from assay_store.lessons import split_keys
from assay_store.records import Entry, Outcome
from assay_store.tables import decisions, items

_ACTIONS = ("decide", "undo")
_AT_ONCE = 100
# Longer than a publisher waits for its broker.
_TURN_SECONDS = 60
# Of ids in one notice, well within Kafka's default limit of 1 MB a message.
_MOST_POSTS, _MOST_ID_CHARS = 1_000, 100_000


class PostId(Struct, frozen=True):
    platform: str | None
    id: str


class Published(Struct, frozen=True, kw_only=True):
    """It holds no post's text, and no note. `standing` is the ruling in force after it."""

    sequence: int
    action: str
    case_id: int | None
    decision: int
    outcome: Outcome
    standing: Ruling | None
    who: str
    at: datetime
    model: str | None
    posts: list[PostId]


class Turn(NamedTuple):
    notices: list[Published]
    last: int


def take_turn(database: Database, destination: str, publisher: str) -> Turn | None:
    """What `destination` has yet to get. None if nothing, or if another publisher is at it."""
    with database.reading() as connection:
        sent = settings.read(connection, f"outbox.{destination}.sent", 0)
        if not (entries := audit.following(connection, sent, _ACTIONS, _AT_ONCE)):
            return None
        notices = [
            _notice(connection, entry) for entry in entries if not entry.detail["is_example"]
        ]
    with database.writing() as connection:
        holder, until = settings.read(connection, f"outbox.{destination}.turn") or (publisher, 0)
        is_stale = settings.read(connection, f"outbox.{destination}.sent", 0) != sent
        if is_stale or (holder != publisher and until > time.time()):
            return None
        turn = publisher, time.time() + _TURN_SECONDS
        settings.write(connection, f"outbox.{destination}.turn", turn)
    return Turn(notices, entries[-1].id)


def end_turn(database: Database, destination: str, turn: Turn) -> None:
    """Once the destination holds its notices."""
    with database.writing() as connection:
        sent = settings.read(connection, f"outbox.{destination}.sent", 0)
        settings.write(connection, f"outbox.{destination}.sent", max(sent, turn.last))
        settings.write(connection, f"outbox.{destination}.turn", None)


def _notice(connection: sql.Connection, entry: Entry) -> Published:
    detail = entry.detail
    return Published(
        sequence=entry.id,
        action=entry.action,
        case_id=entry.case_id,
        decision=detail["decision"],
        outcome=detail["outcome"],
        standing=detail["standing"],
        who=entry.who,
        at=entry.at,
        model=entry.model,
        posts=_posts(connection, detail["decision"]),
    )


def _posts(connection: sql.Connection, decision: int) -> list[PostId]:
    """Those that came through the stream with a text that the decision rules on."""
    ruled = sql.select(decisions.c.copy_keys).where(decisions.c.id == decision)
    keys = split_keys(connection.execute(ruled).scalar_one())
    query = sql.select(items.c.item).where(items.c.copy_key.in_(keys), items.c.source == "stream")
    posts, chars = [], 0
    for raw in connection.scalars(query.limit(_MOST_POSTS)):
        item = msgspec.json.decode(raw, type=Item)
        chars += len(f"{item.platform}{item.id}")
        if item.id is not None and chars <= _MOST_ID_CHARS:
            posts.append(PostId(item.platform, str(item.id)))
    return posts
