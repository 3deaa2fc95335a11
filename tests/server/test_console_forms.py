"""The console's addresses and forms, with no browser."""

import re
from html import unescape

import pytest

from assay_server.app import create_app
from assay_server.state import LIVE
from assay_store import audit, case_files, decisions, erasure, intake, leases, retention
from assay_store.dashboard.preview import preview
from tests.callers import log_in
from tests.cases import ADMIN, BOB, distinct_text, sighting, stored


@pytest.fixture
async def client(aiohttp_client, scorer, sqlite):
    client = await aiohttp_client(create_app(scorer, sqlite))
    client.session.headers["X-CSRF-Token"] = await log_in(client, sqlite, "root", "admin")
    return client


async def text(client, path, status=200):
    response = await client.get(path)
    assert response.status == status, path
    return await response.text()


def listed(html):
    return [int(case) for case in re.findall(r'class="excerpt"[^>]* href="/cases/(\d+)', html)]


async def test_reports_are_kept_apart_from_flags(client, sqlite):
    reported = stored(sqlite, source="report")
    assert listed(await text(client, "/")) == [reported]
    flagged, later = (stored(sqlite, distinct_text(n), 0.9 - n / 10) for n in range(2))
    assert listed(await text(client, "/")) == [flagged, later]
    assert listed(await text(client, "/?state=open&lane=reports")) == [reported]
    answer = await client.post(f"/cases/{flagged}/skip?state=open&lane=flags", data={"note": "Hm"})
    assert answer.url.path == f"/cases/{later}"
    assert case_files.case_file(sqlite, flagged).notes[0].text == "Hm"


async def test_the_next_page_and_the_export_keep_the_filters(client, sqlite):
    found = intake.store(sqlite, [sighting(distinct_text(n), 0.4 + n / 100) for n in range(55)])
    first = await text(client, "/?state=open&min_score=0.425&since=2020-01-01")
    following, export = (
        unescape(re.search(pattern, first)[1])
        for pattern in (r'rel="next" href="(.*?)"', r'href="(/v1/queue.csv.*?)"')
    )
    assert listed(first) + listed(await text(client, following)) == found[:2:-1]
    assert len((await text(client, export)).splitlines()) == 1 + 52


async def test_changing_a_decision_leads_back_to_the_decided(client, sqlite):
    made = decisions.decide(sqlite, BOB, case := stored(sqlite), "satire")
    form = {"outcome": "misinformation", "replaces": made.id}
    answer = await client.post(f"/cases/{case}/decide?state=decided", data=form)
    assert answer.url.path == "/"
    assert "was marked as misinformation" in await answer.text()


async def test_a_link_cannot_offer_the_undo_of_anothers_decision(client, sqlite):
    decisions.decide(sqlite, BOB, case := stored(sqlite), "satire")
    assert "/undo" not in await text(client, f"/?decided={case}")


async def test_the_undo_of_a_case_says_how_many_it_reaches(client, sqlite):
    first, *others = [stored(sqlite, distinct_text(n)) for n in range(3)]
    made = decisions.decide_all(sqlite, ADMIN, [first, *others], "satire")
    decisions.decide(sqlite, BOB, others[0], "misinformation", replaces=made.batch + 1)
    assert "Undo it for all 2 cases" in await text(client, f"/cases/{first}")
    assert "Undo this decision" in await text(client, f"/cases/{others[0]}")


async def test_an_admin_ends_a_lease_only_on_purpose(client, sqlite):
    leases.hold(sqlite, BOB, case := stored(sqlite))
    for step, holder in (("leave", "bob"), ("take", "root")):
        await client.post(f"/cases/{case}/{step}")
        assert case_files.case_file(sqlite, case).case.holder == holder


async def test_an_escalated_case_offers_a_moderator_no_decision(client, sqlite):
    decisions.decide(sqlite, ADMIN, case := stored(sqlite), "escalate")
    assert 'name="outcome"' in await text(client, f"/cases/{case}")
    await log_in(client, sqlite, "ann")
    assert 'name="outcome"' not in await text(client, f"/cases/{case}")
    assert "/next" not in await text(client, "/?state=escalated")


async def test_a_case_that_is_erased_meanwhile_gives_the_note_back(client, sqlite):
    case = stored(sqlite, key="x:1")
    erasure.delete_posts(sqlite, ["x:1"])
    answer = await client.post(f"/cases/{case}/decide", data={"outcome": "satire", "note": "Mine"})
    assert answer.status == 409
    assert "Mine</textarea>" in await answer.text()
    assert "garlic" not in await text(client, f"/cases/{case}?marks=true")
    assert listed(await text(client, "/?state=erased")) == [case]


async def test_retention_changes_only_once_it_is_confirmed(client, sqlite):
    assert "erases <strong>0 items" in await text(client, "/settings?days=30")
    assert retention.days(sqlite) is None
    for form, days in (({"days": "30"}, 30), ({"days": ""}, 30), ({"forever": "true"}, None)):
        await client.post("/settings", data=form)
        assert retention.days(sqlite) == days


async def test_a_bad_address_is_explained(client, sqlite):
    case = stored(sqlite)
    for path in ("/", "/bulk", f"/cases/{case}"):
        assert "min_score" in await text(client, f"{path}?min_score=nan", 422)
        assert "since" in await text(client, f"{path}?since=2026-13-45", 422)
        await text(client, f"{path}?q=garlic%00%ff&author=%ed%a0%80&every=true")
    assert "too common" in await text(client, "/?q=the", 422)
    await text(client, f"/bulk?case={10**30}", 422)
    await text(client, f"/?decided={10**30}", 422)


async def test_a_step_after_the_session_ended_says_so_and_leads_back(client, sqlite):
    case = stored(sqlite)
    client.session.cookie_jar.clear()
    headers = {"Referer": str(client.make_url(f"/cases/{case}?state=open"))}
    answer = await client.post(f"/cases/{case}/decide", data={"outcome": "satire"}, headers=headers)
    assert (answer.url.path, answer.url.query["next"]) == ("/login", f"/cases/{case}?state=open")
    assert "was not saved" in await answer.text()


@pytest.mark.parametrize(
    ("path", "action"),
    [
        ("queue.csv", "export_cases"),
        ("audit.csv", "export_audit"),
        ("decisions.jsonl", "export_decisions"),
    ],
)
async def test_each_export_is_in_the_audit_log_once(client, sqlite, path, action):
    assert (await client.head(f"/v1/{path}")).status == 200
    await text(client, f"/v1/{path}")
    assert [e.who for e in audit.entries(sqlite, audit.AuditFilter(action=action))] == ["root"]


async def test_the_consoles_own_scoring_and_reports_are_not_counted_as_traffic(client, sqlite):
    for path, body in {"/check": "data", "/v1/reports": "json", "/v1/score": "json"}.items():
        assert (await client.post(path, **{body: {"text": "Garlic cures the virus"}})).ok
    client.app[LIVE].save_counts()
    found = preview(sqlite, "week", "post")
    assert (found.items, found.today.flags_a_day) == (1, 1)
