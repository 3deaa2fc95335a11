"""The OpenAPI document, made from the routes' declarations and the records that they name."""

import re
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from assay_server.openapi_shapes import JSON, Shape, shape_of
from assay_server.problems import PROBLEM_TYPE, Problem
from assay_server.routing import ROUTES, Route, Routes

routes = Routes()

_REFERENCE = "#/components/schemas/{name}"
_REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The token or the session is missing or has ended.",
    "403": "The caller lacks the scope, or the request comes from another site.",
    "404": "There is no such thing.",
    "413": "The body, or one of its fields, is past its limit.",
    "422": "A field is missing or wrong. The problem names it.",
    "429": "The server is busy, or the caller is past a limit. Retry-After says how long to wait.",
    "default": "Any other refusal, such as 409 when someone else holds or has changed a case.",
}
_SECURITY = {
    "token": {"type": "http", "scheme": "bearer", "description": "An API token with the scope."},
    "session": {
        "type": "apiKey",
        "in": "cookie",
        "name": "assay_session",
        "description": "A login to the console. All but GET also need the X-CSRF-Token header.",
    },
}


@routes.raw("GET", "/openapi.json", "nothing")
async def openapi(request: web.Request) -> web.Response:
    """This document"""
    return web.json_response(_document(request.app))


@lru_cache(maxsize=1)
def _document(app: web.Application) -> dict[str, Any]:
    shapes = [(route, shape_of(route)) for route in app[ROUTES].values() if not route.is_page]
    schemas = _Schemas([Problem, *(kind for _, shape in shapes for kind in shape.types())])
    paths: dict[str, dict[str, Any]] = {}
    for route, shape in shapes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, shape, schemas)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Assay",
            "version": version("assay"),
            "description": "Signs of misinformation in text. Triage, never a ruling on truth.",
        },
        "paths": paths,
        "components": {"schemas": schemas.named, "securitySchemes": _SECURITY},
    }


class _Schemas:
    """Made together, so that two records with one name each get their own."""

    def __init__(self, types: list[Any]) -> None:
        found, self.named = msgspec.json.schema_components(types, ref_template=_REFERENCE)
        self._found = dict(zip(types, found, strict=True))

    def of(self, kind: Any) -> dict[str, Any]:
        """`kind` is a type, or a schema in which a type may stand for its own."""
        schema: dict[str, Any] = self._filled(kind) if isinstance(kind, dict) else self._found[kind]
        return schema

    def resolved(self, record: Any) -> dict[str, Any]:
        schema: dict[str, Any] = self.named[self.of(record)["$ref"].rpartition("/")[2]]
        return schema

    def content(self, kinds: dict[str, Any]) -> dict[str, Any]:
        return {media_type: {"schema": self.of(kind)} for media_type, kind in kinds.items()}

    def _filled(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {name: self._filled(value) for name, value in part.items()}
        if isinstance(part, list):
            return list(map(self._filled, part))
        return self._found[part] if isinstance(part, type) else part


def _operation(route: Route, shape: Shape, schemas: _Schemas) -> dict[str, Any]:
    summary, _, more = (shape.summary or route.summary).partition("\n\n")
    answer: dict[str, Any] = {"description": "Done."}
    if shape.answers:
        answer["content"] = schemas.content(shape.answers)
    problem = schemas.content({PROBLEM_TYPE: Problem})
    refusals = {
        status: {"description": _REFUSALS[status], "content": problem}
        for status in _refusals(route, shape)
    }
    operation = {
        "operationId": "_".join([route.method.lower(), *re.findall(r"[a-z0-9]+", route.path)]),
        "summary": " ".join(summary.split()),
        "description": more,
        "parameters": _parameters(route, shape, schemas),
        "requestBody": shape.bodies
        and {"required": True, "content": schemas.content(shape.bodies)},
        "responses": {str(route.status if shape.answers else 204): answer, **refusals},
    }
    return {name: value for name, value in operation.items() if value} | {
        "security": _security(route)
    }


def _parameters(route: Route, shape: Shape, schemas: _Schemas) -> list[dict[str, Any]]:
    found = []
    for name in re.findall(r"{(\w+)}", route.path):
        is_number = (route.types or {}).get(name) is int
        schema = {"type": "integer", "minimum": 1} if is_number else {"type": "string"}
        found.append({"name": name, "in": "path", "required": True, "schema": schema})
    if shape.query:
        record = schemas.resolved(shape.query)
        found += [
            {"name": name, "in": "query", "required": name in record["required"], "schema": schema}
            for name, schema in record["properties"].items()
        ]
    return found


def _refusals(route: Route, shape: Shape) -> list[str]:
    applies = {
        "400": JSON in shape.bodies,
        "401": route.need != "nothing",
        "403": route.need != "nothing",
        "404": "{" in route.path,
        "413": shape.bodies,
        "422": shape.bodies or shape.query,
        "429": route.need in ("score", "report"),
        "default": True,
    }
    return [status for status, is_possible in applies.items() if is_possible]


def _security(route: Route) -> list[dict[str, list[str]]]:
    if route.need == "nothing":
        return []
    known: list[dict[str, list[str]]] = [{name: [route.need]} for name in _SECURITY]
    # An empty requirement says that credentials may be left out, as they may on loopback.
    return [*known, {}] if route.need in ("score", "report") else known
