"""Finds the cases of a filter in order, without reading many that it leaves out.

No planner can tell a rare word or a narrow range from a common one here. So each walk counts a
little first, chooses one index to go along, and asks the rest of single rows.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import sqlalchemy as sql

from assay.errors import InputError
from assay_store import filters, postings, search
from assay_store.filters import Condition
from assay_store.lookups import count_to, rows_with
from assay_store.records import Filter
from assay_store.tables import cases, items, term_lists, wordings

# What a list is ordered by, for one case. Its id is last.
type Place = tuple[Any, ...]

# So many cases are read and sorted in a few milliseconds. If more match, a walk soon meets some.
FEW = 4_000
# Passing over an entry of an index is at least this much quicker than reading its case.
_QUICK_TO_PASS = 5
_MOST_QUERY_TERMS = 12
# Cases are numbered in the order of their opening, but the clocks of two writers may differ.
_CLOCKS_APART_SECONDS = 3_600
_PAST_ANY_CASE = 2**62


def by_priority(
    connection: sql.Connection, wanted: Filter, after: Place, step: int, more: Sequence[Condition]
) -> Iterator[Place]:
    order = cases.c.priority, cases.c.id
    times, scores = list(filters.times(wanted)), list(filters.scores(wanted))
    if (few := _few_in_range(connection, wanted, times)) is not None:
        return _sorted(connection, few, order, after, [*filters.conditions(wanted), *more])
    runs = list(filters.runs(wanted))
    if scores and _are_many(connection, runs, _QUICK_TO_PASS * FEW):
        every = sql.select(*order).where(*_in_passing(*filters.conditions(wanted), *more))
        queries = map(every.where, filters.grades(wanted))
    else:
        # PostgreSQL does not see that a run's outcomes are all the same if they are NULL.
        every = sql.select(*order).where(*_in_passing(*scores, *times, *more))
        queries = map(every.order_by(cases.c.outcome.desc()).where, runs)
    return heapq.merge(*(_along(connection, query, after, step) for query in queries), reverse=True)


def newest_first(
    connection: sql.Connection, wanted: Filter, after: Place, step: int, more: Sequence[Condition]
) -> Iterator[Place]:
    words = search.terms_of(wanted.q or "")[:_MOST_QUERY_TERMS]
    if not words and (wanted.q or "").strip():
        raise InputError("these words are too common to search for. Add another", "q")
    own_conditions = list(filters.conditions(wanted))
    conditions = [*own_conditions, *more]
    above, below = _period(connection, wanted)
    below = min((below, *after))
    by_word = postings.cases_with(connection, words, above, below) if words else iter(())
    if not wanted.author and not own_conditions:
        return _passing(connection, by_word, more, step)
    first = list(islice(by_word, FEW + 1))
    own = sql.select(items.c.case_id).where(items.c.handle == search.handle_of(wanted.author))
    word_depth = (first[FEW] if len(first) > FEW else 0) if words else None
    author_depth = _depth(connection, own) if wanted.author else None

    def has_words(case: sql.ColumnElement[int]) -> list[Condition]:
        found = sql.select(wordings.c.item_id).where(wordings.c.case_id == case)
        listed = sql.select(term_lists.c.item_id).where(term_lists.c.item_id == wordings.c.item_id)
        listed = listed.where(*postings.having(connection, words)).correlate_except(term_lists)
        return [_any(found.where(_any(listed)).correlate_except(wordings))] if words else []

    found = own.where(items.c.case_id == cases.c.id).correlate_except(items)
    has_author = [_any(found)] if wanted.author else []
    rarest = min(depth for depth in (word_depth, author_depth) if depth is not None)
    if rarest and (few := _few_cases(connection, wanted)) is not None:
        tests = [*conditions, *has_author, *has_words(cases.c.id)]
        return _sorted(connection, few, [cases.c.id], after, tests)
    if word_depth == rarest:
        return _passing(connection, chain(first, by_word), [*conditions, *has_author], step)
    case = items.c.case_id
    query = own.where(case > above, case < below, *has_words(case))
    if conditions:
        query = query.where(_passes(case, conditions))
    return _along(connection, query, after, step)


def _passing(
    connection: sql.Connection, ids: Iterator[int], conditions: Sequence[Condition], step: int
) -> Iterator[Place]:
    chosen = cases.alias()
    query = sql.select(chosen.c.id).where(_passes(chosen.c.id, conditions)) if conditions else None
    while some := list(islice(ids, step)):
        kept = zip(some) if query is None else rows_with(connection, query, chosen.c.id, some)
        yield from sorted(map(tuple, kept), reverse=True)
        step = min(2 * step, FEW)


def _along(
    connection: sql.Connection, query: sql.Select[Any], after: Place, step: int
) -> Iterator[Place]:
    """Down an index that is in the order of the query's columns. A place may repeat in it."""
    order = list(query.selected_columns)
    query = query.order_by(*(column.desc() for column in order))
    while True:
        rest = query.where(sql.tuple_(*order) < after) if after else query
        rows = connection.execute(rest.limit(step)).all()
        for after in dict.fromkeys(map(tuple, rows)):
            yield after
        if len(rows) < step:
            return
        step *= 2


