"""Prometheus metrics. No label holds anything that a client sent."""

import time

import prometheus_client as prometheus
from aiohttp import web
from aiohttp.typedefs import Handler

from assay.metrics import VerdictMetrics
from assay_server.routing import Routes
from assay_server.state import LIVE

routes = Routes()

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics(VerdictMetrics):
    def __init__(self) -> None:
        super().__init__()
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


@routes.raw("GET", "/metrics", "score")
async def metrics(request: web.Request) -> web.Response:
    counts, scorer = request.app[METRICS], request.app[LIVE].current
    counts.describe(scorer.model, scorer.placement.device, list(scorer.ensemble.experts))
    body = prometheus.generate_latest(counts.registry)
    return web.Response(body=body, headers={"Content-Type": prometheus.CONTENT_TYPE_PLAIN_0_0_4})
