"""Queries by many values at once."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sql

T = TypeVar("T")

# SQLite takes 32,766 parameters, and PostgreSQL 65,535.
_AT_ONCE = 5_000


def in_parts(values: Iterable[T], size: int = _AT_ONCE) -> Iterator[list[T]]:
    values = iter(values)
    while part := list(islice(values, size)):
        yield part


def rows_with(
    connection: sql.Connection,
    query: sql.Select[Any],
    column: sql.ColumnElement[Any],
    values: Iterable[Any],
) -> list[sql.Row[Any]]:
    parts = in_parts(set(values) - {None})
    return [row for part in parts for row in connection.execute(query.where(column.in_(part)))]


def delete_with(connection: sql.Connection, column: sql.Column[Any], values: Iterable[Any]) -> None:
    for part in in_parts(values):
        connection.execute(sql.delete(column.table).where(column.in_(part)))


def insert(connection: sql.Connection, table: sql.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(sql.insert(table), rows)
