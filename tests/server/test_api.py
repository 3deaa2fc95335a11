import gzip
import json
import logging

import jsonschema
import msgspec
import pytest
from openapi_spec_validator import validate

from assay import Item, limits
from assay_server.app import create_app
from tests.messages import X_PAGE, X_STREAMED
from tests.samples import PAGE, POST, TWEET


@pytest.fixture
async def client(aiohttp_client, scorer, sqlite):
    return await aiohttp_client(create_app(scorer, sqlite))


async def problem(response, status):
    assert (response.status, response.content_type) == (status, "application/problem+json")
    document = await response.json()
    assert document["status"] == status
    return document


@pytest.mark.parametrize(
    "request_options",
    [
        {"json": POST},
        {"json": TWEET},
        {"json": X_STREAMED},
        {"data": json.dumps(POST)},
        {"data": json.dumps(POST).encode("utf-8-sig")},
        {"data": gzip.compress(json.dumps(POST).encode()), "headers": {"Content-Encoding": "gzip"}},
    ],
)
async def test_a_post_with_an_author_gets_its_verdict(client, scorer, request_options):
    response = await client.post("/v1/score", **request_options)
    [expected] = scorer.score([msgspec.convert(POST, Item)])
    assert await response.read() == msgspec.json.encode(expected)


async def test_a_saved_page_gets_a_verdict(client):
    response = await client.post("/v1/score", data=PAGE, headers={"Content-Type": "text/html"})
    assert (await response.json())["label"] == "clear"


async def test_explain_adds_spans(client):
    verdict = await (await client.post("/v1/score?explain=true", json=POST)).json()
    assert verdict["reasons"][0]["type"] == "wording"
    assert verdict["reasons"][0]["spans"]


async def test_a_bad_item_in_a_batch_costs_no_other_its_verdict(client):
    items = [POST, {"text": "a", "author": {"friends": "x"}}, 7, {"id": "last", "text": "fine"}]
    answer = await (await client.post("/v1/score/batch", json={"items": items})).json()
    assert [verdict and verdict["id"] for verdict in answer["verdicts"]] == [
        "17",
        None,
        None,
        "last",
    ]
    assert [(e["index"], e.get("field")) for e in answer["errors"]] == [
        (1, "author.friends"),
        (2, None),
    ]


async def test_half_an_emoji_costs_no_item_its_verdict(client):
    response = await client.post(
        "/v1/score/batch", json={"items": [POST, {"text": "cut off \ud83d"}]}
    )
    assert [v["label"] for v in (await response.json())["verdicts"]] == ["flagged", "clear"]


async def test_an_empty_batch_has_no_verdicts(client):
    response = await client.post("/v1/score/batch", json={"items": []})
    assert await response.json() == {"verdicts": []}


@pytest.mark.parametrize(
    ("path", "body", "status", "field"),
    [
        ("/v1/score", b"text=hello", 400, None),
        ("/v1/score", b'{"text": "\xff"}', 400, None),
        ("/v1/score", b"{}", 422, "text"),
        ("/v1/score", b'{"limit": {"track": 1}}', 422, "text"),
        pytest.param("/v1/score", json.dumps(X_PAGE).encode(), 422, None, id="two posts"),
        pytest.param(
            "/v1/score/batch?explain=true",
            json.dumps({"items": [POST] * 501}).encode(),
            413,
            "items",
            id="too many to explain",
        ),
        ("/v1/score?explain=maybe", b'{"text": "a"}', 422, "explain"),
        ("/v1/score/batch", b'{"text": "a"}', 422, "items"),
        ("/v1/score/batch", json.dumps({"items": [{}] * 10_001}).encode(), 413, "items"),
        ("/v1/scores", b"{}", 404, None),
        ("/healthz", b"{}", 405, None),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_an_error_is_a_problem_document(client, path, body, status, field):
    assert (await problem(await client.post(path, data=body), status)).get("field") == field


async def test_a_body_that_unpacks_past_the_limit_is_refused(client):
    body = gzip.compress(b" " * (limits.MAX_MESSAGE_BYTES + 1))
    response = await client.post("/v1/score", data=body, headers={"Content-Encoding": "gzip"})
    assert "16 MB" in (await problem(response, 413))["detail"]


async def test_a_failure_logs_no_text(client, scorer, monkeypatch, caplog):
    def fail(items, explain):
        raise RuntimeError(items[0].text)

    monkeypatch.setattr(scorer, "score", fail)
    with caplog.at_level(logging.ERROR):
        assert "miracle" not in str(await problem(await client.post("/v1/score", json=POST), 500))
    assert "RuntimeError" in caplog.text
    assert "miracle" not in caplog.text


async def test_readiness_and_metrics_report_the_model_and_the_work(client, scorer):
    await client.post("/v1/score", json=POST)
    await client.get("/private-address")
    ready = await (await client.get("/readyz")).json()
    assert ready == {"status": "ok", "model": scorer.model, "device": "cpu"}
    metrics = await (await client.get("/metrics")).text()
    assert 'assay_verdicts_total{label="flagged"} 1.0' in metrics
    assert 'assay_expert_runs_total{expert="social"} 1.0' in metrics
    assert 'assay_request_seconds_count{route="/v1/score",status="200"} 1.0' in metrics
    assert "private-address" not in metrics


async def test_the_openapi_document_is_valid_and_describes_real_answers(client):
    document = await (await client.get("/openapi.json")).json()
    validate(document)
    for path, body in [
        ("/v1/score", POST),
        ("/v1/score", {}),
        ("/v1/score/batch", {"items": [POST, {"text": ""}, {}]}),
    ]:
        response = await client.post(f"{path}?explain=true", json=body)
        described = document["paths"][path]["post"]["responses"][str(response.status)]
        schema = described["content"][response.content_type]["schema"]
        jsonschema.validate(await response.json(), schema | {"components": document["components"]})
