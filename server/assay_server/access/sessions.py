"""Logging in and out."""

import asyncio
import re

from aiohttp import web
from msgspec import Struct

from assay_server.access import addresses, cookies
from assay_server.access.forms import MISTAKES, render_form
from assay_server.access.guard import session_caller
from assay_server.access.hashing import with_argon2
from assay_server.routing import CALLER, Caller, Routes, Scope, from_fields, read_form, redirect
from assay_server.state import DATABASE
from assay_store.accounts import logins, sessions
from assay_store.accounts.records import SCOPES, Login
from assay_store.errors import ForbiddenError

routes = Routes()

# A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,4000}")


class Credentials(Struct, frozen=True):
    name: str
    password: str


class Session(Struct, frozen=True):
    """Send `csrf` as `X-CSRF-Token` with every request but a GET. A token has none."""

    name: str
    scopes: list[Scope]
    csrf: str | None


def safe_next(target: str) -> str:
    return target if _OWN_PATH.fullmatch(target) else "/"


def begin(request: web.Request, login: Login) -> Session:
    cookies.keep_login(request, login)
    return _described(session_caller(login.account, login.session))


def require_session(request: web.Request) -> None:
    if request[CALLER].csrf is None:
        raise ForbiddenError("this is for a person who has logged in, and not for a token")


@routes.api("POST", "/v1/session", "nothing")
async def log_in(request: web.Request, body: Credentials) -> Session:
    """Log in. The answer sets the session's cookie."""
    database, device = request.app[DATABASE], cookies.read(request, "device")
    address = addresses.client(request)
    login = await with_argon2(request, logins.log_in, body.name, body.password, address, device)
    if earlier := cookies.read(request, "session"):
        await asyncio.to_thread(sessions.end, database, earlier)
    return begin(request, login)


@routes.api("GET", "/v1/session", "moderate")
async def who_is_calling(request: web.Request) -> Session:
    """The caller's name and scopes."""
    return _described(request[CALLER])


@routes.api("DELETE", "/v1/session", "moderate")
async def log_out(request: web.Request) -> None:
    """Log out."""
    require_session(request)
    await asyncio.to_thread(sessions.end, request.app[DATABASE], cookies.read(request, "session"))
    cookies.write(request, "session", "", seconds=0)


@routes.page("GET", "/login", "nothing")
async def login_page(request: web.Request) -> web.Response:
    return render_form(
        request, "login.html", name="", next=safe_next(request.query.get("next", ""))
    )


@routes.page("POST", "/login", "nothing")
async def login_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    target = safe_next(form.get("next", ""))
    try:
        await log_in(request, from_fields(form, Credentials))
    except MISTAKES as error:
        return render_form(request, "login.html", error, name=form.get("name", ""), next=target)
    return redirect(target)


@routes.page("POST", "/logout", "moderate")
async def logout_form(request: web.Request) -> web.Response:
    await log_out(request)
    return redirect("/login")


def _described(caller: Caller) -> Session:
    return Session(caller.actor.name, [s for s in SCOPES if s in caller.scopes], caller.csrf)
