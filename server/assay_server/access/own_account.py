"""A person's own account."""

from aiohttp import web
from msgspec import Struct

from assay_server.access.forms import MISTAKES, check_repeated, render_form
from assay_server.access.hashing import with_argon2
from assay_server.access.sessions import Session, begin, require_session
from assay_server.routing import CALLER, Routes, from_fields, read_form, redirect
from assay_store.accounts import logins

routes = Routes()


class PasswordChange(Struct, frozen=True):
    password: str
    new_password: str


@routes.api("POST", "/v1/account/password", "moderate")
async def change_password(request: web.Request, body: PasswordChange) -> Session:
    """Change one's own password. This ends all one's sessions, and starts a new one."""
    require_session(request)
    name = request[CALLER].actor.name
    login = await with_argon2(
        request, logins.change_password, name, body.password, body.new_password
    )
    return begin(request, login)


@routes.page("GET", "/account", "moderate")
async def account_page(request: web.Request) -> web.Response:
    return render_form(request, "account.html", is_changed="changed" in request.query)


@routes.page("POST", "/account", "moderate")
async def password_form(request: web.Request) -> web.Response:
    form = await read_form(request)
    try:
        check_repeated(form, "new_password")
        await change_password(request, from_fields(form, PasswordChange))
    except MISTAKES as error:
        return render_form(request, "account.html", error, is_changed=False)
    return redirect("/account?changed")
