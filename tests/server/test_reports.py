"""Readers' reports."""

import json
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.errors import InputError
from assay_server.app import create_app
from assay_server.moderation.reports import read_report
from assay_store import case_files, decisions, erasure, queue, readers
from assay_store.records import Filter
from tests.callers import token_headers
from tests.cases import ANN, CLAIM, stored
from tests.messages import X_PAGE, X_RETWEET, X_STREAMED
from tests.samples import POST, TWEET

one_database = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
async def report(aiohttp_client, scorer, database):
    client = await aiohttp_client(create_app(scorer, database))

    async def report(body, status=202, **options):
        response = await client.post("/v1/reports", json=body, **options)
        assert response.status == status, await response.text()
        return await response.json()

    return report


def reported(database):
    found = queue.page(database, Filter(lane="reports")).cases
    return [case_files.case_file(database, case.id) for case in found]


@one_database
@pytest.mark.parametrize("message", [POST, TWEET, X_STREAMED])
async def test_a_report_is_scored_by_the_server_and_stored(report, database, scorer, message):
    await report(message | {"comment": "beside", "reader": 1, "verdict": {"score": 0}, "score": 0})
    await report({"item": message, "comment": "around", "reader": 2})
    [file] = reported(database)
    assert [one.comment for one in file.reports] == ["around", "beside"]
    assert file.lead.item.text == POST["text"]
    assert [file.lead.verdict] == scorer.score([file.lead.item])
    assert (file.case.followers, file.record) == (0, None)


async def test_one_reader_counts_once_and_others_count_apart(report, database):
    for again in ({}, {}, {"id": "other"}, {"text": CLAIM.upper()}):
        await report({"text": CLAIM} | again)
    assert reported(database)[0].case.reports == 1
    headers = token_headers(database, "report")
    for reader in ("one", "two", "one", 0):
        await report({"text": CLAIM, "reader": reader}, headers=headers)
    await report({"text": CLAIM}, headers=headers)
    assert reported(database)[0].case.reports == 5


def test_a_readers_key_links_no_two_texts_and_no_two_days(sqlite, monkeypatch):
    keys = {readers.report_key(sqlite, "192.0.2.1", text) for text in (b"a", b"a", b"b")}
    assert len(keys) == 2
    tomorrow = time.time() + 86_401
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert readers.report_key(sqlite, "192.0.2.1", b"a") not in keys


async def test_a_deletion_erases_the_reports_that_claim_its_post(report, database):
    retweet = {"data": X_RETWEET, "includes": X_PAGE["includes"]}
    messages = [TWEET, retweet, {"text": CLAIM, "platform": "x", "id": 17}]
    for reader, message in enumerate(messages):
        await report(message | {"reader": f"r{reader}"})
    assert erasure.delete_posts(database, ["x:17"]) == len(messages)
    await report(TWEET)
    assert reported(database) == []


@one_database
async def test_the_answer_tells_nothing_of_the_case(report, database):
    decisions.decide(database, ANN, stored(database), "misinformation")
    erasure.delete_posts(database, ["x:17"])
    for body in ({"text": "Nobody has seen this"}, {"text": CLAIM}, {"text": CLAIM}, TWEET):
        assert await report(body) == {"received": True}
    assert queue.counts(database)["disputed"] == 1


@one_database
async def test_a_bad_report_is_refused_with_its_field(report, database):
    for body, status, field in [
        ({"comment": "only"}, 422, "text"),
        ({"text": " "}, 422, "text"),
        ({"item": {"text": 1}}, 422, "item.text"),
        ({"text": CLAIM, "comment": ["a"]}, 422, "comment"),
        ({"text": CLAIM, "comment": "c" * 2_001}, 422, "comment"),
        ({"text": CLAIM, "author": {"description": "d" * 40_000}}, 413, "author"),
        ({"delete": {"status": {"id_str": "17"}}}, 422, "text"),
        (X_PAGE, 422, None),
        ([POST], 422, None),
    ]:
        assert (await report(body, status)).get("field") == field
    assert reported(database) == []


_NAMES = st.sampled_from(["item", "text", "comment", "reader", "id", "user", "data", "author"])
_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_NAMES, inner, max_size=3),
)


@given(st.dictionaries(_NAMES, _VALUES))
def test_any_body_is_a_report_with_a_text_or_a_refusal(body):
    with suppress(InputError):
        post, _ = read_report(json.dumps(body).encode())
        assert post.item.wording.strip()
