"""The first worker accepts every connection, and deals them out in turn.

SO_REUSEPORT would let a second server share the port unnoticed, and spreads a few connections
unevenly. uvloop's own server accepts one for each turn of the loop, so that under load a health
check would wait behind all the others.
"""

import asyncio
import errno
import socket
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress

from aiohttp import web

from assay import AssayError

type Taker = Callable[[socket.socket], None]

_BACKLOG = 2_048
# Each has a receipt to come, and Linux holds only about 200 small messages for a socket.
_MOST_ON_THE_WAY = 128
_SECONDS_AFTER_FAILURE = 0.05
# `localhost` may also name ::1 on a machine that has no IPv6.
_NO_SUCH_NETWORK = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)


def listen(host: str, port: int, closing: ExitStack) -> list[socket.socket]:
    """On each of the host's addresses."""
    listeners: list[socket.socket] = []
    try:
        found = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
        addresses = {address: family for family, _, _, _, address in found}
        for count, (address, family) in enumerate(addresses.items(), 1):
            try:
                listener = socket.create_server(address, family=family, backlog=_BACKLOG)
            except OSError as error:
                if error.errno in _NO_SUCH_NETWORK and (listeners or count < len(addresses)):
                    continue
                raise
            listener.setblocking(False)
            listeners.append(closing.enter_context(listener))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise AssayError(
            f"cannot listen on {host}:{port} ({cause}). Choose another --port or --host"
        ) from error
    return listeners


class Dealer:
    def __init__(self) -> None:
        self.takers: deque[Taker] = deque()

    async def accept(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                self.deal((await loop.sock_accept(listener))[0])
                for _ in range(_BACKLOG):
                    self.deal(listener.accept()[0])
                await asyncio.sleep(0)
            except BlockingIOError, ConnectionError:
                pass
            # No descriptor or no memory is left, until some connection ends.
            except OSError:
                await asyncio.sleep(_SECONDS_AFTER_FAILURE)

    def deal(self, connection: socket.socket) -> None:
        """A worker that is behind, or has just died, misses its turn. The first never does."""
        while True:
            taker = self.takers[0]
            self.takers.rotate(-1)
            with suppress(OSError):
                return taker(connection)


def served_by(server: web.Server) -> Taker:
    loop = asyncio.get_running_loop()
    starting: set[asyncio.Task[None]] = set()

    async def start(connection: socket.socket) -> None:
        try:
            await loop.connect_accepted_socket(server, connection)
        except OSError:
            connection.close()

    def take(connection: socket.socket) -> None:
        # Under load, each turn of the loop that a new connection waits for is a long one.
        starting.add(task := asyncio.Task(start(connection), loop=loop, eager_start=True))
        task.add_done_callback(starting.discard)

    return take


async def hand_over(line: socket.socket, dealer: Dealer) -> None:
    """Gives the worker at the line's other end its turns, until it hangs up.

    A connection is kept until the worker says that it has it, so that its death loses none.
    """
    loop = asyncio.get_running_loop()
    on_the_way: deque[socket.socket] = deque()

    def settle(receipts: bytes) -> None:
        for _ in receipts:
            on_the_way.popleft().close()

    def send(connection: socket.socket) -> None:
        if len(on_the_way) >= _MOST_ON_THE_WAY:
            # With none, this raises BlockingIOError.
            settle(line.recv(_MOST_ON_THE_WAY))
        socket.send_fds(line, [b"."], [connection.fileno()])
        on_the_way.append(connection)

    line.setblocking(False)
    dealer.takers.append(send)
    try:
        with suppress(ConnectionError):
            while receipts := await loop.sock_recv(line, _MOST_ON_THE_WAY):
                settle(receipts)
    finally:
        dealer.takers.remove(send)
        for connection in on_the_way:
            dealer.deal(connection)


async def take_over(line: socket.socket, taker: Taker) -> None:
    """The other end of `hand_over`. It ends when the first worker hangs up, or dies."""
    loop, has_ended = asyncio.get_running_loop(), asyncio.Event()

    def receive() -> None:
        try:
            while (parcel := socket.recv_fds(line, 1, 1))[0]:
                # With no descriptor left, this process gets none.
                for descriptor in parcel[1]:
                    taker(socket.socket(fileno=descriptor))
                line.send(b".")
        except BlockingIOError:
            return
        except OSError:
            pass
        has_ended.set()

    line.setblocking(False)
    loop.add_reader(line, receive)
    try:
        await has_ended.wait()
    finally:
        loop.remove_reader(line)
        line.close()
