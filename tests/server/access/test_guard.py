import asyncio
import contextlib
from ipaddress import ip_network
from unittest import mock

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request
from hypothesis import given
from hypothesis import strategies as st

from assay import limits
from assay_server.access import addresses, loopback
from assay_server.access.policy import POLICY, Policy
from assay_server.access.report_limit import ReportLimit
from assay_store.accounts import tokens
from assay_store.accounts.errors import ThrottledError, UnauthorizedError
from assay_store.accounts.records import COMMAND_LINE
from assay_store.errors import StoreError
from tests.callers import log_in, token_headers
from tests.samples import POST

PROXIES = (ip_network("127.0.0.1"), ip_network("10.0.0.0/8"))
LOCAL_STATUSES = [
    ({}, 200),
    *(({"Host": host}, 200) for host in ("localhost", "LOCALHOST.:80", "[::1]:80", "127.0.0.2")),
    ({"Origin": "chrome-extension://abcdefghijklmnop"}, 200),
    ({"Origin": "moz-extension://0f3c", "Cookie": "assay_session=stale"}, 200),
    *(
        ({"Host": host}, 403)
        for host in ("rebound.example", "localhost.example", "127.0.0.1.example", "0.0.0.0:80")
    ),
    *(
        ({"Origin": origin}, 403)
        for origin in ("https://page.example", "null", "http://localhost:3000", "file://", "")
    ),
    *(
        ({name: "127.0.0.1"}, 401)
        for name in ("Forwarded", "x-forwarded-for", "X-Forwarded-Proto", "X-Real-IP", "Via")
    ),
    *(({"Authorization": value}, 401) for value in ("Bearer assay_x", "Bearer", "Basic eDp5")),
]


def request_from(peer, headers=None, **policy):
    app, transport = web.Application(), mock.Mock()
    app[POLICY] = Policy(**policy)
    transport.get_extra_info = {"peername": (peer, 50000)}.get
    headers = headers or {"Host": "localhost"}
    return make_mocked_request("GET", "/", headers, app=app, transport=transport)


async def score(client, headers=None):
    return (await client.post("/v1/score", json=POST, headers=headers)).status


async def test_on_loopback_only_programs_and_extensions_need_no_token(client):
    for headers, status in LOCAL_STATUSES:
        assert await score(client, headers) == status, headers
        assert (await client.post("/reporting", headers=headers)).status == status, headers
        assert (await client.get("/metrics", headers=headers)).status == status, headers


@pytest.mark.parametrize("peer", ["127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"])
def test_every_spelling_of_loopback_is_loopback(peer):
    assert loopback.objection(request_from(peer)) is None


@pytest.mark.parametrize("peer", ["192.0.2.1", "::ffff:192.0.2.1", "fe80::1%eth0", "::", ""])
def test_any_other_address_needs_a_token(peer):
    assert isinstance(loopback.objection(request_from(peer)), UnauthorizedError)


@given(st.text() | st.from_regex(r"\[?[0-9a-f:.]{1,12}\]?(:\d+)?", fullmatch=True))
def test_no_name_under_another_domain_is_loopback(text):
    assert not addresses.is_loopback_host(f"{text}.example")
    assert not addresses.is_loopback_host(f"{text}.example:8080")


@pytest.mark.parametrize("policy", [{"require_token": True}, {"trusted_proxies": PROXIES}])
async def test_a_setting_requires_a_token_on_loopback_too(connect, sqlite, policy):
    client = await connect(**policy)
    response = await client.post("/v1/score", json=POST)
    assert (response.status, response.headers["WWW-Authenticate"]) == (401, 'Bearer realm="assay"')
    proxied = {"Host": "assay.example", "X-Forwarded-For": "192.0.2.1"}
    assert await score(client, token_headers(sqlite, "score") | proxied) == 200
    assert await score(client, {"X-CSRF-Token": await log_in(client, sqlite)}) == 200


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.9", "198.51.100.1", "192.0.2.9"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.9", "192.0.2.9"),
        ("::ffff:127.0.0.1", "198.51.100.1, 192.0.2.9:4711, 10.1.1.1", "192.0.2.9"),
        ("127.0.0.1", "198.51.100.1, unknown", "127.0.0.1"),
        ("127.0.0.1", "[2001:db8:0:1:2:3:4:5]:4711", "2001:db8:0:1::/64"),
    ],
)
def test_only_a_trusted_proxy_can_name_the_client(peer, forwarded, expected):
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = request_from(peer, headers, trusted_proxies=PROXIES)
    assert addresses.client(request) == expected
    assert addresses.is_https(request) == (peer != "192.0.2.9")
    by_default = request_from("127.0.0.1", headers)
    assert (addresses.client(by_default), addresses.is_https(by_default)) == ("127.0.0.1", False)


