"""Deciding cases, one or many, and undoing that."""

import asyncio
from contextlib import suppress
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from assay_server.routing import Routes
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM
from assay_store import decisions
from assay_store.decisions import Bulk, Selection
from assay_store.errors import StoreError
from assay_store.records import Actor, Decision, Filter, Number, Outcome

routes = Routes()


class NewDecision(Struct, frozen=True, forbid_unknown_fields=True):
    """`wordings` are the ids of the texts that it rules on: by default, the lead's alone.

    To change a decision, `replaces` must be the case's `decision_id`.
    """

    outcome: Outcome
    note: str | None = None
    wordings: Annotated[list[str], Meta(max_length=1_000)] = []
    replaces: Number | None = None


class BulkDecision(Struct, frozen=True, forbid_unknown_fields=True):
    """It rules on the lead's text of each case."""

    case_ids: Annotated[list[Number], Meta(min_length=1)]
    outcome: Outcome
    note: str | None = None


class Undone(Struct, frozen=True):
    case_ids: list[int]


@routes.api("POST", "/v1/cases/{case_id}/decisions", "moderate", status=201)
def decide(request: web.Request, actor: Actor, case_id: int, body: NewDecision) -> Decision:
    """Decide or escalate a case"""
    decision = decisions.decide(
        request.app[DATABASE],
        actor,
        case_id,
        body.outcome,
        note=body.note,
        wording_ids=body.wordings,
        replaces=body.replaces,
    )
    _catch_up(request)
    return decision


@routes.api("GET", "/v1/bulk", "moderate")
def select_cases(request: web.Request, actor: Actor, query: Filter) -> Selection:
    """Count and name the undecided cases of a list, before a bulk decision"""
    return decisions.select(request.app[DATABASE], actor, query)


@routes.api("POST", "/v1/bulk", "moderate")
def decide_cases(request: web.Request, actor: Actor, body: BulkDecision) -> Bulk:
    """Decide many cases. Those that are held or decided are passed over"""
    bulk = decisions.decide_all(
        request.app[DATABASE], actor, body.case_ids, body.outcome, body.note
    )
    _catch_up(request)
    return bulk


@routes.api("POST", "/v1/decisions/{batch}/undo", "moderate")
def undo(request: web.Request, actor: Actor, batch: int) -> Undone:
    """Undo a decision, with all that were made in the same batch"""
    undone = decisions.undo(request.app[DATABASE], actor, batch)
    _catch_up(request)
    return Undone(undone)


def _catch_up(request: web.Request) -> None:
    # The decision is on disk, so a failure here must not read as its own. The scorer's thread
    # tries again.
    with suppress(StoreError):
        request.app[LIVE].refresh()
        team = request.app[TEAM]
        team.from_thread(team.tell_others(_refresh))


async def _refresh(app: web.Application) -> None:
    await asyncio.to_thread(app[LIVE].refresh)
