"""Overwrites the rows that hold text, where deleting them would not be enough.

A DELETE can make SQLite move a row's neighbours to another page and leave their old bytes behind,
even with `secure_delete`. Their text would then outlast their own deletion. A row that shrinks
moves nothing. So an erased row stays as a blank, of no case and no age, which no query matches.
"""

import math
from collections.abc import Iterable
from itertools import takewhile

import sqlalchemy as sql

from assay_store.lookups import delete_with, in_parts
from assay_store.tables import items, notes

NO_CASE = 0
# A DELETE rearranges three pages, which hold fewer blanks than this.
_MARGIN = 500
_AT_ONCE = 1_000
_BLANK_ITEM = {
    **dict.fromkeys(("repeats", "author_key", "handle", "comment")),
    **dict.fromkeys(("key", "item", "verdict"), b""),
    "case_id": NO_CASE,
    "source": "",
    "followers": 0,
    "stored_at": math.inf,
}


def blank_items(connection: sql.Connection, ids: Iterable[int]) -> None:
    # The pair of keys must stay unique.
    rows = [_BLANK_ITEM | {"erased": item, "copy_key": item.to_bytes(8)} for item in ids]
    connection.execute(sql.update(items).where(items.c.id == sql.bindparam("erased")), rows)


def blank_notes(connection: sql.Connection, column: sql.Column[int], values: Iterable[int]) -> None:
    for part in in_parts(values):
        chosen = sql.update(notes).where(column.in_(part))
        connection.execute(chosen.values(case_id=NO_CASE, batch=0, who="", text=b""))


def reclaim(connection: sql.Connection) -> None:
    """Delete some of the oldest blanks, which are far from any text."""
    oldest = sql.select(items.c.id, items.c.case_id).order_by(items.c.id).limit(_MARGIN + _AT_ONCE)
    found = takewhile(lambda row: row.case_id == NO_CASE, connection.execute(oldest).all())
    delete_with(connection, items.c.id, [row.id for row in found][:-_MARGIN])
