"""Zip archives: of articles, one to a file, or else of tables."""

import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from assay.errors import InputError
from assay.formats.entries import Origin, Record, Rejected
from assay.formats.framing import Stream
from assay.formats.layout import Layout
from assay.formats.tables.articles import Article, read_fakenewsnet, read_webis
from assay.formats.tables.delimited import read_delimited
from assay.formats.tables.packed import check_unpacked, load_packed
from assay.formats.tables.sheets import read_workbook
from assay.limits import MAX_MESSAGE_BYTES, check_size

# By how a member's name ends.
_ARTICLES: dict[str, Callable[[bytes, PurePosixPath], Article]] = {
    ".xml": read_webis,
    "news content.json": read_fakenewsnet,
}
_TABLES = {".csv": read_delimited, ".tsv": read_delimited, ".xlsx": read_workbook}
# zipfile raises RuntimeError for a password, and ValueError for a damaged index.
_DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, lzma.LZMAError, zlib.error)


def read_archive(stream: Stream, name: str, layout: Layout) -> Iterator[Record | Rejected]:
    try:
        archive = ZipFile(load_packed(stream))
    except (BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"cannot be read as a zip ({error}). Download it again") from error
    # A table beside articles is their index.
    members = _members(archive, tuple(_ARTICLES)) or _members(archive, tuple(_TABLES))
    if not members:
        raise InputError("holds no tables, and no articles of a known data set. Unpack it first")
    check_unpacked(members)
    for member in members:
        place = f"{name}/{member.filename}"
        try:
            with archive.open(member) as content:
                yield from _read(cast("io.BufferedReader", content), member.filename, name, layout)
        except InputError as error:
            yield Rejected(place, error)
        except _DAMAGE as error:
            yield Rejected(place, InputError(f"cannot be read: {error}"))


def _members(archive: ZipFile, endings: tuple[str, ...]) -> list[ZipInfo]:
    """Without the hidden copy of each file that macOS adds."""
    return [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(endings)
        and not PurePosixPath(member.filename).name.startswith(".")
    ]


def _read(stream: Stream, member: str, name: str, layout: Layout) -> Iterator[Record | Rejected]:
    path = PurePosixPath(member)
    if read_table := _TABLES.get(path.suffix.lower()):
        yield from read_table(stream, f"{name}/{member}", layout)
        return
    content = stream.read(MAX_MESSAGE_BYTES + 1)
    check_size(content)
    read = next(read for ending, read in _ARTICLES.items() if member.lower().endswith(ending))
    item, label, outlet = read(content, path)
    yield Record(item, Origin(name, "rating"), member, label, outlet=outlet)
