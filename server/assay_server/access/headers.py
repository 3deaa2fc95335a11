"""The headers of every response that has not set its own."""

from aiohttp import hdrs, web
from multidict import CIMultiDict

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_OF_FILES = CIMultiDict(_HEADERS | {"Cache-Control": "no-cache"})
_OF_THE_REST = CIMultiDict(_HEADERS | {"Cache-Control": "no-store"})


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    headers = response.headers
    is_static = type(request.match_info.route.resource) is web.StaticResource
    headers.merge(_OF_FILES if is_static else _OF_THE_REST)
    headers[hdrs.SERVER] = "Assay"
    if "?" in request.raw_path and "key" in request.query:
        # A one-time link must not reach even our own proxy's log as the Referer of a stylesheet.
        # With `no-referrer`, the page's form would be sent with `Origin: null`.
        headers["Referrer-Policy"] = "strict-origin"
