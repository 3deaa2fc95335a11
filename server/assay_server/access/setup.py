"""Where a one-time link leads: creating the first admin, or choosing an account's password."""

import asyncio

from aiohttp import web
from msgspec import Struct

from assay_server.access.forms import MISTAKES, check_repeated, render_form
from assay_server.access.hashing import with_argon2
from assay_server.access.sessions import Session, begin
from assay_server.routing import Routes, from_fields, read_form, redirect
from assay_server.state import DATABASE
from assay_store.accounts import links

routes = Routes()


class Setup(Struct, frozen=True):
    """`key` is from the link. Only the first admin gives a `name`."""

    key: str
    password: str
    name: str | None = None


@routes.api("POST", "/v1/setup", "nothing")
async def use_link(request: web.Request, body: Setup) -> Session:
    """Use a one-time link to choose a password, and log in."""
    login = await with_argon2(request, links.redeem, body.key, body.name, body.password)
    return begin(request, login)


@routes.page("GET", "/setup", "nothing")
async def setup_page(request: web.Request) -> web.Response:
    """Opening a link does not use it up: mail scanners and chat previews open links too."""
    return await _page(request, request.query.get("key", ""))


@routes.page("POST", "/setup", "nothing")
async def setup_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    try:
        check_repeated(form, "password")
        await use_link(request, from_fields(form, Setup))
    except MISTAKES as error:
        return await _page(request, form.get("key", ""), form.get("name", ""), error)
    return redirect("/")


async def _page(
    request: web.Request, key: str, name: str = "", error: Exception | None = None
) -> web.Response:
    account = await asyncio.to_thread(links.account_of, request.app[DATABASE], key)
    return render_form(request, "setup.html", error, key=key, account=account, name=name)
