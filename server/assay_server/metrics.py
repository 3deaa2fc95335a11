"""Prometheus metrics. No label holds anything that a client sent."""

import time
from collections import Counter
from collections.abc import Sequence

import prometheus_client as prometheus
from aiohttp import web
from aiohttp.typedefs import Handler

from assay import Scorer, Verdict

routes = web.RouteTableDef()

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_ITEMS = (1, 2, 4, 8, 16, 32, 64, 128, 512, 2048)


class Metrics:
    def __init__(self, scorer: Scorer) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        prometheus.Info("assay_model", "The loaded bundle.", registry=registry).info(
            {"model": scorer.model, "device": scorer.placement.device}
        )
        self.requests = prometheus.Histogram(
            "assay_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._verdicts = prometheus.Counter(
            "assay_verdicts", "Verdicts given.", ["label"], registry=registry
        )
        self._expert_runs = prometheus.Counter(
            "assay_expert_runs", "Items that each expert ran on.", ["expert"], registry=registry
        )
        self._batches = prometheus.Histogram(
            "assay_batch_items", "Items scored together.", buckets=_ITEMS, registry=registry
        )

    def observe_batch(self, verdicts: Sequence[Verdict]) -> None:
        if verdicts:
            self._batches.observe(len(verdicts))
        for label, count in Counter(verdict.label for verdict in verdicts).items():
            self._verdicts.labels(label).inc(count)
        ran = (name for v in verdicts for name, score in v.experts.items() if score is not None)
        for name, count in Counter(ran).items():
            self._expert_runs.labels(name).inc(count)


METRICS = web.AppKey("metrics", Metrics)


@web.middleware
async def count_requests(request: web.Request, handler: Handler) -> web.StreamResponse:
    started = time.perf_counter()
    response = await handler(request)
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "unknown"
    timer = request.app[METRICS].requests.labels(route, response.status)
    timer.observe(time.perf_counter() - started)
    return response


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    body = prometheus.generate_latest(request.app[METRICS].registry)
    return web.Response(body=body, headers={"Content-Type": prometheus.CONTENT_TYPE_PLAIN_0_0_4})
