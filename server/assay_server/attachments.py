"""Sends a file that is made while it is downloaded."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator

from aiohttp import web

CSV = "text/csv; charset=utf-8"


async def attachment(
    request: web.Request, name: str, media_type: str, export: Callable[[], Iterator[bytes]]
) -> web.Response:
    """`export` runs in threads, and not at all for a HEAD, which must leave no entry in the log."""
    headers = {"Content-Type": media_type, "Content-Disposition": f'attachment; filename="{name}"'}
    if request.method == "HEAD":
        return web.Response(headers=headers)
    parts = await asyncio.to_thread(export)

    # A failure in here breaks the connection, so that no client takes a part for the whole.
    async def body(part: bytes | None) -> AsyncIterator[bytes]:
        while part is not None:
            yield part
            part = await asyncio.to_thread(next, parts, None)

    # The first part is read now, while a bad filter can still be refused.
    return web.Response(body=body(await asyncio.to_thread(next, parts, None)), headers=headers)
