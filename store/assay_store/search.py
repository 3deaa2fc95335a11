"""The search index.

It is a plain table, and holds hashes. So both databases find the same cases, and a deletion leaves
no word behind, as it would in the segments of SQLite's FTS5.
"""

import re
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sql
from Stemmer import Stemmer

from assay import Item
from assay.copies import digest
from assay.features.disguises import undisguise
from assay_store.lookups import insert
from assay_store.tables import terms

# Chinese and Japanese put no space between words, so each character is a term.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+")
_STOP_WORDS = frozenset(
    "a an and are as at be by co com for from has have http https i in is it of on or s t that the "  # noqa: SIM905
    "this to was were will with www you".split()
)
# Of one item, in the order in which they first occur. A long article has about 1,500.
_MOST_TERMS = 10_000
_MOST_QUERY_TERMS = 12
_COUNTED = 2_000


def hashed(word: str) -> int:
    return int.from_bytes(digest(word)[:8], signed=True)


def handle_of(name: str | None) -> int | None:
    return hashed(name.strip().removeprefix("@").casefold()) if name else None


def terms_of(text: str) -> list[int]:
    words = dict.fromkeys(_WORD.findall(undisguise(text).casefold().replace("'", "")))
    # A new one each time, since threads cannot share a stemmer.
    stems = Stemmer("english", 0).stemWords([word for word in words if word not in _STOP_WORDS])
    return [hashed(stem) for stem in list(dict.fromkeys(stems))[:_MOST_TERMS]]


def item_terms(item: Item) -> list[int]:
    handle = item.author.screen_name if item.author else None
    return terms_of(" ".join(filter(None, (handle, item.url, item.wording))))


def add(connection: sql.Connection, found: Mapping[int, list[int]]) -> None:
    """`found` has the terms of each item, by its id."""
    insert(connection, terms, _rows(found))


def remove(connection: sql.Connection, found: Mapping[int, list[int]]) -> None:
    if rows := _rows(found):
        matches = (column == sql.bindparam(column.name) for column in terms.c)
        connection.execute(sql.delete(terms).where(*matches), rows)


def matching(connection: sql.Connection, query: str) -> sql.Select[Any] | None:
    """The `item_id`s that have every word, walked along the rarest. None if it has no word."""

    def count(term: int) -> int:
        some = sql.select(terms.c.item_id).where(terms.c.term == term).limit(_COUNTED).subquery()
        return connection.execute(sql.select(sql.func.count()).select_from(some)).scalar_one()

    if not (wanted := terms_of(query)[:_MOST_QUERY_TERMS]):
        return None
    rarest, *others = sorted(wanted, key=count)
    found = sql.select(terms.c.item_id).where(terms.c.term == rarest)
    for term in others:
        other = terms.alias()
        found = found.where(
            sql.exists().where(other.c.term == term, other.c.item_id == terms.c.item_id)
        )
    return found


def _rows(found: Mapping[int, list[int]]) -> list[dict[str, int]]:
    pairs = sorted((term, item_id) for item_id, hashes in found.items() for term in hashes)
    return [{"term": term, "item_id": item_id} for term, item_id in pairs]
