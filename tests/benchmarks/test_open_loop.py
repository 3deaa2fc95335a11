import asyncio

from aiohttp import web

from benchmarks.speed.open_loop import BROKEN, Schedule, offer


async def test_it_sends_without_waiting_and_counts_every_kind_of_answer(aiohttp_server):
    """The first request is answered only once three later ones have come."""
    seen, others_came = [], asyncio.Event()

    async def answer(request):
        seen.append(body := await request.read())
        if len(seen) > 3:
            others_came.set()
        await others_came.wait()
        if body == b"drop":
            request.transport.abort()
        return web.Response(status=429 if body == b"refuse" else 200, text="x" * 100_000)

    app = web.Application()
    app.router.add_post("/", answer)
    url = str((await aiohttp_server(app)).make_url("/"))
    schedule = Schedule(url, [b"score", b"refuse", b"drop"], 200, 0.5)
    [outcome] = await asyncio.to_thread(offer, schedule)
    counts = {status: len(times) for status, times in outcome.answers.items()}
    expected = {200: b"score", 429: b"refuse", BROKEN: b"drop"}
    assert counts == {status: seen.count(body) for status, body in expected.items()}
    assert outcome.sent <= 100
