"""API tokens, for admins."""

import asyncio
from collections.abc import Sequence

from aiohttp import web
from msgspec import Struct

from assay.errors import InputError
from assay_server.access.forms import MISTAKES, render_form
from assay_server.access.keyring import spread_revocations
from assay_server.routing import CALLER, Routes, from_fields, read_form, redirect
from assay_server.state import DATABASE
from assay_store.accounts import tokens
from assay_store.accounts.records import IssuedToken, NewToken, Token

routes = Routes()


class Tokens(Struct, frozen=True):
    tokens: list[Token]


@routes.api("GET", "/v1/tokens", "admin")
async def list_tokens(request: web.Request) -> Tokens:
    """List the tokens, without their secrets."""
    return Tokens(await asyncio.to_thread(tokens.listed, request.app[DATABASE]))


@routes.api("POST", "/v1/tokens", "admin", status=201)
async def add_token(request: web.Request, body: NewToken) -> IssuedToken:
    """Make a token. Its secret is in this answer, and in no other."""
    who = request[CALLER].actor.name
    return await asyncio.to_thread(tokens.create, request.app[DATABASE], who, body)


@routes.api("DELETE", "/v1/tokens/{name}", "admin")
async def revoke_token(request: web.Request, name: str) -> None:
    """Revoke a token: in this server at once, and in the others within seconds."""
    await asyncio.to_thread(tokens.revoke, request.app[DATABASE], request[CALLER].actor.name, name)
    await spread_revocations(request.app)


@routes.page("GET", "/tokens", "admin")
async def tokens_page(request: web.Request) -> web.Response:
    return await _page(request)


@routes.page("POST", "/tokens", "admin")
async def add_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    name, scopes = form.get("name", ""), form.getall("scopes", [])
    try:
        if not scopes:
            raise InputError("choose at least one", "scopes")
        issued = await add_token(request, from_fields({"name": name, "scopes": scopes}, NewToken))
    except MISTAKES as error:
        return await _page(request, error, name=name, chosen=scopes)
    return await _page(request, issued=issued)


@routes.page("POST", "/tokens/{name}/revoke", "admin")
async def revoke_form(request: web.Request) -> web.Response:
    await revoke_token(request, request.match_info["name"])
    return redirect("/tokens")


async def _page(
    request: web.Request,
    error: Exception | None = None,
    issued: IssuedToken | None = None,
    name: str = "",
    chosen: Sequence[str] = ("score",),
) -> web.Response:
    listed = (await list_tokens(request)).tokens
    return render_form(
        request, "tokens.html", error, tokens=listed, issued=issued, name=name, chosen=chosen
    )
