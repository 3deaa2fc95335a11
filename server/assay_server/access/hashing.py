"""Runs the work that needs Argon2 in two threads, so that a flood of logins starves nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aiohttp import web

from assay import limits
from assay_server.access import addresses
from assay_server.lanes import OverloadedError
from assay_server.state import DATABASE
from assay_server.workers.team import TEAM
from assay_store.database import Database


class Hashing:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="assay-argon2")
        self._waiting: list[str] = []

    async def run[*Args, T](self, address: str, work: Callable[[*Args], T], *args: *Args) -> T:
        if (
            len(self._waiting) >= limits.MAX_WAITING_LOGINS
            or self._waiting.count(address) >= limits.MAX_WAITING_LOGINS_PER_ADDRESS
        ):
            raise OverloadedError
        self._waiting.append(address)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *args)
        finally:
            self._waiting.remove(address)

    async def running(self, _: web.Application) -> AsyncIterator[None]:
        with self._threads:
            yield


HASHING = web.AppKey("hashing", Hashing)


async def with_argon2[*Args, T](
    request: web.Request, work: Callable[[Database, *Args], T], *args: *Args
) -> T:
    """In the first worker, so that its limits and its memory are the whole server's."""
    address = addresses.client(request)
    result: T = await request.app[TEAM].at_first(_run, address, work, args)
    return result


async def _run(
    app: web.Application, address: str, work: Callable[..., Any], args: tuple[Any, ...]
) -> Any:
    return await app[HASHING].run(address, work, app[DATABASE], *args)
