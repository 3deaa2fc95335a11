"""Assembles the server, and runs it."""

import asyncio
import importlib
import logging
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web

from assay import AssayError, Scorer
from assay.limits import MAX_MESSAGE_BYTES
from assay.metrics import Tally
from assay_server import metrics
from assay_server.batching import BATCHER, Batcher
from assay_server.problems import as_problems
from assay_server.routing import add_routes
from assay_server.state import DATABASE, LIVE
from assay_store.database import Database
from assay_store.live import LiveScorer

log = logging.getLogger(__name__)

# Each has `routes`.
_MODULES = (
    "api",
    "health",
    "metrics",
    "openapi",
    "console.audit_page",
    "console.bulk_page",
    "console.case_page",
    "console.check_page",
    "console.queue_page",
    "console.review",
    "console.settings_page",
    "moderation.audit_log",
    "moderation.cases",
    "moderation.deciding",
    "moderation.downloads",
    "moderation.examples",
    "moderation.lists",
    "moderation.reports",
    "moderation.retention",
)


def create_app(scorer: Scorer, database: Database) -> web.Application:
    app = web.Application(
        middlewares=[metrics.count_requests, as_problems], client_max_size=MAX_MESSAGE_BYTES
    )
    app[DATABASE] = database
    app[LIVE] = live = LiveScorer(scorer, database)
    app[metrics.METRICS] = counts = metrics.Metrics()
    app[BATCHER] = Batcher(live, lambda verdicts: counts.observe_batch(Tally.of(verdicts)))
    app.cleanup_ctx.append(_scoring)
    for module in _MODULES:
        add_routes(app, importlib.import_module(f"assay_server.{module}").routes)
    app.router.add_static("/static", Path(__file__).parent / "static")
    return app


def run(scorer: Scorer, database: Database, host: str, port: int) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests under way."""

    def announce(_: str) -> None:
        log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)

    try:
        web.run_app(
            create_app(scorer, database),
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


async def _scoring(app: web.Application) -> AsyncIterator[None]:
    with app[LIVE]:
        async with app[BATCHER].running():
            yield


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop  # noqa: PLC0415

    return uvloop.new_event_loop()
