"""Lists of cases, and taking the next one from a list."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import leases, queue
from assay_store.database import Database
from assay_store.records import Actor, Case, Filter, Page

routes = Routes()


class Listing(Filter, frozen=True, kw_only=True):
    after: Annotated[str, Meta(max_length=100, description="The `next` of a page.")] | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Counts(Struct, frozen=True):
    """What waits for a moderator. Counting stops at 10,000."""

    flags: int
    reports: int
    escalated: int
    disputed: int


class Next(Struct, frozen=True):
    """`case` is null when the list has nothing left for the caller."""

    case: Case | None


class Forgotten(Struct, frozen=True):
    skips: int


@routes.api("GET", "/v1/queue", "moderate")
def list_cases(request: web.Request, query: Listing) -> Page:
    """List cases by priority, or for a search, the newest match first"""
    return queue.page(request.app[DATABASE], query, query.after, query.limit)


@routes.api("GET", "/v1/queue/counts", "moderate")
def count_cases(request: web.Request) -> Counts:
    """Count the cases that wait"""
    return Counts(**queue.counts(request.app[DATABASE]))


@routes.api("POST", "/v1/queue/next", "moderate")
def take_next(request: web.Request, actor: Actor, query: Filter) -> Next:
    """Lease the first case of a list that nobody holds, and that the caller has not skipped"""
    database = request.app[DATABASE]
    case_id = leases.next_case(database, actor, query)
    return Next(summaries(database, [case_id])[0] if case_id else None)


@routes.api("DELETE", "/v1/queue/skips", "moderate")
def forget_skips(request: web.Request, actor: Actor) -> Forgotten:
    """Bring back the cases that the caller has skipped"""
    return Forgotten(leases.forget_skips(request.app[DATABASE], actor))


def summaries(database: Database, ids: list[int]) -> list[Case]:
    with database.reading() as connection:
        return queue.summaries(connection, ids)
