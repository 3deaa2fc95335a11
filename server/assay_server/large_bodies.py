"""Bounds the memory that the large bodies of scoring requests hold, all together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from assay import limits
from assay_server.lanes import OverloadedError


class LargeBodies:
    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def holding(self, request: web.Request) -> AsyncIterator[bytes]:
        """Bytes count as they come: a length that is only stated must not keep others out."""
        stated, size = request.content_length or 0, 0
        self._check(stated, stated)
        parts = []
        try:
            try:
                async with asyncio.timeout(limits.MAX_BODY_SECONDS):
                    async for part in request.content.iter_any():
                        self._check(size + len(part), len(part))
                        parts.append(part)
                        size += len(part)
                        self._held += len(part)
            except TimeoutError:
                raise web.HTTPRequestTimeout from None
            body = b"".join(parts)
            parts.clear()
            yield body
        finally:
            # The traceback of a refusal keeps this frame.
            parts.clear()
            self._held -= size

    def _check(self, whole: int, more: int) -> None:
        if whole > limits.MAX_MESSAGE_BYTES:
            raise web.HTTPRequestEntityTooLarge(limits.MAX_MESSAGE_BYTES)
        if whole > limits.MAX_SMALL_BODY_BYTES and self._held + more > limits.MAX_WAITING_BYTES:
            raise OverloadedError


LARGE_BODIES = web.AppKey("large_bodies", LargeBodies)
