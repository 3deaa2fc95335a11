"""The OpenAPI document. Its schemas are made from the records that the API reads and writes."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from assay import Item, Verdict
from assay.limits import MAX_EXPLAINED_ITEMS, MAX_REQUEST_ITEMS
from assay_server.api import BatchResponse
from assay_server.problems import PROBLEM_TYPE, Problem
from assay_server.routing import Routes

routes = Routes()

_JSON = "application/json"
_REFUSALS = {
    "400": "The body is not JSON.",
    "413": "The body, a text or the batch is past its limit.",
    "422": "A field is missing or wrong, or a platform's message does not hold exactly one post.",
    "429": "The server is busy. Retry-After says how long to wait.",
}


@routes.raw("GET", "/openapi.json", "nothing")
async def openapi(request: web.Request) -> web.Response:
    return web.json_response(_document())


@cache
def _document() -> dict[str, Any]:
    (item, verdict, verdicts, problem), schemas = msgspec.json.schema_components(
        [Item, Verdict, BatchResponse, Problem], ref_template="#/components/schemas/{name}"
    )
    items = {
        "type": "object",
        "required": ["items"],
        "properties": {"items": {"type": "array", "items": item, "maxItems": MAX_REQUEST_ITEMS}},
    }

    def scoring(summary: str, bodies: dict[str, Any], answer: Any) -> dict[str, Any]:
        refusals = {
            status: _response(text, {PROBLEM_TYPE: problem}) for status, text in _REFUSALS.items()
        }
        explain = {"name": "explain", "in": "query", "schema": {"type": "boolean"}}
        meaning = f"Add reasons, with spans of the text. For up to {MAX_EXPLAINED_ITEMS} items."
        return {
            "post": {
                "summary": summary,
                "parameters": [explain | {"description": meaning}],
                "requestBody": {"required": True, "content": _content(bodies)},
                "responses": {"200": _response("Scored.", {_JSON: answer}), **refusals},
            }
        }

    one = {_JSON: item, "text/html": {"type": "string"}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Assay",
            "version": version("assay"),
            "description": "Signs of misinformation in text. Triage, never a ruling on truth.",
        },
        "paths": {
            "/v1/score": scoring(
                "Score an item, a platform's message with one post, or a saved page", one, verdict
            ),
            "/v1/score/batch": scoring("Score many items", {_JSON: items}, verdicts),
            "/healthz": _reading("Whether the server is alive", _JSON, "object"),
            "/readyz": _reading("Whether it can score, and with which model", _JSON, "object"),
            "/metrics": _reading("Prometheus metrics", "text/plain", "string"),
        },
        "components": {"schemas": schemas},
    }


def _reading(summary: str, media_type: str, schema_type: str) -> dict[str, Any]:
    answer = _response("OK.", {media_type: {"type": schema_type}})
    return {"get": {"summary": summary, "responses": {"200": answer}}}


def _response(description: str, schemas: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": _content(schemas)}


def _content(schemas: dict[str, Any]) -> dict[str, Any]:
    return {media_type: {"schema": schema} for media_type, schema in schemas.items()}
