"""Refuses a request that another site made a browser send."""

import hmac

from aiohttp import web

from assay_server.access import cookies
from assay_server.routing import read_form
from assay_store.accounts.secrets import digest, new_secret
from assay_store.errors import ForbiddenError

SAFE_METHODS = ("GET", "HEAD")


def token_for(secret: str) -> str:
    """What a page may show of a cookie's secret."""
    return digest(f"csrf {secret}").hex()


def form_secret(request: web.Request) -> str:
    """Kept if there is one, so that a second tab does not spoil the form in the first."""
    secret = cookies.read(request, "form")
    return secret if secret.isascii() and secret.isprintable() and secret else new_secret()


def check_origin(request: web.Request) -> None:
    """Another port of this host can set our cookies, so a token from a cookie is not enough."""
    if site := request.headers.get("Sec-Fetch-Site"):
        is_own = site in ("same-origin", "none")
    else:
        origin = request.headers.get("Origin")
        is_own = origin is None or origin.partition("://")[2].lower() == request.host.lower()
    if not is_own:
        raise ForbiddenError("this request came from another site. Open the console, and try there")


async def check_token(request: web.Request, secret: str) -> None:
    sent = request.headers.get("X-CSRF-Token") or (await read_form(request)).get("csrf", "")
    if not (secret and hmac.compare_digest(digest(sent), digest(token_for(secret)))):
        raise ForbiddenError(
            "the CSRF token is missing or out of date. Go back, reload the page, and try again"
        )
