"""Local stand-ins for X and Jetstream, and made-up messages in their formats."""

import asyncio
import json
import os
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from aiohttp import web

from assay_stream.stopping import Stop
from local_broker import free_port
from tests.programs import assay, running

TOKEN = "AAAA%2Fmade-up-token"
START_US = 1_783_175_888_000_000
POSTS = "app.bsky.feed.post"
# The steps of a connection, besides bytes to send. After its last, it stays open and silent.
DROP, CLOSE = "drop", "close"


def x_post(number, text="a post"):
    return json.dumps({"data": {"id": str(number), "text": text}}).encode()


def skeet(name, at_us, text="a post", is_current=False):
    """With no text, its deletion. `is_current` gives the shape of `subscribeEvents`."""
    commit = {"operation": "create" if text else "delete", "collection": POSTS, "rkey": str(name)}
    commit |= {"record": {"text": text}} if text else {}
    event = {"did": "did:plc:a", "time_us": START_US + at_us, "kind": "commit", "commit": commit}
    if is_current:
        time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=START_US + at_us)
        payload = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "did": "did:plc:a"}
        payload |= {"seq": at_us, "time": time.isoformat(), **commit}
        event = {"$type": "message", "payload": payload}
    return json.dumps(event).encode()


def refusal(status, headers=None, **problem):
    return web.json_response(problem, status=status, headers=headers)


class Platform:
    """Each connection takes the next script: a refusal, or a list of steps."""

    def __init__(self, *scripts):
        self.scripts, self.requests = list(scripts), []
        self.address = f"127.0.0.1:{free_port()}"

    def __enter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self.answer)
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, *self.address.split(":")).start())
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def answer(self, request):
        self.requests.append(request)
        script = self.scripts.pop(0) if self.scripts else []
        if isinstance(script, web.Response):
            return script
        response, send = await self.open(request)
        for step in script:
            if step == DROP:
                request.transport.close()
            if step in (DROP, CLOSE):
                return response
            await send(step)
        return await asyncio.Future()


class X(Platform):
    def __init__(self, *scripts, rules=("cats",)):
        super().__init__(*scripts)
        self.url, self.rules, self.changes = f"http://{self.address}", list(rules), []

    async def open(self, request):
        response = web.StreamResponse()
        await response.prepare(request)
        return response, response.write

    async def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return refusal(401, title="Unauthorized", detail=request.headers.get("Authorization"))
        if request.path == "/2/tweets/search/stream":
            return await super().answer(request)
        if request.path != "/2/tweets/search/stream/rules" or self.rules == [None]:
            return refusal(404)
        if request.method == "POST":
            self.changes.append(change := await request.json())
            added = [rule["value"] for rule in change["add"]]
            if "(" in added:
                return refusal(200, errors=[{"title": "Invalid Rule", "details": ["unbalanced"]}])
            self.rules += added
            return web.json_response({"data": change["add"]}, status=201)
        page = int(request.query.get("pagination_token", 0))
        meta = {"next_token": str(page + 1)} if page + 1 < len(self.rules) else {}
        data = {"data": [{"id": "1", "value": self.rules[page]}]} if self.rules else {}
        return web.json_response({**data, "meta": meta})


class Jetstream(Platform):
    """Of a script's events, it sends those from the first that is not older than the cursor."""

    def __init__(self, *scripts, path="/subscribe"):
        super().__init__(*scripts)
        self.url = f"ws://{self.address}{path}"

    @property
    def cursors(self):
        return [int(r.query["cursor"]) if "cursor" in r.query else None for r in self.requests]

    async def open(self, request):
        socket, cursor = web.WebSocketResponse(), int(request.query.get("cursor", 0))
        await socket.prepare(request)

        async def send(event):
            nonlocal cursor
            if (time_us := _time_of(event)) is None or time_us >= cursor:
                cursor = cursor if time_us is None else 0
                await socket.send_frame(event, web.WSMsgType.TEXT)

        return socket, send


def _time_of(event):
    fields = json.loads(event) if event.startswith(b"{") else {}
    seq = fields.get("payload", {}).get("seq")
    return fields.get("time_us") if seq is None else START_US + seq


class Pauses(Stop):
    """Notes each pause in place of sleeping, and asks for a stop at the last."""

    def __init__(self, most=100):
        self.seconds, self._most = [], most

    def sleep(self, seconds):
        self.seconds.append(seconds)
        self.is_requested = len(self.seconds) >= self._most


def values(source):
    return [entry.value for arrival in source for entry in arrival]


def _command(name, topics, *args):
    return ["feed", name, "--bootstrap-servers", topics.servers, "--input", topics.input, *args]


def _environment(variables):
    return {**os.environ, "ASSAY_X_TOKEN": TOKEN, **variables}


def feed(name, topics, *args, stdin="", **variables):
    command = _command(name, topics, *args)
    return assay(*command, stdin=stdin, env=_environment(variables), timeout=60)


@contextmanager
def feeding(name, topics, *args, **variables):
    """Gives a list, which holds the lines of the log once SIGTERM has ended the feed."""
    lines, command = [], _command(name, topics, *args)
    with running(*command, env=_environment(variables), stderr=subprocess.PIPE) as process:
        yield lines
        process.terminate()
        lines += map(json.loads, process.stderr)