def _sorted(
    connection: sql.Connection,
    few: sql.Subquery,
    order: Sequence[sql.Column[Any]],
    after: Place,
    conditions: Sequence[Condition],
) -> Iterator[Place]:
    query = sql.select(*(few.c[column.name] for column in order))
    places = map(tuple, connection.execute(query.where(_passes(few.c.id, conditions))))
    return iter(sorted((place for place in places if not after or place < after), reverse=True))


def _in_passing(*conditions: Condition) -> list[Condition]:
    """Spelt so that SQLite does not turn to another index for them, and then sort."""
    return [sql.Grouping(condition) == sql.true() for condition in conditions]


def _passes(case: sql.ColumnElement[int], conditions: Sequence[Condition]) -> Condition:
    """As a value, and not in a WHERE, so that the case can only be looked up by its id."""
    test = sql.select(sql.and_(*conditions)).select_from(cases).where(cases.c.id == case)
    return sql.type_coerce(test.correlate_except(cases).scalar_subquery(), sql.Boolean)


def _any(query: sql.Select[Any]) -> Condition:
    """EXISTS, which PostgreSQL cannot turn into a join over all the query's rows."""
    return query.limit(sql.literal_column("1")).scalar_subquery().is_not(None)


def _depth(connection: sql.Connection, found: sql.Select[Any]) -> int:
    """The case that lies `FEW` rows down the list, or 0. The older it is, the rarer they are."""
    newest = found.order_by(found.selected_columns[0].desc())
    return connection.scalar(newest.offset(FEW).limit(1)) or 0


def _few_cases(connection: sql.Connection, wanted: Filter) -> sql.Subquery | None:
    for bounds in (filters.times(wanted), filters.scores(wanted)):
        if (few := _few_in_range(connection, wanted, list(bounds))) is not None:
            return few
    is_narrowed = wanted.state or wanted.lane or wanted.kind or wanted.outcome
    return _if_few(connection, list(filters.runs(wanted)) or [sql.false()]) if is_narrowed else None


def _few_in_range(
    connection: sql.Connection, wanted: Filter, bounds: Sequence[Condition]
) -> sql.Subquery | None:
    parts = [sql.and_(cases.c.state == state, *bounds) for state in filters.states(wanted)]
    return _if_few(connection, parts) if bounds else None


def _are_many(connection: sql.Connection, parts: Sequence[Condition], many: int) -> bool:
    counted = [sql.select(cases.c.state).where(part) for part in parts]
    return bool(counted) and count_to(connection, many, sql.union_all(*counted)) == many


def _if_few(connection: sql.Connection, parts: Sequence[Condition]) -> sql.Subquery | None:
    """The cases of these stretches of an index, unless they are many."""
    if _are_many(connection, parts, FEW):
        return None
    found = (sql.select(cases.c.id, cases.c.priority).where(part) for part in parts)
    return sql.union_all(*found).limit(FEW).subquery()


def _period(connection: sql.Connection, wanted: Filter) -> tuple[int, int]:
    """Ids that its cases lie between: those of cases that were opened just outside the period."""

    def nearest(is_outside: Condition, order: sql.ColumnElement[Any]) -> list[int]:
        first = sql.select(cases.c.id).where(is_outside).order_by(order).limit(1)
        found = (connection.scalar(first.where(cases.c.state == s)) for s in filters.states(wanted))
        return list(filter(None, found))

    at, slack = cases.c.opened_at, _CLOCKS_APART_SECONDS
    since, until = wanted.since, wanted.until
    before = nearest(at < filters.seconds(since) - slack, at.desc()) if since else []
    later = nearest(at >= filters.seconds(until) + slack, at.asc()) if until else []
    return max(before, default=0), min(later, default=_PAST_ANY_CASE)
