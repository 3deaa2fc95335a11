"""What the guard adds to a request, for each kind of caller: `python -m benchmarks.guard`."""

import asyncio
import tempfile
import time
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from assay import Scorer
from assay_server.access.guard import guard
from assay_server.access.headers import add_security_headers
from assay_server.app import create_app
from assay_server.routing import Routes, add_routes
from assay_store.accounts import links, tokens
from assay_store.accounts.records import COMMAND_LINE, NewToken
from assay_store.database import Database

routes = Routes()

_ROUNDS, _CALLS = 15, 200


@routes.raw("GET", "/timed", "score")
async def timed(request: web.Request) -> web.Response:
    """The best round, since what else runs on the machine can only add."""
    response, seconds = web.Response(), []

    async def handler(_: web.Request) -> web.Response:
        response.headers.clear()
        return response

    for _ in range(_ROUNDS):
        started = time.perf_counter()
        for _ in range(_CALLS):
            await add_security_headers(request, await guard(request, handler))
        seconds.append((time.perf_counter() - started) / _CALLS)
    return web.json_response(min(seconds))


async def measure(database: Database) -> None:
    token = tokens.create(database, COMMAND_LINE, NewToken("timed", frozenset({"score"})))
    link = links.for_first_admin(database)
    assert link
    login = links.redeem(database, link.key, "timed", "a password to time with")
    app = create_app(Scorer.load(device="cpu"), database)
    add_routes(app, routes)
    async with TestClient(TestServer(app)) as client:
        for caller, headers in {
            "loopback": {},
            "token": {"Authorization": f"Bearer {token.secret}"},
            "session": {"Cookie": f"assay_session={login.session}", "Via": "1.1 proxy"},
        }.items():
            seconds = await (await client.get("/timed", headers=headers)).json()
            print(f"{caller:9} {seconds * 1e6:6.1f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Database.open(Path(folder) / "assay.db")))
