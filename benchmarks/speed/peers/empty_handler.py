"""The limit of any aiohttp server: WORKERS --port PORT. It reads a request, and answers alike."""

import multiprocessing
import sys

import uvloop
from aiohttp import web

_ANSWER = b'{"id":"0","label":"clear","score":0.0}'


async def _answer(request: web.Request) -> web.Response:
    await request.read()
    return web.Response(body=_ANSWER, content_type="application/json")


def _serve(port: int) -> None:
    app = web.Application()
    app.router.add_post("/", _answer)
    loop = uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=port, reuse_port=True, access_log=None, loop=loop)


if __name__ == "__main__":
    context, port = multiprocessing.get_context("fork"), int(sys.argv[-1])
    for _ in range(int(sys.argv[1]) - 1):
        context.Process(target=_serve, args=(port,), daemon=True).start()
    _serve(port)
