"""The decisions, as a labelled file."""

from functools import partial

from aiohttp import web
from msgspec import Struct

from assay_server.attachments import CSV, attachment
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
    return await _download(request, "csv", CSV)


async def _download(
    request: web.Request, file_format: labelled_files.Format, media_type: str
) -> web.Response:
    split, who = from_fields(request.query, ExportQuery).split, request[CALLER].actor.name
    export = partial(labelled_files.export, request.app[DATABASE], who, file_format, split)
    return await attachment(request, f"decisions.{file_format}", media_type, export)
