"""Reads files of items, one entry at a time. A bad entry does not stop the rest."""

import gzip
import json
import pkgutil
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from assay.errors import InputError
from assay.formats.decoding import Message
from assay.formats.entries import Record, Rejected
from assay.formats.framing import Stream, split_messages
from assay.formats.layout import AUTOMATIC, Layout
from assay.formats.messages import read_message
from assay.formats.page import read_page
from assay.item import Item
from assay.limits import MAX_MESSAGE_BYTES, check_size

__all__ = ["STANDARD_INPUT", "Rejected", "file_name", "read_items", "read_records"]

T = TypeVar("T")

STANDARD_INPUT = Path("-")
# By name, so that a run that reads no table imports none of their libraries.
_TABLES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited:read_delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "sheets:read_workbook"),
    ".zip": "archives:read_archive",
}
# Nothing, a start that no header has or, after a bad first line, a line that starts an object.
_JSON = re.compile(r'\A\s*([\[{]|\Z)|^\s*\{\s*"[^"]', re.MULTILINE)


def read_items(path: Path, layout: Layout = AUTOMATIC) -> Iterator[Item | Rejected]:
    """A saved page or a text file is one item. Any other file is a table, or holds JSON."""
    if read_whole := _DOCUMENTS.get(_suffix(path)):
        return _opened(path, lambda stream: iter([read_whole(_whole(stream), path.name)]))
    entries = read_records(path, lambda message, _: read_message(message), layout)
    return (entry.item if isinstance(entry, Record) else entry for entry in entries)


def read_records(
    path: Path, read: Callable[[Message, str], T | None], layout: Layout = AUTOMATIC
) -> Iterator[T | Record | Rejected]:
    """A table's rows, or what `read` makes of each JSON message and its place. None skips one."""

    def records(stream: Stream) -> Iterator[T | Record | Rejected]:
        if reader := _table_reader(path, stream):
            read_table = pkgutil.resolve_name(f"assay.formats.tables.{reader}")
            yield from read_table(stream, file_name(path), layout)
            return
        for place, message in split_messages(stream):
            try:
                check_size(message)
                if (record := read(message, place)) is not None:
                    yield record
            except InputError as error:
                yield Rejected(f"{file_name(path)}, {place}", error)

    return _opened(path, records)


def file_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _table_reader(path: Path, stream: Stream) -> str | None:
    """By the suffix. A pipe has none, and holds CSV unless it looks like JSON."""
    if _suffix(path) == ".parquet":
        raise InputError("Parquet cannot be read. Save it as CSV or JSON Lines")
    if _suffix(path):
        return _TABLES.get(_suffix(path))
    head = stream.peek(4096)
    return (
        None if _JSON.search(head.decode(json.detect_encoding(head), "ignore")) else _TABLES[".csv"]
    )


def _opened(path: Path, read: Callable[[Stream], Iterator[T]]) -> Iterator[T | Rejected]:
    try:
        with ExitStack() as stack:
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            stream: Stream = stack.enter_context(open(source, "rb", closefd=source is path))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield from read(stream)
    except InputError as error:
        yield Rejected(file_name(path), error)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        yield Rejected(file_name(path), InputError(f"cannot be read: {cause}"))


def _whole(stream: Stream) -> bytes:
    content = stream.read(MAX_MESSAGE_BYTES + 1)
    check_size(content)
    return content


def _read_text(content: bytes, name: str) -> Item:
    """Unicode, or else what Windows saves English in. Guessing misreads short texts."""
    try:
        return Item(id=name, text=content.decode(json.detect_encoding(content)))
    except UnicodeError:
        return Item(id=name, text=content.decode("cp1252"))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


_DOCUMENTS: dict[str, Callable[[bytes, str], Item]] = {
    ".htm": read_page,
    ".html": read_page,
    ".txt": _read_text,
}
