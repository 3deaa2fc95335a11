import asyncio
import io

import aiohttp
import pytest

from assay_server.app import create_app
from assay_server.learning import bundles
from assay_server.state import LIVE
from assay_store import decisions, labelled
from assay_store.errors import StoreError
from tests.bundles import model_of, zipped
from tests.callers import session_headers, token_headers
from tests.cases import ANN, CLAIM, stored


@pytest.fixture
async def client(aiohttp_client, small, sqlite):
    return await aiohttp_client(create_app(small, sqlite), headers=token_headers(sqlite, *SCOPES))


SCOPES = "score", "moderate", "admin"


async def answer(request, status=200):
    response = await request
    assert response.status == status, await response.text()
    return await response.json()


async def test_no_request_is_dropped_while_bundles_are_swapped(client, small, contrary):
    upload = client.post("/v1/models", data=io.BytesIO(zipped(contrary)))
    model, seen, is_over = (await answer(upload, 201))["model"], [], False

    async def score():
        while not is_over:
            batch = client.post("/v1/score/batch", json={"items": [{"text": CLAIM}] * 3})
            [one] = {(v["model"], v["label"]) for v in (await answer(batch))["verdicts"]}
            seen.append(one)

    async def until(wanted):
        while not seen or seen[-1][0] != wanted:
            assert not any(task.done() for task in load)
            await asyncio.sleep(0.01)

    load = [asyncio.create_task(score()) for _ in range(16)]
    async with asyncio.timeout(60):
        for _ in range(2):
            await answer(client.post(f"/v1/models/{model}/shadow"))
            await answer(client.post(f"/v1/models/{model}/promote"))
            await until(model)
            await answer(client.post(f"/v1/models/{model}/rollback"))
            await until(small.model)
    is_over = True
    await asyncio.gather(*load)
    assert set(seen) == {(small.model, "flagged"), (model, "clear")}
    client.app[LIVE].save_counts()
    assert (await answer(client.get("/v1/dashboard")))["total"]["scored"] == 3 * len(seen)


async def test_bad_requests_are_refused_by_name(client, first, monkeypatch):
    for body in b"", b"no zip", f'{{"path": "{first}"}}'.encode():
        assert (await answer(client.post("/v1/models", data=body), 422))["field"] == "body"
    for name in "nothing-00000000", "%00", "a" * 500, "%F0%9F%99%82":
        for action in "promote", "shadow", "compare", "rollback":
            await answer(client.post(f"/v1/models/{name}/{action}"), 404)
        await answer(client.delete(f"/v1/models/{name}"), 404)
    for path, field in {
        "/v1/dashboard?period=decade": "period",
        "/v1/dashboard/thresholds?kind=poem": "kind",
        "/v1/dashboard/thresholds?model=%00": "model",
        "/v1/decisions.csv?split=dev": "split",
    }.items():
        assert (await answer(client.get(path), 422))["field"] == field
    await answer(client.get("/v1/dashboard/thresholds"), 404)
    monkeypatch.setattr(bundles, "MAX_BUNDLE_BYTES", 100)
    await answer(client.post("/v1/models", data=b"0" * 101), 413)


async def test_the_pages_render_when_empty_and_refuse_bad_values(client, sqlite, first):
    admin = session_headers(sqlite, "root", "admin")
    for query in "", "?period=day", "?period=year&threshold=0.5&kind=article&model=other":
        page = await client.get(f"/dashboard{query}", headers=admin)
        assert "Nothing was scored" in await page.text()
    for threshold in "nan", "inf", "1e999", "2", "x":
        assert (await client.get(f"/dashboard?threshold={threshold}", headers=admin)).status == 422
    form = {"action": "promote", "model": "<b>" + model_of(first)}
    page = await client.post("/models", data=form, headers=admin)
    assert (page.status, "<b>" in await page.text()) == (404, False)


async def test_examples_and_explanations_are_not_counted(client):
    [case, *_] = (await answer(client.post("/v1/examples"), 201))["case_ids"]
    await answer(client.get(f"/v1/cases/{case}/explanation"))
    client.app[LIVE].save_counts()
    found = await answer(client.get("/v1/dashboard"))
    assert (found["total"]["scored"], found["backlog"]["waiting"]) == (0, 0)


async def test_a_download_that_fails_midway_is_not_taken_for_whole(client, sqlite, monkeypatch):
    decisions.decide(sqlite, ANN, stored(sqlite), "misinformation")
    assert CLAIM in await (await client.get("/v1/decisions.jsonl")).text()
    parts = labelled.parts

    def failing(*args):
        yield from parts(*args)
        raise StoreError("it is down")

    monkeypatch.setattr(labelled, "parts", failing)
    with pytest.raises(aiohttp.ClientPayloadError):
        await (await client.get("/v1/decisions.csv")).read()
