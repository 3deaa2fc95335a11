"""The first worker is the process that was started. It holds the port, and serves too."""

import asyncio
import dataclasses
import logging
import sys
from contextlib import ExitStack

from aiohttp import web

from assay import AssayError, Scorer
from assay.limits import WORKER_BYTES
from assay.machine import usable_cores, usable_memory
from assay_server.access.addresses import is_loopback_host
from assay_server.access.policy import Policy
from assay_server.app import create_app
from assay_server.state import DATABASE
from assay_server.workers.connections import Dealer, listen
from assay_server.workers.others import Others
from assay_server.workers.process import Plan, run_loop, serving, stop_on_signals, until_first
from assay_store.accounts import links
from assay_store.accounts.records import Link
from assay_store.database import Database

log = logging.getLogger(__name__)

# A browser cannot open the address that stands for all of them.
_REACHED_AT = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
# Few need more, and more could use up the 100 connections that PostgreSQL allows by default.
_MOST_BY_DEFAULT = 4


def default_count() -> int:
    """One for each core, within half the memory: evidence and a second bundle need room too."""
    if sys.platform == "win32":
        return 1
    return max(1, int(min(usable_cores(), usable_memory() / 2 / WORKER_BYTES, _MOST_BY_DEFAULT)))


def run(
    scorer: Scorer, database: Database, plan: Plan, count: int, address: tuple[str, int]
) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests under way."""
    if count > 1 and sys.platform == "win32":
        raise AssayError("Windows runs one worker. Leave --workers out, or use WSL")
    if not is_loopback_host(address[0]):
        # A sidecar or a port forwarder hands on strangers' connections from loopback.
        plan = plan._replace(policy=dataclasses.replace(plan.policy, require_token=True))
    run_loop(_serve(create_app(scorer, database, plan.policy), plan, count, *address))


async def _serve(app: web.Application, plan: Plan, count: int, host: str, port: int) -> None:
    stop, dealer = stop_on_signals(), Dealer()
    others = Others(app, plan, dealer, stop)
    # Before this one's own end, since their last requests may need it.
    app.on_shutdown.append(others.stop)
    others.start(count - 1)
    try:
        async with serving(app) as taker:
            dealer.takers.append(taker)
            # Or all the first connections, which may last for days, would go to this worker.
            await until_first(others.ready(), stop.wait())
            if stop.is_set():
                return
            first_admin = await asyncio.to_thread(links.for_first_admin, app[DATABASE])
            with ExitStack() as closing:
                listeners = listen(host, port, closing)
                _announce(host, port, count, plan.policy, first_admin)
                await until_first(*map(dealer.accept, listeners), stop.wait())
    finally:
        await others.stop(app)


def _announce(host: str, port: int, count: int, policy: Policy, first_admin: Link | None) -> None:
    log.info("Serving on %s%s", _origin(host, port), f" with {count} workers" * (count > 1))
    if policy.require_token:
        log.info("Every client needs a token. Make one with `assay tokens add`.")
    if first_admin:
        log.info(
            "There is no admin yet. This link creates one. It works once, for %d hours:\n%s",
            links.LIFE_SECONDS // 3600,
            links.url(_origin(_REACHED_AT.get(host, host), port), first_admin),
        )


def _origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
