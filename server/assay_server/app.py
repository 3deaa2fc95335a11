"""Assembles the server, and runs it."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web

from assay import AssayError, Scorer
from assay.limits import MAX_MESSAGE_BYTES
from assay.metrics import Tally
from assay_server import api, health, metrics, openapi, page
from assay_server.batching import BATCHER, Batcher
from assay_server.problems import as_problems

log = logging.getLogger(__name__)


def create_app(scorer: Scorer) -> web.Application:
    app = web.Application(
        middlewares=[metrics.count_requests, as_problems], client_max_size=MAX_MESSAGE_BYTES
    )
    app[metrics.METRICS] = counts = metrics.Metrics(scorer)
    app[BATCHER] = Batcher(scorer, lambda verdicts: counts.observe_batch(Tally.of(verdicts)))
    app.cleanup_ctx.append(_batching)
    for module in (api, health, metrics, openapi, page):
        app.add_routes(module.routes)
    app.router.add_static("/static", Path(__file__).parent / "static")
    return app


def run(scorer: Scorer, host: str, port: int) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests under way."""

    def announce(_: str) -> None:
        log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)

    try:
        web.run_app(
            create_app(scorer),
            host=host,
            port=port,
            loop=_new_loop(),
            print=announce,
            access_log=None,
            # So that the work of a client that has left is dropped.
            handler_cancellation=True,
        )
    except OSError as error:
        raise AssayError(
            f"cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host"
        ) from error


async def _batching(app: web.Application) -> AsyncIterator[None]:
    async with app[BATCHER].running():
        yield


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop  # noqa: PLC0415

    return uvloop.new_event_loop()
