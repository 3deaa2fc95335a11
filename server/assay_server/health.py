"""Health checks."""

from aiohttp import web

from assay_server.batching import BATCHER
from assay_server.routing import Routes
from assay_server.state import LIVE

routes = Routes()


@routes.raw("GET", "/healthz", "nothing")
async def alive(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


@routes.raw("GET", "/readyz", "nothing")
async def ready(request: web.Request) -> web.Response:
    """Answers once the posts ahead of it are scored, and with 429 if too many wait."""
    batcher = request.app[BATCHER]
    await batcher.score([])
    scorer = request.app[LIVE].current
    return web.json_response(
        {"status": "ok", "model": scorer.model, "device": scorer.placement.device}
    )
