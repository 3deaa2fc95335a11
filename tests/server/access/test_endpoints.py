import asyncio
import re
import threading
from ipaddress import ip_network
from urllib.parse import urljoin

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from assay import limits
from assay_server.access.hashing import Hashing
from assay_server.access.sessions import safe_next
from assay_server.lanes import OverloadedError
from assay_store.accounts import links
from tests.callers import PASSWORD, account, log_in, session_headers, token_headers

ANN = {"name": "ann", "password": PASSWORD}
NEW_PASSWORD = "seven quiet lanterns"


async def form_token(client, path="/login"):
    return re.search(r'name="csrf" value="(\w+)"', await (await client.get(path)).text())[1]


async def test_a_program_can_set_up_a_server_and_its_people(client, sqlite):
    async def call(method, path, body=None, status=200):
        response = await client.request(method, path, json=body, headers=headers)
        assert response.status == status, await response.text()
        return await response.json() if status != 204 else None

    headers, first = {}, {"key": links.for_first_admin(sqlite).key, **ANN}
    headers = {"X-CSRF-Token": (await call("POST", "/v1/setup", first))["csrf"]}
    await call("POST", "/v1/setup", first | {"name": "eve"}, 403)
    issued = await call("POST", "/v1/tokens", {"name": "ops", "scopes": ["admin"]}, 201)
    assert issued["secret"] not in str(await call("GET", "/v1/tokens"))
    await call("DELETE", "/v1/session", status=204)
    await call("GET", "/v1/session", status=401)

    headers = {"Authorization": f"Bearer {issued['secret']}"}
    invitation = await call("POST", "/v1/accounts", {"name": "Zoë"}, 201)
    assert invitation["url"] == str(client.make_url(f"/setup?key={invitation['key']}"))
    assert (await call("PATCH", "/v1/accounts/zoë", {"role": "admin"}))["role"] == "admin"
    await call("PATCH", "/v1/accounts/ann", {"is_disabled": True}, 409)
    key = (await call("POST", "/v1/accounts/Zoë/reset"))["key"]
    await call("POST", "/v1/setup", {"key": invitation["key"], "password": PASSWORD}, 403)
    assert (await call("POST", "/v1/setup", {"key": key, "password": PASSWORD}))["name"] == "Zoë"
    await call("DELETE", "/v1/tokens/ops", status=204)
    await call("GET", "/v1/accounts", status=401)


async def test_a_new_password_ends_every_other_session(connect, sqlite):
    client, elsewhere = await connect(keeps_cookies=False), session_headers(sqlite)
    here, change = session_headers(sqlite), {"password": PASSWORD, "new_password": NEW_PASSWORD}
    path = "/v1/account/password"
    wrong = await client.post(path, json=change | {"password": "guess"}, headers=here)
    assert (wrong.status, (await wrong.json())["field"]) == (422, "password")
    by_token = await client.post(path, json=change, headers=token_headers(sqlite, "moderate"))
    assert by_token.status == 403
    cookie = (await client.post(path, json=change, headers=here)).cookies["assay_session"]
    renewed = {"Cookie": f"assay_session={cookie.value}"}
    for headers, status in [(elsewhere, 401), (here, 401), (renewed, 200)]:
        assert (await client.get("/v1/session", headers=headers)).status == status
    assert (await client.post("/v1/session", json=ANN)).status == 401
    assert (await client.post("/v1/session", json=ANN | {"password": NEW_PASSWORD})).status == 200


async def test_cookies_are_secure_over_https(connect, sqlite):
    account(sqlite)
    plain = await connect(keeps_cookies=False)
    proxied = await connect(keeps_cookies=False, trusted_proxies=(ip_network("127.0.0.1"),))
    for client, headers, name, is_secure in [
        (plain, {"X-Forwarded-Proto": "https"}, "assay_session", False),
        (plain, {"Host": "a.example", "Origin": "https://a.example"}, "assay_session", True),
        (proxied, {"X-Forwarded-Proto": "https"}, "__Host-assay_session", True),
    ]:
        cookie = (await client.post("/v1/session", json=ANN, headers=headers)).cookies[name]
        assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
        assert bool(cookie["secure"]) == is_secure
        headers["Cookie"] = f"{name}={cookie.value}"
        assert (await client.get("/v1/session", headers=headers)).status == 200


