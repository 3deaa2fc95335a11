"""What every worker's process does around its app."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from aiohttp import web

from assay import Scorer
from assay_server.access.policy import Policy
from assay_server.workers.connections import Taker, served_by
from assay_store.database import Database

# Each time that the loop wants the interpreter back from a thread at work, it waits this long.
# With Python's 5 ms, a post would wait a hundred times its own cost behind a saved page.
_SWITCH_SECONDS = 0.0002


class Plan(NamedTuple):
    """What a worker needs beside the first. `prepare` is its first call, and so must pickle."""

    prepare: Callable[[], tuple[Scorer, Database]]
    policy: Policy
    model: str


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    if sys.platform == "win32":
        asyncio.run(main)
        return
    import resource  # noqa: PLC0415

    import uvloop  # noqa: PLC0415

    # The usual 1,024 descriptors would run out before a queue is full, and silence /healthz.
    with suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(main)


def stop_on_signals() -> asyncio.Event:
    """SIGTERM or Ctrl-C sets it. A second one ends the process at once."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def request(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The loop may have ended for another reason.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, request)
    return stop


@asynccontextmanager
async def serving(app: web.Application) -> AsyncIterator[Taker]:
    """At the block's end, the requests under way are finished."""
    # With cancellation, the work of a client that has left is dropped.
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
    try:
        await runner.setup()
        assert runner.server
        # A collection that walked all that is loaded would show in p99.
        gc.freeze()
        yield served_by(runner.server)
    finally:
        await runner.cleanup()


async def until_first(*works: Awaitable[object]) -> None:
    """Cancels the others when one ends, and raises what that one raised."""
    tasks = list(map(asyncio.ensure_future, works))
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in done:
        task.result()