async def test_scoring_goes_on_while_the_database_is_down(client, sqlite, monkeypatch):
    headers = token_headers(sqlite, "score")
    await log_in(client, sqlite)
    assert await score(client, headers) == 200
    for name in ("reading", "writing"):
        monkeypatch.setattr(sqlite, name, mock.Mock(side_effect=StoreError("it is down")))
    assert await score(client) == await score(client, headers) == 200
    assert await score(client, {"Authorization": "Bearer assay_wrong"}) == 401
    assert (await client.get("/account")).status == 503
    assert await score(client, headers) == 200


async def test_a_revocation_reaches_a_server_that_did_not_make_it(connect, database):
    client, headers = await connect(database), token_headers(database, "score", name="feed")
    assert await score(client, headers) == 200
    tokens.revoke(database, COMMAND_LINE, "feed")
    async with asyncio.timeout(30):
        while (status := await score(client, headers)) == 200:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert status == 401


async def test_wrong_tokens_that_arrive_together_share_their_queries(client, monkeypatch):
    monkeypatch.setattr(tokens, "valid", looks := mock.Mock(wraps=tokens.valid))
    wrong = [score(client, {"Authorization": f"Bearer assay_{number}"}) for number in range(80)]
    assert set(await asyncio.gather(*wrong)) == {401}
    assert looks.call_count < 40


async def test_reports_are_limited_for_each_token_and_address(connect, sqlite):
    client = await connect(reports_per_minute=2)
    for headers in (None, token_headers(sqlite, "report"), token_headers(sqlite, "report")):
        answers = [await client.post("/reporting", headers=headers) for _ in range(3)]
        assert [answer.status for answer in answers] == [200, 200, 429]
        assert 1 <= int(answers[-1].headers["Retry-After"]) <= 30
    assert await score(client) == 200


@given(st.lists(st.floats(0, 30), max_size=60), st.integers(1, 20))
def test_no_run_of_reports_beats_the_limit(gaps, per_minute):
    """The reporter waits as long as it is told to, and that is always enough."""
    limit, now = ReportLimit(per_minute), 0
    for gap in gaps:
        now += gap
        try:
            limit.spend("one", now)
        except ThrottledError as error:
            limit.spend("one", now := now + error.seconds + 1e-6)
    assert len(gaps) <= per_minute * (1 + now / 60) + 1e-6


def test_the_limit_forgets_the_quiet_and_not_the_one_who_floods(monkeypatch):
    monkeypatch.setattr(limits, "MAX_REPORTERS", 3)
    limit = ReportLimit(1)
    limit.spend("flood", 0)
    for number in range(10):
        limit.spend(str(number), 0)
        with pytest.raises(ThrottledError):
            limit.spend("flood", 0)
    limit.spend("0", 0)


@pytest.mark.parametrize(
    ("path", "status"), [("/v1/score", b"401"), ("/v1/session", b"413"), ("/nowhere", b"404")]
)
async def test_a_strangers_large_body_is_not_read(connect, path, status):
    client = await connect(require_token=True)
    reader, writer = await asyncio.open_connection(client.host, client.port)
    size, piece, sent = limits.MAX_MESSAGE_BYTES, b" " * 65536, 0
    writer.write(f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {size}\r\n\r\n".encode())
    first_line = asyncio.create_task(reader.readline())
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while sent < size:
            writer.write(piece)
            await writer.drain()
            sent += len(piece)
    assert (await first_line).split()[1] == status
    # The kernel's buffers take a few megabytes.
    assert sent < size


async def test_every_kind_of_response_has_security_headers(client):
    for path in ("/healthz", "/static/page.css", "/login", "/account", "/v1/tokens", "/nowhere"):
        headers = (await client.get(path, allow_redirects=False)).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"], path
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Cache-Control"] == ("no-cache" if "static" in path else "no-store")
        assert "Access-Control-Allow-Origin" not in headers


async def test_an_error_is_a_page_for_a_person_and_a_document_for_a_program(client, sqlite):
    await log_in(client, sqlite)
    for path, accept, expected in [
        ("/people", "*/*", (403, "text/html")),
        ("/v1/accounts", "text/html", (403, "application/problem+json")),
        ("/nowhere", "text/html", (404, "text/html")),
        ("/nowhere", "*/*", (404, "application/problem+json")),
    ]:
        response = await client.get(path, headers={"Accept": accept})
        assert (response.status, response.content_type) == expected
