"""Prometheus metrics. No label holds anything that a client sent."""

import time

import prometheus_client as prometheus
from aiohttp import web
from aiohttp.typedefs import Handler

from assay import Scorer
from assay.metrics import VerdictMetrics

routes = web.RouteTableDef()

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics(VerdictMetrics):
    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self.describe(scorer.model, scorer.placement.device, list(scorer.ensemble.experts))
        self.requests = prometheus.Histogram(
            "assay_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=self.registry,
        )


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
