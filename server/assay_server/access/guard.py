"""Lets a request through only if its caller has what its route declares."""

import asyncio
from urllib.parse import urlencode

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from assay_server.access import addresses, cookies, csrf, loopback
from assay_server.access.bodies import with_small_body
from assay_server.access.keyring import KEYRING
from assay_server.access.report_limit import spend_report
from assay_server.routing import CALLER, Caller, Route, declaration, redirect
from assay_server.state import DATABASE
from assay_server.workers.team import TEAM
from assay_store.accounts import sessions
from assay_store.accounts.errors import UnauthorizedError
from assay_store.accounts.records import LOOPBACK, ROLE_SCOPES, Account
from assay_store.errors import ForbiddenError
from assay_store.records import Actor

STATIC = "/static"

_LOCAL = Caller(Actor(LOOPBACK), frozenset({"score", "report"}))


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    route = declaration(request)
    if route is None:
        if request.match_info.http_exception is None and not _is_static(request):
            raise ForbiddenError("this route does not declare who may call it")
        return await handler(request)
    if route.need == "nothing":
        return await handler(await _checked_open(request, route))

    caller = await (find_session(request) if route.is_page else _api_caller(request, route))
    if caller is None:
        return redirect(f"/login?{urlencode(_way_back(request), errors='replace')}")
    request[CALLER] = caller
    if route.need not in caller.scopes:
        raise ForbiddenError(
            "only an admin may do this"
            if caller.csrf
            else f"this token lacks the scope `{route.need}`. Make one that has it"
        )
    if caller.csrf and request.method not in csrf.SAFE_METHODS:
        csrf.check_origin(request)
        await csrf.check_token(request, cookies.read(request, "session"))
    if route.need == "report":
        reporter = f"at {addresses.client(request)}" if caller is _LOCAL else caller.actor.name
        await request.app[TEAM].at_first(spend_report, reporter)
    return await handler(request)


def session_caller(account: Account, session: str) -> Caller:
    actor = Actor(account.name, account.role == "admin")
    return Caller(actor, ROLE_SCOPES[account.role], csrf.token_for(session))


def _way_back(request: web.Request) -> dict[str, str]:
    if request.method in csrf.SAFE_METHODS:
        return {"next": request.raw_path}
    if request.path == "/logout":
        return {}
    # The page that had the form. The login checks that it is one of ours.
    page = "/" + "".join(request.headers.get("Referer", "").split("/", 3)[3:])
    return {"next": page, "unsaved": "1"}


def _is_static(request: web.Request) -> bool:
    resource = request.match_info.route.resource
    return isinstance(resource, web.StaticResource) and resource.canonical == STATIC


async def _checked_open(request: web.Request, route: Route) -> web.Request:
    if request.method in csrf.SAFE_METHODS:
        return request
    csrf.check_origin(request)
    if request.content_type == "multipart/form-data":
        raise web.HTTPUnsupportedMediaType
    request = await with_small_body(request)
    if route.is_page:
        await csrf.check_token(request, cookies.read(request, "form"))
    return request


async def _api_caller(request: web.Request, route: Route) -> Caller:
    scheme, _, secret = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    if scheme.lower() == "bearer":
        if caller := await request.app[KEYRING].caller(secret.strip()):
            return caller
        raise UnauthorizedError(
            "this token is wrong, or has been revoked. Ask an admin for another"
        )
    # Before the session, as an extension's request may carry the console's cookie.
    if route.need in _LOCAL.scopes:
        if (refusal := loopback.objection(request)) is None:
            return _LOCAL
    else:
        refusal = UnauthorizedError(f"log in, or {loopback.NEEDS_TOKEN}")
    if caller := await find_session(request):
        return caller
    raise refusal


async def find_session(request: web.Request) -> Caller | None:
    if not (session := cookies.read(request, "session")):
        return None
    account = await asyncio.to_thread(sessions.resume, request.app[DATABASE], session)
    return session_caller(account, session) if account else None
