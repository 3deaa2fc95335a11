"""Health checks."""

from aiohttp import web

from assay_server.batching import BATCHER

routes = web.RouteTableDef()


@routes.get("/healthz")
async def alive(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


@routes.get("/readyz")
async def ready(request: web.Request) -> web.Response:
    """Answers once the requests ahead of it are scored, and with 429 if the queue is full."""
    batcher = request.app[BATCHER]
    await batcher.score([])
    scorer = batcher.scorer
    return web.json_response(
        {"status": "ok", "model": scorer.model, "device": scorer.placement.device}
    )
