import argon2
import pytest
from aiohttp import DummyCookieJar, web

from assay_server.access.policy import Policy
from assay_server.app import create_app
from assay_server.routing import Routes, add_routes
from assay_store.accounts import passwords
from tests import callers


@pytest.fixture
def cheap_hashes(monkeypatch):
    hasher = argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST)
    monkeypatch.setattr(passwords, "_HASHER", hasher)
    monkeypatch.setattr(callers, "_password_hash", lambda: hasher.hash(callers.PASSWORD))


@pytest.fixture
def connect(aiohttp_client, scorer, sqlite, cheap_hashes):
    """A client of a new server. `/reporting` needs the scope `report`, and stores nothing."""

    async def start(database=sqlite, keeps_cookies=True, **policy):
        app, routes = create_app(scorer, database, Policy(**policy)), Routes()

        @routes.raw("POST", "/reporting", "report")
        async def report(request):
            return web.Response()

        add_routes(app, routes)
        return await aiohttp_client(app, cookie_jar=None if keeps_cookies else DummyCookieJar())

    return start


@pytest.fixture
async def client(connect):
    return await connect()
