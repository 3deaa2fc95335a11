"""The moderation API."""

import csv
import io
import time

import jsonschema
import pytest
import sqlalchemy as sql
from openapi_spec_validator import validate

from assay_server.app import create_app
from assay_server.moderation import downloads
from assay_server.routing import ROUTES
from assay_store import intake, retention
from assay_store.tables import cases, items
from tests.callers import session_headers
from tests.cases import CLAIM, distinct_text, sighting, stored


class Api:
    """It checks each answer against the OpenAPI document."""

    def __init__(self, client, document, headers):
        self.client, self.document, self.headers = client, document, headers

    def speaking_for(self, database, name, role="moderator"):
        return Api(self.client, self.document, session_headers(database, name, role))

    async def __call__(self, method, path, body=None, *, status=None, **values):
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
        response = await self.client.request(
            method, path.format(**values), json=body, params=query, headers=self.headers
        )
        assert response.status == status if status else response.ok, await response.text()
        operation = self.document["paths"][path][method.lower()]
        assert query.keys() <= {one["name"] for one in operation.get("parameters", ())}
        described = operation["responses"]
        described = described.get(str(response.status)) or (status and described["default"])
        if response.status == 204:
            assert "content" not in described
            return None
        schema = described["content"][response.content_type]["schema"]
        if response.content_type == "text/csv":
            return list(csv.DictReader(io.StringIO((await response.read()).decode("utf-8-sig"))))
        schema = schema | {"components": self.document["components"]}
        jsonschema.Draft202012Validator(schema).validate(answer := await response.json())
        return answer


@pytest.fixture
async def api(aiohttp_client, scorer, database):
    client = await aiohttp_client(create_app(scorer, database))
    document = await (await client.get("/openapi.json")).json()
    return Api(client, document, session_headers(database, "root", "admin"))


one_database = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def ids(page):
    return [case["id"] for case in page["cases"]]


@one_database
async def test_openapi_describes_every_endpoint_and_who_may_call_it(api):
    validate(api.document)
    declared = [route for route in api.client.app[ROUTES].values() if not route.is_page]
    assert sum(map(len, api.document["paths"].values())) == len(declared)
    for route in declared:
        operation = api.document["paths"][route.path][route.method.lower()]
        assert operation["summary"]
        assert ({"token": [route.need]} in operation["security"]) == (route.need != "nothing")
        assert ("requestBody" in operation) >= ("body" in (route.types or {}))


async def test_the_queue_is_filtered_searched_and_paged(api, database):
    low, high, middle = (
        stored(database, distinct_text(n), s) for n, s in enumerate((0.5, 0.9, 0.7))
    )
    reported = stored(database, source="report", author="sam")
    first = await api("GET", "/v1/queue", lane="flags", limit=2)
    rest = await api("GET", "/v1/queue", lane="flags", after=first["next"])
    assert (ids(first), ids(rest), rest["next"]) == ([high, middle], [low], None)
    assert ids(await api("GET", "/v1/queue", max_score=0.6)) == [low]
    assert ids(await api("GET", "/v1/queue", q="GARLIC cure\0")) == [reported]
    counts = await api("GET", "/v1/queue/counts")
    assert counts == {"flags": 3, "reports": 1, "escalated": 0, "disputed": 0}


async def test_two_moderators_never_share_a_case(api, database):
    first, second = stored(database, distinct_text(1), 0.9), stored(database, distinct_text(2), 0.8)
    ann, bob = (api.speaking_for(database, name) for name in ("ann", "bob"))
    assert (await ann("GET", "/v1/cases/{case_id}", case_id=first))["case"]["holder"] is None
    assert (await ann("POST", "/v1/queue/next"))["case"]["id"] == first
    assert (await bob("POST", "/v1/queue/next"))["case"]["id"] == second
    refusal = await bob("PUT", "/v1/cases/{case_id}/lease", case_id=first, status=409)
    assert "ann holds" in refusal["detail"]
    await ann("POST", "/v1/cases/{case_id}/skip", case_id=first)
    assert await ann("POST", "/v1/queue/next") == {"case": None}
    assert (await bob("PUT", "/v1/cases/{case_id}/lease", case_id=first))["holder"] == "bob"
    await bob("DELETE", "/v1/cases/{case_id}/lease", case_id=first)
    assert await ann("DELETE", "/v1/queue/skips") == {"skips": 1}
    assert (await ann("POST", "/v1/queue/next"))["case"]["id"] == first


async def test_a_decision_and_its_undo_reach_the_very_next_score(api, database):
    async def is_ruled(text):
        verdict = await api("POST", "/v1/score", {"text": text})
        return "moderator" in [reason["type"] for reason in verdict["reasons"]]

    case, path = stored(database), "/v1/cases/{case_id}/decisions"
    stored(database, other := f"{CLAIM} today")
    first = await api("POST", path, {"outcome": "satire", "note": "A\0joke"}, case_id=case)
    assert (await is_ruled(CLAIM.upper()), await is_ruled(other)) == (True, False)
    await api("POST", "/v1/cases/{case_id}/notes", {"note": "Or not"}, case_id=case)
    file = await api("GET", "/v1/cases/{case_id}", case_id=case)
    assert [note["text"] for note in file["notes"]] == ["Or not", "A\0joke"]

    body = {"outcome": "misinformation", "wordings": [one["id"] for one in file["wordings"]]}
    await api("POST", path, body, case_id=case, status=409)
    second = await api("POST", path, body | {"replaces": first["id"]}, case_id=case)
    assert await is_ruled(other)
    for decision in (second, first):
        undone = await api("POST", "/v1/decisions/{batch}/undo", batch=decision["batch"])
        assert undone == {"case_ids": [case]}
    assert not await is_ruled(CLAIM)


