"""Every error as an RFC 9457 problem document, or as a page that says the same."""

import logging
import traceback
from collections.abc import Mapping
from http import HTTPStatus

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from assay.errors import DeviceError, InputError, MalformedError, TooLargeError
from assay.formats.decoding import encode
from assay.limits import MAX_BODY_SECONDS, MAX_MESSAGE_BYTES
from assay_server.console.rendering import render
from assay_server.lanes import OverloadedError
from assay_server.routing import declaration
from assay_store.accounts.errors import ThrottledError, UnauthorizedError
from assay_store.errors import ConflictError, ForbiddenError, NotFoundError, StoreError

log = logging.getLogger(__name__)

PROBLEM_TYPE = "application/problem+json"
_STATUSES = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409}


class Problem(msgspec.Struct, omit_defaults=True):
    """`field` is the path of the value at fault, and `index` its item's place in a batch."""

    type: str
    title: str
    status: int
    detail: str
    field: str | None = None
    index: int | None = None


def input_problem(error: InputError, index: int | None = None) -> Problem:
    status = {MalformedError: 400, TooLargeError: 413}.get(type(error), 422)
    return Problem("about:blank", HTTPStatus(status).phrase, status, str(error), error.field, index)


def problem_of(error: Exception) -> tuple[Problem, Mapping[str, str]]:
    """With the headers that go with it."""
    match error:
        # First, since it comes in floods.
        case OverloadedError():
            return _problem(429, "the server is busy. Try again in a second"), {"Retry-After": "1"}
        case InputError():
            return input_problem(error), {}
        case NotFoundError() | ConflictError() | ForbiddenError():
            status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
            return _problem(status, str(error)), {}
        case UnauthorizedError():
            return _problem(401, str(error)), {"WWW-Authenticate": 'Bearer realm="assay"'}
        case ThrottledError():
            return _problem(429, str(error)), {"Retry-After": str(error.seconds)}
        case StoreError():
            log.error("%s.", error)
            return _problem(503, "the database cannot be used now. Try again"), {"Retry-After": "5"}
        case DeviceError():
            log.error("%s.", error)
            return _problem(503, str(error)), {"Retry-After": "5"}
        case web.HTTPRequestEntityTooLarge():
            return _problem(
                413, f"the body is over {MAX_MESSAGE_BYTES >> 20} MB. Send it in parts"
            ), {}
        case web.HTTPRequestTimeout():
            return _problem(408, f"the body took over {MAX_BODY_SECONDS} s. Send it in parts"), {}
        case web.RequestPayloadError():
            return _problem(
                400, "the body cannot be read. Check its Content-Encoding and length"
            ), {}
        case web.HTTPMethodNotAllowed():
            allowed = error.headers["Allow"]
            return _problem(405, f"this path takes {allowed}"), {"Allow": allowed}
        case web.HTTPClientError():
            return _problem(error.status, "/openapi.json lists the paths, and what each takes"), {}
    # The error's own message may quote the request's text, which is never logged.
    where = "".join(traceback.format_tb(error.__traceback__))
    log.error("A request failed with %s:\n%s", type(error).__name__, where)
    return _problem(500, "the server failed. Its log says where"), {}


@web.middleware
async def as_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPRedirection as moved:
        return web.Response(status=moved.status, headers=moved.headers)
    except Exception as error:
        problem, headers = problem_of(error)
        if not _is_for_a_person(request):
            body = encode(problem)
            return web.Response(
                body=body, status=problem.status, content_type=PROBLEM_TYPE, headers=headers
            )
        if isinstance(error, web.HTTPNotFound):
            problem.detail = "there is no page at this address"
        page = render(request, "error.html", problem.status, problem=problem)
        page.headers.update(headers)
        return page


def _is_for_a_person(request: web.Request) -> bool:
    route = declaration(request)
    return route.is_page if route else "text/html" in request.headers.get("Accept", "")


def _problem(status: int, detail: str) -> Problem:
    return Problem("about:blank", HTTPStatus(status).phrase, status, detail)
