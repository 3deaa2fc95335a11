import asyncio
import sqlite3
from contextlib import closing, contextmanager

import pytest

from assay_server.app import create_app
from assay_store import queue
from assay_store.records import Filter
from tests.callers import session_headers, token_headers
from tests.cases import distinct_text, stored
from tests.samples import PAGE


@contextmanager
def locked(database):
    with closing(sqlite3.connect(database.name, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
async def client(aiohttp_client, scorer, sqlite):
    return await aiohttp_client(create_app(scorer, sqlite))


async def test_writers_that_wait_keep_nobody_from_scoring_or_reading(client, sqlite):
    ann = session_headers(sqlite)
    with locked(sqlite):
        reports = [
            asyncio.ensure_future(client.post("/v1/reports", json={"text": distinct_text(number)}))
            for number in range(50)
        ]
        await asyncio.sleep(0.5)
        page = await client.post("/v1/score", data=PAGE, headers={"Content-Type": "text/html"})
        assert (page.status, (await client.get("/", headers=ann)).status) == (200, 200)
        assert not any(report.done() for report in reports)
    assert {answer.status for answer in await asyncio.gather(*reports)} == {202}


async def test_a_decision_is_stored_though_its_client_leaves_while_it_waits(client, sqlite):
    cases = [stored(sqlite, distinct_text(number)) for number in range(40)]
    options = {"headers": token_headers(sqlite, "moderate"), "json": {"outcome": "satire"}}
    await client.get("/v1/session", headers=options["headers"])
    with locked(sqlite):
        sent = asyncio.gather(*(client.post(f"/v1/cases/{c}/decisions", **options) for c in cases))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(sent, 1.5)
    async with asyncio.timeout(60):
        while queue.page(sqlite, Filter()).cases:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert len(queue.page(sqlite, Filter(outcome="satire")).cases) == 40


async def test_a_server_starts_and_scores_while_another_process_writes(
    aiohttp_client, scorer, sqlite
):
    with locked(sqlite):
        client = await aiohttp_client(create_app(scorer, sqlite))
        assert (await client.post("/v1/score", json={"text": "a post"})).status == 200
