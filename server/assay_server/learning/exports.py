"""The decisions, as a labelled file."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web
from msgspec import Struct

from assay_server.routing import CALLER, Routes, from_fields
from assay_server.state import DATABASE
from assay_store import labelled_files
from assay_store.labelled import Split

routes = Routes()


class ExportQuery(Struct, frozen=True):
    split: Split | None = None


@routes.raw("GET", "/v1/decisions.jsonl", "admin")
async def as_json_lines(request: web.Request) -> web.Response:
    """Download the decisions as labelled items, to train on."""
    return await _download(request, "jsonl", "application/jsonl")


@routes.raw("GET", "/v1/decisions.csv", "admin")
async def as_csv(request: web.Request) -> web.Response:
    """Download the decisions as a labelled table, to train on."""
    return await _download(request, "csv", "text/csv; charset=utf-8")


async def _download(
    request: web.Request, file_format: labelled_files.Format, media_type: str
) -> web.Response:
    split, who = from_fields(request.query, ExportQuery).split, request[CALLER].actor.name
    database = request.app[DATABASE]
    parts = await asyncio.to_thread(labelled_files.export, database, who, file_format, split)

    # A failure in here breaks the connection, so that no client takes a part for the whole.
    async def body() -> AsyncIterator[bytes]:
        while part := await asyncio.to_thread(next, parts, b""):
            yield part

    headers = {
        "Content-Type": media_type,
        "Content-Disposition": f'attachment; filename="decisions.{file_format}"',
    }
    return web.Response(body=body(), headers=headers)
