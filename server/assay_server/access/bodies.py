"""Keeps the server from reading a large body for a caller that it does not know."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler

from assay.errors import TooLargeError
from assay.limits import MAX_OPEN_BODY_BYTES
from assay_server.routing import CALLER

# Closing on unread data resets the connection, which can destroy the answer on its way.
_SECONDS_TO_READ_ANSWER = 0.5


async def with_small_body(request: web.Request) -> web.Request:
    """The request, with its body read."""
    small = request.clone(client_max_size=MAX_OPEN_BODY_BYTES)
    try:
        await small.read()
    except web.HTTPRequestEntityTooLarge:
        raise TooLargeError(f"this path takes up to {MAX_OPEN_BODY_BYTES >> 10} kB") from None
    return small


@web.middleware
async def hang_up_on_strangers(request: web.Request, handler: Handler) -> web.StreamResponse:
    """After an answer, aiohttp would read and unpack the rest of the body, to reuse the line."""
    response = await handler(request)
    if request.content.is_eof() or CALLER in request or _is_small(request):
        return response
    response.force_close()
    try:
        await response.prepare(request)
        await response.write_eof()
        await asyncio.sleep(_SECONDS_TO_READ_ANSWER)
    except ConnectionError:
        pass
    finally:
        request.protocol.force_close()
    return response


def _is_small(request: web.Request) -> bool:
    size = request.content_length
    is_packed = "Content-Encoding" in request.headers
    return size is not None and size <= MAX_OPEN_BODY_BYTES and not is_packed
