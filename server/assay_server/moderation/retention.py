"""How long items are kept, for admins."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import expiring, retention
from assay_store.expiring import Expiring
from assay_store.records import Actor

routes = Routes()

_Days = Annotated[int, Meta(ge=1, le=36_500)]


class Retention(Struct, frozen=True):
    """With null, an item is kept until its platform deletes it."""

    days: _Days | None


class Proposal(Struct, frozen=True):
    days: _Days


@routes.api("GET", "/v1/retention", "admin")
def read_retention(request: web.Request) -> Retention:
    """Read how long items are kept"""
    return Retention(retention.days(request.app[DATABASE]))


@routes.api("GET", "/v1/retention/preview", "admin")
def preview_retention(request: web.Request, query: Proposal) -> Expiring:
    """Count what a retention would erase now"""
    return expiring.older_than(request.app[DATABASE], query.days)


@routes.api("PUT", "/v1/retention", "admin")
def set_retention(request: web.Request, actor: Actor, body: Retention) -> Retention:
    """Set how long items are kept. Older ones are erased for good within five minutes"""
    retention.set_days(request.app[DATABASE], actor.name, body.days)
    return body
