"""Searches the imported evidence, and overrides a domain's rating."""

import asyncio
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from assay.verdict import FactCheck, Source
from assay_server.routing import Routes
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM
from assay_store.imported import domains, overrides
from assay_store.imported.records import Override
from assay_store.records import Actor

routes = Routes()

_Line = Annotated[str, Meta(max_length=2_000)]


class Query(Struct, frozen=True):
    q: _Line
    top: Annotated[int, Meta(ge=1, le=100)] = 10


class Found(Struct, frozen=True):
    """`score` is from 0 to 1, and says how near the claim is. Nothing is verified."""

    score: float
    fact_check: FactCheck


class Ratings(Struct, frozen=True):
    """Scoring would use `in_use` for that address. `listed` have the text in their domain."""

    in_use: tuple[Source, ...]
    listed: list[Source]


class Domain(Struct, frozen=True):
    domain: _Line


class NewOverride(Domain, frozen=True, forbid_unknown_fields=True):
    """`rating` is from 0 to 1, or satire, neutral, fake, unreliable, mixed or reliable."""

    rating: _Line | float


@routes.api("GET", "/v1/facts", "admin")
def search_facts(request: web.Request, query: Query) -> list[Found]:
    """Find the fact-checks nearest to a text, however weak"""
    if (index := request.app[LIVE].imported["facts"].loaded.facts) is None:
        return []
    return [Found(score, check) for check, score in index.search([query.q], query.top)[0]]


@routes.api("GET", "/v1/sources", "admin")
def search_sources(request: web.Request, query: Query) -> Ratings:
    """Look an address up, or find domains by a part of their name"""
    sources = request.app[LIVE].imported["sources"].loaded.sources
    in_use = () if sources is None else sources.lookup(query.q.strip())
    return Ratings(in_use, domains.containing(request.app[DATABASE], query.q, query.top))


@routes.api("GET", "/v1/overrides", "admin")
def list_overrides(request: web.Request) -> list[Override]:
    """List the operator's own ratings"""
    with request.app[DATABASE].reading() as connection:
        return overrides.listed(connection)


@routes.api("PUT", "/v1/overrides", "admin")
def put_override(request: web.Request, actor: Actor, body: NewOverride) -> Override:
    """Give a domain a rating that outranks every list"""
    made = overrides.put(request.app[DATABASE], actor.name, body.domain, str(body.rating))
    _catch_up(request.app)
    return made


@routes.api("DELETE", "/v1/overrides", "admin")
def lift_override(request: web.Request, actor: Actor, query: Domain) -> None:
    """Go back to what the lists say of a domain"""
    overrides.lift(request.app[DATABASE], actor.name, query.domain)
    _catch_up(request.app)


def _catch_up(app: web.Application) -> None:
    app[LIVE].imported["sources"].follow()
    app[TEAM].from_thread(app[TEAM].tell_others(_follow))


async def _follow(app: web.Application) -> None:
    await asyncio.to_thread(app[LIVE].imported["sources"].follow)
