"""Lets moderators' steps and readers' reports through a few at a time, and sees each to its end."""

import asyncio
from collections.abc import Awaitable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from assay_server.access.csrf import SAFE_METHODS
from assay_server.lanes import OverloadedError
from assay_server.routing import Route, declaration, read_form

# While the database is locked, each holds a thread. The rest must stay free to score and to read.
THREADS = 32
_AT_ONCE = {"moderate": 8, "report": 2}
_WAIT_SECONDS = 15


def taking_turns() -> Middleware:
    turns = {need: asyncio.Semaphore(count) for need, count in _AT_ONCE.items()}
    under_way: set[asyncio.Task[web.StreamResponse]] = set()

    async def in_turn(
        turn: asyncio.Semaphore, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        try:
            await asyncio.wait_for(turn.acquire(), _WAIT_SECONDS)
        except TimeoutError:
            raise OverloadedError from None
        try:
            return await handler(request)
        finally:
            turn.release()

    async def to_its_end(
        route: Route, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        # First, so that a slow client holds no turn.
        await (read_form(request) if route.is_page else request.read())
        # A handler is cancelled when its client leaves, and closing the tab must undo no decision.
        under_way.add(task := asyncio.create_task(in_turn(turns[route.need], request, handler)))
        task.add_done_callback(under_way.discard)
        return await asyncio.shield(task)

    @web.middleware
    def middleware(request: web.Request, handler: Handler) -> Awaitable[web.StreamResponse]:
        route = None if request.method in SAFE_METHODS else declaration(request)
        if route is None or route.need not in turns:
            return handler(request)
        return to_its_end(route, request, handler)

    return middleware
