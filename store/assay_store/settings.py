"""Named values that every process shares, and the counters that number rows."""

from typing import Any

import msgspec
import sqlalchemy as sql

from assay_store import tables
from assay_store.lookups import put


def read(connection: sql.Connection, name: str, default: Any = None) -> Any:
    settings = tables.settings
    value = connection.scalar(sql.select(settings.c.value).where(settings.c.name == name))
    return default if value is None else msgspec.json.decode(value)


def write(connection: sql.Connection, name: str, value: object) -> None:
    put(connection, tables.settings, [(name, msgspec.json.encode(value).decode())])


def take_numbers(connection: sql.Connection, counter: str, count: int = 1) -> range:
    """None is ever given twice, and they commit in order, so a reader can follow them."""
    last: int = read(connection, f"last.{counter}", 0)
    if count:
        write(connection, f"last.{counter}", last + count)
    return range(last + 1, last + 1 + count)
