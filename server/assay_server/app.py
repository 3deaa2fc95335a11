"""Assembles the server."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aiohttp import web

from assay import Scorer
from assay.limits import MAX_MESSAGE_BYTES
from assay_server import changes, metrics
from assay_server.access.bodies import hang_up_on_strangers
from assay_server.access.cookies import send_cookies
from assay_server.access.guard import STATIC, guard
from assay_server.access.hashing import HASHING, Hashing
from assay_server.access.headers import add_security_headers
from assay_server.access.keyring import KEYRING, Keyring
from assay_server.access.policy import POLICY, Policy
from assay_server.access.report_limit import REPORT_LIMIT, ReportLimit
from assay_server.batching import BATCHER, Batcher
from assay_server.large_bodies import LARGE_BODIES, LargeBodies
from assay_server.problems import as_problems
from assay_server.routing import add_routes
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM, Team
from assay_store.database import Database
from assay_store.live import LiveScorer

# Each has `routes`.
_MODULES = (
    "access.own_account",
    "access.people",
    "access.sessions",
    "access.setup",
    "access.tokens",
    "api",
    "evidence.imports",
    "evidence.lookups",
    "evidence.pages",
    "extension.downloads",
    "health",
    "learning.bundles",
    "learning.dashboard",
    "learning.exports",
    "learning.models_page",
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


def create_app(scorer: Scorer, database: Database, policy: Policy | None = None) -> web.Application:
    app = web.Application(
        middlewares=[
            hang_up_on_strangers,
            metrics.count_requests,
            as_problems,
            guard,
            changes.taking_turns(),
            send_cookies,
        ],
        client_max_size=MAX_MESSAGE_BYTES,
    )
    app[POLICY] = policy = policy or Policy()
    app[TEAM] = team = Team(app)
    app[KEYRING] = Keyring(database)
    app[HASHING] = Hashing()
    app[REPORT_LIMIT] = ReportLimit(policy.reports_per_minute)
    app.on_response_prepare.append(add_security_headers)
    app[DATABASE] = database
    app[LIVE] = live = LiveScorer(scorer, database)
    app[metrics.METRICS] = counts = metrics.Metrics()
    app[BATCHER] = Batcher(live, counts.note_batch)
    app[LARGE_BODIES] = LargeBodies()
    app.cleanup_ctx.extend([team.running, _scoring, app[KEYRING].following, app[HASHING].running])
    for module in _MODULES:
        add_routes(app, importlib.import_module(f"assay_server.{module}").routes)
    app.router.add_static(STATIC, Path(__file__).parent / "static")
    return app


async def _scoring(app: web.Application) -> AsyncIterator[None]:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(changes.THREADS))
    with app[LIVE]:
        async with app[BATCHER].running():
            yield
