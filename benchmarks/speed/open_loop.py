"""Sends requests on a schedule, answered or not, as many independent clients would.

wrk waits for each answer, so it can never offer a server more than that can take.
"""

import asyncio
import re
import resource
from collections import defaultdict, deque
from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple, cast

import uvloop
from yarl import URL

BROKEN = 0
_MOST_CONNECTIONS = 4_096
_TICK_SECONDS = 0.001
_SECONDS_TO_DRAIN = 30
_LENGTH = re.compile(rb"\r\nContent-Length: (\d+)(?:\r\n[^\r]+)*\r\n\r\n")


class Schedule(NamedTuple):
    """The bodies are sent in turn; an empty one is a GET. `reuse` keeps connections open."""

    url: str
    bodies: Sequence[bytes]
    rate: float
    seconds: float
    reuse: bool = True


class Outcome(NamedTuple):
    """Each answer's seconds, by its status, or `BROKEN` for none. `seconds` ends with the last.

    A request is not sent while all the connections are busy, or once the time is over.
    """

    answers: dict[int, list[float]]
    seconds: float

    @property
    def sent(self) -> int:
        return sum(map(len, self.answers.values()))


def offer(*schedules: Schedule) -> list[Outcome]:
    """All at once."""

    async def together() -> list[Outcome]:
        return await asyncio.gather(*(_Sender(one).run() for one in schedules))

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    return uvloop.run(together())


class _Sender:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self._url = schedule, URL(schedule.url)
        self.idle: deque[_Connection] = deque()
        self.busy: set[_Connection] = set()
        self.answers: dict[int, list[float]] = defaultdict(list)
        self._opening: set[asyncio.Task[None]] = set()

    async def run(self) -> Outcome:
        requests = list(map(self._request, self.schedule.bodies))
        started, number = perf_counter(), 0
        while (elapsed := perf_counter() - started) < self.schedule.seconds:
            due = int(elapsed * self.schedule.rate) + 1
            for at in range(number, min(due, number + _MOST_CONNECTIONS - len(self.busy))):
                self._send(requests[at % len(requests)])
            number = due
            await asyncio.sleep(_TICK_SECONDS)
        while self.busy and perf_counter() - started < elapsed + _SECONDS_TO_DRAIN:  # noqa: ASYNC110
            await asyncio.sleep(_TICK_SECONDS)
        seconds = perf_counter() - started
        for connection in (*self.busy, *self.idle):
            connection.end()
        return Outcome(dict(self.answers), seconds)

    def _request(self, body: bytes) -> bytes:
        head = f"{'POST' if body else 'GET'} {self._url.path_qs} HTTP/1.1\r\nHost: localhost\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body

    def _send(self, request: bytes) -> None:
        connection = self.idle.popleft() if self.idle else _Connection(self)
        self.busy.add(connection)
        connection.sent_at = perf_counter()
        if connection.transport:
            connection.transport.write(request)
        else:
            self._opening.add(task := asyncio.create_task(self._open(connection, request)))
            task.add_done_callback(self._opening.discard)

    async def _open(self, connection: _Connection, request: bytes) -> None:
        connect = asyncio.get_running_loop().create_connection
        try:
            transport, _ = await connect(
                lambda: connection, self._url.host or "", self._url.port or 80
            )
            transport.write(request)
        except OSError, RuntimeError:
            connection.end()


class _Connection(asyncio.Protocol):
    def __init__(self, sender: _Sender) -> None:
        self._sender, self._received = sender, b""
        self.transport: asyncio.Transport | None = None
        self.sent_at = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        head = _LENGTH.search(self._received)
        if head and len(self._received) >= head.end() + int(head[1]):
            self._note(int(self._received[9:12]))
            self._received = b""
            if self._sender.schedule.reuse:
                self._sender.idle.append(self)
            else:
                self.end()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.transport and self in self._sender.idle:
            self._sender.idle.remove(self)
        self.end()

    def end(self) -> None:
        self._note(BROKEN)
        transport, self.transport = self.transport, None
        if transport:
            transport.abort()

    def _note(self, status: int) -> None:
        if self in self._sender.busy:
            self._sender.busy.remove(self)
            self._sender.answers[status].append(perf_counter() - self.sent_at)
