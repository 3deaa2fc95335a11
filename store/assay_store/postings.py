"""The search index: which items have a term.

A row for each term of an item would write a page for each. So an item first gets one row, its list
of terms, and a search reads the newest lists through. When there are enough, they are sealed: made
into a block of postings, which are sorted into buckets by term and written once, in order.

Both databases hold the same plain tables. So they find the same cases, and a deletion leaves no
term behind, as it would in the segments of SQLite's FTS5.
"""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray

from assay_store import settings
from assay_store.lookups import contains, delete_with, put, rows_with
from assay_store.tables import blocks, buckets, cases, items, term_lists

type _Postings = NDArray[np.void]
type _Numbers = NDArray[np.int64]

# About 7,000 posts. A search reads up to that many lists, and a bucket of each block.
BLOCK_TERMS = 2**17
# Databases hold these two. An erasure rewrites a bucket for each term, so they are small: 3 KB.
_BUCKETS = 1_024
_POSTING = np.dtype([("term", "<i8"), ("case", "<i8"), ("item", "<i8")])
_MOST_BLOCKS_AT_ONCE = 32
_UNSEALED = "unsealed_terms"
_WITH_CASE = sql.select(items.c.case_id).where(items.c.id == term_lists.c.item_id).scalar_subquery()


class Indexed(NamedTuple):
    """`terms` are `packed`."""

    item_id: int
    case_id: int
    terms: bytes


def packed(terms: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(terms)}q", *terms)


