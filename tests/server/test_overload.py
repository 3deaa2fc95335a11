"""The scorer is held inside any item called `slow`, so that nothing here depends on time."""

import asyncio
import gc
import gzip
import json
import threading
import tracemalloc
from contextlib import contextmanager

import pytest

from assay import limits
from assay.errors import DeviceError
from assay_server import api
from assay_server.app import create_app
from assay_server.batching import BATCHER
from assay_server.large_bodies import LARGE_BODIES
from tests.samples import PAGE, POST

SLOW = {"id": "slow", "text": "The council met again on Monday. " * 100}
LARGE = SLOW | {"text": SLOW["text"] * 20}
FLOODS = {
    "articles": ("/v1/score", {"json": SLOW}),
    "batches": ("/v1/score/batch", {"json": {"items": [SLOW]}}),
    "explanations": ("/v1/score?explain=true", {"json": POST | {"id": "slow"}}),
    "pages": ("/v1/score", {"data": PAGE, "headers": {"Content-Type": "text/html"}}),
}


class Held:
    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def hold(self):
        self.entered.set()
        assert self.released.wait(30)

    async def occupy(self, client, path, options):
        under_way = asyncio.ensure_future(client.post(path, **options))
        assert await asyncio.to_thread(self.entered.wait, 30)
        return under_way


@pytest.fixture
def held():
    return Held()


@pytest.fixture
async def client(aiohttp_client, scorer, sqlite, held, monkeypatch):
    score = scorer.score

    def held_score(items, explain=False):
        if any(item.id == "slow" for item in items):
            held.hold()
        if any(item.id == "huge" for item in items):
            raise DeviceError("the GPU ran out of memory. Use --device cpu")
        return score(items)

    monkeypatch.setattr(scorer, "score", held_score)
    monkeypatch.setattr(api, "read_page", lambda page: api._read_item(json.dumps(SLOW).encode())[0])
    yield await aiohttp_client(create_app(scorer, sqlite))
    held.released.set()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.001)


async def begin(client, path, length, sent=b""):
    """A request whose body does not come, or not all of it."""
    reader, writer = await asyncio.open_connection(client.host, client.port)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    writer.write(head.encode() + sent)
    return reader, writer


async def status_of(client, path, length, sent=b""):
    reader, writer = await begin(client, path, length, sent)
    status = int((await asyncio.wait_for(reader.readline(), 30)).split()[1])
    writer.close()
    return status


@pytest.mark.parametrize("kind", FLOODS)
async def test_a_flood_is_refused_starves_nothing_else_and_passes(client, held, monkeypatch, kind):
    monkeypatch.setattr(limits, "MAX_WAITING_REQUESTS", 2)
    path, options = FLOODS[kind]
    flood = [await held.occupy(client, path, options)]
    flood += [asyncio.ensure_future(client.post(path, **options)) for _ in range(2)]
    await until(lambda: len(getattr(client.app[BATCHER], kind)._waiting) == 2)

    refused = await client.post(path, **options)
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert refused.content_type == "application/problem+json"
    packed = {"data": gzip.compress(json.dumps(POST).encode())}
    others = [
        await client.post("/v1/score", json=POST),
        await client.post("/v1/score", **packed, headers={"Content-Encoding": "gzip"}),
        await client.post("/v1/reports", json=POST),
        await client.get("/healthz"),
        await client.get("/readyz"),
    ]
    assert [answer.ok for answer in others] == [True] * 5

    held.released.set()
    assert [answer.status for answer in await asyncio.gather(*flood)] == [200] * 3
    assert (await client.post(path, **options)).status == 200


async def test_too_many_posts_get_429_and_so_does_readiness(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAITING_REQUESTS", 0)
    assert (await client.post("/v1/score", json=POST)).status == 429
    assert [(await client.get(path)).status for path in ("/readyz", "/healthz")] == [429, 200]


@pytest.mark.parametrize("path", ["/v1/score", "/v1/score/batch", "/v1/score?explain=1"])
async def test_a_large_body_is_refused_before_it_is_read(client, monkeypatch, path):
    assert await status_of(client, path, limits.MAX_MESSAGE_BYTES + 1) == 413
    monkeypatch.setattr(limits, "MAX_WAITING_REQUESTS", 0)
    assert await status_of(client, path, 1_000_000) == 429


async def test_large_bodies_share_a_bounded_memory(client, held, monkeypatch):
    body = json.dumps(LARGE).encode()
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", len(body) + 1)
    under_way = await held.occupy(client, "/v1/score", {"data": body})
    packed = {"data": gzip.compress(body), "headers": {"Content-Encoding": "gzip"}}
    assert await status_of(client, "/v1/score/batch", len(body)) == 429
    assert (await client.post("/v1/score", **packed)).status == 429
    assert (await client.post("/v1/score/batch", json={"items": [POST]})).status == 200
    held.released.set()
    assert (await under_way).status == 200
    assert (await client.post("/v1/score", **packed)).status == 200


async def test_a_client_that_stops_sending_holds_only_what_it_sent_and_not_for_good(
    client, monkeypatch
):
    bodies = client.app[LARGE_BODIES]
    _, writer = await begin(client, "/v1/score", limits.MAX_MESSAGE_BYTES, b" " * 10)
    await until(lambda: bodies._held == 10)
    writer.close()
    await until(lambda: bodies._held == 0)
    monkeypatch.setattr(limits, "MAX_BODY_SECONDS", 0.01)
    assert await status_of(client, "/v1/score", 100_000, b" " * 10) == 408
    assert bodies._held == 0


@contextmanager
def keeping_less_than(size):
    """With no help from the collector of cycles, which counts objects and not their bytes."""
    gc.disable()
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[0] < size
    finally:
        tracemalloc.stop()
        gc.enable()


@pytest.mark.parametrize("path", ["/v1/score", "/v1/score/batch"])
@pytest.mark.parametrize(("start", "status"), [(b"{", 400), (b"{}", 422), (b"\xff", 400)])
async def test_a_large_body_that_is_refused_is_not_kept(client, path, start, status):
    body = start + b" " * 1_000_000
    with keeping_less_than(2 * len(body)):
        for _ in range(4):
            assert await status_of(client, path, len(body), body) == status


async def test_the_body_of_a_client_that_left_is_not_kept(client, held):
    under_way = await held.occupy(client, *FLOODS["articles"])
    lane, body = client.app[BATCHER].articles, b" " * 1_000_000
    with keeping_less_than(2 * len(body)):
        for _ in range(4):
            _, writer = await begin(client, "/v1/score", len(body), body)
            await until(lambda: lane._waiting)
            writer.close()
            await until(lambda: not lane._waiting)
    held.released.set()
    assert (await under_way).status == 200
    assert lane._backlog == 0


async def test_a_gpu_that_fails_gives_503_with_the_remedy(client):
    response = await client.post("/v1/score", json=POST | {"id": "huge"})
    assert (response.status, response.headers["Retry-After"]) == (503, "5")
    assert "--device cpu" in (await response.json())["detail"]
