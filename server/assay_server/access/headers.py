"""The headers of every response that has not set its own."""

from aiohttp import web

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    headers = response.headers
    for name, value in _HEADERS.items():
        headers.setdefault(name, value)
    is_static = type(request.match_info.route.resource) is web.StaticResource
    headers.setdefault("Cache-Control", "no-cache" if is_static else "no-store")
    headers["Server"] = "Assay"
    if request.query_string and "key" in request.query:
        # A one-time link must not reach even our own proxy's log as the Referer of a stylesheet.
        # With `no-referrer`, the page's form would be sent with `Origin: null`.
        headers["Referrer-Policy"] = "strict-origin"
