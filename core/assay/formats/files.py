"""Reads files of items, one entry at a time. A bad entry does not stop the rest."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeVar

from assay.errors import InputError
from assay.formats.decoding import Message
from assay.formats.framing import Stream, split_messages
from assay.formats.messages import read_message
from assay.formats.page import read_page
from assay.item import Item
from assay.limits import MAX_MESSAGE_BYTES, check_size

T = TypeVar("T")

STANDARD_INPUT = Path("-")
_TABLES = {".csv", ".tsv", ".xls", ".xlsx", ".parquet"}


class Rejected(NamedTuple):
    """An entry that could not be read, and where it is."""

    place: str
    error: InputError

    def __str__(self) -> str:
        return f"{self.place}: {self.error}"


def read_items(path: Path) -> Iterator[Item | Rejected]:
    """A saved page or a text file is one item. Any other file holds JSON messages."""
    read_whole = _DOCUMENTS.get(_suffix(path))
    if read_whole is None:
        return read_records(path, read_message)
    return _opened(path, lambda stream: iter([read_whole(_whole(stream), path.name)]))


def read_records(path: Path, read: Callable[[Message], T | None]) -> Iterator[T | Rejected]:
    """Apply `read` to each message of a JSON or JSON Lines file. It skips one by giving None."""

    def records(stream: Stream) -> Iterator[T | Rejected]:
        if _suffix(path) in _TABLES:
            raise InputError('tables cannot be read. Save it as JSON Lines: {"text": "..."} a line')
        for place, message in split_messages(stream):
            try:
                check_size(message)
                if (record := read(message)) is not None:
                    yield record
            except InputError as error:
                yield Rejected(f"{_name(path)}, {place}", error)

    return _opened(path, records)


def _opened(path: Path, read: Callable[[Stream], Iterator[T]]) -> Iterator[T | Rejected]:
    try:
        with ExitStack() as stack:
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            stream: Stream = stack.enter_context(open(source, "rb", closefd=source is path))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield from read(stream)
    except InputError as error:
        yield Rejected(_name(path), error)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        yield Rejected(_name(path), InputError(f"cannot be read: {cause}"))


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


def _name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


_DOCUMENTS: dict[str, Callable[[bytes, str], Item]] = {
    ".htm": read_page,
    ".html": read_page,
    ".txt": _read_text,
}