async def test_the_forms_that_need_no_login_refuse_another_site(client, sqlite):
    key = links.for_first_admin(sqlite).key
    for path in ("/setup", "/login"):
        fields = {"key": key, "next": "/account", **ANN}
        assert (await client.post(path, data=fields)).status == 403
        fields["csrf"] = await form_token(client)
        for headers in ({"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}):
            assert (await client.post(path, data=fields, headers=headers)).status == 403
            assert (await client.post("/v1/session", json=ANN, headers=headers)).status == 403
        assert (await client.post(path, data=fields, allow_redirects=False)).status == 303


async def test_guesses_are_counted_across_servers_and_spare_a_known_browser(connect, sqlite):
    account(sqlite)
    known, first, second = [await connect() for _ in range(3)]
    assert (await known.post("/v1/session", json=ANN)).status == 200
    guess = ANN | {"password": "guess"}
    answers = await asyncio.gather(
        *(c.post("/v1/session", json=guess) for c in [first, second] * 4)
    )
    assert sorted(answer.status for answer in answers) == [401] * 5 + [429] * 3
    refused = await first.post("/login", data=ANN | {"csrf": await form_token(first)})
    assert (refused.status, refused.content_type) == (429, "text/html")
    assert 1 <= int(refused.headers["Retry-After"]) <= 60
    assert (await known.post("/v1/session", json=ANN)).status == 200


async def test_one_address_cannot_take_every_place_in_the_line_for_argon2():
    hashing, released = Hashing(), threading.Event()
    flood = [hashing.run("a", released.wait) for _ in range(limits.MAX_WAITING_LOGINS)]
    everyone = asyncio.gather(*flood, hashing.run("b", released.wait), return_exceptions=True)
    await asyncio.sleep(0)
    released.set()
    *flooded, other = await everyone
    assert flooded.count(True) == limits.MAX_WAITING_LOGINS_PER_ADDRESS
    assert isinstance(flooded[-1], OverloadedError)
    assert other is True


@given(st.text("/\\\t\n .:@a%") | st.text())
@example("//other.example")
@example("/\\other.example")
@example("/\t/other.example")
@example("https://other.example")
@example("/a\r\nSet-Cookie: x")
def test_a_login_never_leads_to_another_site(target):
    location = safe_next(target)
    assert location.isprintable()
    assert urljoin("http://own/", location.replace("\\", "/")).startswith("http://own/")


async def test_a_link_stays_out_of_the_referer_and_survives_being_opened(client, sqlite):
    path = f"/setup?key={links.for_first_admin(sqlite).key}"
    for _ in range(2):
        response = await client.get(path)
        assert (response.status, response.headers["Referrer-Policy"]) == (200, "strict-origin")


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_bad_input_is_refused_and_stays_text(connect, database):
    client = await connect(database)
    csrf = {"X-CSRF-Token": await log_in(client, database, "root", "admin")}
    for value in ("\x00", "\ud83d", "<b>x</b>", "x" * 3000, 7, None, ["x"]):
        for method, path, body in [
            ("POST", "/v1/session", {"name": value, "password": value}),
            ("POST", "/v1/setup", {"key": value, "name": value, "password": PASSWORD}),
            ("POST", "/v1/accounts", {"name": value}),
            ("PATCH", "/v1/accounts/%00", {"role": value}),
            ("PATCH", "/v1/accounts/root", {"disabled": value}),
            ("POST", "/v1/tokens", {"name": value, "scopes": ["score"]}),
            ("POST", "/v1/tokens", {"name": "fine", "scopes": [value]}),
            ("DELETE", "/v1/tokens/%00", None),
        ]:
            response = await client.request(method, path, json=body, headers=csrf)
            assert 400 <= response.status < 500, (path, value)
    hostile = {"name": '"><script>', "scopes": "score", "password": "x", "next": '/"><script>'}
    for path, headers in [("/people", csrf), ("/tokens", csrf), ("/login", {})]:
        fields = hostile | {"csrf": await form_token(client)}
        page = await (await client.post(path, data=fields, headers=headers)).text()
        assert "&#34;&gt;&lt;script&gt;" in page
        assert '"><script>' not in page
    for kind, body in [
        ("application/x-www-form-urlencoded", b"csrf=\xff"),
        ("application/x-www-form-urlencoded; charset=none", b"csrf=x"),
        ("multipart/form-data", b"x"),
        ("multipart/form-data; boundary=b", b"--b\r\nbroken\r\n\r\nx\r\n--b--"),
        ("multipart/form-data; boundary=b", b"--b\r\n\r\nx\r\n--b--"),
    ]:
        for path in ("/login", "/people"):
            response = await client.post(path, data=body, headers={"Content-Type": kind})
            assert 400 <= response.status < 500, (path, kind)
