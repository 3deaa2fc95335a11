"""Every error as an RFC 9457 problem document."""

import logging
import traceback
from collections.abc import Mapping
from http import HTTPStatus

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from assay.errors import InputError, MalformedError, TooLargeError
from assay.limits import MAX_MESSAGE_BYTES
from assay_server.batching import OverloadedError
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


@web.middleware
async def as_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        return _send(input_problem(error))
    except (NotFoundError, ConflictError, ForbiddenError) as error:
        return _refuse(_STATUSES[type(error)], str(error))
    except StoreError as error:
        log.error("%s.", error)
        return _refuse(503, "the database cannot be used now. Try again", {"Retry-After": "5"})
    except OverloadedError:
        return _refuse(429, "the server is busy. Try again in a second", {"Retry-After": "1"})
    except web.HTTPRequestEntityTooLarge:
        return _refuse(413, f"the body is over {MAX_MESSAGE_BYTES >> 20} MB. Send it in parts")
    except web.RequestPayloadError:
        return _refuse(400, "the body cannot be read. Check its Content-Encoding and length")
    except web.HTTPMethodNotAllowed as error:
        allowed = error.headers["Allow"]
        return _refuse(405, f"this path takes {allowed}", {"Allow": allowed})
    except web.HTTPClientError as error:
        return _refuse(error.status, "/openapi.json lists the paths, and what each takes")
    except Exception as error:
        # The error's own message may quote the request's text, which is never logged.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("A request failed with %s:\n%s", type(error).__name__, where)
        return _refuse(500, "the server failed. Its log says where")


def _refuse(status: int, detail: str, headers: Mapping[str, str] | None = None) -> web.Response:
    return _send(Problem("about:blank", HTTPStatus(status).phrase, status, detail), headers)


def _send(problem: Problem, headers: Mapping[str, str] | None = None) -> web.Response:
    body = msgspec.json.encode(problem)
    return web.Response(
        body=body, status=problem.status, content_type=PROBLEM_TYPE, headers=headers
    )
