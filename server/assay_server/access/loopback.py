"""Whether a request with no credentials is from a program that the user runs on this machine."""

import re

from aiohttp import hdrs, web

from assay import AssayError
from assay_server.access.addresses import is_loopback_host
from assay_server.access.policy import POLICY
from assay_store.accounts.errors import UnauthorizedError
from assay_store.errors import ForbiddenError

_FORWARDING = (
    "forwarded",
    "x-forwarded",
    "x-original-forwarded-for",
    "via",
    "x-real-ip",
    "client-ip",
    "x-client-ip",
    "x-cluster-client-ip",
    "true-client-ip",
    "cf-connecting-ip",
    "fastly-client-ip",
    "x-envoy-",
)
# Each is the start of a name. One search of all the names is quicker than one of each.
_IS_FORWARDED = re.compile(f"\n(?:{'|'.join(_FORWARDING)})")
_EXTENSIONS = ("chrome-extension://", "moz-extension://", "safari-web-extension://")

NEEDS_TOKEN = "send an API token as `Authorization: Bearer TOKEN`. `assay tokens add` makes one"


def objection(request: web.Request) -> AssayError | None:
    policy, headers = request.app[POLICY], request.headers
    if (
        policy.require_token
        or policy.trusted_proxies
        or not is_loopback_host(request.remote or "")
        or hdrs.AUTHORIZATION in headers
        or _IS_FORWARDED.search("\n".join(("", *headers)).lower())
    ):
        return UnauthorizedError(NEEDS_TOKEN)
    # A web page can point its own name at 127.0.0.1, but it cannot choose this header.
    if not is_loopback_host(headers.get(hdrs.HOST, "localhost")):
        return ForbiddenError(f"the Host is not this machine. Use localhost, or {NEEDS_TOKEN}")
    for origin in headers.getall(hdrs.ORIGIN, ()):
        if not origin.startswith(_EXTENSIONS):
            return ForbiddenError(f"a web page may not call this. From a program, {NEEDS_TOKEN}")
    return None
