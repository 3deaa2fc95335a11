"""Prometheus metrics. No label holds anything that a client sent."""

import asyncio
import threading
import time
from collections.abc import Sequence
from functools import cache

import prometheus_client as prometheus
from aiohttp import web
from aiohttp.typedefs import Handler

from assay import Verdict
from assay.metrics import Tally, VerdictMetrics
from assay_server.merged_metrics import Ledger, Snapshot
from assay_server.routing import Routes
from assay_server.state import LIVE
from assay_server.workers.team import TEAM, if_answered

routes = Routes()

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_COUNTED_TOGETHER = 256


class Metrics(VerdictMetrics):
    def __init__(self) -> None:
        super().__init__()
        requests = prometheus.Histogram(
            "assay_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.timer = cache(
            lambda resource, status: requests.labels(
                resource.canonical if resource else "unknown", status
            )
        )
        prometheus.Gauge("assay_workers", "Processes that serve.", registry=self.registry).set(1)
        self.ledger = Ledger()
        # Of two scrapes at once, the older figures could come last.
        self.scraping = asyncio.Lock()
        self._uncounted: list[Verdict] = []
        self._counting = threading.Lock()

    def note_batch(self, verdicts: Sequence[Verdict]) -> None:
        """To count one verdict by itself takes six times as long as among many."""
        if verdicts:
            self._batches.observe(len(verdicts))
        with self._counting:
            self._uncounted += verdicts
        if len(self._uncounted) >= _COUNTED_TOGETHER:
            self.catch_up()

    def catch_up(self) -> None:
        with self._counting:
            verdicts, self._uncounted = self._uncounted, []
        self._observe_verdicts(Tally.of(verdicts))


METRICS = web.AppKey("metrics", Metrics)


@web.middleware
async def count_requests(request: web.Request, handler: Handler) -> web.StreamResponse:
    started = time.perf_counter()
    response = await handler(request)
    timer = request.app[METRICS].timer(request.match_info.route.resource, response.status)
    timer.observe(time.perf_counter() - started)
    return response


@routes.raw("GET", "/metrics", "score")
async def metrics(request: web.Request) -> web.Response:
    body = await request.app[TEAM].at_first(_of_all_workers)
    return web.Response(body=body, headers={"Content-Type": prometheus.CONTENT_TYPE_PLAIN_0_0_4})


async def _of_all_workers(app: web.Application) -> bytes:
    counts = app[METRICS]
    async with counts.scraping:
        others = list(app[TEAM].others.values())
        found = await asyncio.gather(_own(app), *(if_answered(one.call(_own)) for one in others))
        counts.ledger.update(dict(zip([None, *others], found, strict=True)))
        return prometheus.generate_latest(counts.ledger)


async def _own(app: web.Application) -> Snapshot:
    counts, scorer = app[METRICS], app[LIVE].current
    counts.describe(scorer.model, scorer.placement.device, list(scorer.ensemble.experts))
    counts.catch_up()
    return list(counts.registry.collect())