def add(connection: sql.Connection, found: Sequence[Indexed]) -> None:
    """The items and their cases are already written."""
    if not found:
        return
    put(connection, term_lists, [(one.item_id, one.terms) for one in found])
    sealed = _last_sealed(connection)
    # A copy that takes the place of an erased one is as old as any.
    if old := [one for one in found if one.item_id <= sealed]:
        _rewrite(connection, _postings(old), are_wanted=True)
    added = sum(_cost(len(one.terms)) for one in found if one.item_id > sealed)
    waiting = settings.read(connection, _UNSEALED, 0) + added
    # A migration leaves every list unsealed, and no one transaction should pay for that.
    for _ in range(min(waiting // BLOCK_TERMS, 1 + added // BLOCK_TERMS)):
        waiting = _seal(connection, waiting)
    settings.write(connection, _UNSEALED, waiting)


def remove(connection: sql.Connection, item_ids: Collection[int]) -> None:
    sealed = _last_sealed(connection) if item_ids else 0
    lists = sql.select(term_lists.c.item_id, sql.literal(0), term_lists.c.terms)
    if old := rows_with(connection, lists, term_lists.c.item_id, filter(sealed.__ge__, item_ids)):
        _rewrite(connection, _postings(old), are_wanted=False)
    delete_with(connection, term_lists.c.item_id, item_ids)


def having(connection: sql.Connection, terms: Sequence[int]) -> list[sql.ColumnElement[bool]]:
    """Whether a row of `term_lists` has them all."""
    return [contains(connection, term_lists.c.terms, packed([term])) for term in terms]


def cases_with(
    connection: sql.Connection, terms: Sequence[int], above: int, below: int
) -> Iterator[int]:
    """Those in which one item has all the terms, each once, the highest id first."""
    unsealed = sql.select(_WITH_CASE).select_from(term_lists)
    unsealed = unsealed.where(term_lists.c.item_id > _last_sealed(connection))
    held = np.array(connection.scalars(unsealed.where(*having(connection, terms))).all(), np.int64)
    older = sql.select(blocks).order_by(blocks.c.last_item.desc())
    query, step = older, 1
    while True:
        some = connection.execute(query.limit(step)).all()
        # A new wording may join an old case, but no item is in a case that was opened after it.
        limit = some[0].last_case if some else 0
        held = np.unique(held[(held > above) & (held < below)])
        yield from held[held > limit][::-1].tolist()
        if limit <= above:
            return
        found = _cases_in(connection, [block.last_item for block in some], terms)
        held = np.concatenate([held[held <= limit], found])
        query = older.where(blocks.c.last_item < some[-1].last_item)
        step = min(2 * step, _MOST_BLOCKS_AT_ONCE)


def _cases_in(connection: sql.Connection, chosen: Sequence[int], terms: Sequence[int]) -> _Numbers:
    def of(term: int) -> _Postings:
        ids = (block * _BUCKETS + term % _BUCKETS for block in chosen)
        found = _read(connection, ids)
        return found.compress(found["term"] == term)

    def also(found: _Postings, term: int) -> _Postings:
        return found[np.isin(found["item"], of(term)["item"])] if len(found) else found

    return np.asarray(reduce(also, terms[1:], of(terms[0]))["case"])


def _seal(connection: sql.Connection, waiting: int) -> int:
    """Make a block of the oldest unsealed lists. What is left `waiting`."""
    item = term_lists.c.item_id
    unsealed = item > _last_sealed(connection)
    sizes = sql.select(item, sql.func.length(term_lists.c.terms)).where(unsealed).order_by(item)
    taken = 0
    for last, size in connection.execute(sizes.limit(BLOCK_TERMS // _cost(0))).all():  # noqa: B007
        if (taken := taken + _cost(size)) >= BLOCK_TERMS:
            break
    else:
        # Erasures have taken some since they were counted.
        return taken
    lists = sql.select(item, _WITH_CASE, term_lists.c.terms).where(unsealed, item <= last)
    found = _postings(connection.execute(lists).all())
    last_case = connection.scalar(sql.select(sql.func.max(cases.c.id)))
    put(connection, blocks, [(last, last_case)])
    put(connection, buckets, [(key, some.tobytes()) for key, some in _in_buckets(last, found)])
    return max(0, waiting - taken)


def _cost(size: int) -> int:
    """Of a list of that many bytes, in terms. Its row is as slow to read as a few."""
    return size // 8 + 4


def _rewrite(connection: sql.Connection, changed: _Postings, *, are_wanted: bool) -> None:
    """Put postings into their sealed blocks, or take them out."""
    by_block, block = defaultdict(list), 0
    for item in np.unique(changed["item"]).tolist():
        if item > block:
            block = _block_of(connection, item)
        by_block[block].append(item)
    for block, ids in by_block.items():
        changes = dict(_in_buckets(block, changed[np.isin(changed["item"], ids)]))
        stored = dict(map(tuple, rows_with(connection, sql.select(buckets), buckets.c.id, changes)))
        kept = {}
        for key, some in changes.items():
            old = np.frombuffer(stored.get(key, b""), _POSTING)
            rest = old[~np.isin(old["item"], some["item"])].tobytes()
            kept[key] = rest + some.tobytes() if are_wanted else rest
        put(connection, buckets, [bucket for bucket in kept.items() if bucket[1]])
        delete_with(connection, buckets.c.id, [key for key, left in kept.items() if not left])


def _postings(lists: Sequence[Sequence[Any]]) -> _Postings:
    """Each is like an `Indexed`."""
    item_ids, case_ids, terms = zip(*lists, strict=True)
    counts = np.fromiter(map(len, terms), np.int64) // 8
    found = np.empty(counts.sum(), _POSTING)
    found["term"] = np.frombuffer(b"".join(terms), "<i8")
    found["case"], found["item"] = np.repeat(case_ids, counts), np.repeat(item_ids, counts)
    return found


def _in_buckets(block: int, found: _Postings) -> Iterator[tuple[int, _Postings]]:
    numbers = (found["term"] % _BUCKETS).astype(np.uint16)
    found, counts = found.take(numbers.argsort(kind="stable")), np.bincount(numbers)
    ends = counts.cumsum()
    for number in counts.nonzero()[0].tolist():
        yield block * _BUCKETS + number, found[ends[number] - counts[number] : ends[number]]


def _read(connection: sql.Connection, ids: Iterator[int]) -> _Postings:
    rows = rows_with(connection, sql.select(buckets.c.postings), buckets.c.id, ids)
    return np.frombuffer(b"".join(row.postings for row in rows), _POSTING)


def _block_of(connection: sql.Connection, item: int) -> int:
    first = sql.select(sql.func.min(blocks.c.last_item)).where(blocks.c.last_item >= item)
    return int(connection.execute(first).scalar_one())


def _last_sealed(connection: sql.Connection) -> int:
    return connection.scalar(sql.select(sql.func.max(blocks.c.last_item))) or 0
