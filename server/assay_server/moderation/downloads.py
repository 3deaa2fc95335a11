"""Lists of cases, and the audit log, as CSV files."""

import asyncio
import codecs
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import datetime

from aiohttp import web
from msgspec import Struct
from msgspec.structs import astuple, replace

from assay.formats.decoding import encode
from assay.spreadsheets import csv_lines
from assay_server.routing import Routes, from_fields
from assay_server.state import DATABASE
from assay_store import audit, queue
from assay_store.audit import AuditFilter
from assay_store.database import Database
from assay_store.records import Case, Entry, Filter, Number

routes = Routes()

_AT_ONCE = 500


class AuditExport(AuditFilter, frozen=True, kw_only=True):
    limit: Number = 2**53


@routes.raw("GET", "/v1/queue.csv", "moderate")
async def cases_as_csv(request: web.Request) -> web.Response:
    """Download every case of a list"""
    parts = _cases(request.app[DATABASE], from_fields(request.query, Filter))
    return await _download("cases.csv", Case, parts)


@routes.raw("GET", "/v1/audit.csv", "admin")
async def audit_as_csv(request: web.Request) -> web.Response:
    """Download the audit log"""
    parts = _entries(request.app[DATABASE], from_fields(request.query, AuditExport))
    return await _download("audit.csv", Entry, parts)


def _cases(database: Database, wanted: Filter) -> Iterator[list[Case]]:
    # A case with two matching texts can be on two pages of a search.
    seen: set[int] = set()
    after = None
    while True:
        page = queue.page(database, wanted, after, _AT_ONCE)
        yield [case for case in page.cases if case.id not in seen]
        seen.update(case.id for case in page.cases)
        if not (after := page.next):
            return


def _entries(database: Database, wanted: AuditExport) -> Iterator[list[Entry]]:
    left, before = wanted.limit, wanted.before
    while part := audit.entries(
        database, replace(wanted, before=before, limit=min(left, _AT_ONCE))
    ):
        yield part
        left, before = left - len(part), part[-1].id


async def _download(
    name: str, record: type[Struct], parts: Iterator[Sequence[Struct]]
) -> web.Response:
    """Each part is read in a transaction of its own, so a slow client holds nothing open."""

    def following() -> bytes | None:
        if (part := next(parts, None)) is None:
            return None
        return csv_lines(map(_cell, astuple(row)) for row in part).encode(errors="replace")

    async def body(part: bytes | None) -> AsyncIterator[bytes]:
        # Without the mark, Excel reads the file in the machine's own code page.
        yield codecs.BOM_UTF8 + csv_lines([record.__struct_fields__]).encode()
        while part is not None:
            yield part
            part = await asyncio.to_thread(following)

    headers = {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    # The first part is read now, while a bad filter can still be refused.
    return web.Response(body=body(await asyncio.to_thread(following)), headers=headers)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return encode(value).decode() if isinstance(value, dict) else value
