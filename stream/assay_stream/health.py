"""Serves the job's metrics and health checks over HTTP."""

import asyncio
import socket
import threading
from collections.abc import Callable

import prometheus_client as prometheus
from aiohttp import web
from aiohttp.typedefs import Handler

from assay import AssayError
from assay_stream.monitor import Monitor


def serve(monitor: Monitor, host: str, port: int) -> None:
    """From a thread of its own, until the process ends."""

    async def metrics(_: web.Request) -> web.Response:
        body = prometheus.generate_latest(monitor.registry)
        return web.Response(
            body=body, headers={"Content-Type": prometheus.CONTENT_TYPE_PLAIN_0_0_4}
        )

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    app.router.add_get("/healthz", _check(monitor.is_alive, "a worker is stuck"))
    app.router.add_get("/readyz", _check(monitor.is_ready, "a worker is not reading"))
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise AssayError(
            f"cannot listen on {host}:{port} ({error.strerror}). "
            "Choose another --metrics-port or --metrics-host"
        ) from error

    def run() -> None:
        loop = asyncio.new_event_loop()
        web.run_app(
            app, sock=listener, loop=loop, handle_signals=False, print=None, access_log=None
        )

    threading.Thread(target=run, name="assay-health", daemon=True).start()


def _check(passes: Callable[[], bool], otherwise: str) -> Handler:
    async def answer(_: web.Request) -> web.Response:
        is_well = passes()
        return web.json_response(
            {"status": "ok" if is_well else otherwise}, status=200 if is_well else 503
        )

    return answer
