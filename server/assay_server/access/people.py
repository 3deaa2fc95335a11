"""Accounts, for admins."""

import asyncio
from datetime import datetime

from aiohttp import web
from msgspec import Struct

from assay_server.access.addresses import own_origin
from assay_server.access.forms import MISTAKES, render_form
from assay_server.access.keyring import spread_revocations
from assay_server.routing import CALLER, Routes, from_fields, read_form, redirect
from assay_server.state import DATABASE
from assay_store.accounts import links, people
from assay_store.accounts.records import Account, AccountChange, Link, Role

routes = Routes()


class Accounts(Struct, frozen=True):
    accounts: list[Account]


class NewAccount(Struct, frozen=True):
    name: str
    role: Role = "moderator"


class Invitation(Struct, frozen=True):
    """Whoever opens `url` chooses the account's password. `/v1/setup` takes `key` for the same."""

    name: str | None
    url: str
    key: str
    expires_at: datetime


@routes.api("GET", "/v1/accounts", "admin")
async def list_accounts(request: web.Request) -> Accounts:
    """List the accounts."""
    return Accounts(await asyncio.to_thread(people.everyone, request.app[DATABASE]))


@routes.api("POST", "/v1/accounts", "admin", status=201)
async def add_account(request: web.Request, body: NewAccount) -> Invitation:
    """Add an account, and get the one-time link that sets its password."""
    who = request[CALLER].actor.name
    link = await asyncio.to_thread(people.invite, request.app[DATABASE], who, body.name, body.role)
    return _invitation(request, link)


@routes.api("PATCH", "/v1/accounts/{name}", "admin")
async def change_account(request: web.Request, name: str, body: AccountChange) -> Account:
    """Change an account's role, or disable or enable it."""
    who = request[CALLER].actor.name
    account = await asyncio.to_thread(people.change, request.app[DATABASE], who, name, body)
    await spread_revocations(request.app)
    return account


@routes.api("POST", "/v1/accounts/{name}/reset", "admin")
async def reset_password(request: web.Request, name: str) -> Invitation:
    """End an account's password and sessions, and get a one-time link that sets a new one."""
    who = request[CALLER].actor.name
    link = await asyncio.to_thread(people.reset, request.app[DATABASE], who, name)
    return _invitation(request, link)


@routes.page("GET", "/people", "admin")
async def people_page(request: web.Request) -> web.Response:
    return await _page(request)


@routes.page("POST", "/people", "admin")
async def add_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    try:
        invitation = await add_account(request, from_fields(form, NewAccount))
    except MISTAKES as error:
        return await _page(request, error, name=form.get("name", ""))
    return await _page(request, invitation=invitation)


@routes.page("POST", "/people/{name}", "admin")
async def change_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    form.popall("csrf", None)
    try:
        wanted = from_fields(form, AccountChange)
        account = await change_account(request, request.match_info["name"], wanted)
    except MISTAKES as error:
        return await _page(request, error)
    has_stepped_down = account.name == request[CALLER].actor.name and account.role != "admin"
    return redirect("/" if has_stepped_down else "/people")


@routes.page("POST", "/people/{name}/reset", "admin")
async def reset_form(request: web.Request) -> web.Response:
    try:
        invitation = await reset_password(request, request.match_info["name"])
    except MISTAKES as error:
        return await _page(request, error)
    return await _page(request, invitation=invitation)


def _invitation(request: web.Request, link: Link) -> Invitation:
    return Invitation(link.name, links.url(own_origin(request), link), link.key, link.expires_at)


async def _page(
    request: web.Request,
    error: Exception | None = None,
    invitation: Invitation | None = None,
    name: str = "",
) -> web.Response:
    accounts = (await list_accounts(request)).accounts
    return render_form(
        request, "people.html", error, accounts=accounts, invitation=invitation, name=name
    )
