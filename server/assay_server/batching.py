"""Scores concurrent requests together.

There is no timer. A request that finds the scorer idle starts at once, and those that arrive
while it works form the next batch.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from aiohttp import web

from assay import Item, Verdict, limits
from assay_store.live import LiveScorer


class OverloadedError(Exception):
    """More work is waiting than the limits allow."""


class _Request(NamedTuple):
    items: Sequence[Item]
    size: int
    explain: bool
    is_counted: bool
    answer: asyncio.Future[list[Verdict]]


class Batcher:
    def __init__(self, live: LiveScorer, observe: Callable[[Sequence[Verdict]], None]) -> None:
        self._live = live
        self._observe = observe
        self._waiting: deque[_Request] = deque()
        self._waiting_items = 0
        self._waiting_chars = 0
        self._arrived = asyncio.Event()

    async def score(
        self, items: Sequence[Item], *, explain: bool = False, is_counted: bool = True
    ) -> list[Verdict]:
        """An example, or a stored item scored again, is not traffic for the dashboard to count."""
        size = sum(item.size for item in items)
        if (
            self._waiting_items + len(items) > limits.MAX_WAITING_ITEMS
            or self._waiting_chars + size > limits.MAX_WAITING_CHARS
        ):
            raise OverloadedError
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Request(items, size, explain, is_counted, answer))
        self._waiting_items += len(items)
        self._waiting_chars += size
        self._arrived.set()
        verdicts: list[Verdict] = await answer
        return verdicts

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Warm the experts up, then score in a thread, so that the loop keeps answering."""
        with ThreadPoolExecutor(1, thread_name_prefix="assay-scorer") as thread:
            await asyncio.get_running_loop().run_in_executor(thread, self._live.current.warm_up)
            task = asyncio.create_task(self._work(thread))
            try:
                yield
            finally:
                task.cancel()

    async def _work(self, thread: ThreadPoolExecutor) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while batch := self._take():
                await self._answer(batch, thread)

    def _take(self) -> list[_Request]:
        batch: list[_Request] = []
        count = size = 0
        while self._waiting and count < limits.BATCH_ITEMS and size < limits.BATCH_CHARS:
            first, following = (batch or self._waiting)[0], self._waiting[0]
            if (first.explain, first.is_counted) != (following.explain, following.is_counted):
                break
            request = self._waiting.popleft()
            self._waiting_items -= len(request.items)
            self._waiting_chars -= request.size
            if not request.answer.cancelled():
                batch.append(request)
                count += len(request.items)
                size += request.size
        return batch

    async def _answer(self, batch: list[_Request], thread: ThreadPoolExecutor) -> None:
        items = [item for request in batch for item in request.items]
        scorer = self._live if batch[0].is_counted else self._live.current
        score = partial(scorer.score, items, explain=batch[0].explain)
        try:
            verdicts = await asyncio.get_running_loop().run_in_executor(thread, score)
        except Exception as error:
            if len(batch) > 1:
                # Alone, each request fails only by its own fault.
                for request in batch:
                    await self._answer([request], thread)
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
            return
        self._observe(verdicts)
        start = 0
        for request in batch:
            end = start + len(request.items)
            if not request.answer.cancelled():
                request.answer.set_result(verdicts[start:end])
            start = end


BATCHER = web.AppKey("batcher", Batcher)