async def test_bulk_decides_the_cases_that_were_counted(api, database):
    held, free = (stored(database, distinct_text(n)) for n in range(2))
    selection = await api("GET", "/v1/bulk", min_score=0.5)
    late = stored(database)
    await api.speaking_for(database, "bob")("PUT", "/v1/cases/{case_id}/lease", case_id=held)
    bulk = await api("POST", "/v1/bulk", {"case_ids": selection["case_ids"], "outcome": "satire"})
    assert (selection["count"], bulk["decided"], [*bulk["passed_over"]]) == (2, [free], [str(held)])
    assert set(ids(await api("GET", "/v1/queue"))) == {held, late}


@one_database
async def test_an_explanation_says_when_the_model_has_changed(api, database, scorer):
    old, new = sighting(), sighting("The vaccine is a hoax and doctors hide the miracle cure!")
    found = intake.store(database, [old, new._replace(verdict=scorer.score([new.item])[0])])
    answers = [await api("GET", "/v1/cases/{case_id}/explanation", case_id=case) for case in found]
    assert [answer["has_model_changed"] for answer in answers] == [True, False]
    assert answers[1]["verdict"]["reasons"][0]["spans"]


async def test_the_log_and_the_queue_are_exported_whole(api, database, monkeypatch):
    monkeypatch.setattr(downloads, "_AT_ONCE", 2)
    found = [stored(database, f"@{distinct_text(n)};=1\n+2") for n in range(5)]
    await api("POST", "/v1/bulk", {"case_ids": found, "outcome": "satire"})
    rows = await api("GET", "/v1/queue.csv", state="decided")
    assert [row["excerpt"] for row in rows[::-1]] == [
        f"'@{distinct_text(n)};=1\n+2" for n in range(5)
    ]
    first = await api("GET", "/v1/audit", action="decide", limit=3)
    rest = await api("GET", "/v1/audit", action="decide", limit=2, before=first["next"])
    entries = first["entries"] + rest["entries"]
    assert rest["next"] is None
    assert {(entry["who"], entry["model"]) for entry in entries} == {("root", "test-0000")}
    rows = await api("GET", "/v1/audit.csv", action="decide")
    assert [int(row["case_id"]) for row in rows] == [e["case_id"] for e in entries] == found[::-1]
    assert len(await api("GET", "/v1/audit.csv", limit=3)) == 3


async def test_the_preview_of_a_retention_counts_what_it_erases(api, database):
    stored(database), stored(database, distinct_text(1))
    with database.writing() as connection:
        connection.execute(sql.update(items).values(stored_at=time.time() - 3 * 86_400))
        connection.execute(sql.update(cases).values(opened_at=time.time() - 3 * 86_400))
    kept = stored(database)
    assert await api("GET", "/v1/retention/preview", days=4) == {"items": 0, "undecided_cases": 0}
    assert await api("GET", "/v1/retention/preview", days=2) == {"items": 2, "undecided_cases": 1}
    await api("PUT", "/v1/retention", {"days": 2})
    assert await api("GET", "/v1/retention") == {"days": 2}
    assert retention.expire(database) == 2
    assert ids(await api("GET", "/v1/queue")) == [kept]


async def test_examples_leave_no_case_behind_and_touch_no_real_one(api, database):
    added = (await api("POST", "/v1/examples"))["case_ids"]
    file = await api("GET", "/v1/cases/{case_id}", case_id=added[0])
    real = stored(database, file["lead"]["item"]["text"])
    await api("POST", "/v1/bulk", {"case_ids": [added[0], real], "outcome": "satire"})
    assert await api("DELETE", "/v1/examples") == {"cases": len(added)}
    assert ids(await api("GET", "/v1/queue")) == []
    assert ids(await api("GET", "/v1/queue", state="decided")) == [real]
    await api("POST", "/v1/examples")
    again = (await api("GET", "/v1/queue"))["cases"]
    assert [case["is_example"] for case in again] == [True] * len(added)


async def test_bad_input_is_refused_with_its_field(api, database):
    case, decide = {"case_id": stored(database)}, "/v1/cases/{case_id}/decisions"
    for method, path, body, values, status, field in [
        ("GET", "/v1/queue", None, {"min_score": "nan"}, 422, "min_score"),
        ("GET", "/v1/queue", None, {"limit": 10**30}, 422, "limit"),
        ("GET", "/v1/queue", None, {"after": "1_\0"}, 422, "after"),
        ("GET", "/v1/queue", None, {"since": "yesterday"}, 422, "since"),
        ("GET", "/v1/queue.csv", None, {"q": "the"}, 422, "q"),
        ("GET", "/v1/audit", None, {"who": "\0"}, 422, "who"),
        ("GET", "/v1/cases/{case_id}", None, {"case_id": 10**30}, 404, None),
        ("POST", decide, {"outcome": "true"}, case, 422, "outcome"),
        ("POST", decide, {"outcome": "satire", "wordings": ["?"]}, case, 422, "wordings"),
        ("POST", decide, {"outcome": "satire", "note": "n" * 5_001}, case, 413, "note"),
        ("POST", "/v1/cases/{case_id}/notes", {"note": " "}, case, 422, "note"),
        ("POST", "/v1/bulk", {"case_ids": [2**64], "outcome": "satire"}, {}, 422, "case_ids[0]"),
        ("POST", "/v1/bulk", {"case_ids": [1] * 1_001, "outcome": "satire"}, {}, 413, "case_ids"),
        ("PUT", "/v1/retention", {}, {}, 422, "days"),
        ("PUT", "/v1/retention", {"days": 0}, {}, 422, "days"),
    ]:
        assert (await api(method, path, body, status=status, **values)).get("field") == field
    assert (await api("GET", "/v1/cases/{case_id}", **case))["history"] == []
