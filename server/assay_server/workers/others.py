"""The first worker starts the others, replaces one that dies, and sees them out."""

import asyncio
import logging
import pickle
import socket
import subprocess
import sys
from contextlib import suppress

from aiohttp import web

from assay import AssayError
from assay_server.workers.channel import Channel, GoneError
from assay_server.workers.connections import Dealer, hand_over
from assay_server.workers.process import Plan, until_first
from assay_server.workers.team import TEAM

log = logging.getLogger(__name__)

# Not a fork, which would copy the locks of this process's threads, and cannot use CUDA.
_COMMAND = (sys.executable, "-P", "-m", "assay_server.workers")
_LEAST_SECONDS_BETWEEN_STARTS = 1
_MOST_SECONDS_BETWEEN_STARTS = 60
# Counted and not timed, so that a pause of the whole server kills no worker.
_SECONDS_BETWEEN_PINGS = 5
_MISSED_PINGS = 12


class Others:
    def __init__(
        self, app: web.Application, plan: Plan, dealer: Dealer, stop: asyncio.Event
    ) -> None:
        self._app, self._plan, self._dealer, self._stop = app, plan, dealer, stop
        self._readiness: list[asyncio.Future[None]] = []
        self._places: list[asyncio.Task[None]] = []

    def start(self, count: int) -> None:
        loop = asyncio.get_running_loop()
        self._readiness = [loop.create_future() for _ in range(count)]
        self._places = [loop.create_task(self._keep_filled(ready)) for ready in self._readiness]

    async def ready(self) -> None:
        await asyncio.gather(*self._readiness)

    async def stop(self, _: web.Application) -> None:
        self._stop.set()
        await asyncio.gather(*self._places)

    async def _keep_filled(self, first_ready: asyncio.Future[None]) -> None:
        pause, ready = 0, first_ready
        while not self._stop.is_set():
            try:
                fate = f"ended with status {await self._run(ready)}"
            except OSError as error:
                fate = f"could not be started ({error.strerror})"
            if self._stop.is_set():
                return
            if not first_ready.done():
                remedy = "Check the memory, or use fewer --workers"
                first_ready.set_exception(AssayError(f"a new worker {fate}. {remedy}"))
                return
            pause = _LEAST_SECONDS_BETWEEN_STARTS if ready.done() else 2 * pause
            pause = min(pause, _MOST_SECONDS_BETWEEN_STARTS)
            log.warning("A worker %s. Replacing it in %d s.", fate, pause)
            await until_first(asyncio.sleep(pause), self._stop.wait())
            ready = asyncio.get_running_loop().create_future()

    async def _run(self, ready: asyncio.Future[None]) -> int:
        """One worker's life, and its exit status."""
        (calls, their_calls), (line, their_line) = socket.socketpair(), socket.socketpair()
        with calls, line:
            with their_calls, their_line:
                process = _spawn(self._plan, their_calls.fileno(), their_line.fileno())
            channel = await Channel.over(calls)
            listening = asyncio.create_task(channel.listen(self._app))
            with suppress(GoneError):
                await until_first(channel.call(_ping), self._stop.wait())
            if self._stop.is_set():
                # It has had no connection.
                process.kill()
            elif not listening.done():
                if not ready.cancelled():
                    ready.set_result(None)
                self._app[TEAM].others[process.pid] = channel
                watching = asyncio.create_task(_kill_if_silent(process, channel))
                dismissing = asyncio.create_task(self._dismiss(line))
                await asyncio.gather(hand_over(line, self._dealer), listening)
                watching.cancel()
                dismissing.cancel()
                del self._app[TEAM].others[process.pid]
            await listening
        return await asyncio.to_thread(process.wait)

    async def _dismiss(self, line: socket.socket) -> None:
        await self._stop.wait()
        with suppress(OSError):
            line.shutdown(socket.SHUT_WR)


def _spawn(plan: Plan, *ends: int) -> subprocess.Popen[bytes]:
    """The plan may hold the database's password, so it is no argument. In a process group of its
    own, the worker gets no Ctrl-C, which would print a traceback while it loads."""
    command = [*_COMMAND, *map(str, ends)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=ends, process_group=0)
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(pickle.dumps(plan))
    return process


async def _kill_if_silent(process: subprocess.Popen[bytes], channel: Channel) -> None:
    missed = 0
    while missed < _MISSED_PINGS:
        try:
            await asyncio.wait_for(channel.call(_ping), _SECONDS_BETWEEN_PINGS)
        except TimeoutError:
            missed += 1
        except GoneError:
            return
        else:
            missed = 0
            await asyncio.sleep(_SECONDS_BETWEEN_PINGS)
    process.kill()


async def _ping(_: web.Application) -> None:
    pass
