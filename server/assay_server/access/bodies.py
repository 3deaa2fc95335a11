"""Large bodies: the server reads none for a caller that it does not know."""

import asyncio
from typing import IO

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from assay.errors import TooLargeError
from assay.limits import MAX_OPEN_BODY_BYTES
from assay_server.routing import CALLER

# Closing on unread data resets the connection, which can destroy the answer on its way.
_SECONDS_TO_READ_ANSWER = 0.5
_PART_BYTES = 1 << 20


async def with_small_body(request: web.Request) -> web.Request:
    """The request, with its body read."""
    small = request.clone(client_max_size=MAX_OPEN_BODY_BYTES)
    try:
        await small.read()
    except web.HTTPRequestEntityTooLarge:
        raise TooLargeError(f"this path takes up to {MAX_OPEN_BODY_BYTES >> 10} kB") from None
    return small


async def receive(request: web.Request, file: IO[bytes], most: int) -> None:
    """An upload, which may be far larger than any other body."""
    stated = request.content_length or 0
    async for part in request.content.iter_chunked(_PART_BYTES):
        if max(stated, file.tell() + len(part)) > most:
            raise TooLargeError(f"the file is larger than {most >> 20:,} MB", "body")
        await asyncio.to_thread(file.write, part)


@web.middleware
async def hang_up_on_strangers(request: web.Request, handler: Handler) -> web.StreamResponse:
    """After an answer, aiohttp would read and unpack the rest of the body, to reuse the line."""
    response = await handler(request)
    if request.content.is_eof() or CALLER in request or is_small(request, MAX_OPEN_BODY_BYTES):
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


def is_small(request: web.Request, most: int) -> bool:
    """Whether the headers show that the body has no more bytes than this."""
    size = request.content_length
    is_packed = hdrs.CONTENT_ENCODING in request.headers
    return size is not None and size <= most and not is_packed
