"""What makes several workers one server. What must be in one place is in the first worker, which
has a channel to each of the others."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from typing import Any

from aiohttp import web

from assay import AssayError
from assay_server.workers.channel import Channel, Errand

# A worker that is stuck must not hold up a request to another.
_SECONDS_TO_ANSWER = 3


class Team:
    def __init__(self, app: web.Application) -> None:
        self._app = app
        self.first: Channel | None = None
        # In the first worker, by process id.
        self.others: dict[int, Channel] = {}

    async def running(self, _: web.Application) -> AsyncIterator[None]:
        self._loop = asyncio.get_running_loop()
        yield

    async def at_first[*Args, T](self, errand: Errand[*Args, T], *args: *Args) -> T:
        return await (self.first.call(errand, *args) if self.first else errand(self._app, *args))

    async def tell_others(self, errand: Errand[None]) -> None:
        """For a change that they would find in the database a moment later anyway."""
        with suppress(AssayError):
            await self.at_first(_tell_all_but, os.getpid(), errand)

    def from_thread[T](self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


TEAM = web.AppKey("team", Team)


async def if_answered[T](work: Coroutine[Any, Any, T]) -> T | None:
    with suppress(AssayError, TimeoutError):
        return await asyncio.wait_for(work, _SECONDS_TO_ANSWER)
    return None


async def _tell_all_but(app: web.Application, pid: int, errand: Errand[None]) -> None:
    calls = [other.call(errand) for own, other in app[TEAM].others.items() if own != pid]
    if pid != os.getpid():
        calls.append(app[TEAM].at_first(errand))
    await asyncio.gather(*map(if_answered, calls))
