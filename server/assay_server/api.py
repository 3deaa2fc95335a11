"""The scoring endpoints."""

import json
from functools import partial

import msgspec
from aiohttp import web

from assay import Item, Verdict
from assay.errors import InputError, MalformedError, TooLargeError
from assay.formats.decoding import decode
from assay.formats.messages import require_post
from assay.formats.page import read_page
from assay.limits import MAX_EXPLAINED_ITEMS, MAX_REQUEST_ITEMS, MAX_SMALL_BODY_BYTES
from assay_server.access.bodies import is_small
from assay_server.batching import BATCHER
from assay_server.large_bodies import LARGE_BODIES
from assay_server.problems import Problem, input_problem
from assay_server.routing import Routes

routes = Routes()

_FLAGS = {"true": True, "1": True, "false": False, "0": False}
# Even an empty body takes time.
_LEAST_SIZE = 100


class _BatchRequest(msgspec.Struct):
    items: list[msgspec.Raw]


class BatchResponse(msgspec.Struct, omit_defaults=True):
    """One entry per item, in order. An item that could not be read has null, and an error."""

    verdicts: list[Verdict | None]
    errors: list[Problem] = []


@routes.raw("POST", "/v1/score", "score")
async def score(request: web.Request) -> web.Response:
    explain, batcher = _explain(request), request.app[BATCHER]
    is_page = request.content_type == "text/html"
    if explain:
        batcher.explanations.check_room()
    if is_small(request, MAX_SMALL_BODY_BYTES) and not is_page:
        # It has mostly come with the headers.
        body = request.content.read_nowait() if request.content.is_eof() else await request.read()
        [verdict] = await batcher.score(_read_item(body), explain=explain)
        return _json(verdict)
    lane = batcher.explanations if explain else batcher.pages if is_page else batcher.articles
    # A body that is packed, or of no stated length, may yet prove to be a short post.
    if is_page or (request.content_length or 0) > MAX_SMALL_BODY_BYTES:
        lane.check_room()
    async with request.app[LARGE_BODIES].holding(request) as body:
        if is_page:
            [verdict] = await lane.join(lambda: [read_page(body)], _LEAST_SIZE + len(body))
        elif len(body) > MAX_SMALL_BODY_BYTES:
            [verdict] = await lane.join(partial(_read_item, body), len(body))
        else:
            [verdict] = await batcher.score(_read_item(body), explain=explain)
    return _json(verdict)


@routes.raw("POST", "/v1/score/batch", "score")
async def score_batch(request: web.Request) -> web.Response:
    explain, batcher = _explain(request), request.app[BATCHER]
    lane = batcher.explanations if explain else batcher.batches
    lane.check_room()
    batch = _Batch(MAX_EXPLAINED_ITEMS if explain else MAX_REQUEST_ITEMS)
    async with request.app[LARGE_BODIES].holding(request) as body:
        verdicts = await lane.join(partial(batch.read, body), _LEAST_SIZE + len(body))
    return _json(batch.response(verdicts))


class _Batch:
    def __init__(self, most: int) -> None:
        self._most = most
        self._errors: list[Problem] = []

    def read(self, body: bytes) -> list[Item]:
        messages = decode(_json_text(body), _BatchRequest).items
        if len(messages) > self._most:
            raise TooLargeError(f"more than {self._most:,}. Send them in parts", "items")
        items = []
        for index, message in enumerate(messages):
            try:
                items.append(require_post(message).item)
            except InputError as error:
                self._errors.append(input_problem(error, index))
        return items

    def response(self, verdicts: list[Verdict]) -> BatchResponse:
        failed, given = {error.index for error in self._errors}, iter(verdicts)
        places = range(len(verdicts) + len(failed))
        return BatchResponse([None if at in failed else next(given) for at in places], self._errors)


def _read_item(body: bytes) -> list[Item]:
    return [require_post(_json_text(body)).item]


def _json_text(body: bytes) -> str:
    try:
        return body.decode(json.detect_encoding(body))
    except UnicodeError as error:
        raise MalformedError("the body is not valid UTF-8. Send it as UTF-8") from error


def _explain(request: web.Request) -> bool:
    if "?" not in request.raw_path:
        return False
    flag = _FLAGS.get(request.query.get("explain", "false").lower())
    if flag is None:
        raise InputError("expected true or false", "explain")
    return flag


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
