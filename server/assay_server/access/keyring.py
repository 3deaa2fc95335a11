"""The valid tokens, in memory: scoring neither waits for the database nor stops with it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from aiohttp import web

from assay_server.routing import Caller
from assay_server.workers.team import TEAM
from assay_store.accounts import tokens
from assay_store.accounts.records import TOKEN_PREFIX
from assay_store.accounts.secrets import digest
from assay_store.database import Database
from assay_store.errors import StoreError
from assay_store.records import Actor

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 1
# However many wrong tokens arrive, they cost one small query in each such span.
_LEAST_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_TO_WAIT = 2


class Keyring:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._version: int | None = None
        self._callers: dict[bytes, Caller] = {}
        self._is_wanted = asyncio.Event()
        self._next_look = asyncio.Event()

    async def caller(self, secret: str) -> Caller | None:
        key = digest(secret)
        if key not in self._callers and secret.startswith(tokens.SECRET_PREFIX):
            # Another process may have made it a moment ago.
            await self.catch_up()
        return self._callers.get(key)

    async def catch_up(self) -> None:
        """Wait for a look at the database that starts after this call."""
        self._is_wanted.set()
        await _wait(self._next_look, _SECONDS_TO_WAIT)

    async def following(self, _: web.Application) -> AsyncIterator[None]:
        # A thread of its own, so that a revocation never queues behind slow requests.
        with ThreadPoolExecutor(1, thread_name_prefix="assay-tokens") as thread:
            await self._look(thread)
            task = asyncio.create_task(self._follow(thread))
            yield
            task.cancel()

    async def _follow(self, thread: ThreadPoolExecutor) -> None:
        while True:
            await _wait(self._is_wanted, _SECONDS_BETWEEN_LOOKS)
            self._is_wanted.clear()
            done, self._next_look = self._next_look, asyncio.Event()
            try:
                await self._look(thread)
            except StoreError:
                pass  # The live scorer reports the outage.
            except Exception:
                # If this task ended, a revoked token would work until a restart.
                log.exception("Reading the tokens failed.")
            done.set()
            await asyncio.sleep(_LEAST_SECONDS_BETWEEN_LOOKS)

    async def _look(self, thread: ThreadPoolExecutor) -> None:
        loop = asyncio.get_running_loop()
        if found := await loop.run_in_executor(thread, tokens.valid, self._database, self._version):
            self._version = found.version
            self._callers = {
                key: Caller(Actor(TOKEN_PREFIX + t.name, "admin" in t.scopes), frozenset(t.scopes))
                for key, t in found.tokens.items()
            }


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


KEYRING = web.AppKey("keyring", Keyring)


async def spread_revocations(app: web.Application) -> None:
    await asyncio.gather(_catch_up(app), app[TEAM].tell_others(_catch_up))


async def _catch_up(app: web.Application) -> None:
    await app[KEYRING].catch_up()
