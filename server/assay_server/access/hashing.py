"""Runs the work that needs Argon2 in two threads, so that a flood of logins starves nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from aiohttp import web

from assay import limits
from assay_server.batching import OverloadedError

P = ParamSpec("P")
T = TypeVar("T")


class Hashing:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="assay-argon2")
        self._waiting = 0

    async def run(self, work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        if self._waiting >= limits.MAX_WAITING_LOGINS:
            raise OverloadedError
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(partial(work, *args, **options)))
        finally:
            self._waiting -= 1

    async def running(self, _: web.Application) -> AsyncIterator[None]:
        with self._threads:
            yield


HASHING = web.AppKey("hashing", Hashing)
