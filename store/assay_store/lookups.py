"""Queries by many values at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sql

# SQLite takes 32,766 parameters, and PostgreSQL 65,535.
_AT_ONCE = 5_000
_EACH = sql.text("SELECT value FROM json_each(:listed)")


def in_parts[T](values: Iterable[T], size: int = _AT_ONCE) -> Iterator[list[T]]:
    values = iter(values)
    while part := list(islice(values, size)):
        yield part


def rows_with(
    connection: sql.Connection,
    query: sql.Select[*tuple[Any, ...]],
    column: sql.ColumnElement[Any],
    values: Iterable[Any],
) -> list[sql.Row[*tuple[Any, ...]]]:
    # In order, so that each part reads pages of its own.
    parts = in_parts(sorted(value for value in dict.fromkeys(values) if value is not None))
    return [
        row
        for part in parts
        for row in connection.execute(query.where(_among(connection, column, part))).all()
    ]


def count_to(
    connection: sql.Connection, most: int, query: sql.Select[Any] | sql.CompoundSelect[Any]
) -> int:
    some = query.limit(most).subquery()
    return connection.execute(sql.select(sql.func.count()).select_from(some)).scalar_one()


def delete_with(connection: sql.Connection, column: sql.Column[Any], values: Iterable[Any]) -> None:
    for part in in_parts(values):
        connection.execute(sql.delete(column.table).where(_among(connection, column, part)))


def insert(connection: sql.Connection, table: sql.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(sql.insert(table), rows)


def put(
    connection: sql.Connection,
    table: sql.Table,
    rows: Sequence[tuple[Any, ...]],
    *,
    are_new: bool = False,
) -> None:
    """`upsert` for whole rows, in the order of the table's columns, and many times as fast.

    No key may come twice. If they `are_new`, one that is already stored is an error.
    """
    if not rows:
        return
    names = table.c.keys()
    changes = ", ".join(f"{c.name} = excluded.{c.name}" for c in table.c if not c.primary_key)
    keys = ", ".join(column.name for column in table.primary_key)
    start = f"INSERT INTO {table.name} ({', '.join(names)})"
    end = "" if are_new else f"ON CONFLICT ({keys}) DO UPDATE SET {changes}"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"{start} VALUES ({','.join('?' * len(names))}) {end}", [*rows])
    else:
        arrays = tuple(map(_array, table.c, zip(*rows, strict=True), strict=True))
        places = ", ".join(f"%s::{c.type.compile(connection.dialect)}[]" for c in table.c)
        connection.exec_driver_sql(f"{start} SELECT * FROM unnest({places}) {end}", arrays)


def contains(
    connection: sql.Connection, column: sql.Column[bytes], part: bytes
) -> sql.ColumnElement[bool]:
    place = sql.func.instr if connection.dialect.name == "sqlite" else sql.func.pg_catalog.position
    return place(column, part) > 0


def _array(column: sql.ColumnElement[Any], values: Sequence[Any]) -> object:
    """For PostgreSQL. psycopg takes far longer over a list than msgspec does."""
    if isinstance(column.type, sql.LargeBinary | sql.Text):
        return list(values)
    return f"{{{_json(values)[1:-1]}}}"


def _among(
    connection: sql.Connection, column: sql.ColumnElement[Any], values: list[Any]
) -> sql.ColumnElement[bool]:
    """Where it can be, one statement for any number of values, so that it is parsed once."""
    are_numbers = isinstance(column.type, sql.Integer)
    if connection.dialect.name == "sqlite":
        if are_numbers:
            return column.in_(_EACH.bindparams(listed=_json(values)))
        return column.in_(sql.bindparam(None, values, column.type, expanding=True))
    array = sql.ARRAY(column.type)
    if are_numbers:
        return column == sql.any_(sql.cast(sql.literal(_array(column, values)), array))
    return column == sql.any_(sql.literal(values, array))


def _json(values: Sequence[Any]) -> str:
    return msgspec.json.encode(values).decode()
