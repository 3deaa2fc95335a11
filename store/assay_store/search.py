"""The search index.

It is a plain table, and holds hashes. So both databases find the same cases, and a deletion leaves
no word behind, as it would in the segments of SQLite's FTS5.
"""

import re
import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sql
from Stemmer import Stemmer

from assay import Item
from assay.copies import digest, folded
from assay_store.lookups import delete_with, insert, put_numbers, rows_with
from assay_store.tables import term_lists, terms

# Chinese and Japanese put no space between words, so each character is a term.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+")
# X's shortened links are random letters, which would make a fifth of the index.
_SHORT_LINK = re.compile(r"https?://t\.co/[a-z0-9]*")
_STOP_WORDS = frozenset(
    "a an and are as at be by co com for from has have http https i in is it of on or s t that the "  # noqa: SIM905
    "this to was were will with www you".split()
)
# Of one item, in the order in which they first occur. A long article has about 1,500.
_MOST_TERMS = 10_000
_LONGEST_WORD = 40


class Indexed(NamedTuple):
    item_id: int
    case_id: int
    terms: Sequence[int]


def hashed(word: str) -> int:
    return int.from_bytes(digest(word)[:8], signed=True)


def handle_of(name: str | None) -> int | None:
    return hashed(name.strip().removeprefix("@").casefold()) if name else None


def terms_of(text: str) -> list[int]:
    text = _SHORT_LINK.sub(" ", folded(text)).replace("'", "")
    found = dict.fromkeys(_term(word) for word in _WORD.findall(text) if word not in _STOP_WORDS)
    return list(found)[:_MOST_TERMS]


def item_terms(item: Item) -> list[int]:
    handle = item.author.screen_name if item.author else None
    return terms_of(" ".join(filter(None, (handle, item.url, item.wording))))


def add(connection: sql.Connection, found: Sequence[Indexed]) -> None:
    rows = [(term, case, item) for item, case, own in found for term in own]
    put_numbers(connection, terms, sorted(rows))
    lists = [
        {"item_id": item, "terms": struct.pack(f"<{len(own)}q", *sorted(own))}
        for item, _, own in found
    ]
    insert(connection, term_lists, lists)


def remove(connection: sql.Connection, case_ids: Mapping[int, int]) -> None:
    """`case_ids` has the case of each item, by the item's id."""
    rows = [
        {"term": term, "case_id": case_ids[row.item_id], "item_id": row.item_id}
        for row in rows_with(connection, sql.select(term_lists), term_lists.c.item_id, case_ids)
        for (term,) in struct.iter_unpack("<q", row.terms)
    ]
    if rows:
        matches = (column == sql.bindparam(column.name) for column in terms.c)
        connection.execute(sql.delete(terms).where(*matches), rows)
    delete_with(connection, term_lists.c.item_id, case_ids)


def _term(word: str) -> int:
    return _stem_hash(word) if len(word) <= _LONGEST_WORD else hashed(word)


@lru_cache(maxsize=2**16)
def _stem_hash(word: str) -> int:
    # A new one each time, since threads cannot share a stemmer.
    return hashed(Stemmer("english", 0).stemWord(word))
