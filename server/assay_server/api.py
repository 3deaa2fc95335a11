"""The scoring endpoints."""

import asyncio
import json

import msgspec
from aiohttp import web

from assay import Verdict
from assay.errors import InputError, MalformedError, TooLargeError
from assay.formats.decoding import decode
from assay.formats.messages import require_post
from assay.formats.page import read_page
from assay.limits import MAX_EXPLAINED_ITEMS, MAX_REQUEST_ITEMS
from assay_server.batching import BATCHER
from assay_server.problems import Problem, input_problem
from assay_server.routing import Routes

routes = Routes()

_FLAGS = {"true": True, "1": True, "false": False, "0": False}


class _BatchRequest(msgspec.Struct):
    items: list[msgspec.Raw]


class BatchResponse(msgspec.Struct, omit_defaults=True):
    """One entry per item, in order. An item that could not be read has null, and an error."""

    verdicts: list[Verdict | None]
    errors: list[Problem] = []


@routes.raw("POST", "/v1/score", "score")
async def score(request: web.Request) -> web.Response:
    explain = _explain(request)
    body = await request.read()
    if request.content_type == "text/html":
        item = await asyncio.to_thread(read_page, body)
    else:
        item = require_post(_json_text(body)).item
    [verdict] = await request.app[BATCHER].score([item], explain=explain)
    return _json(verdict)


@routes.raw("POST", "/v1/score/batch", "score")
async def score_batch(request: web.Request) -> web.Response:
    explain = _explain(request)
    messages = decode(_json_text(await request.read()), _BatchRequest).items
    if len(messages) > (most := MAX_EXPLAINED_ITEMS if explain else MAX_REQUEST_ITEMS):
        raise TooLargeError(f"more than {most:,}. Send them in parts", "items")
    items, errors = {}, []
    for index, message in enumerate(messages):
        try:
            items[index] = require_post(message).item
        except InputError as error:
            errors.append(input_problem(error, index))
    scored = await request.app[BATCHER].score(list(items.values()), explain=explain)
    verdicts = dict(zip(items, scored, strict=True))
    return _json(BatchResponse([verdicts.get(index) for index in range(len(messages))], errors))


def _json_text(body: bytes) -> str:
    try:
        return body.decode(json.detect_encoding(body))
    except UnicodeError as error:
        raise MalformedError("the body is not valid UTF-8. Send it as UTF-8") from error


def _explain(request: web.Request) -> bool:
    flag = _FLAGS.get(request.query.get("explain", "false").lower())
    if flag is None:
        raise InputError("expected true or false", "explain")
    return flag


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
