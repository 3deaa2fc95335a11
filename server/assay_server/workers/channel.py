"""Lets two workers call each other's functions, over a pair of sockets that only they hold."""

import asyncio
import itertools
import logging
import pickle
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from aiohttp import web

from assay import AssayError
from assay_server.lanes import OverloadedError
from assay_store.chores import cause_of

log = logging.getLogger(__name__)

# A function of a module, so that it can be named to another process. It gets that one's app.
type Errand[*Args, T] = Callable[[web.Application, *Args], Awaitable[T]]

_LENGTH_BYTES = 8


class GoneError(OverloadedError):
    """The other worker has ended. To a client, that is a reason to try again."""


class _Call(NamedTuple):
    number: int
    errand: Callable[..., Awaitable[Any]]
    args: tuple[Any, ...]


class _Failure(NamedTuple):
    """Unpickling an error would call its constructor with its message."""

    kind: type[Exception]
    args: tuple[Any, ...]
    state: dict[str, Any]

    def error(self) -> Exception:
        error = self.kind.__new__(self.kind, *self.args)
        vars(error).update(self.state)
        return error


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._numbers = itertools.count()
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._errands: set[asyncio.Task[None]] = set()

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        return cls(*await asyncio.open_connection(sock=end))

    async def call[*Args, T](self, errand: Errand[*Args, T], *args: *Args) -> T:
        if self._writer.is_closing():
            raise GoneError
        number = next(self._numbers)
        self._awaited[number] = answer = asyncio.get_running_loop().create_future()
        try:
            self._send(_Call(number, errand, args))
            result: T | _Failure = await answer
        finally:
            del self._awaited[number]
        if isinstance(result, _Failure):
            raise result.error()
        return result

    async def listen(self, app: web.Application) -> None:
        """Until the other end closes."""
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
                    self._receive(app, pickle.loads(await self._reader.readexactly(length)))
        finally:
            self._writer.close()
            for answer in self._awaited.values():
                if not answer.done():
                    answer.set_exception(GoneError())

    def _receive(self, app: web.Application, message: _Call | tuple[int, Any]) -> None:
        if isinstance(message, _Call):
            self._errands.add(task := asyncio.create_task(self._run(app, message)))
            task.add_done_callback(self._errands.discard)
        elif (answer := self._awaited.get(message[0])) and not answer.done():
            answer.set_result(message[1])

    async def _run(self, app: web.Application, call: _Call) -> None:
        try:
            self._send((call.number, await call.errand(app, *call.args)))
        except AssayError as error:
            self._send((call.number, _Failure(type(error), error.args, vars(error))))
        except Exception as error:
            self._send((call.number, _Failure(RuntimeError, (cause_of(error),), {})))
            log.error("A request of another worker failed: %s.", cause_of(error))

    def _send(self, message: object) -> None:
        if not self._writer.is_closing():
            body = pickle.dumps(message)
            self._writer.writelines((len(body).to_bytes(_LENGTH_BYTES), body))
